/* The instances of a function, or the frames of a set: how their durations are spread, and which are longest.
 *
 * They can number a hundred million, so they are never listed. Each answer is a few passes over the lanes. An
 * instance that reaches into the range counts with all of its duration. */
#ifndef TD_QUERY_INSTANCES_H
#define TD_QUERY_INSTANCES_H

#include "query/scope.h"

#define TD_NO_SHELF UINT32_MAX

typedef struct td_instances td_instances;

typedef struct td_instances_wish {
  uint32_t frames; /* A shelf; or TD_NO_SHELF, for the slices that the scope chooses. */
  /* Frames are measured by the time that the scope's threads spent in slices, added up, and not by their
   * duration. That tells apart those that all waited for the same display. */
  bool is_by_busy_time;
  int64_t budget;      /* If not 0, those that are longer are counted. */
  const char *arg_key; /* NULL, or "args.PATH": what a list gives of each. */
} td_instances_wish;

td_instances *td_instances_new(td_heap *heap, td_scope *scope, const td_instances_wish *wish);

/* The task of giving the count, the percentiles, the histogram and the strip. */
void td_instances_ask_summary(td_instances *instances);

/* The task of giving a page of the longest, from `max_dur` down, without the first `skip` of that very
 * duration. */
void td_instances_ask_longest(td_instances *instances, int64_t max_dur, uint32_t skip);

bool td_instances_step(td_instances *instances, td_buffer *reply);

#endif
