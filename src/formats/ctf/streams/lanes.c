#include "formats/ctf/streams/lanes.h"

#include "base/paths.h"

static ctf_lane *find_lane(ctf_lanes *lanes, const ctf_stream *stream) {
  /* Early LTTng has no stream ids, but one stream for each CPU. Failing that, each file stands alone. */
  uint64_t group = td_hash_word(td_hash_word(0, stream->trace->identity), stream->class->id);
  uint64_t id = stream->packet.stream_id;
  if (!ctf_packet_has(&stream->packet, CTF_ROLE_STREAM_ID)) {
    bool is_by_cpu = stream->class->cpu && !ctf_packet_has(&stream->packet, CTF_ROLE_SEQUENCE);
    id = is_by_cpu ? stream->machine.slots[stream->class->cpu] : ~(uint64_t)(uintptr_t)stream;
  }
  uint32_t found = td_map_get(&lanes->by_identity, group, id);
  if (found) return lanes->all.at[found - 1];
  if (lanes->all.count == TD_MAX_TRACKS)
    td_input_fail(stream->input, TD_CODE_LIMIT, TD_NO_OFFSET, "the trace has more than %d streams",
                  TD_MAX_TRACKS);
  TD_PUSH(lanes->heap, &lanes->all, TD_NEW(lanes->heap, ctf_lane));
  td_map_set(&lanes->by_identity, group, id, (uint32_t)lanes->all.count);
  return TD_LAST(&lanes->all);
}

/* A counter wraps at its size. A wide one that seems to leap by half its range has started again. */
static uint64_t increase(uint64_t before, uint64_t now, unsigned bits) {
  uint64_t difference = td_low_bits(now - before, bits);
  return bits >= 32 && difference >> (bits - 1) ? 0 : difference;
}

static ctf_loss loss_before(const ctf_lane *lane, const ctf_packet *packet) {
  ctf_loss loss = {0};
  /* In a snapshot or a later chunk, the first count is of what happened before the trace. */
  if (ctf_packet_has(packet, CTF_ROLE_DISCARDED) && (lane->reader || packet->sequence == 0))
    loss.events = increase(lane->discarded, packet->discarded, packet->discarded_bits);
  if (ctf_packet_has(packet, CTF_ROLE_SEQUENCE) && lane->reader && packet->sequence != lane->sequence)
    loss.packets = increase(lane->sequence + 1, packet->sequence, packet->sequence_bits);
  return loss;
}

static void show(ctf_lanes *lanes, const ctf_stream *stream, const char *name, uint64_t count, int64_t start,
                 int64_t end) {
  td_sink *sink = lanes->sink;
  ctf_lane *lane = stream->lane;
  if (count == 0) return;
  td_bytes path = td_bytes_of(stream->input->path);
  if (!lane->track) {
    td_buffer *label = stream->machine.scratch;
    label->size = 0;
    td_buffer_add(label, TD_LITERAL("Lost from "));
    td_buffer_add(label, td_base_name(path));
    lane->track = td_sink_new_thread(sink, stream->trace->pid, td_buffer_bytes(label)) + 1;
  }
  if (!ctf_packet_has(&stream->packet, CTF_ROLE_TIME)) start = end = stream->time;
  start = TD_MAX(start, sink->clock.own_origin);
  end = TD_MAX(end, start);
  lanes->end_of_loss = TD_MAX(lanes->end_of_loss, end);
  td_row row = {.ph = end > start ? 'X' : 'i', .track = lane->track - 1, .ts = start, .dur = end - start};
  row.name = td_sink_string(sink, td_bytes_of(name));
  row.cat = td_sink_string(sink, TD_LITERAL("loss"));
  td_args_uint(td_sink_args(sink), TD_KEY("count"), count);
  td_args_text(td_sink_args(sink), TD_KEY("stream"), td_base_name(path));
  td_sink_add(sink, row);
}

static void add_loss(ctf_loss *sum, ctf_loss loss) {
  sum->events += loss.events;
  sum->packets += loss.packets;
}

int64_t td_ctf_lanes_enter(ctf_lanes *lanes, ctf_stream *stream) {
  const ctf_packet *packet = &stream->packet;
  ctf_lane *lane = stream->lane = find_lane(lanes, stream);
  stream->is_in_copy = lane->reader && lane->reader != stream && ctf_lane_is_at(lane, packet);
  if (stream->is_in_copy) return INT64_MAX;

  ctf_loss loss = loss_before(lane, packet);
  add_loss(&lanes->total, loss);
  add_loss(&lane->unshown, loss);
  int64_t start = lane->reader ? lane->end_time : packet->begin_time;
  /* The timeline starts with the first event, so what is lost before that shows with a later packet. */
  if (lanes->sink->clock.has_origin) {
    show(lanes, stream, "Discarded events", lane->unshown.events, start, packet->end_time);
    show(lanes, stream, "Lost packets", lane->unshown.packets, start, packet->begin_time);
    lane->unshown = (ctf_loss){0};
  }
  lane->reader = stream;
  lane->sequence = packet->sequence;
  lane->discarded = packet->discarded;
  lane->begin_time = packet->begin_time;
  lane->end_time = packet->end_time;
  lane->reached = 0;
  return loss.packets > 0 ? start : INT64_MAX;
}
