/* Keeps the args of a large trace from filling the store.
 *
 * Once the store has grown, an event's args are split as it comes in. The few that pairing, functions, flows,
 * thread states and colours rest on stay with it. The rest go into a vault, once, and the sorter and the
 * lanes carry only a ref to them. If the budget is reached all the same, that rest is given up before any
 * slice is. */
#ifndef TD_STORE_STOWING_H
#define TD_STORE_STOWING_H

#include "model/details.h"
#include "store/vault.h"

typedef enum td_kept_args { TD_ALL_ARGS, TD_ARGS_IN_FOCUS, TD_NO_ARGS } td_kept_args;

typedef struct td_stowage {
  td_heap *heap;
  td_kept_args kept;
  td_vault *vault;     /* NULL until the store has grown. */
  td_vault *old_vault; /* While details are being moved. */
  td_buffer essential;
  td_buffer rest;
  td_buffer joined;

  td_batch batch;
  td_buffer batch_args;
  TD_VECTOR(uint32_t) offsets;
  TD_VECTOR(uint8_t) flags;
} td_stowage;

typedef struct td_timeline td_timeline;

td_stowage *td_stowage_new(td_heap *heap);

/* The same batch with its args as they are to be stored. It is valid until the next call. */
const td_batch *td_timeline_stow(td_timeline *timeline, const td_batch *batch);

/* All that is kept of an event's args. They are valid until the next call. */
td_bytes td_timeline_args(const td_timeline *timeline, const td_detail *detail);

/* Whether every event that touches the range has its args. */
bool td_timeline_has_args(const td_timeline *timeline, int64_t start, int64_t end);

/* Thinning moves each detail that stays between the first and the last of these, which frees the args of the
 * others, and those that are given up. */
void td_stowage_start_moving(td_stowage *stowage);
td_detail_ref td_timeline_move_detail(td_timeline *timeline, td_details *to, const td_detail *detail,
                                      int64_t start, int64_t dur);
void td_stowage_end_moving(td_stowage *stowage);

#endif
