#include "store/inspect.h"

#include "base/json_text.h"
#include "model/args_json.h"
#include "store/causes.h"
#include "store/colors.h"
#include "store/flows.h"
#include "store/home.h"
#include "store/states.h"

static void add_string(td_buffer *out, const td_timeline *timeline, const char *key, td_string text) {
  if (!text) return;
  td_json_key(out, key);
  td_json_string(out, td_tables_string(timeline->tables, text));
}

static void add_track(td_buffer *out, const td_timeline *timeline, uint32_t index) {
  static const char *const kinds[] = {"process", "thread", "async"};
  const td_track *track = &timeline->tables->tracks.at[index];
  td_json_comma(out);
  td_buffer_add_byte(out, '{');
  td_json_number_member(out, "id", index);
  td_json_number_member(out, "process", track->process);
  td_json_number_member(out, "sortIndex",
                        index < timeline->tracks.count ? timeline->tracks.at[index].sort_index : 0);
  td_json_key(out, "kind");
  td_json_string(out, td_bytes_of(kinds[track->kind]));
  add_string(out, timeline, "name", track->name);
  td_id id = track->kind == TD_TRACK_PROCESS ? track->pid : track->tid;
  if (id.present) {
    td_json_key(out, "ownId");
    td_json_id(out, timeline->tables, id);
  }
  if (td_id_is_made_up(track->tid)) TD_PUT(out, ",\"isMadeUp\":true");
  const td_track_traits *traits = &timeline->tables->traits.at[index];
  td_json_number_member(out, "recording", track->recording);
  if (traits->sampled) td_json_number_member(out, "sampled", traits->sampled - 1);
  if (traits->parent) td_json_number_member(out, "parent", traits->parent - 1);
  if (index < timeline->tracks.count && timeline->tracks.at[index].same_as)
    td_json_number_member(out, "sameAs", timeline->tracks.at[index].same_as - 1);
  if (index < timeline->tracks.count && timeline->tracks.at[index].states)
    td_json_number_member(out, "color", td_thread_palette_index(index));
  if (traits->is_untimed) TD_PUT(out, ",\"isUntimed\":true");
  td_buffer_add_byte(out, '}');
}

static void add_shelf(td_buffer *out, const td_timeline *timeline, uint32_t index) {
  static const char *const kinds[] = {"slices",  "instants", "used-instants", "frames",
                                      "counter", "flows",    "states"};
  const td_shelf *shelf = &timeline->shelves.at[index];
  /* Thinning can leave the deepest lanes empty. */
  size_t depth = shelf->lanes.count;
  while (depth > 1 && depth > shelf->open_count && shelf->lanes.at[depth - 1].items.count == 0) depth--;
  td_json_comma(out);
  td_buffer_add_byte(out, '{');
  td_json_number_member(out, "id", index);
  td_json_number_member(out, "track", shelf->track);
  td_json_number_member(out, "depth", (double)depth);
  td_json_number_member(out, "count", (double)shelf->count);
  td_json_key(out, "kind");
  td_json_string(out, td_bytes_of(kinds[shelf->kind]));
  add_string(out, timeline, "name", shelf->name);
  add_string(out, timeline, "series", shelf->series);
  if (shelf->kind == TD_SHELF_COUNTER) {
    td_json_number_member(out, "low", shelf->low);
    td_json_number_member(out, "high", shelf->high);
  }
  td_buffer_add_byte(out, '}');
}

void td_timeline_outline(const td_timeline *timeline, td_buffer *out) {
  static const char *const kept_args[] = {"all", "in-focus", "none"};
  const td_thinning *thinning = &timeline->thinning;
  bool has_events = timeline->start <= timeline->end;
  td_buffer_add_byte(out, '{');
  td_json_number_member(out, "start", has_events ? (double)timeline->start : 0);
  td_json_number_member(out, "end", has_events ? (double)timeline->end : 0);
  int64_t home_start;
  int64_t home_end;
  if (td_timeline_home(timeline, &home_start, &home_end)) {
    TD_PUT(out, ",\"home\":{");
    td_json_number_member(out, "start", (double)home_start);
    td_json_number_member(out, "end", (double)home_end);
    td_buffer_add_byte(out, '}');
  }
  td_json_number_member(out, "slices", (double)timeline->slice_count);
  td_json_number_member(out, "dropped", (double)thinning->dropped);
  td_json_number_member(out, "unshelved", (double)thinning->unshelved);
  td_json_number_member(out, "minDur", (double)thinning->min_dur);
  td_json_number_member(out, "minDurInFocus", (double)thinning->min_dur_in_focus);
  td_json_key(out, "keptArgs");
  td_json_string(out, td_bytes_of(kept_args[timeline->stowage->kept]));
  td_json_key(out, "hasExactSelfTimes");
  td_buffer_add(out, thinning->has_dropped_loose ? TD_LITERAL("false") : TD_LITERAL("true"));
  if (timeline->scheduling && !timeline->states) TD_PUT(out, ",\"lacksStates\":true");
  TD_PUT(out, ",\"tracks\":[");
  for (uint32_t i = 0; i < timeline->tables->tracks.count; i++) {
    if (timeline->tables->tracks.at[i].base == i) add_track(out, timeline, i);
  }
  TD_PUT(out, "],\"shelves\":[");
  for (uint32_t i = 0; i < timeline->shelves.count; i++) add_shelf(out, timeline, i);
  TD_PUT(out, "]}");
}

