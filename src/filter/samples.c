/* The sieve's treatment of samples. They have no duration of their own to be too short by. */
#include "filter/sieve_state.h"

/* Frames whose names do not pass are taken out of the stacks, as their slices are taken out of the track. */
static void choose_paths(td_sieve *sieve) {
  td_tables *tables = &sieve->sink->tables;
  size_t first = TD_MAX(sieve->chosen_paths.count, 1);
  size_t count = tables->paths.count;
  TD_COVER(sieve->heap, &sieve->chosen_paths, count - 1);
  for (size_t i = first; i < count; i++) {
    td_path path = tables->paths.at[i];
    path.parent = sieve->chosen_paths.at[i] = sieve->chosen_paths.at[path.parent];
    if (!td_choice_has_name(&sieve->choice, tables->path_frames.at[path.frame].label.name)) continue;
    sieve->chosen_paths.at[i] = (uint32_t)tables->paths.count;
    TD_PUSH(tables->heap, &tables->paths, path);
  }
  TD_COVER(sieve->heap, &sieve->chosen_paths, tables->paths.count - 1);
}

static bool passes_range(const td_sieve *sieve, td_sample *sample) {
  const td_range *range = &sieve->range;
  if (!sieve->sink->tables.traits.at[sample->track].is_untimed)
    return td_sample_clip(sample, range->from, range->until);
  if (sample->ts >= range->from && sample->ts + sample->dur <= range->until) return true;
  td_fail(sieve->heap, TD_CODE_ARGUMENT,
          "this profile's samples have no times, so a range of time cannot be taken from it");
}

void td_sieve_take_samples(td_sieve *sieve, const td_batch *batch) {
  bool has_name_rules = td_name_rules_exist(&sieve->choice.names);
  if (has_name_rules && batch->sample_count > 0) choose_paths(sieve);
  sieve->samples.count = 0;
  for (uint32_t i = 0; i < batch->sample_count; i++) {
    td_sample sample = batch->samples[i];
    if (has_name_rules) sample.path = sieve->chosen_paths.at[sample.path];
    if (td_choice_has_track(&sieve->choice, sample.track) && passes_range(sieve, &sample) && sample.path)
      TD_PUSH(sieve->heap, &sieve->samples, sample);
  }
  sieve->out.batch.samples = sieve->samples.at;
  sieve->out.batch.sample_count = (uint32_t)sieve->samples.count;
}
