/* Perfetto's protobuf format: a stream of packets that each describe a track or hold one TrackEvent. */
#ifndef TD_WRITERS_PERFETTO_WRITER_H
#define TD_WRITERS_PERFETTO_WRITER_H

#include "model/args.h"
#include "writers/output_format.h"
#include "writers/perfetto/protobuf.h"

/* Field numbers, from protos/perfetto/trace in Perfetto's source. */
enum { TRACE_PACKET = 1 };
enum {
  PACKET_TIMESTAMP = 8,
  PACKET_SEQUENCE = 10,
  PACKET_EVENT = 11,
  PACKET_INTERNED = 12,
  PACKET_FLAGS = 13,
  PACKET_TRACK = 60
};

/* Perfetto sorts a track's events by time. So where a clock steps back, slices go on in another lane. */
#define PERFETTO_MAX_LANES 16

typedef struct perfetto_open_slice {
  uint32_t lane;
  uint32_t args_size; /* Of its begin. */
} perfetto_open_slice;

typedef struct perfetto_track {
  TD_VECTOR(perfetto_open_slice) open;
  TD_VECTOR(int64_t) lanes; /* The latest time in each. */
  bool is_described;
} perfetto_track;

typedef struct perfetto_writer {
  td_heap *heap;
  td_output *output;
  TD_VECTOR(perfetto_track) tracks;
  td_map described_counters;
  size_t next_to_name;
  td_buffer text;

  /* What Perfetto has been told since its interned data was last cleared. The ids are those of the tables. */
  td_string_cache interned_strings;
  TD_VECTOR(bool) interned_sites;
  td_strings keys;
  td_buffer interned; /* To go into the current packet. */
} perfetto_writer;

/* Starts a packet with the fields that all have. End it with td_pb_close. */
size_t td_perfetto_open_packet(td_buffer *out);

/* These give the uuid of a track, and describe it first if it is new. */
uint64_t td_perfetto_track(perfetto_writer *writer, uint32_t track);
uint64_t td_perfetto_counter(perfetto_writer *writer, uint32_t process, td_bytes name);

TD_INLINE uint64_t td_perfetto_lane_uuid(uint32_t track, uint32_t lane) {
  return (uint64_t)lane << 32 | (track + 1);
}

void td_perfetto_add_lane(perfetto_writer *writer, uint32_t track);

/* Describes the tracks again, now with their final names. Returns false if the output filled up first. */
bool td_perfetto_name_tracks(perfetto_writer *writer);

#endif