bool td_timeline_pick(const td_timeline *timeline, td_place *place, int64_t time, int64_t tolerance) {
  const td_lane *lane = td_timeline_lane(timeline, place->shelf, place->depth);
  if (!lane) return false;
  uint32_t next = td_lane_find(lane, time + 1);
  int64_t to_next = next < lane->items.count ? td_lane_item(lane, next)->start - time : INT64_MAX;
  int64_t to_previous = INT64_MAX;
  if (next > 0) to_previous = lane->has_values ? 0 : time - td_item_end(lane, td_lane_item(lane, next - 1));
  place->index = to_previous <= to_next ? next - 1 : next;
  return TD_MIN(to_previous, to_next) <= tolerance;
}

void td_json_place(td_buffer *out, const td_timeline *timeline, td_place place) {
  const td_lane *lane = td_timeline_lane(timeline, place.shelf, place.depth);
  const td_item *item = td_lane_item(lane, place.index);
  td_json_number_member(out, "shelf", place.shelf);
  td_json_number_member(out, "depth", place.depth);
  td_json_number_member(out, "index", place.index);
  td_json_number_member(out, "start", (double)item->start);
  td_json_number_member(out, "dur", (double)(td_item_end(lane, item) - item->start));
}

static void add_links(td_buffer *out, td_timeline *timeline, td_place place) {
  TD_PUT(out, ",\"flows\":[");
  if (timeline->shelves.at[place.shelf].kind != TD_SHELF_STATES) td_timeline_flows(timeline, place, out);
  td_timeline_causes(timeline, place, out);
  td_buffer_add_byte(out, ']');
}

/* For a run, why it ended; for a slice on a thread, its time by state. */
static void add_scheduling(td_buffer *out, const td_timeline *timeline, td_place place,
                           const td_detail *detail) {
  static const char *const endings[] = {[TD_ENDING_PREEMPTED] = "still runnable",
                                        [TD_ENDING_SLEEPING] = "sleeping",
                                        [TD_ENDING_IDLE] = "idle",
                                        [TD_ENDING_BLOCKED] = "blocked",
                                        [TD_ENDING_STOPPED] = "stopped",
                                        [TD_ENDING_PARKED_OR_EXITED] = "exited or parked",
                                        [TD_ENDING_EXITED] = "exited"};
  uint32_t track = timeline->shelves.at[place.shelf].track;
  td_cpu_run run;
  if (td_read_run(timeline, track, detail, &run) && run.ending != TD_ENDING_UNTOLD) {
    td_json_key(out, "ending");
    td_json_string(out, td_bytes_of(endings[run.ending]));
  }
  uint32_t states = timeline->tracks.at[td_timeline_thread(timeline, track)].states;
  if (!states) return;
  const td_lane *lane = td_timeline_lane(timeline, place.shelf, place.depth);
  const td_item *item = td_lane_item(lane, place.index);
  td_json_key(out, "states");
  td_json_state_times(out, timeline, states - 1, item->start, td_item_end(lane, item));
}

static void add_full_details(td_buffer *out, td_timeline *timeline, td_place place, const td_detail *detail,
                             td_description extent) {
  const td_shelf *shelf = &timeline->shelves.at[place.shelf];
  if (shelf->kind == TD_SHELF_STATES) {
    if (extent == TD_DESCRIBE_WITH_FLOWS) add_links(out, timeline, place);
    return;
  }
  td_bytes args = td_timeline_args(timeline, detail);
  td_json_key(out, "args");
  td_json_event_args(out, timeline->tables, detail->label.site, args);
  TD_PUT(out, ",\"fields\":{");
  td_json_members(out, args, true);
  td_buffer_add_byte(out, '}');
  if (shelf->kind == TD_SHELF_SLICES)
    td_json_number_member(out, "self", (double)td_shelf_self_time(shelf, place.depth, place.index));
  if (shelf->kind != TD_SHELF_SLICES && shelf->kind != TD_SHELF_INSTANTS) return;
  TD_PUT(out, ",\"function\":{");
  td_json_function(out, &timeline->totals.functions, td_timeline_function(timeline, shelf, detail));
  td_buffer_add_byte(out, '}');
  if (extent != TD_DESCRIBE_WITH_FLOWS) return;
  add_links(out, timeline, place);
  if (shelf->kind == TD_SHELF_SLICES) add_scheduling(out, timeline, place, detail);
}

void td_timeline_describe(td_timeline *timeline, td_place place, td_description extent, td_buffer *out) {
  const td_lane *lane = td_timeline_lane(timeline, place.shelf, place.depth);
  if (!lane || place.index >= lane->items.count) {
    TD_PUT(out, "null");
    return;
  }
  const td_item *item = td_lane_item(lane, place.index);
  td_buffer_add_byte(out, '{');
  td_json_place(out, timeline, place);
  if (lane->has_values) {
    add_string(out, timeline, "name", timeline->shelves.at[place.shelf].name);
    td_json_number_member(out, "value", item->value);
  } else {
    const td_detail *detail = td_details_get(&timeline->details, item->detail);
    add_string(out, timeline, "name", detail->label.name);
    add_string(out, timeline, "cat", detail->label.cat);
    if (detail->flags & TD_ROW_UNFINISHED) TD_PUT(out, ",\"isUnfinished\":true");
    if (extent != TD_DESCRIBE_BRIEFLY) add_full_details(out, timeline, place, detail, extent);
  }
  td_buffer_add_byte(out, '}');
}
