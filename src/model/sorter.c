#include "model/sorter.h"

#include "model/ids.h"

/* Trying every lane for every slice would be quadratic where thousands overlap. */
#define LANES_ALWAYS_TRIED 32
#define LANES_TRIED_IN_TURN 8

typedef struct open_slice {
  td_piled slice;
  int64_t end; /* No later than its parent's. */
} open_slice;

/* A track being filled: the base track, or one of its spills. */
typedef struct lane {
  uint32_t track;
  uint64_t family; /* The async id of what is open. */
  TD_VECTOR(open_slice) open;
} lane;

struct td_sorter {
  td_heap *heap;
  td_tables *tables;
  td_rows out;
  td_details details;
  TD_VECTOR(td_pile) slices; /* By track. */
  size_t slice_count;
  td_buffer args_with_thread; /* Has a heap only if threads are kept. */

  uint32_t track; /* The one being drained. */
  TD_VECTOR(lane) lanes;
  size_t next_in_turn;
  td_map lane_by_family; /* To the index plus 1. */

  /* Slices for which no track was left. They follow in the first lane, whose time then steps back. */
  TD_VECTOR(td_piled) overflow;
  td_pile overflow_order; /* With the family as `ts`, and an index as `track`. */
};

td_sorter *td_sorter_new(td_heap *heap, td_tables *tables) {
  td_sorter *sorter = TD_NEW(heap, td_sorter);
  *sorter = (td_sorter){.heap = heap, .tables = tables, .lane_by_family.heap = heap};
  td_rows_init(&sorter->out, heap, tables);
  td_details_init(&sorter->details, heap, &tables->strings);
  return sorter;
}

void td_sorter_keep_threads(td_sorter *sorter) {
  sorter->args_with_thread.heap = sorter->heap;
}

static td_bytes with_thread(td_sorter *sorter, const td_track *track, td_bytes args) {
  td_buffer *out = &sorter->args_with_thread;
  if (!out->heap || track->kind != TD_TRACK_THREAD || !track->tid.present) return args;
  out->size = 0;
  td_buffer_add(out, args);
  if (track->tid.text) {
    td_args_text(out, TD_FIELD("tid"), td_tables_string(sorter->tables, track->tid.text));
  } else {
    td_args_int(out, TD_FIELD("tid"), track->tid.number);
  }
  return td_buffer_bytes(out);
}

TD_INLINE bool is_loose_slice(const td_batch *batch, uint32_t index) {
  return batch->depth[index] < 0 && td_is_slice_phase(batch->ph[index]);
}

static void hold(td_sorter *sorter, td_row row, td_bytes args) {
  if (row.flags & TD_ROW_NO_TS) return;
  if (row.ph == 'b' && sorter->tables->tracks.at[row.track].kind != TD_TRACK_ASYNC) {
    args = with_thread(sorter, &sorter->tables->tracks.at[row.track], args);
    row.track = td_tables_async(sorter->tables, sorter->tables->tracks.at[row.track].process, row.cat);
  }
  td_piled slice = {row.ts, td_row_length(&row), td_details_add(&sorter->details, &row, args), row.track};
  TD_COVER(sorter->heap, &sorter->slices, slice.track);
  td_pile_add(&sorter->slices.at[slice.track], sorter->heap, slice);
  sorter->slice_count++;
}

const td_batch *td_sorter_take(td_sorter *sorter, const td_batch *batch) {
  uint32_t first = 0;
  while ((first = td_next_loose_row(batch, first)) < batch->length && !is_loose_slice(batch, first)) first++;
  if (first == batch->length) return batch;

  td_rows_follow(&sorter->out, batch);
  for (uint32_t i = 0; i < batch->length; i++) {
    if (is_loose_slice(batch, i)) {
      hold(sorter, td_row_at(batch, i), td_row_args(batch, i));
    } else {
      td_rows_add_with_args(&sorter->out, td_row_at(batch, i), td_row_args(batch, i));
    }
  }
  return td_rows_batch(&sorter->out);
}

TD_INLINE int64_t clip(const td_sorter *sorter, int64_t ts) {
  return TD_MIN(TD_MAX(ts, sorter->tables->window_start), sorter->tables->window_end);
}

