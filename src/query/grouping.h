/* Sorts the visits of a walk into rows by other things than their function. */
#ifndef TD_QUERY_GROUPING_H
#define TD_QUERY_GROUPING_H

#include "query/walk.h"

typedef struct td_grouping td_grouping;

typedef struct td_summing_wish {
  /* Each is name, file, line, cat, thread, process, recording or args.PATH. With none, rows are functions. */
  const char *const *keys;
  uint32_t key_count;
  const char *const *recording_titles;
  uint32_t recording_count;
  bool has_percentiles;
} td_summing_wish;

/* Rows go into `rows`, which has strings of its own. */
td_grouping *td_grouping_new(td_heap *heap, td_walk *walk, td_functions *rows, const td_summing_wish *wish);

/* Puts its row in place of each function of the walk's run. What the scope does not choose gets one of the
 * first rows, which td_grouping_hides. */
void td_grouping_apply(td_grouping *grouping);

TD_INLINE bool td_grouping_hides(uint32_t row) {
  return row <= TD_KIND_COUNT;
}

/* After the walk: fails if there were events, and none had one of the args. */
void td_grouping_require_args(const td_grouping *grouping);

#endif
