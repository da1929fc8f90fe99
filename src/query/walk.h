/* Goes through the slices of a scope as they were called, and then through the frames of its samples. It
 * leaves out what has no part in the chosen value. */
#ifndef TD_QUERY_WALK_H
#define TD_QUERY_WALK_H

#include "query/scope.h"

typedef struct td_walk_level td_walk_level;

/* Set the first four members, and leave the rest zero. */
typedef struct td_walk {
  td_heap *heap;
  td_scope *scope;
  int64_t min_amount; /* What is smaller within the range is left out, with its children. */
  bool keeps_sample_args;

  uint32_t next_shelf; /* The current one, plus 1. */
  bool is_in_shelf;
  uint32_t depth;
  TD_VECTOR(td_walk_level) levels;

  uint32_t sample_track;
  size_t next_sample;
  td_sample_tree samples;

  td_run run;
} td_walk;

/* Fills `run`, which can stay empty. Returns false when the walk is over. */
bool td_walk_on(td_walk *walk);

void td_walk_rewind(td_walk *walk);

/* The label and the args of one of the run's visits. */
td_label td_visit_label(const td_walk *walk, const td_visit *visit);
td_bytes td_visit_args(const td_walk *walk, const td_visit *visit);

/* Whether the scope shows it, the search included. */
bool td_visit_is_chosen(const td_walk *walk, const td_visit *visit);

#endif
