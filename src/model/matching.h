/* The rules of pairing.h, at work on the edges that it has held. */
#ifndef TD_MODEL_MATCHING_H
#define TD_MODEL_MATCHING_H

#include "model/pile.h"

typedef struct td_pair {
  int64_t start;
  int64_t end;
  td_detail_ref begin;
  td_detail_ref end_detail; /* 0 while it is open, and if no end was recorded. */
  uint32_t track;
  uint32_t end_track;
  /* Links to earlier pairs, plus 1. */
  uint32_t outer;    /* The innermost that was open on its thread at its begin. */
  uint32_t below;    /* The next that may be open, on its thread or with its async id. */
  uint32_t namesake; /* Likewise, among those of its name. */
  bool is_open;
  bool is_unfinished;
} td_pair;

typedef struct td_thread_edges {
  uint32_t innermost;        /* Plus 1, as is the next. */
  uint32_t outermost_closed; /* By an end that had to wait for the rest of its instant. */
  bool ends_repeat_names;
} td_thread_edges;

/* In the `track` of an edge: it is an 'X' row, and the other bits are its index in `slices`. The pile would
 * put it ahead of the begins of its instant if it knew its duration. */
#define TD_HELD_SLICE (UINT32_C(1) << 31)

typedef struct td_matching {
  td_heap *heap;
  const td_tables *tables;
  td_details details;

  /* What is held. The phase of an async edge is 'b', 'e', 'S' or 'F'. */
  td_pile edges;
  TD_VECTOR(td_piled) slices;
  size_t begin_count;
  TD_VECTOR(td_thread_edges) threads; /* By track; it has to cover those of the edges. */
  bool has_unnamed_async_ends;

  /* The result. */
  TD_VECTOR(td_pair) pairs; /* In the order of their begins. 'X' rows are among them. */
  uint64_t ends_without_begin;
  uint64_t ends_of_other_names; /* They came while slices were open, and named none of those. */

  /* These lead from a thread or an async id, and a name, to a pair plus 1. */
  td_map innermost;
  td_map doubtful;
  TD_VECTOR(td_piled) waiting; /* For the rest of their instant. */
} td_matching;

/* Empties `edges` and `slices` into `pairs`. */
void td_match_edges(td_matching *matching);

/* Ends the pairs that are still open. */
void td_match_unfinished(td_matching *matching, int64_t end);

#endif