/* Adds the 'B' or 'E' row of the lane's innermost slice. */
static TD_NOINLINE void add_edge(td_sorter *sorter, const lane *to, uint8_t ph, int64_t ts) {
  const td_piled *slice = &TD_LAST(&to->open).slice;
  const td_detail *detail = td_details_get(&sorter->details, slice->detail);
  td_row row = td_detail_row(detail);
  row.ph = ph;
  row.track = to->track;
  row.depth = (int32_t)to->open.count - 1;
  row.ts = clip(sorter, ts);
  row.dur = ph == 'E' ? clip(sorter, slice->ts + slice->dur) - clip(sorter, slice->ts) : 0;
  td_bytes args = td_detail_args(detail);
  /* Only now is it known, since an export says so behind its events. */
  if (args.size > 0 && !row.site && td_tables_recording_of(sorter->tables, row.track)->args_are_sites)
    row.site = td_tables_site_in_args(sorter->tables, &args);
  td_rows_add_with_args(&sorter->out, row, args);
}

static void close_innermost(td_sorter *sorter, lane *in, int64_t no_later_than) {
  add_edge(sorter, in, 'E', TD_MIN(TD_LAST(&in->open).end, no_later_than));
  in->open.count--;
}

/* Opens the slice in this lane, unless it would cross the end of one that is open there. */
static bool try_lane(td_sorter *sorter, lane *in, const td_piled *slice, uint64_t family) {
  bool may_nest = in->family == family;
  open_slice opened = {*slice, slice->ts + slice->dur};
  while (in->open.count > 0) {
    int64_t end = TD_LAST(&in->open).end;
    int64_t overlap = end - slice->ts;
    int64_t overhang = opened.end - end;
    if (overlap > 0 && may_nest && overhang <= TD_NESTING_SLACK_NS && overhang < overlap) {
      opened.end = TD_MIN(opened.end, end);
      break;
    }
    if (overlap > (may_nest ? TD_NESTING_SLACK_NS : 0)) return false;
    close_innermost(sorter, in, slice->ts);
  }
  if (in->family != family) td_map_set(&sorter->lane_by_family, in->family, 0, 0);
  if (family) td_map_set(&sorter->lane_by_family, family, 0, (uint32_t)(in - sorter->lanes.at) + 1);
  in->family = family;
  TD_PUSH(sorter->heap, &in->open, opened);
  add_edge(sorter, in, 'B', slice->ts);
  return true;
}

static void place(td_sorter *sorter, const td_piled *slice) {
  td_tables *tables = sorter->tables;
  uint64_t family = 0;
  if (tables->tracks.at[sorter->track].kind == TD_TRACK_ASYNC) {
    family =
        td_hash_id(tables, sorter->track, td_detail_args(td_details_get(&sorter->details, slice->detail))) |
        1;
    uint32_t home = td_map_get(&sorter->lane_by_family, family, 0);
    if (home && try_lane(sorter, &sorter->lanes.at[home - 1], slice, family)) return;
  }
  size_t count = sorter->lanes.count;
  for (size_t i = 0; i < TD_MIN(count, LANES_ALWAYS_TRIED + LANES_TRIED_IN_TURN); i++) {
    size_t index = i < LANES_ALWAYS_TRIED
                       ? i
                       : LANES_ALWAYS_TRIED + sorter->next_in_turn++ % (count - LANES_ALWAYS_TRIED);
    if (try_lane(sorter, &sorter->lanes.at[index], slice, family)) return;
  }
  bool is_full = tables->tracks.count >= TD_MAX_TRACKS;
  if (count > 0 && is_full) {
    td_pile_add(&sorter->overflow_order, sorter->heap,
                (td_piled){.ts = (int64_t)family, .track = (uint32_t)sorter->overflow.count});
    TD_PUSH(sorter->heap, &sorter->overflow, *slice);
    return;
  }
  bool base_is_free = count == 0 && (is_full || !tables->traits.at[sorter->track].is_nested);
  TD_PUSH(sorter->heap, &sorter->lanes,
          (lane){.track = base_is_free ? sorter->track : td_tables_new_spill(tables, sorter->track)});
  try_lane(sorter, &TD_LAST(&sorter->lanes), slice, family);
}

