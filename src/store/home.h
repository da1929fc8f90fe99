/* The part of a trace that has the slices of its threads, for a viewer to open on. */
#ifndef TD_STORE_HOME_H
#define TD_STORE_HOME_H

#include "store/timeline.h"

/* A few short slices far from all others are left out. Returns false if the part is most of the trace, or if
 * the trace is mostly instants. */
bool td_timeline_home(const td_timeline *timeline, int64_t *start, int64_t *end);

#endif
