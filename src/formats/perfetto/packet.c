/* One TracePacket. Its fields come in any order, so all are seen before any is acted on. */
#include "formats/perfetto/reader.h"
#include "syntax/perfetto_fields.h"

enum { SERVICE_STARTED = 2, SERVICE_FIELDS };
enum { STATS_KEEP_BUFFER = 8, STATS_FIELDS };

typedef struct packet_parts {
  uint64_t time;
  uint64_t machine;
  uint32_t sequence;
  uint32_t flags;
  uint32_t clock;
  uint32_t payload_field;
  td_bytes payload;
  td_bytes interned;
  td_bytes defaults;
  bool has_time;
  bool follows_loss;
  bool has_several; /* Payloads, or pieces of interned data. */
} packet_parts;

TD_INLINE bool is_payload(uint32_t tag) {
  return TD_PB_WIRE_TYPE(tag) == TD_PB_COUNTED && tag != PF_COUNTED(PACKET_INTERNED) &&
         tag != PF_COUNTED(PACKET_DEFAULTS);
}

TD_INLINE bool split(td_bytes packet, packet_parts *parts) {
  td_pb_reader fields = td_pb_read(packet);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    switch (field.tag) {
      case PF_VARINT(PACKET_TIMESTAMP):
        parts->time = field.value;
        parts->has_time = true;
        break;
      case PF_VARINT(PACKET_SEQUENCE):
        parts->sequence = (uint32_t)field.value;
        break;
      case PF_VARINT(PACKET_FLAGS):
        parts->flags |= (uint32_t)field.value;
        break;
      case PF_VARINT(PACKET_CLEARED):
        if (field.value) parts->flags |= STATE_CLEARED;
        break;
      case PF_VARINT(PACKET_FOLLOWS_LOSS):
        parts->follows_loss = field.value != 0;
        break;
      case PF_VARINT(PACKET_CLOCK):
        parts->clock = (uint32_t)field.value;
        break;
      case PF_VARINT(PACKET_MACHINE):
        parts->machine = field.value;
        break;
      case PF_COUNTED(PACKET_INTERNED):
        parts->has_several |= parts->interned.data != NULL;
        parts->interned = field.bytes;
        break;
      case PF_COUNTED(PACKET_DEFAULTS):
        parts->defaults = field.bytes;
        break;
      default:
        if (TD_PB_WIRE_TYPE(field.tag) != TD_PB_COUNTED) break;
        parts->has_several |= parts->payload_field != 0;
        parts->payload_field = TD_PB_NUMBER(field.tag);
        parts->payload = field.bytes;
    }
  }
  return !fields.fault;
}

static bool read_service_event(pf_reader *reader, td_bytes message) {
  td_pb_field fields[SERVICE_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  if (fields[SERVICE_STARTED].value && reader->has_time) reader->started = reader->ts;
  return true;
}

static bool read_kernel_statistics(pf_reader *reader, td_bytes message) {
  td_pb_field fields[STATS_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  reader->keeps_early_events |= fields[STATS_KEEP_BUFFER].value != 0;
  return true;
}

static TD_NOINLINE bool read_payload(pf_reader *reader, uint32_t field, td_bytes message) {
  switch (field) {
    case PACKET_EVENT:
      return td_pf_read_track_event(reader, message);
    case PACKET_TRACK:
      return td_pf_read_track(reader, message);
    case PACKET_PROCESS:
      return td_pf_read_process(reader, message);
    case PACKET_THREAD:
      return td_pf_read_thread(reader, message);
    case PACKET_KERNEL_EVENTS:
      return td_pf_read_bundle(reader, message);
    case PACKET_PROCESS_TREE:
      return td_pf_read_process_tree(reader, message);
    case PACKET_SAMPLE:
      return td_pf_read_sample(reader, message);
    case PACKET_SYMBOLS:
      return td_pf_read_symbols(reader, message);
    case PACKET_SERVICE_EVENT:
      return read_service_event(reader, message);
    case PACKET_KERNEL_STATISTICS:
      return read_kernel_statistics(reader, message);
    case 0:
    case PACKET_SNAPSHOT:
      return true;
    default:
      reader->unshown_packets[field < PF_COUNTED_FIELDS ? field : 0] += !td_pf_is_bookkeeping(field);
      return true;
  }
}

/* Takes what changes the state of the sequence. */
static TD_NOINLINE bool update_state(pf_reader *reader, const packet_parts *parts, td_bytes packet) {
  pf_sequence *sequence = reader->sequence;
  /* A writer's first packet has this flag too. */
  reader->trace->losses[PF_PACKET_GAPS] +=
      parts->follows_loss && sequence->has_packets && !(parts->flags & STATE_CLEARED);
  if (parts->flags & STATE_CLEARED) {
    td_pf_clear_sequence(reader, sequence);
    sequence->is_valid = true;
  } else if (parts->follows_loss) {
    sequence->is_valid = false;
  }
  bool is_sound = !parts->defaults.data || td_pf_read_defaults(reader, parts->defaults);
  td_pb_reader fields = td_pb_read(packet);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_COUNTED(PACKET_INTERNED) && sequence->is_valid)
      is_sound &= td_pf_read_interned(reader, field.bytes);
    if (field.tag == PF_COUNTED(PACKET_SNAPSHOT))
      is_sound &= td_pf_read_snapshot(&reader->clocks, sequence->id, field.bytes);
  }
  return is_sound;
}

