/* TrackDescriptor packets. */
#include "writers/perfetto/writer.h"
#include "writers/track_ids.h"

enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4 };
enum { TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { DESCRIPTOR_PID = 1, DESCRIPTOR_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };

/* Past this many they are forgotten. Describing one again does no harm. */
#define MAX_REMEMBERED_COUNTERS 65536

size_t td_perfetto_open_packet(td_buffer *out) {
  size_t packet = td_pb_open(out, TRACE_PACKET);
  td_pb_uint(out, PACKET_SEQUENCE, 1);
  return packet;
}

static void describe_child(td_buffer *out, uint64_t uuid, uint64_t parent, td_bytes name, bool is_counter) {
  size_t packet = td_perfetto_open_packet(out);
  size_t descriptor = td_pb_open(out, PACKET_TRACK);
  td_pb_uint(out, TRACK_UUID, uuid);
  td_pb_uint(out, TRACK_PARENT, parent);
  td_pb_bytes(out, TRACK_NAME, name);
  if (is_counter) td_pb_bytes(out, TRACK_COUNTER, (td_bytes){0});
  td_pb_close(out, descriptor);
  td_pb_close(out, packet);
}

static bool is_process_or_thread(const td_tables *tables, uint32_t track) {
  return tables->tracks.at[track].kind != TD_TRACK_ASYNC && tables->tracks.at[track].base == track;
}

static void describe_process_or_thread(perfetto_writer *writer, uint32_t track, bool with_name) {
  const td_tables *tables = writer->output->tables;
  td_buffer *out = &writer->output->bytes;
  bool is_thread = tables->tracks.at[track].kind == TD_TRACK_THREAD;
  td_bytes name = (is_thread ? td_output_thread_name : td_output_process_name)(&writer->text, tables, track);
  if (with_name && name.size == 0) return;
  size_t packet = td_perfetto_open_packet(out);
  size_t descriptor = td_pb_open(out, PACKET_TRACK);
  td_pb_uint(out, TRACK_UUID, td_perfetto_lane_uuid(track, 0));
  /* Perfetto calls thread 0 "swapper" whatever it is told, but lets the track have a name. */
  if (with_name && is_thread && td_output_tid(tables, track) == 0) td_pb_bytes(out, TRACK_NAME, name);
  size_t ids = td_pb_open(out, is_thread ? TRACK_THREAD : TRACK_PROCESS);
  td_pb_uint(out, DESCRIPTOR_PID, td_output_pid(tables, track));
  if (is_thread) td_pb_uint(out, DESCRIPTOR_TID, td_output_tid(tables, track));
  if (with_name) td_pb_bytes(out, is_thread ? THREAD_NAME : PROCESS_NAME, name);
  td_pb_close(out, ids);
  td_pb_close(out, descriptor);
  td_pb_close(out, packet);
}

uint64_t td_perfetto_track(perfetto_writer *writer, uint32_t track) {
  uint64_t uuid = td_perfetto_lane_uuid(track, 0);
  if (writer->tracks.at[track].is_described) return uuid;
  writer->tracks.at[track].is_described = true;
  const td_tables *tables = writer->output->tables;
  const td_track *of = &tables->tracks.at[track];
  uint64_t parent =
      td_perfetto_track(writer, of->kind == TD_TRACK_THREAD && of->base != track ? of->base : of->process);
  if (is_process_or_thread(tables, track)) {
    describe_process_or_thread(writer, track, false);
  } else {
    describe_child(&writer->output->bytes, uuid, parent, td_output_thread_name(&writer->text, tables, track),
                   false);
  }
  return uuid;
}

void td_perfetto_add_lane(perfetto_writer *writer, uint32_t track) {
  uint64_t parent = td_perfetto_track(writer, track);
  uint32_t lane = (uint32_t)writer->tracks.at[track].lanes.count;
  TD_PUSH(writer->heap, &writer->tracks.at[track].lanes, 0);
  if (lane == 0) return;
  describe_child(&writer->output->bytes, td_perfetto_lane_uuid(track, lane), parent,
                 TD_LITERAL(TD_STEPPED_BACK_NAME), false);
}

uint64_t td_perfetto_counter(perfetto_writer *writer, uint32_t process, td_bytes name) {
  uint64_t uuid = td_hash_word(td_hash_bytes(name), process) >> 15 | UINT64_C(1) << 48;
  if (td_map_get(&writer->described_counters, uuid, 0)) return uuid;
  if (writer->described_counters.count == MAX_REMEMBERED_COUNTERS)
    td_map_release(&writer->described_counters);
  td_map_set(&writer->described_counters, uuid, 0, 1);
  describe_child(&writer->output->bytes, uuid, td_perfetto_lane_uuid(process, 0), name, true);
  return uuid;
}

bool td_perfetto_name_tracks(perfetto_writer *writer) {
  for (; writer->next_to_name < writer->tracks.count; writer->next_to_name++) {
    if (td_output_full(writer->output)) return false;
    uint32_t track = (uint32_t)writer->next_to_name;
    if (writer->tracks.at[track].is_described && is_process_or_thread(writer->output->tables, track))
      describe_process_or_thread(writer, track, true);
  }
  return true;
}
