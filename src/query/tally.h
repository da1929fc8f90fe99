/* Totals by name from a walk. They are the sums of store/totals.h, which is made for stacks that
 * interleave; a walk has one at a time, and that needs no branch. */
#ifndef TD_QUERY_TALLY_H
#define TD_QUERY_TALLY_H

#include "query/walk.h"

typedef struct td_tally {
  double total;
  double self;
  double sum;
  double max;
  uint32_t count;
  uint32_t outermost_depth; /* Of the latest slice of this name that lay in no other. */
} td_tally;

/* Adds the walk's run to `tallies`, which go by name. `callers` has room for a name at each of the walk's
 * levels, and is kept from run to run. */
void td_tally_run(const td_walk *walk, td_tally *tallies, td_string *callers);

#endif
