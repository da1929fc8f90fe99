/* Goes through the slices of a selection as they were called: a slice, its children, then the next one.
 *
 * It gives them in runs. Finding the next slice is a branch that cannot be predicted, and using it misses the
 * cache; in one loop, each would have to wait for the other. */
#ifndef TD_QUERY_WALK_H
#define TD_QUERY_WALK_H

#include "query/selection.h"

#define TD_RUN_VISITS 1024

/* Times are doubles, so that their sums cannot overflow. Those are exact up to 104 days. */
typedef struct td_visit {
  double dur;         /* Clipped to the range. */
  double from_parent; /* What it takes off its parent's self time: `dur`, unless the clock is at fault. */
  uint32_t depth;     /* From 1. */
  td_string name;
} td_visit;

typedef struct td_walk_level td_walk_level;

/* Set the first three members, and leave the rest zero. */
typedef struct td_walk {
  td_heap *heap;
  const td_selection *selection;
  int64_t min_dur; /* Shorter slices are left out, with their children. */

  uint32_t next_shelf;
  bool is_in_shelf;
  uint32_t depth;
  TD_VECTOR(td_walk_level) levels; /* No visit of the run is as deep as their count. */

  uint32_t run_length;
  td_visit run[TD_RUN_VISITS];
} td_walk;

/* Fills `run`, which can stay empty. Returns false when the walk is over. */
bool td_walk_on(td_walk *walk);

void td_walk_rewind(td_walk *walk);

#endif
