#include "formats/ctf/streams/stream.h"

#define MAX_SECONDS (TD_MAX_TIME / CTF_NS_PER_SECOND + 1)

/* Adds within a second. Returns whether the sum reached the next one. */
static bool add_cycles(uint64_t *cycles, uint64_t more, uint64_t frequency) {
  bool carries = more >= frequency - *cycles;
  *cycles += carries ? more - frequency : more;
  return carries;
}

/* `cycles` is less than a second's. */
static uint64_t to_nanoseconds(uint64_t cycles, uint64_t frequency) {
  if (cycles <= UINT64_MAX / CTF_NS_PER_SECOND) return cycles * CTF_NS_PER_SECOND / frequency;
  uint64_t quotient = 0;
  uint64_t rest = 0;
  for (unsigned bit = td_highest_bit(CTF_NS_PER_SECOND) + 1; bit-- > 0;) {
    quotient = 2 * quotient + add_cycles(&rest, rest, frequency);
    if (CTF_NS_PER_SECOND >> bit & 1) quotient += add_cycles(&rest, cycles, frequency);
  }
  return quotient;
}

int64_t td_ctf_clock_time(const ctf_clock *clock, uint64_t cycles) {
  uint64_t rest = cycles % clock->frequency;
  int64_t seconds = (int64_t)TD_MIN(cycles / clock->frequency, (uint64_t)TD_MAX_TIME / 2) + clock->seconds;
  seconds += add_cycles(&rest, clock->cycles, clock->frequency);
  seconds = TD_MAX(TD_MIN(seconds, MAX_SECONDS), -MAX_SECONDS);
  return td_clamp_time(seconds * CTF_NS_PER_SECOND + (int64_t)to_nanoseconds(rest, clock->frequency));
}
