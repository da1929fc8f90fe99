/* Count, total, self time and maximum for each name, from nested begins and ends. It needs memory for the
 * names and the open slices only. */
#ifndef TD_STORE_TOTALS_H
#define TD_STORE_TOTALS_H

#include "model/rows.h"

/* Times are nanoseconds, and stop at TD_MAX_TIME. */
typedef struct td_total {
  uint64_t count;
  int64_t total; /* A slice inside another of the same name adds nothing, so recursion counts once. */
  int64_t self;
  int64_t sum; /* Of every slice's duration, for the mean. */
  int64_t max;

  /* Which slices of this name are open: on one stack counted here, on any others in `open_elsewhere`. */
  uint32_t open_stack;
  uint32_t open_here;
  uint32_t other_stacks;
} td_total;

typedef struct td_open_total {
  int64_t children;
  bool is_outermost;
  bool is_counted_here;
} td_open_total;

typedef TD_VECTOR(td_open_total) td_total_stack;

typedef struct td_totals {
  td_heap *heap;
  td_strings *strings;
  TD_VECTOR(td_total) by_name; /* By string id. Names are pinned, and those with a count of 0 are unused. */
  TD_VECTOR(td_total_stack) stacks;
  td_map open_elsewhere;
} td_totals;

void td_totals_init(td_totals *totals, td_heap *heap, td_strings *strings);

/* `stack` is a small number, such as a track, within which begins and ends nest. */
void td_totals_begin(td_totals *totals, uint32_t stack, td_string name);
void td_totals_end(td_totals *totals, uint32_t stack, td_string name, int64_t dur);

/* A slice whose place in the nesting is unknown. It adds nothing to any self time. */
void td_totals_add_loose(td_totals *totals, td_string name, int64_t dur);

/* Replaces the times of a name with ones that were worked out elsewhere. */
void td_totals_correct(td_totals *totals, td_bytes name, int64_t total, int64_t self);

#endif
