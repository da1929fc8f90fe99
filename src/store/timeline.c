#include "store/timeline.h"

#include "store/points.h"
#include "store/states.h"
#include "store/thinning.h"

td_timeline *td_timeline_new(td_heap *heap, td_thinning thinning) {
  td_timeline *timeline = TD_NEW(heap, td_timeline);
  td_tables *tables = TD_NEW(heap, td_tables);
  td_tables_init(tables, heap);
  thinning.next_check = thinning.budget;
  *timeline = (td_timeline){.heap = heap,
                            .tables = tables,
                            .sorter = td_sorter_new(heap, tables),
                            .stowage = td_stowage_new(heap),
                            .shelf_by_key = {.heap = heap},
                            .thinning = thinning,
                            .scratch = {.heap = heap},
                            .start = INT64_MAX,
                            .end = INT64_MIN};
  td_sorter_keep_threads(timeline->sorter);
  td_details_init(&timeline->details, heap, &tables->strings);
  td_totals_init(&timeline->totals, heap, tables);
  return timeline;
}

uint32_t td_timeline_new_shelf(td_timeline *timeline, td_shelf_kind kind, uint32_t track) {
  td_shelf shelf = {.kind = kind, .track = timeline->tables->tracks.at[track].base, .latest = INT64_MIN};
  shelf.lanes.at = TD_NEW(timeline->heap, td_lane);
  shelf.lanes.count = shelf.lanes.capacity = 1;
  TD_PUSH(timeline->heap, &timeline->shelves, shelf);
  return (uint32_t)timeline->shelves.count - 1;
}

static TD_NOINLINE void add_shelf_for_stack(td_timeline *timeline, uint32_t track) {
  uint32_t link = 0;
  if (!TD_LAST(&timeline->totals.calls.stacks).steps_back) {
    link = td_timeline_new_shelf(timeline, TD_SHELF_SLICES, track) + 1;
    TD_PUSH(timeline->heap, &timeline->tracks.at[TD_LAST(&timeline->shelves).track].shelves, link - 1);
  }
  TD_PUSH(timeline->heap, &timeline->shelf_of_stack, link);
}

/* A child that outlasts its parent, through a fault of the clock, must not be left without it. */
TD_INLINE bool has_kept_child(const td_shelf *shelf, uint32_t depth, int64_t start) {
  if (depth + 1 == shelf->lanes.count) return false;
  const td_lane *below = &shelf->lanes.at[depth + 1];
  return below->items.count > 0 && td_lane_item(below, below->items.count - 1)->start >= start;
}

static TD_NOINLINE void shelve_ended(td_timeline *timeline, td_shelf *shelf, const td_batch *batch,
                                     const td_call_stack *stack) {
  td_thinning *thinning = &timeline->thinning;
  const td_ended_calls *ended = &timeline->totals.ended;
  for (const td_ended_call *call = ended->calls, *end = call + ended->count; call < end; call++) {
    uint32_t depth = (uint32_t)(call->place - stack->by_depth.at) - 1;
    td_row row = td_row_at(batch, call->row);
    row.ph = 'X';
    TD_COVER(timeline->heap, &shelf->lanes, depth);
    shelf->open_count = TD_MIN(shelf->open_count, depth);
    if (TD_UNLIKELY(row.dur < thinning->min_dur) && !has_kept_child(shelf, depth, call->start) &&
        !td_thinning_keeps(thinning, shelf, depth, call->start, row.dur))
      continue;
    timeline->item_count++;
    td_bytes args = td_row_args(batch, call->row);
    td_lane_add_slice(&shelf->lanes.at[depth], timeline->heap, call->start, row.dur,
                      td_details_add(&timeline->details, &row, args));
    if (args.size == 0) continue;
    ptrdiff_t index = shelf - timeline->shelves.at; /* A flow can add a shelf, which moves them all. */
    td_timeline_add_bound_flows(timeline, row.track, call->start, td_row_args(batch, call->row));
    shelf = &timeline->shelves.at[index];
  }
}

static void note_open_slices(const td_timeline *timeline, td_shelf *shelf, const td_call_stack *stack) {
  shelf->latest = stack->latest;
  for (; shelf->open_count < stack->depth; shelf->open_count++) {
    const td_open_call *call = &stack->by_depth.at[shelf->open_count + 1];
    TD_COVER(timeline->heap, &shelf->lanes, shelf->open_count);
    td_lane *lane = &shelf->lanes.at[shelf->open_count];
    lane->open_start = call->start;
    lane->open_name = timeline->totals.functions.list.at[call->mark].name;
  }
}

/* As td_totals_add_stretch. */
static uint32_t add_slices(td_timeline *timeline, const td_batch *batch, uint32_t first) {
  uint32_t next = td_totals_add_stretch(&timeline->totals, batch, first);
  const td_ended_calls *ended = &timeline->totals.ended;
  const td_call_stack *stack = &timeline->totals.calls.stacks.at[ended->stack];
  timeline->slice_count += ended->count;
  timeline->start = TD_MIN(timeline->start, batch->ts[first]);
  timeline->end = TD_MAX(timeline->end, stack->latest);
  if (TD_UNLIKELY(ended->stack == timeline->shelf_of_stack.count))
    add_shelf_for_stack(timeline, batch->track[first]);
  uint32_t link = timeline->shelf_of_stack.at[ended->stack];
  if (TD_UNLIKELY(!link)) {
    timeline->thinning.unshelved += ended->count;
    return next;
  }
  timeline->shelves.at[link - 1].count += ended->count;
  shelve_ended(timeline, &timeline->shelves.at[link - 1], batch, stack);
  note_open_slices(timeline, &timeline->shelves.at[link - 1], stack);
  return next;
}

