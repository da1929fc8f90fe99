#include "store/timeline.h"

#include "store/points.h"
#include "store/thinning.h"

/* With a clock that jumps about at random, trying every spare shelf would be quadratic. */
#define MAX_SPARES_TRIED 64

td_timeline *td_timeline_new(td_heap *heap, td_tables *tables, td_sorter *sorter, td_thinning thinning) {
  td_timeline *timeline = TD_NEW(heap, td_timeline);
  thinning.next_check = thinning.budget;
  *timeline = (td_timeline){.heap = heap,
                            .tables = tables,
                            .sorter = sorter,
                            .shelf_by_key = {.heap = heap},
                            .thinning = thinning,
                            .scratch = {.heap = heap},
                            .start = INT64_MAX,
                            .end = INT64_MIN};
  td_details_init(&timeline->details, heap, &tables->strings);
  td_totals_init(&timeline->totals, heap, &tables->strings);
  return timeline;
}

uint32_t td_timeline_new_shelf(td_timeline *timeline, td_shelf_kind kind, uint32_t track) {
  if (timeline->shelves.count >= TD_MAX_TRACKS)
    td_fail(timeline->heap, TD_CODE_LIMIT, "the timeline would have more than %d rows of tracks",
            TD_MAX_TRACKS);
  td_shelf shelf = {.kind = kind, .track = timeline->tables->tracks.at[track].base, .latest = INT64_MIN};
  shelf.lanes.at = TD_NEW(timeline->heap, td_lane);
  shelf.lanes.count = shelf.lanes.capacity = 1;
  TD_PUSH(timeline->heap, &timeline->shelves, shelf);
  return (uint32_t)timeline->shelves.count - 1;
}

/* A shelf of the track with nothing open or later than `ts`, for a slice that cannot go under its parent. */
static TD_NOINLINE uint32_t free_shelf(td_timeline *timeline, uint32_t track, int64_t ts) {
  uint32_t home = timeline->tracks.at[track].home;
  for (uint32_t next = home, tried = 0; next && tried < MAX_SPARES_TRIED; tried++) {
    const td_shelf *shelf = &timeline->shelves.at[next - 1];
    if (shelf->open_count == 0 && shelf->latest <= ts) return next - 1;
    next = shelf->next_spare;
  }
  uint32_t added = td_timeline_new_shelf(timeline, TD_SHELF_SLICES, track);
  TD_PUSH(timeline->heap, &timeline->tracks.at[timeline->shelves.at[added].track].shelves, added);
  uint32_t *link = home ? &timeline->shelves.at[home - 1].next_spare : &timeline->tracks.at[track].home;
  timeline->shelves.at[added].next_spare = *link;
  *link = added + 1;
  return added;
}

TD_INLINE void begin_slice(td_timeline *timeline, uint32_t track_index, int64_t ts, td_string name) {
  td_timeline_track *track = &timeline->tracks.at[track_index];
  uint32_t index = track->open.count > 0 ? TD_LAST(&track->open) : track->home - 1;
  if (TD_UNLIKELY(!track->home || ts < timeline->shelves.at[index].latest))
    index = free_shelf(timeline, track_index, ts);
  TD_PUSH(timeline->heap, &track->open, index);

  td_shelf *shelf = &timeline->shelves.at[index];
  TD_COVER(timeline->heap, &shelf->lanes, shelf->open_count);
  td_lane *lane = &shelf->lanes.at[shelf->open_count++];
  lane->open_start = ts;
  lane->open_name = name;
  shelf->latest = ts;
  td_totals_begin(&timeline->totals, index, name);
}

/* A child that outlasts its parent, through a fault of the clock, must not be left without it. */
TD_INLINE bool has_kept_child(const td_shelf *shelf, uint32_t depth, int64_t start) {
  if (depth + 1 == shelf->lanes.count) return false;
  const td_lane *below = &shelf->lanes.at[depth + 1];
  return below->items.count > 0 && td_lane_item(below, below->items.count - 1)->start >= start;
}

TD_INLINE void end_slice(td_timeline *timeline, td_row row, td_bytes args) {
  td_timeline_track *track = &timeline->tracks.at[row.track];
  uint32_t index = track->open.at[--track->open.count];
  td_shelf *shelf = &timeline->shelves.at[index];
  uint32_t depth = --shelf->open_count;
  td_lane *lane = &shelf->lanes.at[depth];
  shelf->latest = TD_MAX(shelf->latest, row.ts);
  shelf->count++;
  timeline->slice_count++;
  td_totals_end(&timeline->totals, index, row.name, row.dur);

  row.ph = 'X';
  row.ts = lane->open_start;
  td_thinning *thinning = &timeline->thinning;
  if (row.dur < thinning->min_dur && !has_kept_child(shelf, depth, row.ts) &&
      !td_thinning_keeps(thinning, shelf, depth, row.ts, row.dur))
    return;
  timeline->item_count++;
  td_lane_add_slice(lane, timeline->heap, row.ts, row.dur, td_details_add(&timeline->details, &row, args));
  if (args.size > 0) td_timeline_add_bound_flows(timeline, row, args);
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

void td_timeline_add(td_timeline *timeline, const td_batch *batch) {
  if (batch->length > 0) TD_COVER(timeline->heap, &timeline->tracks, timeline->tables->tracks.count - 1);
  int64_t start = timeline->start;
  int64_t end = timeline->end;
  for (uint32_t i = 0; i < batch->length; i++) {
    uint8_t ph = batch->ph[i];
    if (ph == 'B') {
      begin_slice(timeline, batch->track[i], batch->ts[i], batch->name[i]);
    } else if (ph == 'E') {
      end_slice(timeline, td_row_at(batch, i), td_row_args(batch, i));
    } else if (ph == 'M' || batch->flags[i] & TD_ROW_NO_TS) {
      note_sort_index(timeline, td_row_at(batch, i), td_row_args(batch, i));
      continue;
    } else {
      td_timeline_add_point(timeline, td_row_at(batch, i), td_row_args(batch, i));
    }
    start = TD_MIN(start, batch->ts[i]);
    end = TD_MAX(end, batch->ts[i]);
  }
  timeline->start = start;
  timeline->end = end;
  td_timeline_fit_budget(timeline);
}

void td_timeline_finish(td_timeline *timeline) {
  td_timeline_settle_points(timeline);
  td_timeline_join_frames(timeline);
  timeline->is_whole = true;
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
