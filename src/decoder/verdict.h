/* What is said of a trace once all of it has been read. */
#ifndef TD_DECODER_VERDICT_H
#define TD_DECODER_VERDICT_H

#include "model/sink.h"

/* Warns of the losses that nobody has warned of. With no event to show, it fails with the first real problem.
 */
void td_judge_trace(td_sink *sink, bool has_timed_event);

#endif
