/* Figures by function, from calls that come in the order in which they were made: a call, its callees, and
 * then the next. They come in runs, since finding the next is a branch that cannot be predicted, and using it
 * misses the cache; in one loop, each would have to wait for the other. */
#ifndef TD_STORE_TALLY_H
#define TD_STORE_TALLY_H

#include <math.h>

#include "model/details.h"

#define TD_RUN_VISITS 1024

/* Amounts are doubles, so that their sums cannot overflow. Times are exact up to 104 days. */
typedef struct td_visit {
  double amount; /* A slice's duration within the range, or the weight of the samples that have a frame. */
  double from_parent; /* What it takes off its parent's self time: all, unless that has less left. */
  uint32_t depth;     /* From 1. */
  uint32_t function;
  uint32_t source; /* A slice's td_detail_ref, or a frame's path. */
  uint32_t index;  /* Of a slice, in its lane. */
} td_visit;

typedef enum td_run_kind {
  TD_RUN_OF_SLICES,
  TD_RUN_OF_SAMPLE_SLICES, /* Their time is not part of any value: that comes from the samples themselves. */
  TD_RUN_OF_FRAMES
} td_run_kind;

typedef struct td_run {
  td_run_kind kind;
  uint32_t track;
  uint32_t length;
  uint32_t max_depth;
  td_visit visits[TD_RUN_VISITS];
  /* For frames. */
  td_bytes args;
  double sample_counts[TD_RUN_VISITS];
} td_run;

typedef struct td_tally {
  double total; /* A call inside another of the same function adds nothing, so recursion counts once. */
  double self;
  double count; /* Of slices, as are the next two. */
  double sum;
  double max;
  double total_samples;
  double self_samples;
} td_tally;

/* `{.heap = heap}` is the start. */
typedef struct td_tallies {
  td_heap *heap;
  TD_VECTOR(td_tally) by_function;
  TD_VECTOR(uint32_t) outermost_depths; /* By function: of its latest call that lay in no other. */
  TD_VECTOR(uint32_t) callers;          /* By depth. */
} td_tallies;

/* No function of the run is above `last_function`. */
void td_tallies_add_run(td_tallies *tallies, const td_run *run, size_t last_function);

void td_tally_add(td_tally *sum, const td_tally *part);

/* Taking callees off a fractional weight can leave a residue of rounding, some 1e-16 of the whole. */
TD_INLINE double td_settled_self(double self, double total) {
  return self != trunc(self) && fabs(self) < 1e-12 * fabs(total) ? 0 : self;
}

TD_INLINE bool td_tally_is_empty(const td_tally *tally) {
  return tally->count == 0 && tally->total_samples == 0 && tally->total == 0;
}

#endif
