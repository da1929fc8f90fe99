/* Finds the flows that enter and leave a slice or an instant. They are linked only when someone asks. */
#ifndef TD_STORE_FLOWS_H
#define TD_STORE_FLOWS_H

#include "store/timeline.h"

/* Each point inside a selected slice is tried, so thousands of overlap rows would stall the selection. */
#define TD_MAX_SHELVES_TRIED 64

/* An arrow between the selected item and another. */
typedef struct td_link {
  td_place other;
  int64_t own_time;
  int64_t other_time;
  bool is_outgoing;
  const char *role; /* NULL for a flow that the trace has recorded. */
} td_link;

/* These add to an open JSON array. */
void td_json_link(td_buffer *out, td_timeline *timeline, td_link link);
void td_timeline_flows(td_timeline *timeline, td_place slice, td_buffer *out);

#endif
