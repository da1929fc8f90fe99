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
  int64_t children;  /* The time in those that have ended. */
  uint32_t marks[2]; /* For the consumer. */
} td_open_call;

typedef struct td_call_stack {
  TD_VECTOR(td_open_call) open;
  int64_t latest;
  uint32_t next_spare; /* Plus 1. */
  bool steps_back;
} td_call_stack;

typedef struct td_call_track {
  TD_VECTOR(uint32_t) open; /* The stack of each open slice. */
  uint32_t home;            /* Plus 1, as is the next. */
  uint32_t last_resort;
} td_call_track;

/* `{.heap = heap}` is the start. */
typedef struct td_call_stacks {
  td_heap *heap;
  TD_VECTOR(td_call_stack) stacks;
  TD_VECTOR(td_call_track) tracks;
} td_call_stacks;

typedef struct td_ended_call {
  td_open_call call;
  uint32_t stack;
  uint32_t depth;
  int64_t self;
} td_ended_call;

/* Rounding and faults of the clock can make children outlast their parent. */
TD_INLINE int64_t td_self_time(int64_t dur, int64_t children) {
  return TD_MAX(dur - children, 0);
}

/* Call before each batch. */
TD_INLINE void td_call_stacks_sync(td_call_stacks *calls, const td_tables *tables) {
  TD_COVER(calls->heap, &calls->tracks, tables->tracks.count);
}

uint32_t td_call_stacks_find_free(td_call_stacks *calls, td_call_track *track, int64_t ts);

/* Returns the index of the stack whose last open call it now is. */
TD_INLINE uint32_t td_call_begin(td_call_stacks *calls, uint32_t track_index, int64_t ts) {
  td_call_track *track = &calls->tracks.at[track_index];
  uint32_t index = track->open.count > 0 ? TD_LAST(&track->open) : track->home - 1;
  if (TD_UNLIKELY(!track->home || ts < calls->stacks.at[index].latest))
    index = td_call_stacks_find_free(calls, track, ts);
  TD_PUSH(calls->heap, &track->open, index);
  td_call_stack *stack = &calls->stacks.at[index];
  TD_PUSH(calls->heap, &stack->open, (td_open_call){.start = ts});
  stack->latest = ts;
  return index;
}

TD_INLINE td_ended_call td_call_end(td_call_stacks *calls, uint32_t track_index, int64_t ts, int64_t dur) {
  td_call_track *track = &calls->tracks.at[track_index];
  uint32_t index = track->open.at[--track->open.count];
  td_call_stack *stack = &calls->stacks.at[index];
  uint32_t depth = (uint32_t)--stack->open.count;
  td_open_call *call = &stack->open.at[depth];
  stack->latest = TD_MAX(stack->latest, ts);
  if (depth > 0) call[-1].children = TD_MIN(call[-1].children + TD_MIN(dur, TD_MAX_TIME), TD_MAX_TIME);
  return (td_ended_call){*call, index, depth, td_self_time(dur, call->children)};
}

#endif
