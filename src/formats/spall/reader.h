/* The state of one Spall file, shared by the readers of its record layouts. */
#ifndef TD_FORMATS_SPALL_READER_H
#define TD_FORMATS_SPALL_READER_H

#include "formats/format.h"
#include "model/nesting.h"
#include "symbols/symbols.h"

enum {
  SPALL_COMPLETE = 2, /* Only in early version 0. */
  SPALL_BEGIN = 3,
  SPALL_END = 4,
  SPALL_PAD = 7,
  SPALL_NAME_PROCESS = 8,
  SPALL_NAME_THREAD = 9
};

/* The sink is asked whether it is full once for this many bytes of records. */
#define SPALL_RUN_BYTES 2048

typedef struct spall_reader spall_reader;

/* Reads the record at `at`. Returns its end; or NULL if it does not end by `end`, or is to be skipped. */
typedef const uint8_t *spall_record_reader(spall_reader *reader, const uint8_t *at, const uint8_t *end);

struct spall_reader {
  td_sink *sink;
  td_input *input;
  uint64_t version;
  td_step (*read_body)(spall_reader *reader); /* NULL until the header has been read. */

  td_clock clock;
  bool has_anchor;
  double anchor;
  uint64_t whole_anchor; /* The same value, for layouts whose ticks are integers. */
  /* Where a tick is a whole number of nanoseconds, this many ticks past the anchor scale as integers. */
  uint64_t whole_tick_count;
  uint64_t whole_ns_per_tick;
  int64_t whole_anchor_ns;

  uint32_t pid;
  uint32_t tid;
  td_stack *stack; /* Of that thread; NULL before the first. */

  uint64_t bytes_to_skip;
  uint64_t buffer_end; /* The file offset at which the current buffer ends. */

  /* The running values of the auto-tracing format. */
  uint64_t ticks;
  uint64_t address;

  uint32_t program; /* Its module. */
  uint64_t base_address;
};

td_step td_spall_read_unframed(spall_reader *reader); /* Versions 0 and 1. */
td_step td_spall_read_buffered(spall_reader *reader); /* Version 3. */
td_step td_spall_read_auto(spall_reader *reader);

void td_spall_set_program(spall_reader *reader, td_bytes path, uint64_t base_address);

void td_spall_select_thread(spall_reader *reader, uint32_t pid, uint32_t tid);
void td_spall_set_anchor(spall_reader *reader, double ticks);

/* Takes what it can of `bytes_to_skip` off the window. */
void td_spall_skip(spall_reader *reader);

TD_INLINE int64_t td_spall_time(spall_reader *reader, uint64_t ticks) {
  uint64_t elapsed = ticks - reader->whole_anchor;
  if (elapsed < reader->whole_tick_count)
    return reader->whole_anchor_ns + (int64_t)(elapsed * reader->whole_ns_per_tick);
  if (TD_UNLIKELY(!reader->has_anchor)) td_spall_set_anchor(reader, (double)ticks);
  return td_clock_time(&reader->clock, (double)(int64_t)(ticks - reader->whole_anchor));
}

/* Without trailing NULs: early documentation let writers count a terminator. */
td_bytes td_spall_text(const uint8_t *at, size_t size);

void td_spall_begin_with_args(spall_reader *reader, int64_t ts, const uint8_t *name, size_t name_size,
                              size_t args_size);

/* Opens a zone whose args follow its name. */
TD_INLINE void td_spall_begin(spall_reader *reader, int64_t ts, const uint8_t *name, size_t name_size,
                              size_t args_size) {
  td_sink *sink = reader->sink;
  if ((args_size > 0) | (name[(ptrdiff_t)name_size - 1] == 0)) {
    td_spall_begin_with_args(reader, ts, name, name_size, args_size);
  } else {
    td_label label = {.name = td_intern_inline(&sink->tables.strings, (td_bytes){name, name_size})};
    td_sink_begin_without_args(sink, reader->stack, ts, label);
  }
}

/* For a record that `read_record` cannot read: warns, and goes on at the next buffer. */
const uint8_t *td_spall_skip_buffer(spall_reader *reader, const uint8_t *at);

/* Reads records for as long as `read_record` can. Returns false if the sink fills up first. Inline, so that
 * `read_record` becomes part of the loop. */
TD_INLINE bool td_spall_read_records(spall_reader *reader, const uint8_t *end,
                                     spall_record_reader *read_record) {
  td_input *input = reader->input;
  for (const uint8_t *at = input->at; at < end;) {
    if (td_sink_full(reader->sink)) return false;
    for (const uint8_t *stop = end - at > SPALL_RUN_BYTES ? at + SPALL_RUN_BYTES : end; at < stop;
         input->at = at) {
      at = read_record(reader, at, end);
      if (TD_UNLIKELY(!at)) return true;
    }
  }
  return true;
}

/* Reads buffers that each have a header and then whole records of one thread. */
TD_INLINE td_step td_spall_read_buffers(spall_reader *reader, size_t header_size,
                                        void (*read_header)(spall_reader *reader, const uint8_t *at),
                                        spall_record_reader *read_record) {
  td_input *input = reader->input;
  for (;;) {
    td_spall_skip(reader);
    uint64_t left = reader->buffer_end - (uint64_t)td_input_offset(input, input->at);
    if (left == 0) {
      if (input->is_last && td_input_size(input) == 0) return TD_STEP_DONE;
      if (td_input_size(input) < header_size) return td_input_wait_inside(input, "the header of a buffer");
      read_header(reader, input->at);
      reader->buffer_end += header_size + td_load_u32(input->at);
      input->at += header_size;
      continue;
    }
    bool has_all = left <= td_input_size(input);
    const uint8_t *end = has_all ? input->at + left : input->end;
    if (!td_spall_read_records(reader, end, read_record)) return TD_STEP_YIELD;
    if (reader->bytes_to_skip > 0 && input->at < end) continue;
    if (!has_all) return td_input_wait_inside(input, "a buffer");
    if (input->at < end) td_spall_skip_buffer(reader, input->at);
  }
}

#endif
