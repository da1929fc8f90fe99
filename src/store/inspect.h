/* Tells the page what the timeline has, and what is at a place in it, as JSON. web/lib/store/store-model.ts
 * has the shapes. Times are nanoseconds. */
#ifndef TD_STORE_INSPECT_H
#define TD_STORE_INSPECT_H

#include "store/timeline.h"

/* The extent, the counts, the tracks that have shelves, and the shelves. */
void td_timeline_outline(const td_timeline *timeline, td_buffer *out);

/* Sets `place->index` to the item of its lane at `time`, or else to the nearest within `tolerance`. For a
 * counter that is the value in force. Returns false if there is none. */
bool td_timeline_pick(const td_timeline *timeline, td_place *place, int64_t time, int64_t tolerance);

typedef enum td_description {
  TD_DESCRIBE_BRIEFLY,
  TD_DESCRIBE_ITSELF, /* With its function, self time and args. */
  TD_DESCRIBE_WITH_FLOWS
} td_description;

/* Writes `null` if there is no such item. */
void td_timeline_describe(td_timeline *timeline, td_place place, td_description extent, td_buffer *out);

/* Adds the members "shelf", "depth", "index", "start" and "dur" to an open object. */
void td_json_place(td_buffer *out, const td_timeline *timeline, td_place place);

#endif
