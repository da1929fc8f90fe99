#include "formats/v8/in_trace.h"

#include "formats/v8/profile.h"
#include "model/pile.h"

typedef struct traced_profile {
  v8_profile profile;
  td_pile chunks; /* Each has its time, and in `detail` and `track` where its samples start and end. */
  int64_t start;
  uint32_t thread;
  bool has_start; /* Until then, the thread is only that of the sampler. */
} traced_profile;

struct td_v8_in_trace {
  td_heap *heap;
  td_json_walk walk;
  v8_reader reader;
  TD_VECTOR(traced_profile) profiles;
  td_map by_id; /* From a process and an id to the index plus 1. */
  td_string start_name;
  td_string chunk_name;
  td_string whole_name;
};

td_v8_in_trace *td_v8_in_trace_new(td_heap *heap, td_json_source *source) {
  td_v8_in_trace *trace = TD_NEW(heap, td_v8_in_trace);
  trace->heap = trace->by_id.heap = heap;
  td_json_walk_init(&trace->walk, source, td_v8_rules, td_v8_visit, &trace->reader);
  td_v8_reader_init(&trace->reader, heap, &trace->walk);
  trace->start_name = td_sink_pinned(source->sink, TD_LITERAL("Profile"));
  trace->chunk_name = td_sink_pinned(source->sink, TD_LITERAL("ProfileChunk"));
  trace->whole_name = td_sink_pinned(source->sink, TD_LITERAL("CpuProfile"));
  return trace;
}

static traced_profile *add_profile(td_v8_in_trace *trace, uint32_t thread) {
  TD_PUSH(trace->heap, &trace->profiles,
          (traced_profile){.profile.tree.heap = trace->heap, .thread = thread});
  return &TD_LAST(&trace->profiles);
}

static traced_profile *profile_of(td_v8_in_trace *trace, const td_row *event) {
  const td_sink *sink = trace->walk.source->sink;
  td_bytes args = td_sink_pending_args(sink);
  td_arg id = {0};
  uint64_t key = !td_args_find_field(&args, "id", &id) ? 0
                 : id.type == TD_ARG_TEXT              ? td_hash_bytes(id.text)
                                                       : (uint64_t)id.integer;
  uint32_t process = td_tables_recorded_process(&sink->tables, event->track);
  uint32_t known = td_map_get(&trace->by_id, process, key);
  if (known && !(event->name == trace->start_name && trace->profiles.at[known - 1].has_start))
    return &trace->profiles.at[known - 1];
  td_map_set(&trace->by_id, process, key, (uint32_t)trace->profiles.count + 1);
  return add_profile(trace, event->track);
}

static void read_again(td_v8_in_trace *trace, v8_profile *profile, const uint8_t *start) {
  trace->reader.profile = profile;
  td_json_walk_again(&trace->walk, start);
  td_v8_close_cut_nodes(&trace->reader);
}

static bool take_whole(td_v8_in_trace *trace, const td_row *event, const uint8_t *start) {
  traced_profile *traced = add_profile(trace, event->track);
  read_again(trace, &traced->profile, start);
  traced->has_start = true;
  traced->start = traced->profile.start;
  bool is_profile = traced->profile.tree.nodes.count > 0;
  trace->profiles.count -= !is_profile;
  return is_profile;
}

bool td_v8_in_trace_take(td_v8_in_trace *trace, const td_row *event, const uint8_t *start) {
  if (event->name == trace->whole_name) return take_whole(trace, event, start);
  if (event->ph != 'P' || (event->name != trace->start_name && event->name != trace->chunk_name))
    return false;
  traced_profile *traced = profile_of(trace, event);
  v8_profile *profile = &traced->profile;
  size_t first = profile->samples.count;
  read_again(trace, profile, start);
  profile->has_samples = true;
  if (event->name == trace->start_name) {
    traced->has_start = true;
    traced->start = event->ts;
    traced->thread = event->track;
  }
  size_t end = profile->samples.count;
  if (profile->times.count != end) {
    td_json_warn(
        trace->walk.source, TD_CODE_DAMAGED, start,
        "a \"ProfileChunk\" does not have one time for each sample, so later samples may be shown too early",
        "");
    TD_COVER(trace->heap, &profile->times, end);
    profile->times.count = end;
  }
  if (end > first)
    td_pile_add(&traced->chunks, trace->heap,
                (td_piled){.ts = event->ts, .detail = (uint32_t)first, .track = (uint32_t)end});
  return true;
}

/* Deltas run on from chunk to chunk, and a trace need not have its events in order. */
static void order_chunks(td_heap *heap, traced_profile *traced) {
  v8_profile *profile = &traced->profile;
  if (traced->chunks.count < 2) return;
  v8_profile unordered = *profile;
  profile->samples.at = td_alloc(heap, profile->samples.capacity, sizeof *profile->samples.at);
  profile->times.at = td_alloc(heap, profile->times.capacity, sizeof *profile->times.at);
  size_t count = 0;
  for (td_piled chunk; td_pile_take(&traced->chunks, heap, &chunk);) {
    for (size_t i = chunk.detail; i < chunk.track; i++, count++) {
      profile->samples.at[count] = unordered.samples.at[i];
      profile->times.at[count] = unordered.times.at[i];
    }
  }
  td_free(heap, unordered.samples.at);
  td_free(heap, unordered.times.at);
}

/* Two profilers on one thread would count its work twice. `covered` has the extent so far, by thread. */
static bool is_second_look(td_v8_in_trace *trace, const traced_profile *traced, v8_extent *covered) {
  if (traced->profile.times.count == 0) return false;
  v8_extent extent = td_v8_extent(&traced->profile);
  v8_extent *known = &covered[traced->thread];
  bool is_first = known->first == known->last;
  if (!is_first && extent.first < known->last && known->first < extent.last) {
    td_sink_lose(trace->walk.source->sink, TD_LOSS_UNSHOWN, "samples of a second profiler on the same thread",
                 traced->profile.samples.count);
    return true;
  }
  *known =
      is_first ? extent : (v8_extent){TD_MIN(known->first, extent.first), TD_MAX(known->last, extent.last)};
  return false;
}

void td_v8_in_trace_finish(td_v8_in_trace *trace) {
  if (trace->profiles.count == 0) return;
  const td_json_source *source = trace->walk.source;
  v8_extent *covered = td_alloc(trace->heap, source->sink->tables.tracks.count, sizeof *covered);
  /* As in DevTools, the trace's own profiler goes before an inspector's. */
  for (int is_from_inspector = 0; is_from_inspector <= 1; is_from_inspector++) {
    for (size_t i = 0; i < trace->profiles.count; i++) {
      traced_profile *traced = &trace->profiles.at[i];
      v8_profile *profile = &traced->profile;
      if (profile->is_from_inspector != is_from_inspector) continue;
      order_chunks(trace->heap, traced);
      profile->start = traced->start;
      if (!traced->has_start && profile->samples.count > 0) {
        td_input_warn(source->input, TD_CODE_DAMAGED, TD_NO_OFFSET,
                      "a CPU profile has no \"Profile\" event, so its samples have no times and are on the "
                      "sampler's thread");
        profile->times.count = 0;
      }
      td_v8_settle_times(profile);
      if (!is_second_look(trace, traced, covered)) td_v8_add_samples(&trace->reader, profile, traced->thread);
    }
  }
  td_v8_finish(&trace->reader);
}