static void note_sort_index(td_timeline *timeline, td_row row, td_bytes args) {
  td_bytes name = td_tables_string(timeline->tables, row.name);
  bool is_process = td_bytes_equal(name, TD_LITERAL("process_sort_index"));
  if (!is_process && !td_bytes_equal(name, TD_LITERAL("thread_sort_index"))) return;
  td_timeline_track *track =
      &timeline->tracks.at[is_process ? timeline->tables->tracks.at[row.track].process : row.track];
  td_arg index;
  if (td_args_find(&args, "sort_index", &index)) td_arg_number(&index, &track->sort_index);
}

static void add_sample(td_timeline *timeline, td_sample sample) {
  if (sample.args.size > 0) {
    td_details *kept = &timeline->sample_args;
    if (!kept->cache) td_details_init(kept, timeline->heap, &timeline->tables->strings);
    sample.args = td_detail_args(td_details_get(kept, td_details_add(kept, &(td_row){0}, sample.args)));
  }
  TD_PUSH(timeline->heap, &timeline->tracks.at[sample.track].samples, sample);
}

static void add_other(td_timeline *timeline, td_row row, td_bytes args) {
  if (row.ph == 'M' || row.flags & TD_ROW_NO_TS) {
    note_sort_index(timeline, row, args);
    return;
  }
  td_timeline_add_point(timeline, row, args);
  timeline->start = TD_MIN(timeline->start, row.ts);
  timeline->end = TD_MAX(timeline->end, row.ts);
}

static void add_sorted(td_timeline *timeline, const td_batch *batch) {
  TD_COVER(timeline->heap, &timeline->tracks, timeline->tables->tracks.count);
  td_totals_start_batch(&timeline->totals, batch);
  for (uint32_t i = 0; i < batch->sample_count; i++) add_sample(timeline, batch->samples[i]);
  for (uint32_t i = 0; i < batch->length;) {
    if (td_is_edge(batch->ph[i])) {
      i = add_slices(timeline, batch, i);
    } else {
      add_other(timeline, td_row_at(batch, i), td_row_args(batch, i));
      i++;
    }
  }
  td_timeline_fit_budget(timeline);
}

void td_timeline_add(td_timeline *timeline, td_intake *intake, const td_batch *batch) {
  batch = td_timeline_stow(timeline, td_intake_translate(intake, batch));
  add_sorted(timeline, td_sorter_take(timeline->sorter, batch));
}

bool td_timeline_finish(td_timeline *timeline) {
  if (timeline->is_whole) return true;
  const td_batch *batch = td_sorter_drain(timeline->sorter);
  if (batch) {
    add_sorted(timeline, batch);
    return false;
  }
  td_totals_finish(&timeline->totals);
  td_timeline_settle_points(timeline);
  td_timeline_join_frames(timeline);
  td_timeline_add_states(timeline);
  return timeline->is_whole = true;
}

void td_timeline_note_function(td_timeline *timeline, uint32_t track_class, const td_detail *detail) {
  td_detail *own = (td_detail *)detail;
  own->function = td_function_of(&timeline->totals.functions, timeline->tables, track_class, detail->label,
                                 td_detail_args(detail));
  own->track_class = track_class <= UINT16_MAX ? (uint16_t)track_class : 0;
}

const td_lane *td_timeline_lane(const td_timeline *timeline, uint32_t shelf, uint32_t depth) {
  if (shelf >= timeline->shelves.count || depth >= timeline->shelves.at[shelf].lanes.count) return NULL;
  return &timeline->shelves.at[shelf].lanes.at[depth];
}

uint32_t td_shelf_first_child(const td_shelf *shelf, uint32_t depth, uint32_t index) {
  if (depth + 1 == shelf->lanes.count) return 0;
  const td_lane *lane = &shelf->lanes.at[depth];
  const td_lane *below = lane + 1;
  if (index < lane->items.count) return td_lane_find(below, td_lane_item(lane, index)->start);
  return depth < shelf->open_count ? td_lane_find(below, lane->open_start) : below->items.count;
}

int64_t td_shelf_self_time(const td_shelf *shelf, uint32_t depth, uint32_t index) {
  const td_lane *lane = &shelf->lanes.at[depth];
  int64_t children = 0;
  uint32_t end = td_shelf_first_child(shelf, depth, index + 1);
  for (uint32_t child = td_shelf_first_child(shelf, depth, index); child < end && children < TD_MAX_TIME;
       child++)
    children += TD_MIN(td_item_dur(lane + 1, td_lane_item(lane + 1, child)), TD_MAX_TIME);
  return td_self_time(td_item_dur(lane, td_lane_item(lane, index)), children);
}
