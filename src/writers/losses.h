/* Counts what an output format cannot hold, for the one warning about it. */
#ifndef TD_WRITERS_LOSSES_H
#define TD_WRITERS_LOSSES_H

#include "model/rows.h"

typedef enum td_omission {
  TD_LOST_COUNTER,
  TD_LOST_INSTANT,
  TD_LOST_FLOW,
  TD_LOST_ASYNC_SPAN,
  TD_LOST_EVENT,
  TD_LOST_METADATA,
  TD_LOST_TRACK_NAME,
  TD_LOST_CATEGORY,
  TD_LOST_NAME_END,
  TD_LOST_NAME_CHARACTERS,
  TD_LOST_ARGS_END,
  TD_LOST_LATE_ARGS,
  TD_LOST_TIME,
  TD_LOST_NESTING,
  TD_LOST_FRACTION,
  TD_LOST_WEIGHT,
  TD_LOST_SAMPLING,
  TD_LOST_MEMBER,
  TD_OMISSION_KINDS
} td_omission;

typedef struct td_omissions {
  uint64_t counts[TD_OMISSION_KINDS];
  td_buffer member_names; /* The first few, with commas. */
} td_omissions;

/* Counts a row that is not a slice. */
void td_lose_row(td_omissions *losses, const td_batch *batch, uint32_t index);

/* Samples are written as slices. Counts those for which that is not their part of the chosen value. */
void td_lose_weights(td_omissions *losses, const td_batch *batch);

/* For a format that nests by time. */
void td_lose_nesting(td_omissions *losses, const td_batch *batch);

void td_lose_member(td_omissions *losses, td_bytes name);

/* The warning's text, or NULL if nothing was lost. */
const char *td_omissions_describe(const td_omissions *losses, td_heap *heap, const char *format);

#endif
