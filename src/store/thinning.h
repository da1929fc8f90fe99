/* Keeps the timeline within its memory budget, by dropping the shortest slices and the densest points. */
#ifndef TD_STORE_THINNING_H
#define TD_STORE_THINNING_H

#include "store/timeline.h"

/* Whether an item is to be added to the end of a lane. Counts those that are not. */
bool td_thinning_keeps(td_thinning *thinning, const td_shelf *shelf, uint32_t depth, int64_t start,
                       int64_t dur);

/* If the timeline and its sorter have outgrown the budget, thins them to within three quarters of it. */
void td_timeline_fit_budget(td_timeline *timeline);

bool td_thinning_is_in_focus(const td_thinning *thinning, int64_t start, int64_t dur);

/* The memory that args take now. */
size_t td_timeline_arg_bytes(const td_timeline *timeline);

#endif
