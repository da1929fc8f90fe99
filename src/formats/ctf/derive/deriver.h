/* Puts each event on the track of its thread, and derives slices and names from events in time order. */
#ifndef TD_FORMATS_CTF_DERIVE_DERIVER_H
#define TD_FORMATS_CTF_DERIVE_DERIVER_H

#include "formats/ctf/streams/lanes.h"

typedef struct ctf_deriver ctf_deriver;

/* `user_rules` is JSON, or empty. */
ctf_deriver *td_ctf_deriver_new(td_heap *heap, td_sink *sink, td_bytes user_rules);

/* Call this for each schema, and then td_ctf_deriver_start. */
void td_ctf_deriver_learn(ctf_deriver *deriver, const ctf_trace *trace);
void td_ctf_deriver_start(ctf_deriver *deriver);

/* A stream's packet starts. `gap_start` is what td_ctf_lanes_enter gave. */
void td_ctf_deriver_enter(ctf_deriver *deriver, ctf_stream *stream, int64_t gap_start);

/* Adds the event whose fields are in the sink's args, from `args_start` on. */
void td_ctf_deriver_add(ctf_deriver *deriver, ctf_stream *stream, size_t args_start);

/* These two return false if the batch filled up first. The first ends what a trace has left open, since
 * others on the same clock can go on for days. */
bool td_ctf_deriver_end_trace(ctf_deriver *deriver, uint64_t identity, int64_t end_of_loss);
bool td_ctf_deriver_finish(ctf_deriver *deriver);

#endif
