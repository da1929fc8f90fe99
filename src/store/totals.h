/* The figures of each function, from batches in nested order as they come. It needs memory for the functions,
 * the open slices and a word or two for each call path only. */
#ifndef TD_STORE_TOTALS_H
#define TD_STORE_TOTALS_H

#include "model/call_stacks.h"
#include "store/sample_tree.h"

/* Which slices of a function are open: on one stack counted here, on any others in `open_elsewhere`. */
typedef struct td_open_counts {
  uint32_t stack;
  uint32_t here;
  uint32_t other_stacks;
} td_open_counts;

#define TD_STRETCH_ROWS 512

typedef struct td_ended_call {
  int64_t start;
  int64_t children;
  const td_open_call *place; /* On its stack, where others may be by now. */
  uint32_t row;
  uint32_t function;
  uint32_t outer_count; /* Of slices of its function that it lies in. */
} td_ended_call;

/* Those of the last stretch. */
typedef struct td_ended_calls {
  uint32_t stack;
  uint32_t count;
  td_ended_call calls[TD_STRETCH_ROWS];
} td_ended_calls;

typedef struct td_totals {
  td_heap *heap;
  td_tables *tables;
  td_functions functions;
  td_tallies tallies;   /* All samples are in them after td_totals_finish. */
  td_call_stacks calls; /* The mark of a call is its function. */
  td_sample_tree samples;
  size_t tallied_nodes;
  TD_VECTOR(td_open_counts) open_counts; /* By function. */
  td_map open_elsewhere;
  uint32_t last_track; /* Plus 1: the one whose class is at hand. */
  uint32_t last_class;
  td_ended_calls ended;
} td_totals;

void td_totals_init(td_totals *totals, td_heap *heap, td_tables *tables);

/* Call before the rows of each batch. It takes the samples. */
void td_totals_start_batch(td_totals *totals, const td_batch *batch);

/* Takes a row that is an edge, and perhaps some behind it. Returns the next. */
uint32_t td_totals_add_stretch(td_totals *totals, const td_batch *batch, uint32_t row);

/* All of the above, for a caller that has no other use for the batch. */
void td_totals_add_batch(td_totals *totals, const td_batch *batch);

/* A slice whose place in the nesting is unknown. It adds nothing to any self time. */
void td_totals_add_loose(td_totals *totals, uint32_t track, const td_detail *detail, int64_t dur);

void td_totals_finish(td_totals *totals);

#endif
