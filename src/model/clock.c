#include "model/clock.h"

void td_clock_anchor(td_clock *clock, double ticks) {
  double rounded = ticks * clock->ns_per_tick;
  clock->anchor_ns = td_time_from_double(rounded);
  bool is_clamped = clock->anchor_ns == TD_MAX_TIME || clock->anchor_ns == -TD_MAX_TIME;
  clock->quick_limit = fabs(rounded) < 0x1.fp61 ? 0x1p51 : 0;
  clock->anchor_fraction = is_clamped ? 0 : fma(ticks, clock->ns_per_tick, -(double)clock->anchor_ns);
}
