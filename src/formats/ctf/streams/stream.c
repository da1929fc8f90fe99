/* The general way through a stream. events.h has the short one. */
#include "formats/ctf/streams/events.h"

#include <inttypes.h>

#define TO_END_OF_FILE UINT64_MAX
/* So many zeros are not events of a stream whose clock has been running. */
#define TELLING_ZEROS ((size_t)64 << 10)

static const char cut_short[] = "the file is cut short: it ends inside a packet";

void td_ctf_stream_init(ctf_stream *stream, td_heap *heap, td_buffer *scratch) {
  const ctf_schema *schema = stream->trace->schema;
  ctf_machine *machine = &stream->machine;
  machine->ops = schema->ops.at;
  machine->strings = &stream->input->set->sink->tables.strings;
  machine->scratch = scratch;
  machine->slots = td_alloc(heap, schema->slot_count, sizeof *machine->slots);
  stream->packet.args.heap = heap;
  stream->time = stream->last_event_time = INT64_MIN;
}

static bool end_stream(ctf_stream *stream) {
  stream->stage = CTF_AT_END;
  return true;
}

static int64_t offset_of_event(const ctf_stream *stream) {
  return (int64_t)(stream->machine.packet_offset + stream->event_start / 8);
}

static bool damaged(ctf_stream *stream, const char *cause) {
  td_input_warn(stream->input, TD_CODE_DAMAGED, offset_of_event(stream), "%s", cause);
  return end_stream(stream);
}

static bool lacks_class(ctf_stream *stream, const char *kind, uint64_t id) {
  td_input_warn(stream->input, TD_CODE_DAMAGED, offset_of_event(stream),
                "the metadata has no %s with id %" PRIu64 ", so the rest of the file cannot be read", kind,
                id);
  return end_stream(stream);
}

static bool run_out(ctf_stream *stream) {
  const ctf_machine *machine = &stream->machine;
  if (machine->needed > stream->packet.content_bits)
    return damaged(stream, "an event runs past the end of its packet");
  if (machine->needed > 8 * (machine->window_start + CTF_MAX_EVENT_BYTES)) {
    td_input_warn(stream->input, TD_CODE_LIMIT, offset_of_event(stream), "an event is larger than %d MiB",
                  CTF_MAX_EVENT_MIB);
    return end_stream(stream);
  }
  if (!stream->input->is_last) return false;
  if (stream->stage == CTF_AT_PACKET || stream->packet.content_bits != TO_END_OF_FILE)
    return damaged(stream, cut_short);
  /* With no packet size, padding may lie between the last event and the end of the file. */
  uint32_t mask = machine->ops[stream->class->header_program].align_mask | 7;
  if (ctf_align(stream->event_start, mask) >= machine->limit) return end_stream(stream);
  return damaged(stream, "the file is cut short: it ends inside an event");
}

/* After a program that did not reach its end. Returns false if more input can help. */
static bool recover(ctf_stream *stream, ctf_outcome outcome, const ctf_progress *before) {
  static const char *const causes[] = {
      [CTF_NO_OPTION] = "a variant's selector matches none of its options",
      [CTF_NO_FIELD] = "a length or a selector is in an option that the event does not have",
      [CTF_MIXED_BYTE_ORDER] = "the byte order changes inside a byte",
      [CTF_SPLIT_UNIT] = "a string ends inside a code unit",
      [CTF_NUMBER_TOO_LONG] = "a variable-length integer has too many bytes",
      [CTF_TOO_MANY_ARGS] = "the fields of an event take too much memory",
      [CTF_TOO_MANY_EMPTY] = "arrays have too many elements of no bits"};
  stream->machine.progress = *before;
  if (outcome == CTF_PAST_LIMIT) return run_out(stream);
  td_input_warn(stream->input, outcome >= CTF_NUMBER_TOO_LONG ? TD_CODE_LIMIT : TD_CODE_DAMAGED,
                offset_of_event(stream), "%s", causes[outcome]);
  return end_stream(stream);
}

TD_INLINE bool has_role(const ctf_machine *machine, ctf_role role) {
  return machine->roles_seen & CTF_BIT(role);
}

static uint64_t role_or(const ctf_machine *machine, ctf_role role, uint64_t fallback) {
  return has_role(machine, role) ? machine->role_values[role] : fallback;
}

/* Checks the packet header, and finds the stream class. */
static void identify(ctf_stream *stream) {
  const ctf_machine *machine = &stream->machine;
  const ctf_schema *schema = stream->trace->schema;
  uint64_t id = role_or(machine, CTF_ROLE_STREAM_CLASS, 0);
  stream->class = td_ctf_stream_class(schema, id, has_role(machine, CTF_ROLE_STREAM_CLASS));
  if (role_or(machine, CTF_ROLE_MAGIC, CTF_PACKET_MAGIC) != CTF_PACKET_MAGIC) {
    damaged(stream, machine->packet_offset > 0
                        ? "what follows the last packet is not a packet, and is skipped"
                        : "this is not a stream of the CTF metadata beside it: its magic number is wrong");
  } else if (has_role(machine, CTF_ROLE_UUID) && schema->has_uuid &&
             memcmp(machine->role_text.data, schema->uuid, sizeof schema->uuid) != 0) {
    damaged(stream,
            "the packet's UUID is not that of the metadata beside it; open the stream files together with "
            "the metadata file of their own recording");
  } else if (!stream->class) {
    lacks_class(stream, "stream", id);
  }
}

