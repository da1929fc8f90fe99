#include "store/states.h"

#include "base/json_text.h"
#include "model/args.h"

static const struct {
  const char *category;
  const char *name;
} words[TD_STATE_COUNT] = {
    [TD_STATE_RUNNING] = {"running", "Running"},    [TD_STATE_RUNNABLE] = {"runnable", "Runnable"},
    [TD_STATE_BLOCKED] = {"blocked", "Blocked"},    [TD_STATE_SLEEPING] = {"sleeping", "Sleeping"},
    [TD_STATE_OFF_CPU] = {"offCpu", "Not running"}, [TD_STATE_UNCERTAIN] = {"uncertain", "Uncertain"}};

/* As the `dur` in the pile, which at one time gives the greatest first. */
typedef enum record_kind { GAP, RUN, WAKE_UP } record_kind;

typedef struct thread {
  int64_t since; /* The end of its last state. */
  td_state wait;
  bool is_waiting;
  bool may_have_exited;
} thread;

typedef struct recording {
  int64_t gap_end; /* The latest of the gaps that have begun. */
  int64_t end;     /* Of its runs and wake-ups. */
  bool tells_endings;
} recording;

typedef struct tracker {
  td_timeline *timeline;
  td_pile records; /* An item's `track` is an index into `lanes`, and its `detail` one into that lane. */
  TD_VECTOR(td_place) lanes;
  TD_VECTOR(recording) recordings;
  TD_VECTOR(thread) threads;          /* By track. */
  TD_VECTOR(td_string) running_names; /* By a CPU's track. */
  td_map living;                      /* From a recording and a tid to the track of its last run, plus 1. */
  td_string wait_names[TD_STATE_COUNT][2]; /* The second is for an uncertain one. */
} tracker;

static td_string joined(td_timeline *timeline, const char *first, td_bytes second) {
  timeline->scratch.size = 0;
  td_buffer_add(&timeline->scratch, td_bytes_of(first));
  td_buffer_add(&timeline->scratch, second);
  return td_timeline_string(timeline, td_buffer_bytes(&timeline->scratch));
}

static recording *recording_of(const tracker *state, uint32_t track) {
  return &state->recordings.at[state->timeline->tables->tracks.at[track].recording];
}

static void gather_lane(tracker *state, td_place place) {
  td_timeline *timeline = state->timeline;
  const td_shelf *shelf = &timeline->shelves.at[place.shelf];
  const td_lane *lane = &shelf->lanes.at[place.depth];
  bool is_made_up = td_id_is_made_up(timeline->tables->tracks.at[shelf->track].tid);
  if (shelf->kind == TD_SHELF_SLICES && !is_made_up) return;
  td_piled record = {.track = (uint32_t)state->lanes.count};
  TD_PUSH(timeline->heap, &state->lanes, place);
  for (; record.detail < lane->items.count; record.detail++) {
    const td_item *item = td_lane_item(lane, record.detail);
    const td_detail *detail = td_details_get(&timeline->details, item->detail);
    td_cpu_run run;
    td_wake_up wake_up;
    int64_t gap_end;
    record.ts = item->start;
    if (is_made_up && td_read_gap(timeline, lane, item, &record.ts, &gap_end)) {
      record.dur = GAP;
    } else if (shelf->kind != TD_SHELF_SLICES) {
      if (!td_read_wake_up(timeline, detail, &wake_up)) continue;
      record.dur = WAKE_UP;
    } else {
      if (!td_read_run(timeline, shelf->track, detail, &run)) continue;
      record.dur = RUN;
      recording_of(state, shelf->track)->tells_endings |= run.ending != TD_ENDING_UNTOLD;
      td_add_thread_of_run(timeline, shelf->track, &run, detail->label.name);
      timeline->tracks.at[shelf->track].is_cpu = true;
    }
    td_pile_add(&state->records, timeline->heap, record);
  }
}

static void gather(tracker *state) {
  const td_timeline *timeline = state->timeline;
  for (td_place place = {0}; place.shelf < timeline->shelves.count; place.shelf++) {
    const td_shelf *shelf = &timeline->shelves.at[place.shelf];
    bool may_have_records = shelf->kind == TD_SHELF_SLICES || shelf->kind == TD_SHELF_INSTANTS ||
                            shelf->kind == TD_SHELF_USED_INSTANTS;
    for (place.depth = 0; may_have_records && place.depth < shelf->lanes.count; place.depth++)
      gather_lane(state, place);
  }
}

static uint32_t shelf_of(tracker *state, uint32_t track) {
  td_timeline *timeline = state->timeline;
  if (!timeline->tracks.at[track].states) {
    timeline->tracks.at[track].states = td_timeline_new_shelf(timeline, TD_SHELF_STATES, track) + 1;
    TD_LAST(&timeline->shelves).overlay = TD_NEW(timeline->heap, td_lane);
    state->threads.at[track].since = INT64_MIN;
  }
  return timeline->tracks.at[track].states - 1;
}

