/* The limits that hold for every format. Each is far above what real traces need; docs/limits.md lists them.
 */
#ifndef TD_MODEL_BOUNDS_H
#define TD_MODEL_BOUNDS_H

#include <stdint.h>

#define TD_MAX_DEPTH 1000000
#define TD_MAX_TRACKS 500000
#define TD_MAX_RECORD_MIB 128
#define TD_MAX_WRAPPERS 4
#define TD_MAX_WARNINGS 100

/* Producers round starts and durations separately, so a callee can seem to outlast its caller by this much.
 * It still nests: the time of its 'E' row is moved, and its `dur` is not. */
#define TD_NESTING_SLACK_NS 10

/* 146 years in nanoseconds. Times are clamped to it, so that their sums and differences cannot overflow. */
#define TD_MAX_TIME ((INT64_C(1) << 62) - 1)

#endif