static void note_times(ctf_stream *stream) {
  const ctf_machine *machine = &stream->machine;
  const ctf_clock *clock = &stream->class->clock;
  ctf_packet *packet = &stream->packet;
  stream->plain_cycles = 0;
  if (clock->frequency == 0) {
    packet->roles &= ~(CTF_BIT(CTF_ROLE_TIME) | CTF_BIT(CTF_ROLE_END_TIME));
    packet->begin_time = packet->end_time = 0;
    return;
  }
  stream->clock_zero = td_ctf_clock_time(clock, 0);
  if (clock->frequency == CTF_NS_PER_SECOND && stream->clock_zero > -TD_MAX_TIME)
    stream->plain_cycles = (uint64_t)(TD_MAX_TIME - TD_MAX(stream->clock_zero, 0));
  uint64_t begin = machine->progress.clock;
  uint64_t end = begin;
  if (has_role(machine, CTF_ROLE_END_TIME))
    end = ctf_advance_clock(begin, machine->role_values[CTF_ROLE_END_TIME],
                            td_low_bits(UINT64_MAX, machine->role_bits[CTF_ROLE_END_TIME]));
  packet->begin_time = td_ctf_clock_time(clock, begin);
  packet->end_time = td_ctf_clock_time(clock, TD_MAX(begin, end)); /* After a crash, the end is 0. */
}

static void note_packet(ctf_stream *stream) {
  const ctf_machine *machine = &stream->machine;
  ctf_packet *packet = &stream->packet;
  packet->roles = machine->roles_seen;
  packet->total_bits =
      role_or(machine, CTF_ROLE_TOTAL_BITS, role_or(machine, CTF_ROLE_CONTENT_BITS, TO_END_OF_FILE));
  packet->content_bits = role_or(machine, CTF_ROLE_CONTENT_BITS, packet->total_bits);
  packet->stream_id = role_or(machine, CTF_ROLE_STREAM_ID, 0);
  packet->sequence = role_or(machine, CTF_ROLE_SEQUENCE, 0);
  packet->sequence_bits = machine->role_bits[CTF_ROLE_SEQUENCE];
  packet->discarded = role_or(machine, CTF_ROLE_DISCARDED, 0);
  packet->discarded_bits = machine->role_bits[CTF_ROLE_DISCARDED];
  note_times(stream);
  td_ctf_keep_name(stream->input->set->sink, &packet->name,
                   has_role(machine, CTF_ROLE_NAME) ? machine->role_text : (td_bytes){0});
  stream->starts_packet = true;
  stream->stage = CTF_AT_HEADER;
  if (packet->content_bits > packet->total_bits || packet->content_bits < machine->progress.position ||
      (has_role(machine, CTF_ROLE_TOTAL_BITS) && packet->total_bits % 8 != 0)) {
    damaged(stream, "a packet's sizes are impossible");
  }
}

static bool read_packet(ctf_stream *stream) {
  ctf_machine *machine = &stream->machine;
  if (td_input_size(stream->input) == 0) return stream->input->is_last && end_stream(stream);
  machine->packet_offset = (uint64_t)td_input_offset(stream->input, stream->input->at);
  machine->progress.position = stream->event_start = 0;
  if (stream->trace->schema->is_ctf2) machine->progress.clock = 0;
  machine->roles_seen = 0;
  machine->args = &stream->packet.args;
  machine->args->size = 0;
  stream->packet.content_bits = TO_END_OF_FILE;
  ctf_show_window(stream);
  ctf_progress before = machine->progress;
  ctf_outcome outcome = td_ctf_run(machine, 0);
  if (outcome == CTF_WHOLE) {
    identify(stream);
    if (stream->stage == CTF_AT_END) return true;
    outcome = td_ctf_run(machine, stream->class->context_program);
  }
  if (outcome != CTF_WHOLE) return recover(stream, outcome, &before);
  machine->args = td_sink_args(stream->input->set->sink);
  note_packet(stream);
  ctf_commit(stream);
  return true;
}

static bool skip_padding(ctf_stream *stream) {
  td_input *input = stream->input;
  uint64_t total = stream->packet.total_bits / 8 + (stream->packet.total_bits % 8 != 0);
  uint64_t left = total - ((uint64_t)td_input_offset(input, input->at) - stream->machine.packet_offset);
  size_t taken = (size_t)TD_MIN(left, td_input_size(input));
  input->at += taken;
  if (taken < left) return input->is_last && damaged(stream, cut_short);
  stream->stage = CTF_AT_PACKET;
  return true;
}

