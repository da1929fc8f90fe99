/* Perfetto's protobuf format: a stream of packets that each describe a track or hold one TrackEvent. */
#ifndef TD_WRITERS_PERFETTO_WRITER_H
#define TD_WRITERS_PERFETTO_WRITER_H

#include "model/args.h"
#include "syntax/perfetto_fields.h"
#include "syntax/protobuf_writer.h"
#include "writers/output_format.h"

typedef struct perfetto_open_slice {
  uint32_t lane;
  uint32_t args_size; /* Of its begin. */
} perfetto_open_slice;

typedef struct perfetto_track {
  TD_VECTOR(perfetto_open_slice) open;
  TD_VECTOR(int64_t) lanes; /* The latest time in each. */
  bool is_described;
} perfetto_track;

/* A key of up to 15 bytes behind its size, as packed args have it, and padded with zeros. */
typedef struct perfetto_short_key {
  uint64_t words[2];
  uint32_t id;
} perfetto_short_key;

#define PERFETTO_SHORT_KEY_BITS 8

typedef struct perfetto_writer {
  td_heap *heap;
  td_output *output;
  const td_batch *batch;
  TD_VECTOR(perfetto_track) tracks;
  td_map described_counters;
  size_t next_to_name;
  td_buffer text;

  /* What Perfetto has been told since its interned data was last cleared. The ids are those of the tables. */
  td_string_cache interned_strings;
  TD_VECTOR(bool) interned_sites;
  td_strings keys;
  perfetto_short_key recent_keys[1 << PERFETTO_SHORT_KEY_BITS];

  /* Of the packet being written. */
  td_buffer interned;
  size_t packet_start;
  size_t event_start;
} perfetto_writer;

/* Between the first and the last of these, the event can also be given fields through protobuf.h. */
void td_perfetto_start_event(perfetto_writer *writer, perfetto_type type, int64_t ts);
void td_perfetto_add_label(perfetto_writer *writer, uint32_t index);
void td_perfetto_end_event(perfetto_writer *writer, uint64_t track_uuid);

/* Fields are kept too, but for an instant's scope, which shows in its track. Returns whether there are any.
 */
bool td_perfetto_add_annotations(perfetto_writer *writer, td_bytes args);

/* Starts a packet that is no event. End it with td_pb_close. */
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
