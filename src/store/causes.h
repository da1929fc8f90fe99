/* What a thread's state, or a run on a CPU, has to do with others. It is worked out only when someone asks.
 */
#ifndef TD_STORE_CAUSES_H
#define TD_STORE_CAUSES_H

#include "store/timeline.h"

/* Adds to an open JSON array the links of the item, as flows with a role: who woke its thread, whom it woke,
 * who took its CPU, and the same run on the other track. */
void td_timeline_causes(td_timeline *timeline, td_place place, td_buffer *out);

#endif
