/* The values that a trace has, and the one that its answers are about. */
#ifndef TD_MODEL_VALUES_H
#define TD_MODEL_VALUES_H

#include <tracedrop/decoder.h>

#include "base/bytes.h"
#include "base/vector.h"

#define TD_NANOSECONDS "nanoseconds"
#define TD_TIME_VALUE ((td_value){"time", TD_NANOSECONDS})
#define TD_SAMPLES_VALUE ((td_value){"samples", "count"})

typedef struct td_values {
  td_heap *heap;
  const char *wanted; /* NULL: the default of the first recording. */
  TD_VECTOR(td_value) list;
  td_value chosen; /* Its name is NULL until a recording has decided it. */
} td_values;

/* Lists a value, unless one of that name is there. Its texts have to last. */
void td_values_offer(td_values *values, td_value value);

/* Whether the time in the slices of the next recording can be part of the answer. */
bool td_values_admit_time(const td_values *values);

/* Which of a recording's values is part of the answer: its index, or `count` for none. `usual` is the
 * recording's default. One that does not share a unit with the answer so far gives way to another. */
size_t td_values_choose(td_values *values, const td_value *offers, size_t count, size_t usual);

/* At the end of the trace. Fails if the value that is wanted is not there. */
void td_values_settle(td_values *values);

#endif
