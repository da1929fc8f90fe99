#include "store/home.h"

#define BINS 64
/* On either side, one slice in this many may be left out. */
#define SLICES_PER_STRAY 200

typedef struct bin {
  uint64_t count; /* Of the outermost slices that start in it. */
  int64_t start;  /* Of the first of them, and the end of the last. */
  int64_t end;
} bin;

static void add_lane(bin *bins, const td_lane *lane, int64_t start, int64_t width) {
  for (uint32_t first = 0, next; first < lane->items.count; first = next) {
    int64_t at = td_lane_item(lane, first)->start;
    int64_t index = (at - start) / width;
    bin *own = &bins[index];
    next = td_lane_find(lane, start + (index + 1) * width);
    int64_t end = td_item_end(lane, td_lane_item(lane, next - 1));
    own->start = own->count ? TD_MIN(own->start, at) : at;
    own->end = own->count ? TD_MAX(own->end, end) : end;
    own->count += next - first;
  }
}

/* The first bin to keep, coming from one side. A slice that lasts is never a stray: it may be the wait that
 * the user is looking for. */
static int first_kept(const bin *bins, int index, int step, uint64_t strays, int64_t width) {
  for (; bins[index].count <= strays && bins[index].end - bins[index].start < width; index += step)
    strays -= bins[index].count;
  return index;
}

bool td_timeline_home(const td_timeline *timeline, int64_t *start, int64_t *end) {
  if (!timeline->is_whole || timeline->start >= timeline->end) return false;
  int64_t width = (timeline->end - timeline->start) / BINS + 1;
  bin bins[BINS] = {{0}};
  uint64_t outermost = 0;
  uint64_t instants = 0;
  for (const td_shelf *shelf = timeline->shelves.at; shelf < timeline->shelves.at + timeline->shelves.count;
       shelf++) {
    instants += shelf->kind == TD_SHELF_INSTANTS ? shelf->count : 0;
    if (shelf->kind != TD_SHELF_SLICES || timeline->tables->tracks.at[shelf->track].kind != TD_TRACK_THREAD)
      continue;
    add_lane(bins, shelf->lanes.at, timeline->start, width);
    outermost += shelf->lanes.at->items.count;
  }
  if (outermost == 0 || instants > timeline->slice_count) return false;
  int first = first_kept(bins, 0, 1, outermost / SLICES_PER_STRAY, width);
  int last = first_kept(bins, BINS - 1, -1, outermost / SLICES_PER_STRAY, width);
  *start = *end = bins[first].start;
  for (int i = first; i <= last; i++) *end = bins[i].count ? TD_MAX(*end, bins[i].end) : *end;
  return *end > *start && *end - *start < (timeline->end - timeline->start) / 2;
}
