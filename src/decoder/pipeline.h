/* The way of a batch from the sink to the caller: pairer, sieve and sorter, each where it is needed. Or, in a
 * survey, to nobody. */
#ifndef TD_DECODER_PIPELINE_H
#define TD_DECODER_PIPELINE_H

#include "decoder/internal.h"
#include "decoder/reading.h"
#include "filter/sieve.h"
#include "model/pairing.h"
#include "model/sorter.h"
#include "model/trimming.h"
#include "symbols/stage.h"

typedef struct td_pipeline {
  td_heap *heap;
  td_sink sink;
  td_reading reading;
  td_arg_keys *kept_args; /* NULL: all. */
  td_pairer *pairer;
  td_sieve *sieve;
  td_sorter *sorter;
  td_survey *survey;

  /* What only a survey can find out, and none has. */
  td_needs needs;
  bool aligns_starts;

  bool is_flushed;
  bool is_done;
  uint64_t event_count;
  bool has_timed_event;
} td_pipeline;

/* `surveyed` may be NULL. */
void td_pipeline_init(td_pipeline *pipeline, td_heap *heap, const td_decoder_options *options,
                      const td_decoder_tuning *tuning, const td_pipeline *surveyed);

/* The next batch in the order that was asked for; or NULL if it needs input, or is done. */
const td_batch *td_pipeline_next(td_pipeline *pipeline);

#endif
