/* The steps that a stream takes for each event. */
#ifndef TD_FORMATS_CTF_STREAMS_EVENTS_H
#define TD_FORMATS_CTF_STREAMS_EVENTS_H

#include "formats/ctf/streams/stream.h"

/* An event has no length, so it has to fit the window. */
#define CTF_MAX_EVENT_MIB 64
#define CTF_MAX_EVENT_BYTES ((size_t)CTF_MAX_EVENT_MIB << 20)

/* The input's window always starts at the byte of the position. */
TD_INLINE void ctf_show_window(ctf_stream *stream) {
  ctf_machine *machine = &stream->machine;
  const td_input *input = stream->input;
  uint64_t start = machine->progress.position / 8;
  uint64_t limit = 8 * (start + TD_MIN(td_input_size(input), CTF_MAX_EVENT_BYTES));
  machine->window = input->at;
  machine->window_start = start;
  machine->limit = TD_MIN(limit, stream->packet.content_bits);
}

TD_INLINE void ctf_commit(ctf_stream *stream) {
  stream->input->at = ctf_byte_at(&stream->machine, stream->machine.progress.position);
}

TD_INLINE int64_t ctf_time_of(const ctf_stream *stream, uint64_t cycles) {
  if (stream->has_plain_clock && cycles <= TD_MAX_TIME)
    return TD_MIN(stream->clock_zero + (int64_t)cycles, TD_MAX_TIME);
  const ctf_clock *clock = &stream->class->clock;
  return clock->frequency ? td_ctf_clock_time(clock, cycles) : (int64_t)stream->event_count * 1000;
}

/* Appends the fields of the event to the sink's args. Like td_ctf_stream_advance, it can wait or give up. */
TD_INLINE bool ctf_read_body(ctf_stream *stream) {
  ctf_machine *machine = &stream->machine;
  const ctf_op *op = machine->ops + stream->event->program;
  uint64_t start = machine->progress.position;
  ctf_show_window(stream);
  op = td_ctf_run_shortcuts(machine, op);
  if (TD_UNLIKELY(op || machine->progress.position == stream->event_start ||
                  stream->time < stream->last_event_time)) {
    if (!td_ctf_stream_resume_body(stream, op, start)) return false;
    if (stream->stage == CTF_AT_END) return true;
  }
  stream->last_event_time = stream->time;
  stream->event_count++;
  return true;
}

TD_INLINE uint64_t ctf_header_value(const ctf_short_header *header, const ctf_header_field *field,
                                    const uint8_t *first_half, const uint8_t *second_half) {
  uint64_t word = td_load_u64((field->is_in_second_half ? second_half : first_half) + field->offset);
  if (TD_UNLIKELY(header->is_big_endian)) word = td_swap_bytes(word, 8);
  return word >> field->shift & field->mask;
}

/* Behind a body: reads the next header if it has the short form, starts with a byte and is all there. */
TD_INLINE bool ctf_read_short_header(ctf_stream *stream) {
  const ctf_stream_class *class = stream->class;
  const ctf_short_header *header = &class->short_header;
  ctf_machine *machine = &stream->machine;
  ctf_progress *progress = &machine->progress;
  uint64_t start = progress->position;
  uint64_t first_at = ctf_align(start, header->align_masks[0]);
  uint64_t second_at = ctf_align(first_at + header->bits[0], header->align_masks[1]);
  uint64_t end = second_at + header->bits[1];
  if (TD_UNLIKELY(!header->exists || end > machine->limit || first_at % 8 != 0)) return false;
  const uint8_t *first_half = ctf_byte_at(machine, first_at);
  const uint8_t *second_half = ctf_byte_at(machine, second_at);
  uint64_t id = ctf_header_value(header, &header->id, first_half, second_half);
  uint64_t timestamp = ctf_header_value(header, &header->time, first_half, second_half);
  if (TD_UNLIKELY(id > header->max_id)) return false;
  bool is_in_place = id < class->events.count && class->events.at[id].id == id;
  ctf_event_class *event =
      is_in_place ? &class->events.at[id] : td_ctf_event_class(stream->trace->schema, class, id, true);
  if (TD_UNLIKELY(!event)) return false;
  uint64_t clock = ctf_advance_clock(progress->clock, timestamp, header->time.mask);
  stream->time = ctf_time_of(stream, clock);
  stream->event = event;
  stream->event_start = start;
  progress->was_big_endian = header->is_big_endian;
  progress->clock = clock;
  progress->position = end;
  return true;
}

#endif
