/* A lane is one stream of a recording, whatever files it is split over or repeated in. It sees its packets
 * in order, so it can tell which are copies and what is missing. */
#ifndef TD_FORMATS_CTF_STREAMS_LANES_H
#define TD_FORMATS_CTF_STREAMS_LANES_H

#include "formats/ctf/streams/stream.h"

typedef struct ctf_loss {
  uint64_t events;
  uint64_t packets;
} ctf_loss;

typedef struct ctf_lane {
  /* Of the latest packet. */
  const ctf_stream *reader; /* The first that had it; NULL before any packet. */
  uint64_t sequence;
  uint64_t discarded;
  int64_t begin_time;
  int64_t end_time;
  uint64_t reached; /* The end of the last event that was taken from it. */

  ctf_loss unshown;
  uint32_t track; /* Plus 1. */
} ctf_lane;

typedef struct ctf_lanes {
  td_heap *heap;
  td_sink *sink;
  td_map by_identity; /* To the index plus 1. */
  TD_VECTOR(ctf_lane *) all;
  ctf_loss total;
  int64_t end_of_loss; /* The latest time at which something may be missing; or INT64_MIN. */
} ctf_lanes;

/* Call when the turn of a stream's new packet has come. Adds the `loss` events, and returns the time from
 * which packets are missing, or INT64_MAX. */
int64_t td_ctf_lanes_enter(ctf_lanes *lanes, ctf_stream *stream);

TD_INLINE bool ctf_lane_is_at(const ctf_lane *lane, const ctf_packet *packet) {
  return packet->sequence == lane->sequence && packet->begin_time == lane->begin_time &&
         ctf_packet_has(packet, CTF_ROLE_SEQUENCE);
}

/* Whether the stream's next event is new. Copies of a packet advance together, since one may be cut short. */
TD_INLINE bool ctf_lane_takes(const ctf_stream *stream) {
  const ctf_lane *lane = stream->lane;
  return ctf_lane_is_at(lane, &stream->packet) ? stream->event_start >= lane->reached : !stream->is_in_copy;
}

/* All events before the stream's next one have been taken. */
TD_INLINE void ctf_lane_note_taken(const ctf_stream *stream) {
  if (ctf_lane_is_at(stream->lane, &stream->packet)) stream->lane->reached = stream->event_start;
}

#endif
