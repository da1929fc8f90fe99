/* Finds the flows that enter and leave a slice or an instant. They are linked only when someone asks. */
#ifndef TD_STORE_FLOWS_H
#define TD_STORE_FLOWS_H

#include "store/timeline.h"

/* Writes a JSON array of `{ isOutgoing, ownTime, otherTime, other }`, where `other` is the place of the
 * item at the far end. */
void td_timeline_flows(td_timeline *timeline, td_place slice, td_buffer *out);

#endif
