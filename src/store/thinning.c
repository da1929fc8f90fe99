#include "store/thinning.h"

#include "store/points.h"

/* Outermost slices and points that are too short are still kept this many minimum durations apart, so that
 * a busy stretch never looks idle. */
#define SAMPLE_SPACING 8
#define MAX_MIN_DUR (INT64_C(1) << 58)

/* An item, its share of the index, and of the unused end of its lane. */
#define ITEM_BYTES (sizeof(td_item) + 2)

bool td_thinning_is_in_focus(const td_thinning *thinning, int64_t start, int64_t dur) {
  return start <= thinning->focus_end && start + dur >= thinning->focus_start;
}

static int64_t min_dur_at(const td_thinning *thinning, int64_t start, int64_t dur) {
  return td_thinning_is_in_focus(thinning, start, dur) ? thinning->min_dur_in_focus : thinning->min_dur;
}

bool td_thinning_keeps(td_thinning *thinning, const td_shelf *shelf, uint32_t depth, int64_t start,
                       int64_t dur) {
  int64_t min_dur = min_dur_at(thinning, start, dur);
  if (dur >= min_dur || shelf->kind == TD_SHELF_FRAMES) return true;
  const td_lane *lane = shelf->lanes.at;
  if (depth == 0) {
    if (lane->items.count == 0) return true;
    if ((start - td_lane_item(lane, lane->items.count - 1)->start) / SAMPLE_SPACING >= min_dur) return true;
  }
  thinning->dropped++;
  return false;
}

/* Durations are counted in bins: one for each below STEPS, and then STEPS for each power of two. */
enum { STEP_BITS = 3, STEPS = 1 << STEP_BITS, BIN_COUNT = 64 * STEPS };

static unsigned bin_of(int64_t dur) {
  if (dur < STEPS) return (unsigned)dur;
  unsigned shift = td_highest_bit((uint64_t)dur) - STEP_BITS;
  return shift * STEPS + (unsigned)(dur >> shift);
}

static int64_t shortest_in(unsigned bin) {
  return bin < STEPS ? bin : (int64_t)(STEPS + bin % STEPS) << (bin / STEPS - 1);
}

typedef struct census {
  const td_thinning *thinning;
  uint64_t outside[BIN_COUNT];
  uint64_t inside[BIN_COUNT];
} census;

/* `weight` is the longest minimum duration that the item survives. */
static void tally(census *counts, int64_t start, int64_t dur, int64_t weight) {
  (td_thinning_is_in_focus(counts->thinning, start, dur) ? counts->inside
                                                         : counts->outside)[bin_of(weight)]++;
}

static bool tally_held(void *context, const td_piled *slice, const td_detail *detail) {
  (void)detail;
  tally(context, slice->ts, slice->dur, slice->dur);
  return true;
}

static void tally_lane(census *counts, const td_lane *lane, bool is_sampled) {
  for (uint32_t i = 0; i < lane->items.count; i++) {
    const td_item *item = td_lane_item(lane, i);
    int64_t dur = td_item_end(lane, item) - item->start;
    /* A sampled item goes when about half of its neighbours do. */
    int64_t spacing =
        is_sampled && i > 0 ? (item->start - td_lane_item(lane, i - 1)->start) / SAMPLE_SPACING : 0;
    tally(counts, item->start, dur, TD_MAX(dur, spacing));
  }
}

static uint64_t sum_of(const uint64_t counts[BIN_COUNT]) {
  uint64_t sum = 0;
  for (int i = 0; i < BIN_COUNT; i++) sum += counts[i];
  return sum;
}

/* The next minimum duration, which drops at least a third of the items counted. */
static int64_t raise_min_dur(int64_t current, const uint64_t counts[BIN_COUNT]) {
  uint64_t wanted = (sum_of(counts) + 2) / 3;
  uint64_t dropped = 0;
  unsigned bin = 0;
  while ((dropped < wanted || shortest_in(bin) <= current) && shortest_in(bin) < MAX_MIN_DUR)
    dropped += counts[bin++];
  return shortest_in(bin);
}

static void choose_min_durs(td_timeline *timeline) {
  td_thinning *thinning = &timeline->thinning;
  census counts = {.thinning = thinning};
  td_sorter_visit(timeline->sorter, tally_held, &counts);
  for (size_t i = 0; i < timeline->shelves.count; i++) {
    const td_shelf *shelf = &timeline->shelves.at[i];
    for (size_t depth = 0; shelf->kind != TD_SHELF_FRAMES && depth < shelf->lanes.count; depth++) {
      tally_lane(&counts, &shelf->lanes.at[depth], depth == 0);
    }
  }
  /* The focus loses detail only once it is most of what is stored. */
  if (sum_of(counts.inside) > 4 * sum_of(counts.outside))
    thinning->min_dur_in_focus = raise_min_dur(thinning->min_dur_in_focus, counts.inside);
  thinning->min_dur = TD_MAX(raise_min_dur(thinning->min_dur, counts.outside), thinning->min_dur_in_focus);
}

