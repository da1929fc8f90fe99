/* Ends a recording's samples: decides on its value, and gives the samples to the sink. */
#include "model/samples_state.h"

typedef struct offers {
  td_value values[TD_MAX_COLUMNS + 2];
  uint32_t sources[TD_MAX_COLUMNS + 2];
  size_t count;
} offers;

static size_t find(const offers *all, const char *name) {
  size_t index = 0;
  while (index < all->count && strcmp(all->values[index].name, name) != 0) index++;
  return index;
}

static void offer(offers *all, td_values *values, td_value value, uint32_t source) {
  if (find(all, value.name) < all->count) return;
  all->values[all->count] = value;
  all->sources[all->count++] = source;
  td_values_offer(values, value);
}

static void warn_of_other_unit(td_sink *sink) {
  if (sink->values.wanted) return;
  td_warnings_notice(&sink->warnings,
                     "the totals are of \"%s\", and leave out the recordings that have no value in %s; "
                     "choose another value for those",
                     sink->values.chosen.name, sink->values.chosen.unit);
}

/* Returns whether the time in slices is the recording's part of the answer. */
static bool choose_slices(td_sink *sink) {
  if (!td_sink_has_slices(sink)) return false;
  td_values_offer(&sink->values, TD_TIME_VALUE);
  if (!td_sink_recording(sink)->counts_slices) return false;
  td_values_choose(&sink->values, &TD_TIME_VALUE, 1, 0);
  return true;
}

static void choose_source(td_samples *samples, bool counts_slices) {
  td_sink *sink = samples->sink;
  offers all = {.count = 0};
  for (uint32_t i = 0; i < samples->columns.count; i++) {
    if (samples->columns.at[i].value.name) offer(&all, &sink->values, samples->columns.at[i].value, i);
  }
  /* A column of that name is time that the slices do not have. */
  size_t own_time = find(&all, TD_TIME_VALUE.name);
  bool has_own_time = own_time < all.count && strcmp(all.values[own_time].unit, TD_NANOSECONDS) == 0;
  if (samples->traits.offers_time && !sink->has_slices)
    offer(&all, &sink->values, TD_TIME_VALUE, TD_FROM_DURATION);
  size_t own_count = samples->traits.count_value ? find(&all, samples->traits.count_value) : all.count;
  offer(&all, &sink->values, TD_SAMPLES_VALUE,
        own_count < all.count ? all.sources[own_count] : TD_FROM_COUNT);

  size_t counted = find(&all, TD_SAMPLES_VALUE.name);
  size_t usual = samples->traits.default_value ? find(&all, samples->traits.default_value) : counted;
  if (usual == all.count) usual = counted;
  size_t chosen = all.count;
  if (!counts_slices) {
    chosen = td_values_choose(&sink->values, all.values, all.count, usual);
    if (chosen == all.count) warn_of_other_unit(sink);
  } else if (has_own_time) {
    chosen = own_time;
  }
  samples->is_weighed = td_sink_recording(sink)->counts_samples = chosen < all.count;
  samples->source = all.sources[samples->is_weighed ? chosen : usual];
  samples->count_source = all.sources[counted];
}

static void give(td_samples *samples, uint32_t index) {
  td_sink *sink = samples->sink;
  const td_held_sample *held = &samples->held.at[index];
  td_runs_add(samples, held);
  if (!samples->is_weighed) return;
  TD_PUSH(sink->tables.heap, &sink->batch_samples,
          (td_sample){.ts = held->ts,
                      .dur = held->dur,
                      .weight = td_sample_amount(samples, index, samples->source),
                      .count = td_sample_amount(samples, index, samples->count_source),
                      .track = held->track,
                      .path = held->path,
                      .args = samples->arg_sets.at[held->args],
                      .is_divisible = samples->source == TD_FROM_DURATION});
}

bool td_sink_finish_samples(td_sink *sink) {
  td_samples *samples = sink->samples;
  if (!samples) {
    if (!choose_slices(sink) && sink->has_slices) warn_of_other_unit(sink);
    return true;
  }
  if (!samples->is_laid_out) {
    /* A sampling profiler that took no sample still has its slices. */
    if (samples->bound_count == 0)
      td_sink_recording(sink)->counts_slices = td_values_admit_time(&sink->values);
    choose_source(samples, choose_slices(sink));
    td_samples_lay_out(samples);
    samples->is_laid_out = true;
  }
  while (samples->given < samples->order.count) {
    if (td_sink_full(sink) || sink->batch_samples.count >= TD_BATCH_ROWS) return false;
    give(samples, samples->order.at[samples->given++]);
  }
  return td_runs_finish(samples);
}