/* `clock` is NULL for the trace's own. */
TD_INLINE void read_time(pf_reader *reader, pf_clock *clock, uint64_t time) {
  int64_t ts = clock ? pf_clock_read(clock, time) : td_clamp_time((int64_t)time);
  reader->has_time = !clock || pf_convert(&reader->clocks, clock, &ts);
  reader->ts = ts;
}

static TD_NOINLINE bool read_payloads(pf_reader *reader, td_bytes packet) {
  bool is_sound = true;
  td_pb_reader fields = td_pb_read(packet);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (is_payload(field.tag)) is_sound &= read_payload(reader, TD_PB_NUMBER(field.tag), field.bytes);
  }
  return is_sound;
}

static TD_NOINLINE pf_outcome read_any_packet(pf_reader *reader, td_bytes packet, td_bytes *compressed) {
  packet_parts parts = {0};
  if (TD_UNLIKELY(!split(packet, &parts))) return PF_NO_PACKET;
  if (TD_UNLIKELY(parts.payload_field == PACKET_DEFLATED || parts.payload_field == PACKET_ZSTD)) {
    *compressed = parts.payload;
    return parts.payload_field == PACKET_ZSTD ? PF_IN_ZSTD : PF_DEFLATED;
  }
  if (!reader->has_machine) reader->machine = parts.machine;
  reader->has_machine = true;
  /* Each machine has pids, CPUs and clocks of its own. */
  if (TD_UNLIKELY(parts.machine != reader->machine && parts.machine != 0)) {
    reader->trace->losses[PF_OTHER_MACHINES]++;
    return PF_READ;
  }
  if (reader->sequence->id != parts.sequence) {
    reader->sequence = td_pf_sequence(reader, parts.sequence);
    td_pf_mind_gaps(reader);
  }

  bool is_sound = true;
  if (TD_UNLIKELY(parts.flags & STATE_CLEARED || parts.follows_loss || parts.defaults.data ||
                  parts.interned.data || parts.payload_field == PACKET_SNAPSHOT || parts.has_several)) {
    packet_parts copy = parts;
    is_sound = update_state(reader, &copy, packet);
  }
  reader->sequence->has_packets = true;
  if (TD_UNLIKELY(parts.flags & NEEDS_STATE && !reader->sequence->is_valid)) {
    reader->trace->losses[PF_STATELESS]++;
    return PF_READ;
  }
  reader->has_time = false;
  /* A snapshot sets an incremental clock, and its packet's own time does not add to that. */
  if (parts.has_time && parts.payload_field != PACKET_SNAPSHOT) {
    pf_sequence *sequence = reader->sequence;
    read_time(
        reader,
        parts.clock ? td_pf_clock(&reader->clocks, sequence->id, parts.clock) : sequence->defaults.clock,
        parts.time);
  }
  if (TD_UNLIKELY(parts.has_several)) {
    is_sound &= read_payloads(reader, packet);
  } else {
    is_sound &= read_payload(reader, parts.payload_field, parts.payload);
  }
  return is_sound ? PF_READ : PF_READ_IN_PART;
}

/* Nearly all that Perfetto's library writes are one event of the same sequence, with these fields in this
 * order. */
pf_outcome td_pf_read_packet(pf_reader *reader, td_bytes packet, td_bytes *compressed) {
  const pf_sequence *sequence = reader->sequence;
  td_pb_reader fields = td_pb_read(packet);
  uint64_t time, flags, uid, id;
  td_bytes event;
  bool is_usual =
      td_pb_take_uint(&fields, PACKET_TIMESTAMP, &time) && td_pb_take_uint(&fields, PACKET_FLAGS, &flags) &&
      td_pb_take_bytes(&fields, PACKET_EVENT, &event) && td_pb_take_uint(&fields, PACKET_UID, &uid) &&
      td_pb_take_uint(&fields, PACKET_SEQUENCE, &id);
  if (is_usual && fields.at != fields.end) {
    td_pb_field last;
    is_usual = td_pb_next(&fields, &last) && last.tag == PF_VARINT(PACKET_PID) && fields.at == fields.end;
  }
  if (TD_UNLIKELY(!is_usual || flags != NEEDS_STATE || id != sequence->id || !sequence->is_valid))
    return read_any_packet(reader, packet, compressed);
  read_time(reader, sequence->defaults.clock, time);
  return td_pf_read_track_event(reader, event) ? PF_READ : PF_READ_IN_PART;
}
