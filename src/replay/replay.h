/* Plays the profiled program for one Tracy profiler: batches and its queries go in, and the bytes for the
 * socket come out. The caller owns the socket, and has read the handshake.
 *
 * A replay is part of its decoder, which is set to TD_ORDER_NESTED. It is freed with it, and fails with it.
 */
#ifndef TD_REPLAY_REPLAY_H
#define TD_REPLAY_REPLAY_H

#include <tracedrop/decoder.h>

#include "replay/protocol.h"

typedef struct td_replay_options {
  const td_protocol *protocol;
  int64_t earliest;       /* From td_replay_earliest. */
  bool is_earliest_final; /* Whether that has seen the whole trace. */
  /* For a trace that has no such header of its own. */
  const char *program;
  int64_t epoch;
} td_replay_options;

typedef enum td_replay_status {
  TD_REPLAY_IDLE,   /* It has used up the batch and the queries. */
  TD_REPLAY_OUTPUT, /* Send the piece, and call again. */
  TD_REPLAY_OVER,   /* The profiler has asked to end the connection. */
  TD_REPLAY_FAILED, /* See td_decoder_error. */
  TD_REPLAY_RUBBISH /* The client has sent a query that Tracy would not. */
} td_replay_status;

typedef struct td_replay_counts {
  uint64_t zones;
  uint64_t frames;
  uint64_t folded_zones;   /* Past Tracy's limit of source locations. */
  uint64_t moved_times;    /* Outside the range of its clock. */
  uint64_t dropped_zones;  /* Past its limit of threads. */
  uint64_t dropped_frames; /* Out of order, or past the limit of frame sets. */
} td_replay_counts;

typedef struct td_replay td_replay;

/* The earliest time that a replay would send of the decoder's batch, in either order; or INT64_MAX. */
int64_t td_replay_earliest(const td_decoder *decoder);

/* Whether the trace was made for Tracy. Its header and its clock are then sent as they are. */
bool td_replay_is_native(const td_decoder *decoder);

/* Call it once the decoder has given an event or is done. NULL if the decoder has failed. */
td_replay *td_replay_new(td_decoder *decoder, const td_replay_options *options);

/* Takes the decoder's batch. The decoder has to rest until td_replay_next gives TD_REPLAY_IDLE. */
void td_replay_give(td_replay *replay);

/* Says that no batch follows. The profiler then asks for what it still lacks, and ends the connection. */
void td_replay_end(td_replay *replay);

/* Copies bytes from the profiler, split anywhere. */
void td_replay_receive(td_replay *replay, const uint8_t *bytes, size_t size);

/* On TD_REPLAY_OUTPUT, `piece` holds the next bytes until the next call. Answers go before events. */
td_replay_status td_replay_next(td_replay *replay, td_bytes *piece);

const td_replay_counts *td_replay_get_counts(const td_replay *replay);

#endif
