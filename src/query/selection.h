/* What every query shares: the part of the trace that it looks at, and the size of its steps.
 *
 * Queries run on a whole timeline, in the thread that also paints. So each task of a query is set up by one
 * function and carried out by a `_step` function, which does a few milliseconds of work and returns true once
 * it has written its reply, as JSON. web/lib/store/query-model.ts has the shapes. A task that is under way
 * can be dropped for another. A query's memory goes with the heap that it was given. */
#ifndef TD_QUERY_SELECTION_H
#define TD_QUERY_SELECTION_H

#include "store/timeline.h"

/* A step's work, in units of about ten nanoseconds. */
#define TD_STEP_WORK 250000

/* A list ends with the entry that takes its reply past this size. */
#define TD_MAX_REPLY_BYTES ((size_t)4 << 20)

typedef struct td_selection {
  const td_timeline *timeline;
  int64_t start; /* Within TD_MAX_TIME, as is `end`. */
  int64_t end;
  const bool *has_track; /* By track. NULL: all of them. */
} td_selection;

TD_INLINE bool td_selection_has_slices_of(const td_selection *selection, const td_shelf *shelf) {
  return shelf->kind == TD_SHELF_SLICES && (!selection->has_track || selection->has_track[shelf->track]);
}

/* The part of a slice that lies in the range; negative if the slice does not count. One that only touches
 * the range does not, unless it has no duration at all. */
TD_INLINE int64_t td_selection_clip(const td_selection *selection, int64_t start, int64_t dur) {
  int64_t inside = TD_MIN(start + dur, selection->end) - TD_MAX(start, selection->start);
  return inside - (inside == 0 && dur > 0);
}

/* No earlier item of the lane reaches into the range. */
TD_INLINE uint32_t td_selection_first(const td_selection *selection, const td_lane *lane) {
  uint32_t first = td_lane_find(lane, selection->start);
  return first - (first > 0);
}

#endif