static bool keep_held(void *context, const td_piled *slice, const td_detail *detail) {
  td_timeline *timeline = context;
  if (slice->dur >= min_dur_at(&timeline->thinning, slice->ts, slice->dur)) return true;
  td_totals_add_loose(&timeline->totals, slice->track, detail, slice->dur);
  timeline->start = TD_MIN(timeline->start, slice->ts);
  timeline->end = TD_MAX(timeline->end, slice->ts + slice->dur);
  timeline->slice_count++;
  timeline->thinning.dropped++;
  timeline->thinning.has_dropped_loose = true;
  return false;
}

static td_detail_ref move_held(void *timeline, td_details *to, const td_piled *slice,
                               const td_detail *detail) {
  return td_timeline_move_detail(timeline, to, detail, slice->ts, slice->dur);
}

typedef struct sweep {
  td_timeline *timeline;
  td_details kept;
  td_shelf *shelf;
  uint32_t depth;
  uint32_t next_child;
} sweep;

/* Lanes are thinned from the deepest up, so the lane below holds only what stays. */
static bool has_kept_child(sweep *state, const td_lane *from, uint32_t index) {
  if (state->depth + 1 == state->shelf->lanes.count) return false;
  const td_lane *below = &state->shelf->lanes.at[state->depth + 1];
  int64_t until = state->depth < state->shelf->open_count ? from->open_start : INT64_MAX;
  if (index + 1 < from->items.count) until = td_lane_item(from, index + 1)->start;
  uint32_t first = state->next_child;
  while (state->next_child < below->items.count && td_lane_item(below, state->next_child)->start < until)
    state->next_child++;
  return state->next_child > first;
}

static void copy_if_kept(void *context, td_lane *to, const td_lane *from, uint32_t index) {
  sweep *state = context;
  td_timeline *timeline = state->timeline;
  const td_item *item = td_lane_item(from, index);
  int64_t dur = td_item_end(from, item) - item->start;
  if (!has_kept_child(state, from, index) &&
      !td_thinning_keeps(&timeline->thinning, state->shelf, state->depth, item->start, dur)) {
    timeline->item_count--;
  } else if (from->has_values) {
    td_lane_add(to, timeline->heap, *item);
  } else {
    const td_detail *detail = td_details_get(&timeline->details, item->detail);
    td_lane_add_slice(to, timeline->heap, item->start, dur,
                      td_timeline_move_detail(timeline, &state->kept, detail, item->start, dur));
  }
}

static void thin_shelves(td_timeline *timeline) {
  sweep state = {.timeline = timeline};
  td_details_init(&state.kept, timeline->heap, &timeline->tables->strings);
  for (size_t i = 0; i < timeline->shelves.count; i++) {
    td_shelf *shelf = state.shelf = &timeline->shelves.at[i];
    for (state.depth = (uint32_t)shelf->lanes.count; state.depth-- > 0;) {
      state.next_child = 0;
      td_lane_rebuild(&shelf->lanes.at[state.depth], timeline->heap, copy_if_kept, &state);
    }
    const td_lane *points = shelf->lanes.at;
    if (shelf->kind != TD_SHELF_SLICES && points->items.count > 0)
      shelf->latest = td_lane_item(points, points->items.count - 1)->start;
  }
  td_details_release(&timeline->details);
  timeline->details = state.kept;
}

static size_t stored_bytes(const td_timeline *timeline) {
  return timeline->item_count * ITEM_BYTES + timeline->details.bytes + td_sorter_bytes(timeline->sorter) +
         td_vault_bytes(timeline->stowage->vault);
}

size_t td_timeline_arg_bytes(const td_timeline *timeline) {
  return timeline->details.arg_bytes + td_sorter_arg_bytes(timeline->sorter) +
         td_vault_bytes(timeline->stowage->vault);
}

/* Returns false where that would free too little. The focus keeps its args until they are half of all. */
static bool give_up_args(td_timeline *timeline) {
  td_kept_args *kept = &timeline->stowage->kept;
  size_t worthwhile = stored_bytes(timeline) / (*kept == TD_ALL_ARGS ? 8 : 2);
  if (*kept == TD_NO_ARGS || td_timeline_arg_bytes(timeline) < worthwhile) return false;
  bool has_focus = timeline->thinning.focus_start <= timeline->thinning.focus_end;
  *kept = *kept == TD_ALL_ARGS && has_focus ? TD_ARGS_IN_FOCUS : TD_NO_ARGS;
  return true;
}

void td_timeline_fit_budget(td_timeline *timeline) {
  td_thinning *thinning = &timeline->thinning;
  if (stored_bytes(timeline) <= thinning->next_check) return;
  td_timeline_settle_points(timeline);
  for (size_t size = stored_bytes(timeline), before = SIZE_MAX;
       size > thinning->budget / 4 * 3 && size < before;) {
    bool gives_up_args = give_up_args(timeline);
    if (!gives_up_args) choose_min_durs(timeline);
    td_stowage_start_moving(timeline->stowage);
    td_sorter_thin(timeline->sorter, keep_held, move_held, timeline);
    thin_shelves(timeline);
    td_stowage_end_moving(timeline->stowage);
    before = gives_up_args ? SIZE_MAX : size;
    size = stored_bytes(timeline);
  }
  /* What cannot be thinned must not set off another pass at every batch. */
  thinning->next_check = TD_MAX(thinning->budget, stored_bytes(timeline) / 4 * 5);
}
