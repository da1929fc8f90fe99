/* The steps that a stream takes for each event. */
#ifndef TD_FORMATS_CTF_STREAMS_EVENTS_H
#define TD_FORMATS_CTF_STREAMS_EVENTS_H

#include "formats/ctf/streams/stream.h"

/* An event has no length, so it has to fit the window. */
#define CTF_MAX_EVENT_MIB 64
#define CTF_MAX_EVENT_BYTES ((size_t)CTF_MAX_EVENT_MIB << 20)

/* The input's window has to start at the byte of `position`. */
TD_INLINE void ctf_show_window_from(ctf_stream *stream, uint64_t position) {
  ctf_machine *machine = &stream->machine;
  const td_input *input = stream->input;
  uint64_t start = position / 8;
  uint64_t limit = 8 * (start + TD_MIN(td_input_size(input), CTF_MAX_EVENT_BYTES));
  machine->window = input->at;
  machine->window_start = start;
  machine->limit = TD_MIN(limit, stream->packet.content_bits);
}

TD_INLINE void ctf_show_window(ctf_stream *stream) {
  ctf_show_window_from(stream, stream->machine.progress.position);
}

TD_INLINE void ctf_commit(ctf_stream *stream) {
  stream->input->at = ctf_byte_at(&stream->machine, stream->machine.progress.position);
}

TD_INLINE int64_t ctf_time_of(const ctf_stream *stream, uint64_t cycles) {
  if (cycles < stream->plain_cycles) return stream->clock_zero + (int64_t)cycles;
  const ctf_clock *clock = &stream->class->clock;
  return clock->frequency ? td_ctf_clock_time(clock, cycles) : (int64_t)stream->event_count * 1000;
}

/* Appends the fields of the event to the sink's args. */
TD_INLINE ctf_body ctf_read_body(ctf_stream *stream) {
  ctf_machine *machine = &stream->machine;
  uint64_t start = machine->progress.position;
  const ctf_op *op = td_ctf_run_shortcuts(machine, machine->ops + stream->event->program);
  if (TD_UNLIKELY(op || machine->progress.position == stream->event_start ||
                  stream->time < stream->last_event_time)) {
    ctf_body body = td_ctf_stream_resume_body(stream, op, start);
    if (body != CTF_BODY_READ) return body;
  }
  stream->last_event_time = stream->time;
  stream->event_count++;
  return CTF_BODY_READ;
}

TD_INLINE uint64_t ctf_header_value(const ctf_header_field *field, const uint8_t *half, bool is_big_endian) {
  uint64_t word = td_load_u64(half + field->offset);
  if (TD_UNLIKELY(is_big_endian)) word = td_ctf_swapped(word, 8);
  return word >> field->shift & field->mask;
}

/* Behind a body: reads the next header if it has the short form, starts with a byte and is all there. */
TD_INLINE bool ctf_read_short_header(ctf_stream *stream) {
  const ctf_stream_class *class = stream->class;
  const ctf_short_header *header = &class->short_header;
  ctf_machine *machine = &stream->machine;
  ctf_progress *progress = &machine->progress;
  stream->event_start = progress->position;
  uint64_t start = ctf_align(progress->position, header->align_masks[0]);
  uint64_t end = start + header->bits[0];
  uint64_t time_start = start;
  if (TD_UNLIKELY(header->bits[1])) {
    time_start = ctf_align(end, header->align_masks[1]);
    end = time_start + header->bits[1];
  }
  if (TD_UNLIKELY(end > machine->limit || start % 8 != 0)) return false;
  bool is_big_endian = header->is_big_endian;
  uint64_t id = ctf_header_value(&header->id, ctf_byte_at(machine, start), is_big_endian);
  uint64_t timestamp = ctf_header_value(&header->time, ctf_byte_at(machine, time_start), is_big_endian);
  if (TD_UNLIKELY((id | timestamp) == 0 && header->time.mask)) return false; /* Perhaps CTF_AT_ZEROS. */
  if (TD_UNLIKELY(id >= header->ids_in_place)) {
    stream->event = header->exists && id <= header->max_id
                        ? td_ctf_event_class(stream->trace->schema, class, id, true)
                        : NULL;
    if (!stream->event) return false;
  } else {
    stream->event = &class->events.at[id];
  }
  uint64_t clock = ctf_advance_clock(progress->clock, timestamp, header->time.mask);
  progress->was_big_endian = is_big_endian;
  progress->clock = clock;
  progress->position = end;
  stream->time = ctf_time_of(stream, clock);
  return true;
}

#endif
