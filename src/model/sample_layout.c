/* Finds each sample a place on a track. Those with times last until the next, or one period. Those without
 * lie side by side in the order of their call tree, each as wide as its value. */
#include "base/decimal.h"
#include "model/pile.h"
#include "model/samples_state.h"

/* Timers are late and early by this factor without the thread having paused. */
#define PERIODS_WITHOUT_PAUSE 2.5
/* For the only sample of a thread, where the file has no period. */
#define USUAL_PERIOD_NS 1000000

/* What is known of a thread's samples. */
typedef struct thread_layout {
  uint32_t tracks[2]; /* For those with times and those without; plus 1. */
  uint32_t last;      /* The latest sample, plus 1. */
  uint32_t count;
  int64_t first_ts;
  double value_so_far;
} thread_layout;

typedef struct layout {
  td_samples *samples;
  td_heap *heap;
  thread_layout *threads; /* By track. */
} layout;

static uint32_t add_track_beside(td_sink *sink, uint32_t thread) {
  td_track of = sink->tables.tracks.at[thread];
  td_buffer name = {.heap = sink->tables.heap};
  td_buffer_add(&name, td_tables_string(&sink->tables, of.name ? of.name : of.tid.text));
  if (name.size == 0 && of.tid.present) {
    TD_PUT(&name, "Thread ");
    td_buffer_commit(&name, td_format_int(td_buffer_room(&name, TD_NUMBER_ROOM), of.tid.number));
  }
  td_buffer_add(&name, name.size > 0 ? TD_LITERAL(" (samples)") : TD_LITERAL("Samples"));
  uint32_t track = td_sink_new_thread_in(sink, of.process, td_buffer_bytes(&name));
  td_buffer_release(&name);
  return track;
}

static uint32_t track_for(layout *state, uint32_t thread, bool is_untimed) {
  td_sink *sink = state->samples->sink;
  uint32_t *tracks = state->threads[thread].tracks;
  if (!tracks[is_untimed]) {
    bool is_free = state->samples->traits.has_threads_to_itself && !tracks[!is_untimed];
    uint32_t track = is_free ? thread : add_track_beside(sink, thread);
    td_track_traits *traits = td_tables_traits(&sink->tables, track);
    traits->sampled = thread + 1;
    traits->is_untimed = is_untimed;
    tracks[is_untimed] = track + 1;
  }
  return tracks[is_untimed] - 1;
}

/* A sample that weighs nothing by one of the file's values belongs to another, as the events of perf do. */
static bool has_weight(const td_samples *samples, uint32_t index) {
  return samples->source >= TD_FROM_COUNT || td_sample_amount(samples, index, samples->source) != 0;
}

static void order_by_time(layout *state) {
  td_samples *samples = state->samples;
  bool ascends = true;
  for (uint32_t i = 0; i < samples->bound_count; i++) {
    const td_held_sample *sample = &samples->held.at[i];
    if (sample->dur == TD_UNTIMED || !has_weight(samples, i)) continue;
    uint32_t *last = &state->threads[sample->track].last;
    ascends &= !*last || samples->held.at[*last - 1].ts <= sample->ts;
    *last = i + 1;
    TD_PUSH(samples->heap, &samples->order, i);
  }
  if (ascends) return;
  td_pile pile = {0};
  for (size_t i = 0; i < samples->order.count; i++)
    td_pile_add(&pile, state->heap,
                (td_piled){.ts = samples->held.at[samples->order.at[i]].ts, .detail = samples->order.at[i]});
  samples->order.count = 0;
  for (td_piled next; td_pile_take(&pile, state->heap, &next);)
    samples->order.at[samples->order.count++] = next.detail;
}

/* By place in `order`: the time to the next sample of the same thread, or -1 for its last. */
static int64_t *find_gaps(layout *state) {
  const td_samples *samples = state->samples;
  int64_t *gaps = td_alloc(state->heap, samples->order.count, sizeof *gaps);
  for (size_t i = samples->order.count; i-- > 0;) {
    const td_held_sample *sample = &samples->held.at[samples->order.at[i]];
    thread_layout *thread = &state->threads[sample->track];
    gaps[i] = thread->count++ > 0 ? thread->first_ts - sample->ts : -1;
    thread->first_ts = sample->ts;
  }
  return gaps;
}