/* From the end of the thread's last state. */
static void add_state(tracker *state, uint32_t track, td_state kind, td_row row, td_bytes args, int64_t end) {
  td_timeline *timeline = state->timeline;
  int64_t start = state->threads.at[track].since;
  if (end <= start) return;
  td_shelf *shelf = &timeline->shelves.at[timeline->tracks.at[track].states - 1];
  row.ph = 'X';
  row.cat = timeline->states->categories[kind];
  td_detail_ref detail = td_details_add(&timeline->details, &row, args);
  td_lane_add_slice(shelf->lanes.at, timeline->heap, start, end - start, detail);
  if (kind < TD_STATE_SLEEPING) td_lane_add_slice(shelf->overlay, timeline->heap, start, end - start, detail);
  shelf->count++;
  state->threads.at[track].since = end;
}

static void end_wait(tracker *state, uint32_t track, int64_t end, uint8_t flags) {
  thread *own = &state->threads.at[track];
  if (own->is_waiting) {
    bool is_uncertain = recording_of(state, track)->gap_end > own->since;
    add_state(state, track, is_uncertain ? TD_STATE_UNCERTAIN : own->wait,
              (td_row){.flags = flags, .name = state->wait_names[own->wait][is_uncertain]}, (td_bytes){0},
              end);
  }
  own->is_waiting = own->may_have_exited = false;
  own->since = TD_MAX(own->since, end);
}

static td_string running_name(tracker *state, uint32_t cpu) {
  td_timeline *timeline = state->timeline;
  td_bytes name = td_tables_string(timeline->tables, timeline->tables->tracks.at[cpu].name);
  td_string *known = &state->running_names.at[cpu];
  if (!*known) *known = joined(timeline, name.size > 0 ? "Running on " : "Running", name);
  return *known;
}

static void take_run(tracker *state, uint32_t cpu, const td_detail *detail, int64_t start, int64_t end) {
  static const td_state waits[] = {[TD_ENDING_UNTOLD] = TD_STATE_OFF_CPU,
                                   [TD_ENDING_PREEMPTED] = TD_STATE_RUNNABLE,
                                   [TD_ENDING_SLEEPING] = TD_STATE_SLEEPING,
                                   [TD_ENDING_IDLE] = TD_STATE_SLEEPING,
                                   [TD_ENDING_BLOCKED] = TD_STATE_BLOCKED,
                                   [TD_ENDING_STOPPED] = TD_STATE_SLEEPING,
                                   [TD_ENDING_PARKED_OR_EXITED] = TD_STATE_SLEEPING,
                                   [TD_ENDING_EXITED] = TD_STATE_SLEEPING};
  td_timeline *timeline = state->timeline;
  td_cpu_run run;
  uint32_t link = td_read_run(timeline, cpu, detail, &run) ? td_thread_of_run(timeline, cpu, &run) : 0;
  if (!link) return;
  uint32_t track = link - 1;
  /* An export keeps no flags. */
  bool is_unfinished = detail->flags & TD_ROW_UNFINISHED ||
                       (run.ending == TD_ENDING_UNTOLD && recording_of(state, cpu)->tells_endings);
  shelf_of(state, track);
  end_wait(state, track, start, 0);
  td_row row = {.flags = is_unfinished ? TD_ROW_UNFINISHED : 0, .name = running_name(state, cpu)};
  timeline->scratch.size = 0;
  td_args_int(&timeline->scratch, TD_KEY("cpu"), cpu);
  add_state(state, track, TD_STATE_RUNNING, row, td_buffer_bytes(&timeline->scratch), end);

  thread *own = &state->threads.at[track];
  own->wait = waits[run.ending];
  own->is_waiting = !is_unfinished && run.ending != TD_ENDING_EXITED;
  own->may_have_exited = run.ending == TD_ENDING_PARKED_OR_EXITED;
  td_map_set(&state->living, timeline->tables->tracks.at[cpu].recording, (uint64_t)run.tid,
             run.ending == TD_ENDING_EXITED ? 0 : link);
}

static void take_wake_up(tracker *state, td_place place, const td_detail *detail, int64_t ts) {
  td_timeline *timeline = state->timeline;
  uint32_t source = timeline->shelves.at[place.shelf].track;
  td_wake_up wake_up;
  if (!td_read_wake_up(timeline, detail, &wake_up) || wake_up.tid == 0) return;
  uint32_t link =
      td_map_get(&state->living, timeline->tables->tracks.at[source].recording, (uint64_t)wake_up.tid);
  if (!link) link = td_thread_of_run(timeline, source, &(td_cpu_run){.tid = wake_up.tid});
  if (!link) return;
  uint32_t shelf = shelf_of(state, link - 1);
  thread *own = &state->threads.at[link - 1];
  /* The kernel also wakes threads that are running or runnable, and tells of most wake-ups twice. */
  if (ts < own->since || (own->is_waiting && own->wait == TD_STATE_RUNNABLE)) return;
  end_wait(state, link - 1, ts, 0);
  own->wait = TD_STATE_RUNNABLE;
  own->is_waiting = true;
  TD_PUSH(timeline->heap, &timeline->states->wakings, (td_waking){ts, shelf, place});
}

