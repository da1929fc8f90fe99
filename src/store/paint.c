#include "store/paint.h"

#include <math.h>

#include "base/decimal.h"
#include "base/json_text.h"
#include "store/states.h"

/* A node up to this wide is drawn as one block. */
#define MERGE_PIXELS 2
/* A box at least this wide ends in a darker pixel, which sets it off from the next. */
#define EDGE_FROM_PIXELS 4
#define MAX_LABEL_BYTES 200
#define OPAQUE 0xff000000U
#define DIMMED 0x30000000U
/* An item that never ended fades out over at most this many pixels, and half of its own. */
#define FADE_PIXELS 40
/* Instants have labels while a row has this many label widths for each. */
#define LABEL_WIDTHS_PER_MARK 3

typedef struct painter {
  const td_timeline *timeline;
  const td_viewport *view;
  const td_shelf *shelf;
  const td_lane *lane;
  uint32_t *strip;
  td_buffer *labels; /* NULL: none. */
  uint32_t row_number;
  int64_t first_time; /* The visible times. */
  int64_t last_time;
  int64_t merge_ns;
  bool draws_marks;

  /* The last pixel with ink, where a longer item can still replace the one before. It gets its colour when
   * painting moves on, since finding that costs far more than comparing durations. */
  int32_t pending_from;
  int32_t pending_to;
  float pending_dur;
  td_detail_ref pending_detail;
  int32_t inked_to;
} painter;

uint32_t td_palette_index(const td_tables *tables, td_string name) {
  return tables->strings.entries.at[name].hash % TD_PALETTE_SIZE;
}

TD_INLINE double x_of(const td_viewport *view, int64_t time) {
  return ((double)(time - view->start) - view->start_fraction) * view->pixels_per_ns;
}

/* Clamped to just outside the strip. */
TD_INLINE int32_t pixel_of(const td_viewport *view, int64_t time) {
  double x = x_of(view, time);
  return x < 0 ? -1 : x >= view->width ? (int32_t)view->width : (int32_t)x;
}

static uint32_t color_of_state(const td_timeline *timeline, const td_detail *detail) {
  static const uint32_t rgbs[TD_STATE_COUNT] = {
      [TD_STATE_RUNNING] = 0x58b368,  [TD_STATE_RUNNABLE] = 0x5b9bea, [TD_STATE_BLOCKED] = 0xf08a3c,
      [TD_STATE_SLEEPING] = 0x8a92a3, [TD_STATE_OFF_CPU] = 0x8a92a3,  [TD_STATE_UNCERTAIN] = 0xd9a514};
  td_state own = td_state_of(timeline, detail);
  bool is_faint = own >= TD_STATE_SLEEPING || timeline->is_highlighted;
  return (uint32_t)td_swap_bytes(rgbs[own], 3) | (is_faint ? DIMMED : OPAQUE);
}

/* A run on a CPU has the colour of its thread. */
static uint32_t palette_index_of(const painter *state, const td_detail *detail) {
  const td_timeline *timeline = state->timeline;
  uint32_t track = state->shelf->track;
  td_cpu_run run;
  uint32_t thread = timeline->states && td_read_run(timeline, track, detail, &run)
                        ? td_thread_of_run(timeline, track, &run)
                        : 0;
  return thread ? td_thread_palette_index(thread - 1)
                : td_palette_index(timeline->tables, detail->label.name);
}

static uint32_t color_of(const painter *state, td_detail_ref ref) {
  const td_timeline *timeline = state->timeline;
  const td_detail *detail = td_details_get(&timeline->details, ref);
  if (state->shelf->kind == TD_SHELF_STATES) return color_of_state(timeline, detail);
  uint32_t rgb = td_own_color(timeline->tables, detail);
  uint32_t color = rgb == TD_NO_COLOR ? state->view->palette[palette_index_of(state, detail)]
                                      : (uint32_t)td_swap_bytes(rgb, 3);
  bool is_dimmed = timeline->is_highlighted && !timeline->is_highlighted(timeline->highlight_context, ref);
  return (color & ~OPAQUE) | (is_dimmed ? DIMMED : OPAQUE);
}

/* Both ends are included. */
static void fill(const painter *state, int32_t from, int32_t to, uint32_t color) {
  for (int32_t x = TD_MAX(from, 0); x <= TD_MIN(to, (int32_t)state->view->width - 1); x++)
    state->strip[x] = color;
}

static void flush(painter *state) {
  if (state->pending_detail)
    fill(state, state->pending_from, state->pending_to, color_of(state, state->pending_detail));
  state->pending_detail = 0;
}

