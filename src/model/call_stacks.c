#include "model/call_stacks.h"

/* With a clock that jumps about at random, trying every spare stack would be quadratic. */
#define MAX_SPARES_TRIED 64

static uint32_t add_stack(td_call_stacks *calls, bool steps_back) {
  TD_PUSH(calls->heap, &calls->stacks, (td_call_stack){.latest = INT64_MIN, .steps_back = steps_back});
  return (uint32_t)calls->stacks.count;
}

static uint32_t find_free(td_call_stacks *calls, td_call_track *track, int64_t ts) {
  for (uint32_t next = track->home, tried = 0; next && tried < MAX_SPARES_TRIED; tried++) {
    const td_call_stack *stack = &calls->stacks.at[next - 1];
    if (stack->depth == 0 && stack->latest <= ts) return next - 1;
    next = stack->next_spare;
  }
  if (track->home && calls->stacks.count >= TD_MAX_STACKS) {
    if (!track->last_resort) track->last_resort = add_stack(calls, true);
    return track->last_resort - 1;
  }
  uint32_t added = add_stack(calls, false);
  uint32_t *link = track->home ? &calls->stacks.at[track->home - 1].next_spare : &track->home;
  TD_LAST(&calls->stacks).next_spare = *link;
  *link = added;
  return added - 1;
}

td_stay td_call_stacks_stay(td_call_stacks *calls, const td_batch *batch, uint32_t row) {
  TD_COVER(calls->heap, &calls->tracks, batch->track[row]);
  td_call_track *track = &calls->tracks.at[batch->track[row]];
  int64_t ts = batch->ts[row];
  if (track->stays.count == 0 ||
      (batch->ph[row] == 'B' && ts < calls->stacks.at[TD_LAST(&track->stays).stack].latest)) {
    uint32_t index = find_free(calls, track, ts);
    calls->stacks.at[index].latest = ts;
    TD_PUSH(calls->heap, &track->stays, (td_stay){index, calls->stacks.at[index].depth});
  }
  td_call_stack *stack = &calls->stacks.at[TD_LAST(&track->stays).stack];
  TD_COVER(calls->heap, &stack->by_depth, stack->depth + 4);
  return TD_LAST(&track->stays);
}
