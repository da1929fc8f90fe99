/* Stores the events that are not slices: instants, frame marks, counter values and the points of flows. */
#ifndef TD_STORE_POINTS_H
#define TD_STORE_POINTS_H

#include "store/timeline.h"

void td_timeline_add_point(td_timeline *timeline, td_row row, td_bytes args);

/* Adds the flow points of a slice that has "bind_id" with "flow_in" or "flow_out". */
void td_timeline_add_bound_flows(td_timeline *timeline, uint32_t track, int64_t start, td_bytes args);

/* Sorts the points that came late into their lanes. */
void td_timeline_settle_points(td_timeline *timeline);

/* Makes each frame mark last until the next. */
void td_timeline_join_frames(td_timeline *timeline);

/* What the points of one flow have in common. */
uint64_t td_flow_key(const td_timeline *timeline, const td_shelf *shelf, const td_item *point);

#endif
