#include "store/points.h"

#include <math.h>

#include "base/decimal.h"
#include "model/args_json.h"
#include "model/ids.h"
#include "store/thinning.h"

/* NULL if there are too many. */
static td_shelf *shelf_for(td_timeline *timeline, td_shelf_kind kind, uint32_t track, td_string name,
                           td_string series) {
  uint64_t place = (uint64_t)kind << 32 | track;
  uint64_t label = (uint64_t)name << 32 | series;
  uint32_t found = td_map_get(&timeline->shelf_by_key, place, label);
  if (found) return &timeline->shelves.at[found - 1];
  if (timeline->shelf_by_key.count >= TD_MAX_TRACKS) {
    timeline->thinning.unshelved++;
    return NULL;
  }
  td_map_set(&timeline->shelf_by_key, place, label, td_timeline_new_shelf(timeline, kind, track) + 1);
  td_shelf *shelf = &TD_LAST(&timeline->shelves);
  shelf->name = td_strings_pin(&timeline->tables->strings, name);
  shelf->series = td_strings_pin(&timeline->tables->strings, series);
  shelf->lanes.at->has_values = kind == TD_SHELF_COUNTER;
  return shelf;
}

/* In the pile, the two halves of an item's value travel as the detail and the track. */
static void pile_up(td_timeline *timeline, td_shelf *shelf, td_item item) {
  td_pile_add(&shelf->late, timeline->heap, (td_piled){item.start, 0, item.detail, item.short_dur});
}

/* Counts a point, and says whether it is to be stored. */
static bool admit(td_timeline *timeline, td_shelf *shelf, int64_t ts) {
  shelf->count++;
  return ts < shelf->latest || td_thinning_keeps(&timeline->thinning, shelf, 0, ts, 0);
}

static void store(td_timeline *timeline, td_shelf *shelf, td_item item) {
  timeline->item_count++;
  if (item.start < shelf->latest) {
    pile_up(timeline, shelf, item);
  } else {
    shelf->latest = item.start;
    td_lane_add(shelf->lanes.at, timeline->heap, item);
  }
}

static void add_mark(td_timeline *timeline, td_shelf *shelf, const td_row *row, td_bytes args) {
  if (!shelf || !admit(timeline, shelf, row->ts)) return;
  store(timeline, shelf,
        (td_item){row->ts, .short_dur = 0, .detail = td_details_add(&timeline->details, row, args)});
}

/* Counters of one name are told apart by their "id". */
static td_string counter_name(td_timeline *timeline, td_string name, td_bytes args) {
  td_arg id;
  if (!td_args_find_field(&args, "id", &id)) return name;
  td_buffer *text = &timeline->scratch;
  text->size = 0;
  td_buffer_add(text, td_tables_string(timeline->tables, name));
  td_buffer_add_byte(text, ' ');
  if (id.type == TD_ARG_TEXT) {
    td_buffer_add(text, id.text);
  } else {
    td_json_arg(text, &args, &id);
  }
  return td_intern(&timeline->tables->strings, td_buffer_bytes(text));
}

static void add_counter(td_timeline *timeline, const td_row *row, td_bytes args) {
  uint32_t process = timeline->tables->tracks.at[row->track].process;
  td_string name = counter_name(timeline, row->name, args);
  for (td_arg arg; td_args_next(&args, &arg); td_args_skip(&args, &arg)) {
    double value;
    if (arg.is_field || !td_counter_value(&arg, &value) || !isfinite(value)) continue;
    td_shelf *shelf =
        shelf_for(timeline, TD_SHELF_COUNTER, process, name, td_intern(&timeline->tables->strings, arg.key));
    if (!shelf) continue;
    shelf->low = shelf->count > 0 ? TD_MIN(shelf->low, value) : value;
    shelf->high = shelf->count > 0 ? TD_MAX(shelf->high, value) : value;
    if (admit(timeline, shelf, row->ts)) store(timeline, shelf, (td_item){row->ts, .value = value});
  }
}

