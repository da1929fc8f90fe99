/* The span of time that a filter keeps. Its edges become known as the trace shows its start and frames. */
#ifndef TD_FILTER_RANGE_H
#define TD_FILTER_RANGE_H

#include <tracedrop/filter.h>

#include "model/rows.h"

typedef struct td_range {
  /* While an edge is unknown, `from` is later and `until` is no earlier than every event. */
  int64_t from;
  int64_t until;

  td_filter wish; /* Without its lists. */
  int64_t start;  /* Of the trace, or 0 where the wish is absolute. */
  int64_t frames_from;
  int64_t frames_until;
  uint64_t frames_seen;
} td_range;

TD_INLINE bool td_filter_needs_start(const td_filter *filter) {
  return (filter->has_from || filter->has_until) && !filter->is_absolute;
}

void td_range_init(td_range *range, td_heap *heap, const td_filter *filter);
void td_range_set_start(td_range *range, int64_t start);

/* Takes the time of each frame mark, earliest first. */
void td_range_add_frame(td_range *range, int64_t ts);

/* After the last mark: fails if the trace lacks the first frame that was asked for. */
void td_range_require_frames(const td_range *range, td_heap *heap);

/* Whether any of an event that lasts from `start` to `end` is inside. */
TD_INLINE bool td_range_meets(const td_range *range, int64_t start, int64_t end) {
  return start < range->until && (start >= range->from || (end > range->from && range->from < range->until));
}

typedef enum td_mark_kind { TD_NO_MARK, TD_MAIN_MARK, TD_OTHER_MARK } td_mark_kind;

/* Tracy programs can have sets of frames beside the main one, or in its place. */
bool td_is_main_frame_set(const td_tables *tables, td_string name);
td_mark_kind td_mark_kind_of(const td_batch *batch, uint32_t index);

#endif