static bool end_content(ctf_stream *stream) {
  stream->event = NULL;
  stream->stage = stream->starts_packet ? CTF_AT_BODY : CTF_AT_PADDING;
  if (stream->starts_packet && ctf_packet_has(&stream->packet, CTF_ROLE_TIME))
    stream->time = stream->packet.begin_time;
  return true;
}

static size_t count_zeros(const td_input *input, size_t most) {
  size_t count = 0;
  while (count < TD_MIN(most, td_input_size(input)) && input->at[count] == 0) count++;
  return count;
}

static bool skip_zeros(ctf_stream *stream) {
  td_input *input = stream->input;
  input->at += count_zeros(input, SIZE_MAX);
  if (td_input_size(input) == 0) return input->is_last && end_stream(stream);
  return damaged(stream, "zeros stand where an event should, so the rest of the file cannot be read");
}

static bool enter_zeros(ctf_stream *stream) {
  stream->stage = CTF_AT_ZEROS;
  return true;
}

static bool read_header(ctf_stream *stream) {
  ctf_machine *machine = &stream->machine;
  const td_input *input = stream->input;
  stream->event_start = machine->progress.position;
  if (stream->event_start >= stream->packet.content_bits) return end_content(stream);
  /* With no size for its packet, nothing else tells where the events end. */
  bool may_end_in_zeros = stream->packet.content_bits == TO_END_OF_FILE;
  int64_t offset = td_input_offset(input, input->at);
  if (may_end_in_zeros && stream->has_event_times && machine->progress.clock != 0 &&
      offset > stream->zeros_end) {
    size_t zeros = count_zeros(input, TELLING_ZEROS);
    if (zeros == TELLING_ZEROS) return enter_zeros(stream);
    if (zeros == td_input_size(input)) return input->is_last && end_stream(stream);
    stream->zeros_end = offset + (int64_t)zeros;
  }
  ctf_show_window(stream);
  ctf_progress before = machine->progress;
  machine->roles_seen = 0;
  ctf_outcome outcome = machine->limit == stream->event_start
                            ? td_ctf_past_limit(machine, machine->limit + 1)
                            : td_ctf_run(machine, stream->class->header_program);
  if (outcome != CTF_WHOLE) return recover(stream, outcome, &before);
  uint64_t id = role_or(machine, CTF_ROLE_EVENT_CLASS, 0);
  stream->event =
      td_ctf_event_class(stream->trace->schema, stream->class, id, has_role(machine, CTF_ROLE_EVENT_CLASS));
  if (!stream->event) {
    size_t size = (size_t)(ctf_byte_at(machine, machine->progress.position + 7) - input->at);
    if (may_end_in_zeros && count_zeros(input, size) == size) return enter_zeros(stream);
    return lacks_class(stream, "event", id);
  }
  stream->has_event_times = has_role(machine, CTF_ROLE_TIME);
  ctf_commit(stream);
  stream->time = ctf_time_of(stream, machine->progress.clock);
  stream->stage = CTF_AT_BODY;
  return true;
}

bool td_ctf_stream_advance(ctf_stream *stream) {
  while (stream->stage < CTF_AT_BODY) {
    bool has_moved = stream->stage == CTF_AT_HEADER   ? read_header(stream)
                     : stream->stage == CTF_AT_PACKET ? read_packet(stream)
                     : stream->stage == CTF_AT_ZEROS  ? skip_zeros(stream)
                                                      : skip_padding(stream);
    if (!has_moved) return false;
  }
  return true;
}

ctf_body td_ctf_stream_resume_body(ctf_stream *stream, const ctf_op *op, uint64_t start) {
  td_sink *sink = stream->input->set->sink;
  ctf_machine *machine = &stream->machine;
  ctf_progress before = machine->progress;
  before.position = start;
  /* The window may have begun with an earlier event, and this one has a right to all of it. */
  uint64_t limit = machine->limit;
  stream->input->at = ctf_byte_at(machine, start);
  ctf_show_window_from(stream, start);
  if (op && machine->limit != limit) op = td_ctf_run_shortcuts(machine, op);
  ctf_outcome outcome = td_ctf_resume(machine, op, td_rows_next_args(&sink->rows));
  if (outcome != CTF_WHOLE || machine->progress.position == stream->event_start) {
    td_sink_drop_args(sink);
    bool has_ended = outcome == CTF_WHOLE
                         ? damaged(stream, "an event has no bits, so it would repeat for ever")
                         : recover(stream, outcome, &before);
    return has_ended ? CTF_BODY_DAMAGED : CTF_BODY_WAITS;
  }
  if (stream->time < stream->last_event_time) {
    td_input_warn(stream->input, TD_CODE_NOTICE, offset_of_event(stream),
                  "the clock goes back; events keep the times that the file gives them");
  }
  return CTF_BODY_READ;
}
