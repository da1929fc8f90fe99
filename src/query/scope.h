/* What every query shares: the part of the trace that it looks at, and the size of its steps.
 *
 * Queries run on a whole timeline, in the thread that also paints. So each task of a query is set up by one
 * function and carried out by a `_step` function, which does a few milliseconds of work and returns true once
 * it has written its reply, as JSON. web/lib/store/query-model.ts has the shapes. A task that is under way
 * can be dropped for another. A query's memory goes with the heap that it was given. */
#ifndef TD_QUERY_SCOPE_H
#define TD_QUERY_SCOPE_H

#include "filter/patterns.h"
#include "store/timeline.h"

/* A step's work, in units of about ten nanoseconds. */
#define TD_STEP_WORK 250000

/* A list ends with the entry that takes its reply past this size. */
#define TD_MAX_REPLY_BYTES ((size_t)4 << 20)

typedef struct td_search td_search;

/* A scope as a caller asks for it. What is 0 sets no limit. */
typedef struct td_scope_wish {
  bool has_range; /* It includes both ends. */
  int64_t start;
  int64_t end;
  const uint32_t *tracks;
  uint32_t track_count;
  const td_filter *filter;
  bool is_of_instants; /* In place of slices and samples. */
  bool has_root;       /* Only the slices of one shelf, from a depth on. With its range, that is one call. */
  uint32_t root_shelf;
  uint32_t root_depth;

  /* These, and the names of the filter, choose what is shown. They change no figure. */
  td_search *search;
  td_bytes name; /* Set if `data` is. */
  bool has_kind;
  td_kind kind;
  bool has_place; /* The next two tell namesakes apart. */
  td_bytes file;
  uint32_t line;
} td_scope_wish;

typedef struct td_scope {
  td_heap *heap;
  td_timeline *timeline;
  int64_t start; /* Within TD_MAX_TIME, as are the next two. */
  int64_t end;
  int64_t last_start;    /* Of what is inside. It is `end`, unless that itself is outside. */
  int64_t min_dur;       /* Before clipping. */
  const bool *has_track; /* By track. NULL: all of them. */
  td_map chosen_threads; /* By process and tid. It has a heap only if a filter names threads. */
  bool is_of_instants;
  const td_shelf *root_shelf; /* NULL: any. */
  uint32_t root_depth;

  td_search *search;
  td_name_rules names;
  bool has_name;
  bool has_kind;
  bool has_place;
  td_function subject;
  TD_VECTOR(uint8_t) verdicts; /* By function. */
} td_scope;

/* Fails unless it can be queried. */
void td_require_whole(const td_timeline *timeline);

td_scope *td_scope_new(td_heap *heap, td_timeline *timeline, const td_scope_wish *wish);

/* Whether its figures are those of the timeline's totals. */
bool td_scope_is_whole(const td_scope *scope);

bool td_scope_has_shelf(const td_scope *scope, const td_shelf *shelf);

bool td_scope_has_thread_of(const td_scope *scope, const td_shelf *shelf, const td_item *item);

/* An async span goes with the thread on which it began, though it is not on that thread's track. */
TD_INLINE bool td_scope_has_item(const td_scope *scope, const td_shelf *shelf, const td_item *item) {
  return !TD_UNLIKELY(scope->chosen_threads.heap) || td_scope_has_thread_of(scope, shelf, item);
}

typedef enum td_verdict {
  TD_VERDICT_OPEN,
  TD_VERDICT_CHOSEN,
  TD_VERDICT_NOT_CHOSEN,
  TD_VERDICT_OF_OTHER_VALUE
} td_verdict;

td_verdict td_scope_judge(td_scope *scope, uint32_t function);

/* The verdict on one of the timeline's functions, but for the search. */
TD_INLINE td_verdict td_scope_verdict(td_scope *scope, uint32_t function) {
  td_verdict known = function < scope->verdicts.count ? scope->verdicts.at[function] : TD_VERDICT_OPEN;
  return known != TD_VERDICT_OPEN ? known : td_scope_judge(scope, function);
}

/* The part of a slice that lies in the range; negative if the slice does not count. One that only touches
 * the range does not, unless it has no duration at all. */
TD_INLINE int64_t td_scope_clip(const td_scope *scope, int64_t start, int64_t dur) {
  int64_t inside = TD_MIN(start + dur, scope->end) - TD_MAX(start, scope->start);
  return dur < scope->min_dur ? -1 : inside - (inside == 0 && dur > 0);
}

/* No earlier item of the lane reaches into the range. */
TD_INLINE uint32_t td_scope_first(const td_scope *scope, const td_lane *lane) {
  uint32_t first = td_lane_find(lane, scope->start);
  return first - (first > 0);
}

#endif
