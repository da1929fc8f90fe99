#include "store/flows.h"

#include "base/json_text.h"
#include "store/inspect.h"
#include "store/points.h"

/* More arrows than this from one slice show nothing. */
#define MAX_OWN_POINTS 64

typedef struct flow_point {
  const td_shelf *shelf; /* NULL: none. */
  const td_item *item;
} flow_point;

typedef struct own_point {
  flow_point point;
  uint64_t key;
  flow_point before;
  flow_point after;
} own_point;

static const td_detail *detail_of(const td_timeline *timeline, flow_point point) {
  return td_details_get(&timeline->details, point.item->detail);
}

/* The index of a track's shelf of points, plus 1; 0 if it has none. */
static uint32_t find_shelf(const td_timeline *timeline, td_shelf_kind kind, uint32_t track) {
  return td_map_get(&timeline->shelf_by_key, (uint64_t)kind << 32 | track, 0);
}

/* The item that a point belongs to: the slice around it that began last, or for a plain finish the next to
 * begin, on any shelf of its thread. Unless that begins right then, an instant at the point's time comes
 * first, which is how Chromium means it. */
static bool bind(const td_timeline *timeline, flow_point point, td_place *bound) {
  const td_detail *detail = detail_of(timeline, point);
  td_bytes args = td_detail_args(detail);
  td_arg binding;
  bool takes_next = detail->ph == 'f' && !td_args_find_field(&args, "bp", &binding);
  int64_t time = point.item->start;
  uint64_t nearest = UINT64_MAX;
  const td_timeline_track *track = &timeline->tracks.at[point.shelf->track];
  for (size_t i = 0; i < TD_MIN(track->shelves.count, TD_MAX_SHELVES_TRIED); i++) {
    const td_shelf *shelf = &timeline->shelves.at[track->shelves.at[i]];
    for (td_place place = {track->shelves.at[i], 0, 0}; place.depth < shelf->lanes.count; place.depth++) {
      const td_lane *lane = &shelf->lanes.at[place.depth];
      if (takes_next) {
        place.index = td_lane_find(lane, time);
        if (place.index == lane->items.count) continue;
      } else if (!td_timeline_pick(timeline, &place, time, 0)) {
        break;
      }
      uint64_t after = (uint64_t)td_lane_item(lane, place.index)->start - (uint64_t)time;
      uint64_t distance = takes_next ? after : -after;
      /* Of slices that begin together, the outermost is next, and the innermost is around. */
      if (takes_next ? distance >= nearest : distance > nearest) continue;
      nearest = distance;
      *bound = place;
    }
  }
  td_place instant = {find_shelf(timeline, TD_SHELF_INSTANTS, point.shelf->track) - 1, 0, 0};
  if (nearest == 0 || !td_timeline_pick(timeline, &instant, time, 0)) return nearest != UINT64_MAX;
  *bound = instant;
  return true;
}

static size_t find_own_points(const td_timeline *timeline, td_place slice, own_point *own) {
  const td_shelf *home = &timeline->shelves.at[slice.shelf];
  uint32_t found = find_shelf(timeline, TD_SHELF_FLOWS, home->track);
  if (!found) return 0;
  const td_shelf *shelf = &timeline->shelves.at[found - 1];
  const td_lane *slices = &home->lanes.at[slice.depth];
  int64_t from = slice.index > 0 ? td_lane_item(slices, slice.index - 1)->start : INT64_MIN;
  int64_t until = td_item_end(slices, td_lane_item(slices, slice.index));
  size_t count = 0;
  for (uint32_t i = td_lane_find(shelf->lanes.at, from);
       i < shelf->lanes.at->items.count && count < MAX_OWN_POINTS; i++) {
    flow_point point = {shelf, td_lane_item(shelf->lanes.at, i)};
    td_place bound;
    if (point.item->start > until) break;
    if (bind(timeline, point, &bound) && memcmp(&bound, &slice, sizeof bound) == 0)
      own[count++] = (own_point){.point = point, .key = td_flow_key(timeline, shelf, point.item)};
  }
  return count;
}

/* Ids are used again, so a point links only to its neighbours in time. */
static void consider(const td_timeline *timeline, own_point *own, flow_point other) {
  int64_t time = own->point.item->start;
  int64_t other_time = other.item->start;
  uint8_t ph = detail_of(timeline, own->point)->ph;
  uint8_t other_ph = detail_of(timeline, other)->ph;
  if (ph != 's' && other_ph != 'f' && other_time <= time &&
      (!own->before.shelf || other_time > own->before.item->start))
    own->before = other;
  if (ph != 'f' && other_ph != 's' && other_time >= time &&
      (!own->after.shelf || other_time < own->after.item->start))
    own->after = other;
}

static void find_neighbours(const td_timeline *timeline, own_point *own, size_t count) {
  for (size_t i = 0; count > 0 && i < timeline->shelves.count; i++) {
    const td_shelf *shelf = &timeline->shelves.at[i];
    for (uint32_t j = 0; shelf->kind == TD_SHELF_FLOWS && j < shelf->lanes.at->items.count; j++) {
      flow_point other = {shelf, td_lane_item(shelf->lanes.at, j)};
      uint64_t key = td_flow_key(timeline, shelf, other.item);
      for (size_t k = 0; k < count; k++) {
        if (own[k].key == key && own[k].point.item != other.item) consider(timeline, &own[k], other);
      }
    }
  }
}

void td_json_link(td_buffer *out, td_timeline *timeline, td_link link) {
  td_json_comma(out);
  td_buffer_add(out,
                link.is_outgoing ? TD_LITERAL("{\"isOutgoing\":true") : TD_LITERAL("{\"isOutgoing\":false"));
  td_json_number_member(out, "ownTime", (double)link.own_time);
  td_json_number_member(out, "otherTime", (double)link.other_time);
  if (link.role) {
    td_json_key(out, "role");
    td_json_string(out, td_bytes_of(link.role));
  }
  td_json_key(out, "other");
  td_timeline_describe(timeline, link.other, TD_DESCRIBE_BRIEFLY, out);
  td_buffer_add_byte(out, '}');
}

static void add_link(td_buffer *out, td_timeline *timeline, flow_point own, flow_point other,
                     bool is_outgoing) {
  td_place place;
  if (other.shelf && bind(timeline, other, &place))
    td_json_link(out, timeline, (td_link){place, own.item->start, other.item->start, is_outgoing, NULL});
}

void td_timeline_flows(td_timeline *timeline, td_place slice, td_buffer *out) {
  own_point own[MAX_OWN_POINTS];
  size_t count = find_own_points(timeline, slice, own);
  find_neighbours(timeline, own, count);
  for (size_t i = 0; i < count; i++) {
    add_link(out, timeline, own[i].point, own[i].before, false);
    add_link(out, timeline, own[i].point, own[i].after, true);
  }
}