static void add_label(const painter *state, int32_t from, int32_t to, uint32_t color, td_string name,
                      int64_t dur) {
  if (!state->labels || to - from < (int32_t)state->view->label_width) return;
  const int64_t numbers[] = {state->row_number, from, to, color, TD_MIN(dur, TD_MAX_SAFE_INTEGER)};
  td_json_comma(state->labels);
  td_buffer_add_byte(state->labels, '[');
  for (size_t i = 0; i < TD_COUNT(numbers); i++) {
    td_json_int(state->labels, numbers[i]);
    td_buffer_add_byte(state->labels, ',');
  }
  td_json_string(state->labels,
                 td_utf8_truncate(td_tables_string(state->timeline->tables, name), MAX_LABEL_BYTES));
  td_buffer_add_byte(state->labels, ']');
}

static void paint_box(painter *state, int32_t from, int32_t to, uint32_t color, td_string name, int64_t dur) {
  flush(state);
  fill(state, from, to, color);
  fill(state, to, to, (color & OPAQUE) | (color - (color >> 2 & 0x3f3f3f)) % 0x1000000);
  add_label(state, from, to, color, name, dur);
  state->inked_to = to;
}

/* Of a box whose end is on screen. */
static void fade_out(const painter *state, int32_t from, int32_t to, uint32_t color) {
  int32_t length = TD_MIN((to - from) / 2, FADE_PIXELS);
  for (int32_t i = 0; i < length; i++)
    fill(state, to - i, to - i,
         (color & ~OPAQUE) | (color >> 24) * (uint32_t)(i + 1) / (uint32_t)(length + 1) << 24);
}

/* Ink for an item or a node that is too narrow to show more than the colour of its longest part. */
TD_INLINE void paint_ink(painter *state, int32_t from, int32_t to, float dur, td_detail_ref detail) {
  if (state->draws_marks) to += (int32_t)state->view->mark_width - 1;
  if (to <= state->inked_to) {
    if (state->pending_detail && dur > state->pending_dur) {
      state->pending_dur = dur;
      state->pending_detail = detail;
    }
    return;
  }
  flush(state);
  state->pending_from = TD_MAX(from, state->inked_to + 1);
  state->pending_to = state->inked_to = to;
  state->pending_dur = dur;
  state->pending_detail = detail;
}

static void label_mark(const painter *state, uint32_t index, int32_t x) {
  const td_lane *lane = state->lane;
  int32_t next = index + 1 < lane->items.count ? pixel_of(state->view, td_lane_item(lane, index + 1)->start)
                                               : (int32_t)state->view->width;
  td_string name = td_details_get(&state->timeline->details, td_lane_item(lane, index)->detail)->label.name;
  if (x >= 0) add_label(state, x + (int32_t)state->view->mark_width, next, 0, name, 0);
}

TD_INLINE void paint_item(painter *state, uint32_t index, const td_item *item) {
  int64_t dur = td_item_dur(state->lane, item);
  if (item->start + dur < state->first_time) return;
  int32_t from = pixel_of(state->view, item->start);
  int32_t to = pixel_of(state->view, item->start + dur);
  if (to - from >= EDGE_FROM_PIXELS) {
    const td_detail *detail = td_details_get(&state->timeline->details, item->detail);
    uint32_t color = color_of(state, item->detail);
    bool ends_on_screen = to < (int32_t)state->view->width;
    /* The pixel in which it ends belongs to what starts there. */
    paint_box(state, from, to - ends_on_screen, color, detail->label.name, dur);
    if (detail->flags & TD_ROW_UNFINISHED && item->start + dur <= state->last_time)
      fade_out(state, from, to - 1, color);
    return;
  }
  paint_ink(state, from, TD_MAX(from, to - 1), (float)dur, item->detail);
  if (state->draws_marks && state->labels) label_mark(state, index, from);
}

static uint32_t level_of(const td_shelf *shelf, double value) {
  /* Halves, because the whole range can overflow. */
  double range = shelf->high / 2 - shelf->low / 2;
  double share = range > 0 ? (value / 2 - shelf->low / 2) / range : 1;
  return 1 + (uint32_t)(TD_MAX(TD_MIN(share, 1), 0) * 65534 + 0.5);
}

/* Widens the range of values of some pixels. */
static void paint_values(painter *state, int64_t start, int64_t end, double low, double high) {
  uint32_t bottom = level_of(state->shelf, low);
  uint32_t top = level_of(state->shelf, high);
  int32_t last = TD_MIN(pixel_of(state->view, end), (int32_t)state->view->width - 1);
  for (int32_t x = TD_MAX(pixel_of(state->view, start), 0); x <= last; x++) {
    uint32_t old = state->strip[x];
    state->strip[x] = old ? TD_MAX(old >> 16, top) << 16 | TD_MIN(old & 0xffff, bottom) : top << 16 | bottom;
  }
}

