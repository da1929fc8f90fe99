/* What the parts of the sieve share. */
#ifndef TD_FILTER_SIEVE_STATE_H
#define TD_FILTER_SIEVE_STATE_H

#include "filter/selection.h"
#include "filter/sieve.h"

/* A row that outlives its batch. The buffer is used again by the next row in its place. */
typedef struct td_kept_row {
  td_row row;
  td_buffer args;
  /* In a stack: its fate. Among async edges: the next with the same key, or next free; plus 1. For a
   * counter: whether it has series of earlier rows too. */
  uint32_t link;
} td_kept_row;

typedef TD_VECTOR(td_kept_row) td_kept_rows;

/* The open 'B' rows of one track. */
typedef struct td_begin_stack {
  td_kept_rows begins;
  uint32_t count;
  uint32_t settled;     /* Each of this many has been given, or never will be. */
  uint32_t whole_count; /* Those that will become whole slices. */
  int32_t given;        /* How many of them have been. */
} td_begin_stack;

struct td_sieve {
  td_heap *heap;
  td_sink *sink;
  td_rows out;
  td_range range;
  int64_t min_dur;
  td_selection selection;
  bool is_surveyed;
  int64_t latest;
  uint32_t rows_past_range;

  td_kept_rows edge_slices;
  td_pile edge_order;
  td_kept_rows counters;
  td_map counter_by_key;
  td_buffer joined_args;

  TD_VECTOR(td_begin_stack) stacks; /* Two for each track: the sink's own rows, and loose ones. */
  td_kept_rows wholes;
  td_kept_rows async_edges;
  td_map async_by_key;
  uint32_t first_free_edge;
};

td_kept_row *td_sieve_keep(td_sieve *sieve, td_kept_rows *rows, size_t index, const td_row *row,
                           td_bytes args);

/* The row's strings still last until the next batch. */
void td_sieve_let_go(td_sieve *sieve, const td_kept_row *kept);

void td_sieve_give(td_sieve *sieve, const td_row *row, td_bytes args);

TD_INLINE bool td_sieve_selects(td_sieve *sieve, const td_row *row) {
  return td_selection_has_track(&sieve->selection, row->track) &&
         td_selection_has_name(&sieve->selection, row->name);
}

TD_INLINE bool td_sieve_times_pass(const td_sieve *sieve, int64_t start, int64_t end) {
  return td_range_meets(&sieve->range, start, end) && end - start >= sieve->min_dur;
}

void td_sieve_take_slice(td_sieve *sieve, td_row *row, td_bytes args);

/* Slices and async spans that come as two rows. */
void td_sieve_take_begin(td_sieve *sieve, const td_row *row, td_bytes args);
void td_sieve_take_end(td_sieve *sieve, const td_row *row, td_bytes args);
void td_sieve_take_async_edge(td_sieve *sieve, const td_row *row, td_bytes args);

/* Ends those that are still open, at the end of the trace. */
void td_sieve_close_pairs(td_sieve *sieve);

#endif