static void take_record(tracker *state, td_piled record) {
  td_timeline *timeline = state->timeline;
  td_place place = state->lanes.at[record.track];
  place.index = record.detail;
  uint32_t track = timeline->shelves.at[place.shelf].track;
  const td_lane *lane = td_timeline_lane(timeline, place.shelf, place.depth);
  const td_item *item = td_lane_item(lane, place.index);
  const td_detail *detail = td_details_get(&timeline->details, item->detail);
  int64_t end = td_item_end(lane, item);
  recording *own = recording_of(state, track);
  int64_t *latest = record.dur == GAP ? &own->gap_end : &own->end;
  *latest = TD_MAX(*latest, end);
  if (record.dur == RUN) take_run(state, track, detail, record.ts, end);
  if (record.dur == WAKE_UP) take_wake_up(state, place, detail, record.ts);
}

void td_timeline_add_states(td_timeline *timeline) {
  timeline->scheduling = td_scheduling_new(timeline);
  if (!timeline->scheduling || timeline->thinning.dropped > 0 || timeline->thinning.unshelved > 0) return;
  td_heap *heap = timeline->heap;
  timeline->states = TD_NEW(heap, td_states);
  tracker state = {.timeline = timeline, .living.heap = heap};
  for (int i = 0; i < TD_STATE_COUNT; i++) {
    timeline->states->categories[i] = joined(timeline, words[i].category, (td_bytes){0});
    state.wait_names[i][false] = joined(timeline, words[i].name, (td_bytes){0});
    state.wait_names[i][true] = joined(timeline, words[i].name, TD_LITERAL("?"));
  }
  while (state.recordings.count < timeline->tables->recordings.count)
    TD_PUSH(heap, &state.recordings, (recording){INT64_MIN, INT64_MIN, false});
  gather(&state);
  td_join_split_threads(timeline);

  size_t track_count = timeline->tables->tracks.count;
  TD_COVER(heap, &state.threads, track_count);
  TD_COVER(heap, &state.running_names, track_count);
  for (td_piled record; td_pile_take(&state.records, heap, &record);) take_record(&state, record);
  for (uint32_t track = 0; track < track_count; track++) {
    if (!state.threads.at[track].may_have_exited)
      end_wait(&state, track, recording_of(&state, track)->end, TD_ROW_UNFINISHED);
  }
  TD_RELEASE(heap, &state.lanes);
  TD_RELEASE(heap, &state.recordings);
  TD_RELEASE(heap, &state.threads);
  TD_RELEASE(heap, &state.running_names);
  td_map_release(&state.living);
}

td_state td_state_of(const td_timeline *timeline, const td_detail *detail) {
  td_state state = TD_STATE_RUNNING;
  while (state < TD_STATE_UNCERTAIN && timeline->states->categories[state] != detail->label.cat) state++;
  return state;
}

uint32_t td_cpu_of_running(const td_detail *detail) {
  td_bytes args = td_detail_args(detail);
  td_arg cpu;
  td_args_next(&args, &cpu);
  return (uint32_t)cpu.integer;
}

void td_json_state_times(td_buffer *out, const td_timeline *timeline, uint32_t shelf, int64_t start,
                         int64_t end) {
  const td_lane *lane = td_timeline_lane(timeline, shelf, 0);
  double times[TD_STATE_COUNT] = {0};
  for (uint32_t i = TD_MAX(td_lane_find(lane, start), 1) - 1; i < lane->items.count; i++) {
    const td_item *item = td_lane_item(lane, i);
    if (item->start >= end) break;
    int64_t inside = TD_MIN(td_item_end(lane, item), end) - TD_MAX(item->start, start);
    times[td_state_of(timeline, td_details_get(&timeline->details, item->detail))] +=
        (double)TD_MAX(inside, 0);
  }
  td_buffer_add_byte(out, '{');
  for (int i = 0; i < TD_STATE_COUNT; i++) td_json_number_member(out, words[i].category, times[i]);
  td_buffer_add_byte(out, '}');
}

void td_json_all_state_times(td_buffer *out, const td_timeline *timeline, int64_t start, int64_t end) {
  td_buffer_add_byte(out, '[');
  for (uint32_t track = 0; track < timeline->tracks.count; track++) {
    if (!timeline->tracks.at[track].states) continue;
    td_json_comma(out);
    td_buffer_add_byte(out, '{');
    td_json_number_member(out, "track", track);
    td_json_key(out, "times");
    td_json_state_times(out, timeline, timeline->tracks.at[track].states - 1, start, end);
    td_buffer_add_byte(out, '}');
  }
  td_buffer_add_byte(out, ']');
}
