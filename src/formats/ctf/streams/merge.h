/* Takes the events of all streams in time order. */
#ifndef TD_FORMATS_CTF_STREAMS_MERGE_H
#define TD_FORMATS_CTF_STREAMS_MERGE_H

#include "formats/ctf/derive/deriver.h"

typedef struct ctf_merge {
  td_sink *sink;
  ctf_deriver *deriver;
  ctf_lanes lanes;
  TD_VECTOR(ctf_stream *) queue; /* A binary heap. Streams that have not started come first. */
  td_map live_streams;           /* Their number, by the identity of their trace. */
  uint64_t ended_trace;          /* One whose spans are being ended; or 0. */
  const ctf_clock *first_clock;
} ctf_merge;

void td_ctf_merge_add(ctf_merge *merge, ctf_stream *stream);

/* TD_STEP_DONE once every stream has ended. */
td_step td_ctf_merge(ctf_merge *merge);

#endif