static int64_t median_of(const int64_t *gaps, size_t count, td_heap *heap) {
  td_pile pile = {0};
  for (size_t i = 0; i < count; i++) {
    if (gaps[i] > 0) td_pile_add(&pile, heap, (td_piled){.ts = gaps[i]});
  }
  td_piled middle = {.ts = USUAL_PERIOD_NS};
  for (size_t left = (pile.count + 1) / 2; left > 0; left--) td_pile_take(&pile, heap, &middle);
  return middle.ts;
}

static void place_timed(layout *state) {
  td_samples *samples = state->samples;
  order_by_time(state);
  const int64_t *gaps = find_gaps(state);
  int64_t period = samples->traits.period_ns;
  if (period == TD_MEDIAN_PERIOD) period = median_of(gaps, samples->order.count, state->heap);
  for (size_t i = 0; i < samples->order.count; i++) {
    td_held_sample *sample = &samples->held.at[samples->order.at[i]];
    const thread_layout *thread = &state->threads[sample->track];
    if (sample->dur != TD_UNTIL_NEXT) {
      if (gaps[i] >= 0) sample->dur = TD_MIN(sample->dur, gaps[i]);
    } else if (period > 0) {
      sample->dur =
          gaps[i] >= 0 && (double)gaps[i] <= PERIODS_WITHOUT_PAUSE * (double)period ? gaps[i] : period;
    } else {
      int64_t mean =
          thread->count > 1 ? (sample->ts - thread->first_ts) / (thread->count - 1) : USUAL_PERIOD_NS;
      sample->dur = gaps[i] >= 0 ? gaps[i] : mean;
    }
    sample->dur = TD_MIN(sample->dur, TD_MAX_TIME - sample->ts);
    sample->track = track_for(state, sample->track, false);
  }
}

/* By frame, from the recording's first: the earliest frame that is the same call. */
static uint32_t *find_first_of_calls(const layout *state) {
  const td_tables *tables = &state->samples->sink->tables;
  uint32_t first = state->samples->first_frame;
  uint32_t *firsts = td_alloc(state->heap, tables->path_frames.count - first, sizeof *firsts);
  td_index known = {.heap = state->heap};
  for (uint32_t i = first; i < tables->path_frames.count; i++) {
    const td_path_frame *frame = &tables->path_frames.at[i];
    uint32_t hash = td_index_hash(frame->identity, (uint64_t)frame->label.name << 32 | frame->label.site);
    td_index_slot *slot = td_index_first(&known, hash);
    while (slot->id && !td_is_same_call(&tables->path_frames.at[slot->id], frame))
      slot = td_index_next(&known, slot, hash);
    if (!slot->id) td_index_fill(&known, slot, hash, i);
    firsts[i - first] = slot->id;
  }
  return firsts;
}

/* The recording's paths, where lines play no part. */
typedef struct call_tree {
  td_path_tree calls;
  uint32_t *call_of_path; /* From `first_path` on. */
  uint32_t first_path;
} call_tree;

static uint32_t call_of(const call_tree *tree, uint32_t path) {
  return path ? tree->call_of_path[path - tree->first_path] : 0;
}

static call_tree merge_calls(const layout *state) {
  const td_samples *samples = state->samples;
  const td_paths *paths = &samples->sink->tables.paths;
  const uint32_t *first_of_call = find_first_of_calls(state);
  size_t count = paths->count - samples->first_path;
  call_tree tree = {.call_of_path = td_resize(state->heap, NULL, count, sizeof *tree.call_of_path),
                    .first_path = samples->first_path};
  td_path_tree_init(&tree.calls, state->heap);
  for (size_t i = 0; i < count; i++) {
    td_path path = paths->at[samples->first_path + i];
    tree.call_of_path[i] = td_path_tree_enter(&tree.calls, call_of(&tree, path.parent),
                                              first_of_call[path.frame - samples->first_frame]);
  }
  return tree;
}

