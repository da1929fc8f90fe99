/* Turns a producer's ticks into nanoseconds. */
#ifndef TD_MODEL_CLOCK_H
#define TD_MODEL_CLOCK_H

#include <math.h>
#include <stdbool.h>

#include "base/bytes.h"
#include "model/bounds.h"

TD_INLINE int64_t td_clamp_time(int64_t ns) {
  return ns > TD_MAX_TIME ? TD_MAX_TIME : ns < -TD_MAX_TIME ? -TD_MAX_TIME : ns;
}

/* The nearest integer, below 2^51. In a sum this large the last bit is worth 1, so the addition rounds and
 * the low bits are the integer. WebAssembly's own conversion is several times as slow. */
TD_INLINE int64_t td_round_small(double value) {
  double sum = value + 0x1.8p52;
  return td_load_i64((const uint8_t *)&sum) - INT64_C(0x4338000000000000);
}

/* Drops the fraction. NaN gives the lowest time. */
TD_INLINE int64_t td_time_from_double(double ns) {
  if (TD_UNLIKELY(!(fabs(ns) < 0x1p51)))
    return fabs(ns) < 0x1p62 ? (int64_t)ns : ns > 0 ? TD_MAX_TIME : -TD_MAX_TIME;
  return td_round_small(trunc(ns));
}

/* Times since 1970 have more digits than a double, so a tick is scaled relative to an anchor whose own time
 * is worked out exactly. Files with the same tick thus agree to the nanosecond, whatever their anchors. */
typedef struct td_clock {
  double ns_per_tick;
  int64_t anchor_ns;
  double anchor_fraction;
  double quick_limit; /* Times nearer to the anchor than this need no clamping. */
} td_clock;

void td_clock_anchor(td_clock *clock, double ticks);

/* The nearest nanosecond to a time that is `ticks` past the anchor. */
TD_INLINE int64_t td_clock_time(const td_clock *clock, double ticks) {
  double ns = ticks * clock->ns_per_tick + clock->anchor_fraction;
  if (TD_UNLIKELY(!(fabs(ns) < clock->quick_limit)))
    return td_clamp_time(clock->anchor_ns + td_time_from_double(nearbyint(ns)));
  return clock->anchor_ns + td_round_small(ns);
}

#endif