void td_timeline_add_point(td_timeline *timeline, td_row row, td_bytes args) {
  if (row.ph == 'C') {
    add_counter(timeline, &row, args);
    return;
  }
  bool is_frame = td_is_frame_mark(timeline->tables, row);
  td_shelf_kind kind = row.flags & TD_ROW_IN_SPAN ? TD_SHELF_USED_INSTANTS : TD_SHELF_INSTANTS;
  if (row.ph == 's' || row.ph == 't' || row.ph == 'f') kind = TD_SHELF_FLOWS;
  add_mark(timeline,
           shelf_for(timeline, is_frame ? TD_SHELF_FRAMES : kind, row.track, is_frame ? row.name : 0, 0),
           &row, args);
}

void td_timeline_add_bound_flows(td_timeline *timeline, uint32_t track, int64_t start, td_bytes args) {
  uint64_t id = td_hash_field(args, "bind_id");
  if (id == 0) return;
  bool is_in = td_args_has_true_field(args, "flow_in");
  bool is_out = td_args_has_true_field(args, "flow_out");
  if (!is_in && !is_out) return;
  td_buffer *fields = &timeline->scratch;
  fields->size = 0;
  td_args_uint(fields, TD_FIELD("id"), id);
  td_args_text(fields, TD_FIELD("bp"), TD_LITERAL("e"));
  td_row point = {.ph = !is_in   ? 's'
                        : is_out ? 't'
                                 : 'f',
                  .track = timeline->tables->tracks.at[track].base,
                  .ts = start};
  td_timeline_add_point(timeline, point, td_buffer_bytes(fields));
}

uint64_t td_flow_key(const td_timeline *timeline, const td_shelf *shelf, const td_item *point) {
  const td_detail *detail = td_details_get(&timeline->details, point->detail);
  td_bytes args = td_detail_args(detail);
  return td_hash_word(td_hash_id(timeline->tables, shelf->track, args),
                      (uint64_t)detail->label.cat << 32 | detail->label.name);
}

typedef struct settling {
  td_timeline *timeline;
  td_shelf *shelf;
  td_piled late;
  bool has_late;
} settling;

static void merge_late(void *context, td_lane *to, const td_lane *from, uint32_t index) {
  settling *state = context;
  td_heap *heap = state->timeline->heap;
  const td_item *item = td_lane_item(from, index);
  for (; state->has_late && state->late.ts < item->start;
       state->has_late = td_pile_take(&state->shelf->late, heap, &state->late)) {
    td_lane_add(to, heap,
                (td_item){state->late.ts, .short_dur = state->late.track, .detail = state->late.detail});
  }
  td_lane_add(to, heap, *item);
}

void td_timeline_settle_points(td_timeline *timeline) {
  for (size_t i = 0; i < timeline->shelves.count; i++) {
    /* A point is late only if the lane has a later one, so the merge takes them all. */
    settling state = {.timeline = timeline, .shelf = &timeline->shelves.at[i]};
    state.has_late = td_pile_take(&state.shelf->late, timeline->heap, &state.late);
    if (state.has_late) td_lane_rebuild(state.shelf->lanes.at, timeline->heap, merge_late, &state);
  }
}

static void join_frame(void *context, td_lane *to, const td_lane *from, uint32_t index) {
  td_timeline *timeline = context;
  const td_item *mark = td_lane_item(from, index);
  if (index + 1 == from->items.count) {
    td_lane_add(to, timeline->heap, *mark);
    return;
  }
  const td_detail *detail = td_details_get(&timeline->details, mark->detail);
  td_row frame = td_detail_row(detail);
  frame.ph = 'X';
  td_detail_ref ref = td_details_add(&timeline->details, &frame, td_detail_args(detail));
  td_lane_add_slice(to, timeline->heap, mark->start, td_lane_item(from, index + 1)->start - mark->start, ref);
}

void td_timeline_join_frames(td_timeline *timeline) {
  for (size_t i = 0; i < timeline->shelves.count; i++) {
    td_shelf *shelf = &timeline->shelves.at[i];
    if (shelf->kind == TD_SHELF_FRAMES)
      td_lane_rebuild(shelf->lanes.at, timeline->heap, join_frame, timeline);
  }
}