/* Appends the samples without a time to `order`: those of a call, and then those of each of its callees. */
static void order_by_call(layout *state) {
  td_samples *samples = state->samples;
  TD_VECTOR(uint32_t) untimed = {0};
  for (uint32_t i = 0; i < samples->bound_count; i++) {
    if (samples->held.at[i].dur == TD_UNTIMED && has_weight(samples, i)) TD_PUSH(state->heap, &untimed, i);
  }
  if (untimed.count == 0) return;
  call_tree tree = merge_calls(state);
  const td_path *calls = tree.calls.paths.at;
  size_t call_count = tree.calls.paths.count;
  uint32_t *own = td_alloc(state->heap, call_count, sizeof *own);
  for (size_t i = 0; i < untimed.count; i++) own[call_of(&tree, samples->held.at[untimed.at[i]].path)]++;

  /* Callers precede their callees, so one pass back sums up each subtree, and one forth gives it its start.
   */
  uint32_t *sizes = td_alloc(state->heap, call_count, sizeof *sizes);
  for (size_t call = call_count; call-- > 1;) sizes[calls[call].parent] += sizes[call] += own[call];
  uint32_t *next_own = td_alloc(state->heap, call_count, sizeof *next_own);
  uint32_t *next_callee = own;
  for (size_t call = 1; call < call_count; call++) {
    uint32_t *start = &next_callee[calls[call].parent];
    next_own[call] = *start;
    next_callee[call] += *start;
    *start += sizes[call];
  }
  size_t first = samples->order.count;
  TD_COVER(samples->heap, &samples->order, first + untimed.count - 1);
  for (size_t i = 0; i < untimed.count; i++)
    samples->order.at[first + next_own[call_of(&tree, samples->held.at[untimed.at[i]].path)]++] =
        untimed.at[i];
}

static void place_untimed(layout *state) {
  td_samples *samples = state->samples;
  td_sink *sink = samples->sink;
  size_t timed_count = samples->order.count;
  order_by_call(state);
  int64_t start = timed_count > 0 ? samples->held.at[samples->order.at[0]].ts : 0;
  if (sink->clock.has_origin) start = TD_MIN(sink->clock.earliest, TD_MAX_TIME);
  for (size_t i = timed_count; i < samples->order.count; i++) {
    td_held_sample *sample = &samples->held.at[samples->order.at[i]];
    double *so_far = &state->threads[sample->track].value_so_far;
    sample->ts = td_clamp_time(start + td_time_from_double(nearbyint(*so_far)));
    *so_far += fabs(td_sample_amount(samples, samples->order.at[i], samples->source));
    sample->dur = td_clamp_time(start + td_time_from_double(nearbyint(*so_far))) - sample->ts;
    sample->track = track_for(state, sample->track, true);
  }
  if (timed_count == 0 && samples->order.count > 0 && !sink->has_slices)
    td_args_text(&sink->metadata, TD_KEY("axis"), TD_LITERAL("value"));
}

/* They have had their say in how long the others last. */
static void drop_empty_stacks(td_samples *samples) {
  size_t kept = 0;
  for (size_t i = 0; i < samples->order.count; i++) {
    if (samples->held.at[samples->order.at[i]].path) samples->order.at[kept++] = samples->order.at[i];
  }
  td_sink_lose(samples->sink, TD_LOSS_UNSHOWN, "samples without a stack", samples->order.count - kept);
  td_sink_lose(samples->sink, TD_LOSS_UNSHOWN, "samples whose names were not read",
               samples->held.count - samples->bound_count);
  samples->order.count = kept;
}

void td_samples_lay_out(td_samples *samples) {
  td_heap *scratch = td_heap_child(samples->heap);
  layout state = {samples, scratch,
                  td_alloc(scratch, samples->sink->tables.tracks.count, sizeof(thread_layout))};
  place_timed(&state);
  place_untimed(&state);
  drop_empty_stacks(samples);
  td_heap_destroy(scratch);
}
