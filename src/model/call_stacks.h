/* Follows the 'B' and 'E' rows of nested order, and is the one place that says which slice lies in which, and
 * what time is its own. Totals, the timeline and the writers of stacks all go through it.
 *
 * Each track has a stack. Where its clock steps back, a slice would begin before an earlier one has ended. It
 * then goes, with its children, on a spare stack, as if it had a thread of its own. So on every stack time
 * only moves forward. */
#ifndef TD_MODEL_CALL_STACKS_H
#define TD_MODEL_CALL_STACKS_H

#include "model/rows.h"

/* Past this many, a track's slices that step back share one stack on which they do. */
#define TD_MAX_STACKS (2 * TD_MAX_TRACKS)

typedef struct td_open_call {
  int64_t start;
  int64_t children; /* The time in those that have ended. */
  uint32_t mark;    /* For the consumer. */
} td_open_call;

typedef struct td_call_stack {
  TD_VECTOR(td_open_call) by_depth; /* From 1. Those up to `depth` are open. */
  uint32_t depth;
  int64_t latest;
  uint32_t next_spare; /* Plus 1. */
  bool steps_back;
} td_call_stack;

/* A track's time on one stack, which lasts until that is back at this depth. */
typedef struct td_stay {
  uint32_t stack;
  uint32_t floor;
} td_stay;

typedef struct td_call_track {
  TD_VECTOR(td_stay) stays;
  uint32_t home; /* Plus 1, as is the next. */
  uint32_t last_resort;
} td_call_track;

/* `{.heap = heap}` is the start. */
typedef struct td_call_stacks {
  td_heap *heap;
  TD_VECTOR(td_call_stack) stacks;
  TD_VECTOR(td_call_track) tracks;
} td_call_stacks;

/* Rounding and faults of the clock can make children outlast their parent. */
TD_INLINE int64_t td_self_time(int64_t dur, int64_t children) {
  return TD_MAX(dur - children, 0);
}

TD_INLINE bool td_is_edge(uint8_t ph) {
  return (ph == 'B') | (ph == 'E');
}

/* Consecutive begins and ends on one stack. It is meant to be a local, so that a loop over the rows has the
 * stack at hand. */
typedef struct td_stretch {
  uint32_t track;
  uint32_t stack;
  td_open_call *top;   /* The innermost open call. */
  td_open_call *floor; /* It is over once this is the top; or NULL. */
  td_open_call *ceiling;
  int64_t latest;
} td_stretch;

/* The stay that an edge belongs to, with room on its stack for a few more calls. */
td_stay td_call_stacks_stay(td_call_stacks *calls, const td_batch *batch, uint32_t row);

/* Starts at a row that is an edge, which the stretch is sure to take. */
TD_INLINE td_stretch td_stretch_start(td_call_stacks *calls, const td_batch *batch, uint32_t row) {
  td_stay stay = td_call_stacks_stay(calls, batch, row);
  const td_call_track *track = &calls->tracks.at[batch->track[row]];
  const td_call_stack *stack = &calls->stacks.at[stay.stack];
  td_open_call *root = stack->by_depth.at;
  /* Between its outermost calls a track would come back to its home, so there the stretch goes on. */
  bool would_come_back = track->stays.count == 1 && stay.stack == track->home - 1;
  return (td_stretch){batch->track[row],          stay.stack,
                      root + stack->depth,        would_come_back ? NULL : root + stay.floor,
                      &TD_LAST(&stack->by_depth), stack->latest};
}

TD_INLINE void td_stretch_finish(td_call_stacks *calls, const td_stretch *stretch) {
  td_call_stack *stack = &calls->stacks.at[stretch->stack];
  stack->depth = (uint32_t)(stretch->top - stack->by_depth.at);
  stack->latest = stretch->latest;
  td_call_track *track = &calls->tracks.at[stretch->track];
  track->stays.count -= stack->depth == TD_LAST(&track->stays).floor;
}

/* Opens a call, which is then the top. Returns false if it takes a new stretch. */
TD_INLINE bool td_stretch_begin(td_stretch *stretch, int64_t ts) {
  if (TD_UNLIKELY(ts < stretch->latest || stretch->top == stretch->ceiling)) return false;
  td_open_call *call = ++stretch->top;
  call->start = stretch->latest = ts;
  call->children = 0;
  return true;
}

/* Closes the top. The call stays valid until the next begin. */
TD_INLINE const td_open_call *td_stretch_end(td_stretch *stretch, int64_t ts, int64_t dur) {
  td_open_call *parent = --stretch->top;
  stretch->latest = TD_MAX(stretch->latest, ts);
  parent->children = (int64_t)TD_MIN((uint64_t)parent->children + (uint64_t)dur, (uint64_t)TD_MAX_TIME);
  return parent + 1;
}

/* Ask after each end. */
TD_INLINE bool td_stretch_is_over(const td_stretch *stretch) {
  return stretch->top == stretch->floor;
}

#endif
