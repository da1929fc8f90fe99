/* Puts the recordings of a trace on one axis, by choosing the time on each one's own clock at which `ts` is
 * 0.
 *
 * Those that state their clock's zero are placed by it. The others keep their own times: they share an origin
 * where that fits them, as it does the files of one machine. */
#ifndef TD_MODEL_PLACING_H
#define TD_MODEL_PLACING_H

#include "model/clock.h"

/* Times up to this are exact as microseconds in a double. */
#define TD_MAX_EXACT_NS (INT64_C(1) << 52)

/* What a recording has shown of its clock. */
typedef struct td_recording_clock {
  int64_t earliest;   /* Of all its times so far; INT64_MAX before the first. */
  int64_t own_origin; /* The one that it would have alone. */
  int64_t origin;
  int64_t zero; /* Nanoseconds from 1970 to its time 0. */
  bool has_origin;
  bool has_zero;
} td_recording_clock;

/* What the recordings so far have fixed. All zeros is the start. */
typedef struct td_placing {
  int64_t anchor; /* Nanoseconds from 1970 to `ts` 0. */
  int64_t shared_origin;
  bool has_anchor;
  bool has_shared_origin;
} td_placing;

/* The origin of the next recording. */
int64_t td_place(td_placing *placing, const td_recording_clock *clock);

/* For a recording that is over. Returns false if it has stated a zero too late to be placed by it. */
bool td_placing_holds(td_placing *placing, const td_recording_clock *clock);

/* Sets the origins of recordings that are all known, so that none starts before 0. */
void td_place_all(td_recording_clock *clocks, size_t count, bool aligns_starts);

#endif
