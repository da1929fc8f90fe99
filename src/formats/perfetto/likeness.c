#include "formats/perfetto/likeness.h"

#include "syntax/perfetto_fields.h"

/* So that looking for a packet at every byte takes linear time. */
#define MAX_FIELDS_SEEN 32

typedef enum likeness { UNLIKE, UNTOLD, LIKE } likeness;

static bool is_message(td_bytes bytes, bool is_cut) {
  td_pb_reader fields = td_pb_read(bytes);
  td_pb_field field;
  for (int seen = 0; seen < MAX_FIELDS_SEEN && td_pb_next(&fields, &field);) seen++;
  return !fields.fault || (is_cut && fields.fault == TD_PB_CUT);
}

/* Messages are looked into, since a plane of XLA has its name where a packet has a process tree. */
static likeness judge_field(const td_pb_field *field, bool is_cut) {
  bool is_counted = TD_PB_WIRE_TYPE(field->tag) == TD_PB_COUNTED;
  switch (TD_PB_NUMBER(field->tag)) {
    case PACKET_UID:
    case PACKET_TIMESTAMP:
    case PACKET_SEQUENCE:
    case PACKET_FLAGS:
      return TD_PB_WIRE_TYPE(field->tag) == TD_PB_VARINT ? LIKE : UNLIKE;
    case PACKET_MARKER:
    case PACKET_DEFLATED:
    case PACKET_ZSTD:
      return is_counted ? LIKE : UNLIKE;
    case PACKET_KERNEL_EVENTS:
    case PACKET_PROCESS_TREE:
    case PACKET_SNAPSHOT:
    case PACKET_EVENT:
    case PACKET_INTERNED:
    case PACKET_CONFIG:
    case PACKET_PROCESS:
    case PACKET_THREAD:
    case PACKET_DEFAULTS:
    case PACKET_TRACK:
    case PACKET_SAMPLE:
      return is_counted && is_message(field->bytes, is_cut) ? LIKE : UNLIKE;
    default:
      return UNTOLD;
  }
}

/* Judges as much as there is of the next packet, and steps over it if that is all. */
static likeness judge_packet(td_pb_reader *trace) {
  if (*trace->at != TD_PB_TAG(TRACE_PACKET, TD_PB_COUNTED)) return UNLIKE;
  td_pb_field packet;
  if (!td_pb_next(trace, &packet) && trace->fault != TD_PB_CUT) return UNLIKE;
  likeness best = UNTOLD;
  td_pb_reader fields = td_pb_read(packet.bytes);
  for (int seen = 0; seen < MAX_FIELDS_SEEN && fields.at != fields.end && !fields.fault; seen++) {
    td_pb_field field;
    bool is_cut = !td_pb_next(&fields, &field);
    if (is_cut && (fields.fault != TD_PB_CUT || !trace->fault)) return UNLIKE;
    if (is_cut && field.bytes.data &&
        field.value > packet.value - (uint64_t)(field.bytes.data - packet.bytes.data))
      return UNLIKE;
    likeness own = judge_field(&field, is_cut);
    if (own == UNLIKE) return UNLIKE;
    best = TD_MAX(best, own);
  }
  return best;
}

/* Text that starts with a newline can pass for a packet. */
static bool has_control_byte(td_bytes bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    if (bytes.data[i] < '\t' || (bytes.data[i] > '\r' && bytes.data[i] < ' ')) return true;
  }
  return false;
}

td_sniff td_pf_sniff(const td_head *head) {
  td_sniff if_unlike = head->is_asked_for ? TD_SNIFF_POSSIBLE : TD_SNIFF_NO;
  if (!has_control_byte(head->bytes)) return if_unlike;
  likeness best = UNTOLD;
  for (td_pb_reader trace = td_pb_read(head->bytes); trace.at != trace.end && !trace.fault;) {
    likeness own = judge_packet(&trace);
    if (own == UNLIKE) return if_unlike;
    best = TD_MAX(best, own);
  }
  return best == LIKE ? TD_SNIFF_CERTAIN : head->is_last ? if_unlike : TD_SNIFF_NEED_MORE;
}

bool td_pf_is_packet_field(const td_pb_field *field) {
  return judge_field(field, false) == LIKE;
}

bool td_pf_starts_with_packets(td_bytes bytes) {
  td_pb_reader trace = td_pb_read(bytes);
  if (judge_packet(&trace) != LIKE || trace.fault) return false;
  if (trace.at == trace.end) return true;
  likeness next = judge_packet(&trace);
  return next == LIKE || (next == UNTOLD && trace.fault);
}