/* A value holds until the next one. */
static void hold_value(painter *state, uint32_t index) {
  const td_lane *lane = state->lane;
  const td_item *item = td_lane_item(lane, index);
  int64_t until = index + 1 < lane->items.count ? td_lane_item(lane, index + 1)->start : state->timeline->end;
  paint_values(state, item->start, until, item->value, item->value);
}

static void paint_items(painter *state, uint32_t first, uint32_t end) {
  for (uint32_t index = first; index < end; index++) {
    const td_item *item = td_lane_item(state->lane, index);
    if (item->start > state->last_time) return;
    if (state->lane->has_values) {
      hold_value(state, index);
    } else {
      paint_item(state, index, item);
    }
  }
}

static void paint_merged(painter *state, const td_node *node, uint32_t last_item) {
  if (state->lane->has_values) {
    paint_values(state, node->start, node->end, node->low, node->high);
    hold_value(state, last_item);
  } else {
    paint_ink(state, pixel_of(state->view, node->start), pixel_of(state->view, node->end), node->longest,
              node->detail);
  }
}

/* Each of these nodes covers `span` items. */
static void paint_nodes(painter *state, size_t level, uint32_t span, uint32_t first, uint32_t end) {
  for (uint32_t index = first; index < end; index++) {
    const td_node *node = td_lane_node(state->lane, level, index);
    if (node->start > state->last_time) return;
    if (node->end < state->first_time) continue;
    if (node->end - node->start <= state->merge_ns) {
      paint_merged(state, node, (index + 1) * span - 1);
    } else if (level == 0) {
      paint_items(state, index * TD_LEAF_ITEMS, (index + 1) * TD_LEAF_ITEMS);
    } else {
      paint_nodes(state, level - 1, span / TD_FAN_OUT, index * TD_FAN_OUT, (index + 1) * TD_FAN_OUT);
    }
  }
}

static void paint_lane(painter *state) {
  const td_lane *lane = state->lane;
  state->inked_to = INT32_MIN / 2;
  uint32_t before_view = lane->has_values ? td_lane_find(lane, state->first_time) : 0;
  if (before_view > 0) hold_value(state, before_view - 1);

  /* From the top level down, the nodes that have no parent yet; then the items that have none. */
  uint32_t covered = 0;
  for (size_t level = lane->levels.count; level-- > 0;) {
    uint32_t span = (uint32_t)TD_LEAF_ITEMS << 3 * level;
    paint_nodes(state, level, span, covered / span, lane->levels.at[level].count);
    covered = lane->levels.at[level].count * span;
  }
  paint_items(state, covered, lane->items.count);
  flush(state);
}

static void paint_open_slice(painter *state) {
  const td_lane *lane = state->lane;
  int32_t from = pixel_of(state->view, lane->open_start);
  int32_t to = pixel_of(state->view, state->shelf->latest);
  if (to < 0 || from >= (int32_t)state->view->width) return;
  paint_box(state, from, to, state->view->palette[td_palette_index(state->timeline->tables, lane->open_name)],
            lane->open_name, 0);
}

static bool has_room_for_labels(const painter *state, const td_lane *marks) {
  uint32_t count = td_lane_find(marks, state->last_time) - td_lane_find(marks, state->first_time);
  return count <= state->view->width / TD_MAX(state->view->label_width, 1) / LABEL_WIDTHS_PER_MARK;
}

void td_timeline_paint(const td_timeline *timeline, const td_viewport *view, td_paint_row row,
                       uint32_t row_number, uint32_t *strip, td_buffer *labels) {
  _Static_assert(TD_FAN_OUT == 1 << 3, "paint_lane works out spans by shifting");
  memset(strip, 0, view->width * sizeof *strip);
  if (!td_timeline_lane(timeline, row.shelf, row.depth)) return;
  const td_shelf *shelf = &timeline->shelves.at[row.shelf];
  painter state = {
      .timeline = timeline,
      .view = view,
      .shelf = shelf,
      .strip = strip,
      .labels = row.lane_count == 1 ? labels : NULL,
      .row_number = row_number,
      .first_time = view->start,
      .last_time = td_clamp_time(view->start + td_time_from_double(view->width / view->pixels_per_ns + 1)),
      .merge_ns = td_time_from_double(MERGE_PIXELS / view->pixels_per_ns),
      .draws_marks = shelf->kind == TD_SHELF_INSTANTS || shelf->kind == TD_SHELF_USED_INSTANTS};
  if (state.draws_marks && !has_room_for_labels(&state, shelf->lanes.at)) state.labels = NULL;
  for (uint32_t depth = row.depth; depth < shelf->lanes.count && depth - row.depth < row.lane_count;
       depth++) {
    state.lane = &shelf->lanes.at[depth];
    paint_lane(&state);
    if (depth < shelf->open_count) paint_open_slice(&state);
  }
  if (!shelf->overlay) return;
  state.lane = shelf->overlay;
  state.labels = NULL;
  paint_lane(&state);
}
