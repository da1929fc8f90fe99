#include "model/placing.h"

static int64_t own_anchor(const td_recording_clock *clock) {
  return td_clamp_time(clock->zero + clock->own_origin);
}

int64_t td_place(td_placing *placing, const td_recording_clock *clock) {
  if (clock->has_zero) {
    if (placing->has_anchor) return td_clamp_time(placing->anchor - clock->zero);
    placing->anchor = own_anchor(clock);
    placing->has_anchor = true;
    return clock->own_origin;
  }
  int64_t start = TD_MIN(clock->earliest, TD_MAX_TIME) - placing->shared_origin;
  if (!placing->has_shared_origin || start < 0 || start > TD_MAX_EXACT_NS)
    placing->shared_origin = clock->own_origin;
  placing->has_shared_origin = true;
  return placing->shared_origin;
}

bool td_placing_holds(td_placing *placing, const td_recording_clock *clock) {
  if (!clock->has_zero || !clock->has_origin) return true;
  int64_t anchor = td_clamp_time(clock->zero + clock->origin);
  if (!placing->has_anchor) placing->anchor = anchor;
  placing->has_anchor = true;
  return anchor == placing->anchor;
}

void td_place_all(td_recording_clock *clocks, size_t count, bool aligns_starts) {
  td_placing placing = {TD_MAX_TIME, TD_MAX_TIME, true, true};
  size_t timed = 0;
  for (const td_recording_clock *clock = clocks; count > 0 && clock < clocks + count; clock++) {
    if (!clock->has_origin) continue;
    timed++;
    if (clock->has_zero) placing.anchor = TD_MIN(placing.anchor, own_anchor(clock));
    if (!clock->has_zero) placing.shared_origin = TD_MIN(placing.shared_origin, clock->own_origin);
  }
  for (size_t i = 0; timed > 1 && i < count; i++) {
    if (!clocks[i].has_origin) continue;
    clocks[i].origin =
        aligns_starts ? TD_MIN(clocks[i].earliest, TD_MAX_TIME) : td_place(&placing, &clocks[i]);
  }
}
