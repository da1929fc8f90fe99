/* Applies a filter to the batches of a decoder, in either order, behind its pairer. It holds only what is
 * open: begins that wait for their verdict, the slices on the edges of the range, and one value for each
 * counter. */
#ifndef TD_FILTER_SIEVE_H
#define TD_FILTER_SIEVE_H

#include "filter/survey.h"

typedef struct td_sieve td_sieve;

/* `survey` may be NULL. */
td_sieve *td_sieve_new(td_heap *heap, td_sink *sink, const td_filter *filter, const td_survey *survey);

/* Returns the rows and samples that pass, in a batch that is valid until the next call. Once events are over,
 * or for NULL at the end of the trace, that also has all that was held. */
const td_batch *td_sieve_take(td_sieve *sieve, const td_batch *batch);

/* Whether, if the trace's times ascend, nothing that is still to come can pass. */
bool td_sieve_is_past_range(const td_sieve *sieve);

/* At the end of the trace: reports frames and threads that it turned out not to have, and an empty result. */
void td_sieve_judge(td_sieve *sieve);

#endif