static void place_overflow(td_sorter *sorter, td_piled next) {
  lane *first = sorter->lanes.at;
  while (!try_lane(sorter, first, &sorter->overflow.at[next.track], (uint64_t)next.ts))
    close_innermost(sorter, first, INT64_MAX);
}

/* Adds a few more rows of the current track, or moves on to the next one. */
static void drain_step(td_sorter *sorter) {
  td_piled slice;
  if (td_pile_take(&sorter->slices.at[sorter->track], sorter->heap, &slice)) {
    sorter->slice_count--;
    place(sorter, &slice);
  } else if (sorter->lanes.count == 0) {
    td_map_release(&sorter->lane_by_family);
    sorter->overflow.count = 0;
    sorter->track++;
  } else if (TD_LAST(&sorter->lanes).open.count > 0 && !sorter->overflow_order.is_sorted) {
    close_innermost(sorter, &TD_LAST(&sorter->lanes), INT64_MAX);
  } else if (sorter->lanes.count == 1 && sorter->overflow_order.blocks.count > 0) {
    if (td_pile_take(&sorter->overflow_order, sorter->heap, &slice)) place_overflow(sorter, slice);
  } else {
    TD_RELEASE(sorter->heap, &TD_LAST(&sorter->lanes).open);
    sorter->lanes.count--;
  }
}

const td_batch *td_sorter_drain(td_sorter *sorter) {
  td_rows_follow(&sorter->out, NULL);
  while (sorter->track < sorter->slices.count && !td_rows_full(&sorter->out)) drain_step(sorter);
  if (sorter->out.batch.length > 0) return td_rows_batch(&sorter->out);
  td_details_release(&sorter->details);
  return NULL;
}

typedef struct thinning {
  td_sorter *sorter;
  td_details kept;
  td_slice_judge *judge;
  td_slice_mover *move;
  void *context;
} thinning;

static bool judge(const thinning *thin, const td_piled *slice) {
  return thin->judge(thin->context, slice, td_details_get(&thin->sorter->details, slice->detail));
}

static bool move_detail(void *context, td_piled *item) {
  thinning *thin = context;
  item->detail =
      thin->move(thin->context, &thin->kept, item, td_details_get(&thin->sorter->details, item->detail));
  return true;
}

static bool move_if_kept(void *context, td_piled *slice) {
  thinning *thin = context;
  if (judge(thin, slice)) return move_detail(thin, slice);
  thin->sorter->slice_count--;
  return false;
}

static bool only_look(void *context, td_piled *slice) {
  judge(context, slice);
  return true;
}

static void filter_slices(thinning *thin, bool (*keep)(void *context, td_piled *slice)) {
  td_sorter *sorter = thin->sorter;
  for (size_t i = 0; i < sorter->slices.count; i++)
    td_pile_filter(&sorter->slices.at[i], sorter->heap, keep, thin);
}

void td_sorter_visit(td_sorter *sorter, td_slice_judge *look, void *context) {
  filter_slices(&(thinning){.sorter = sorter, .judge = look, .context = context}, only_look);
}

void td_sorter_thin(td_sorter *sorter, td_slice_judge *keep, td_slice_mover *move, void *context) {
  thinning thin = {.sorter = sorter, .judge = keep, .move = move, .context = context};
  td_details_init(&thin.kept, sorter->heap, sorter->details.strings);
  filter_slices(&thin, move_if_kept);
  for (size_t i = 0; i < sorter->overflow.count; i++) move_detail(&thin, &sorter->overflow.at[i]);
  for (size_t i = 0; i < sorter->lanes.count; i++) {
    const lane *in = &sorter->lanes.at[i];
    for (size_t j = 0; j < in->open.count; j++) move_detail(&thin, &in->open.at[j].slice);
  }
  td_details_release(&sorter->details);
  sorter->details = thin.kept;
}

size_t td_sorter_bytes(const td_sorter *sorter) {
  return sorter->details.bytes + sorter->slice_count * sizeof(td_piled);
}

size_t td_sorter_arg_bytes(const td_sorter *sorter) {
  return sorter->details.arg_bytes;
}
