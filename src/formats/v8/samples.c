/* Turns a profile that has been collected into samples. */
#include "formats/v8/profile.h"
#include "model/clock.h"

#define BYTES_COLUMN 1
#define USUAL_PERIOD_NS 1000000

/* Spaces the samples that have no time evenly: up to the profile's end, or else as the others are. */
static void spread_the_rest(v8_profile *profile) {
  size_t known = profile->times.count;
  size_t missing = profile->samples.count - known;
  int64_t last = known > 0 ? TD_LAST(&profile->times) : profile->start;
  double step = profile->end > last ? (double)(profile->end - last) / (double)(missing + 1)
                : known > 1         ? (double)(last - profile->times.at[0]) / (double)(known - 1)
                                    : USUAL_PERIOD_NS;
  for (size_t i = 1; i <= missing; i++)
    TD_PUSH(profile->tree.heap, &profile->times, td_clamp_time(last + td_time_from_double(step * (double)i)));
}

void td_v8_settle_times(v8_profile *profile) {
  if (profile->is_nested) {
    profile->start = td_time_from_double((double)profile->start * 1e6);
    profile->end = td_time_from_double((double)profile->end * 1e6);
  }
  profile->times.count = TD_MIN(profile->times.count, profile->samples.count);
  int64_t time = profile->start;
  for (size_t i = 0; !profile->has_timestamps && i < profile->times.count; i++)
    time = profile->times.at[i] = td_clamp_time(time + profile->times.at[i]);
  if (profile->times.count > 0) spread_the_rest(profile);
}

v8_extent td_v8_extent(const v8_profile *profile) {
  v8_extent extent = {TD_MAX_TIME, -TD_MAX_TIME};
  for (size_t i = 0; i < profile->times.count; i++)
    extent =
        (v8_extent){TD_MIN(extent.first, profile->times.at[i]), TD_MAX(extent.last, profile->times.at[i])};
  return extent;
}

static void link_nodes(v8_profile *profile) {
  td_tree_node *nodes = profile->tree.nodes.at;
  for (size_t i = 0; i < profile->links.count; i++) {
    v8_link link = profile->links.at[i];
    uint32_t other = td_frame_tree_find(&profile->tree, link.id);
    if (link.is_to_parent && nodes[link.node].key != TD_NO_FRAME) nodes[link.node].parent = other;
    if (!link.is_to_parent && other != TD_UNKNOWN_NODE) nodes[other].parent = link.node;
  }
}

static void add_amounts(v8_reader *reader, v8_profile *profile, td_samples *samples, uint32_t thread) {
  for (uint32_t i = 0; i < profile->amounts.count; i++) {
    double amount = profile->amounts.at[i];
    if (!(amount > 0)) continue;
    uint32_t stack = td_frame_tree_stack(&profile->tree, samples, i);
    if (stack == TD_BROKEN_STACK) {
      reader->broken_samples += profile->is_heap ? 1 : (uint32_t)TD_MIN(amount, UINT32_MAX);
    } else {
      td_samples_weigh(samples, td_samples_add_untimed(samples, thread, stack, (td_bytes){0}),
                       profile->is_heap ? BYTES_COLUMN : TD_V8_COUNT_COLUMN, amount);
    }
  }
}

static void add_listed(v8_reader *reader, v8_profile *profile, td_samples *samples, uint32_t thread) {
  size_t count = profile->samples.count;
  const int64_t *times = profile->times.count > 0 ? profile->times.at : NULL;
  v8_extent extent = td_v8_extent(profile);
  /* The last one must not last until the thread's next profile. */
  int64_t mean_gap =
      times && count > 1 ? (extent.last - extent.first) / (int64_t)(count - 1) : USUAL_PERIOD_NS;
  for (size_t i = 0; i < count; i++) {
    uint32_t stack = td_frame_tree_stack(&profile->tree, samples,
                                         td_frame_tree_find(&profile->tree, profile->samples.at[i]));
    reader->broken_samples += stack == TD_BROKEN_STACK;
    /* It still ends the one before it. */
    if (stack == TD_BROKEN_STACK) stack = TD_EMPTY_STACK;
    uint32_t sample = times
                          ? td_samples_add(samples, thread, stack, times[i],
                                           times[i] == extent.last ? mean_gap : TD_UNTIL_NEXT, (td_bytes){0})
                          : td_samples_add_untimed(samples, thread, stack, (td_bytes){0});
    td_samples_weigh(samples, sample, TD_V8_COUNT_COLUMN, 1);
  }
}

void td_v8_add_samples(v8_reader *reader, v8_profile *profile, uint32_t thread) {
  td_samples *samples = td_sink_samples(reader->walk->source->sink);
  td_sample_traits *traits = td_samples_traits(samples);
  link_nodes(profile);
  if (profile->is_heap) {
    td_samples_name_column(samples, BYTES_COLUMN, TD_LITERAL("bytes"), TD_LITERAL("bytes"));
    traits->default_value = "bytes";
    add_amounts(reader, profile, samples, thread);
    return;
  }
  td_samples_name_column(samples, TD_V8_COUNT_COLUMN, td_bytes_of(TD_SAMPLES_VALUE.name), (td_bytes){0});
  /* Time is a value only if every profile of the recording has times. */
  bool is_timed = profile->has_samples && profile->times.count == profile->samples.count;
  if (!is_timed || !traits->default_value) {
    traits->offers_time = is_timed;
    traits->default_value = is_timed ? TD_TIME_VALUE.name : TD_SAMPLES_VALUE.name;
  }
  if (profile->has_samples) {
    add_listed(reader, profile, samples, thread);
  } else {
    add_amounts(reader, profile, samples, thread);
  }
}

void td_v8_finish(v8_reader *reader) {
  const td_json_source *source = reader->walk->source;
  td_samples_bind(td_sink_samples(source->sink), td_name_frame_by_key, NULL);
  td_lose_broken_samples(source, reader->broken_samples);
  td_sink_lose(source->sink, TD_LOSS_UNSHOWN, "counts of hits by line", reader->line_counts);
}
