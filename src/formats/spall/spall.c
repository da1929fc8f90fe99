/* Spall: the file header, and what the record layouts share. */
#include "formats/spall/reader.h"

#define MANUAL_MAGIC TD_LITERAL("\x0d\xf0\xad\x0b\0\0\0\0")
#define AUTO_MAGIC TD_LITERAL("\x0d\xf0\xad\xab\0\0\0\0")

enum { VERSION_AT = 8, UNIT_AT = 16, BASE_ADDRESS_AT = 24, HEADER_SIZE = 32, AUTO_HEADER_SIZE = 34 };

void td_spall_select_thread(spall_reader *reader, uint32_t pid, uint32_t tid) {
  reader->stack = td_sink_stack(reader->sink, td_sink_thread(reader->sink, pid, tid));
  reader->pid = pid;
  reader->tid = tid;
}

void td_spall_set_anchor(spall_reader *reader, double ticks) {
  reader->has_anchor = true;
  reader->anchor = floor(ticks);
  if (ticks >= 0x1p64) reader->anchor = 0x1p63;
  reader->whole_anchor = reader->anchor > 0 ? (uint64_t)reader->anchor : 0;
  td_clock_anchor(&reader->clock, reader->anchor);
  double ns_per_tick = reader->clock.ns_per_tick;
  if (ns_per_tick == floor(ns_per_tick) && ns_per_tick < reader->clock.quick_limit) {
    reader->whole_ns_per_tick = (uint64_t)ns_per_tick;
    reader->whole_tick_count = (uint64_t)(reader->clock.quick_limit / ns_per_tick);
    reader->whole_anchor_ns = td_clock_time(&reader->clock, 0);
  }
}

td_bytes td_spall_text(const uint8_t *at, size_t size) {
  while (size > 0 && at[size - 1] == 0) size--;
  return (td_bytes){at, size};
}

void td_spall_begin_with_args(spall_reader *reader, int64_t ts, const uint8_t *name, size_t name_size,
                              size_t args_size) {
  td_sink *sink = reader->sink;
  td_label label = {.name = td_intern_inline(&sink->tables.strings, td_spall_text(name, name_size))};
  td_bytes args = td_spall_text(name + name_size, args_size);
  if (args.size > 0) td_args_text_inline(td_sink_args(sink), TD_KEY("args"), args);
  td_sink_begin(sink, reader->stack, ts, label);
}

void td_spall_skip(spall_reader *reader) {
  size_t count = (size_t)TD_MIN(reader->bytes_to_skip, td_input_size(reader->input));
  reader->input->at += count;
  reader->bytes_to_skip -= count;
}

const uint8_t *td_spall_skip_buffer(spall_reader *reader, const uint8_t *at) {
  int64_t offset = td_input_offset(reader->input, at);
  td_input_warn(
      reader->input, TD_CODE_DAMAGED, offset,
      "a record with the tag %u is unknown or does not fit its buffer; the rest of that buffer is skipped",
      *at);
  reader->bytes_to_skip = reader->buffer_end - (uint64_t)offset;
  td_sink_lose(reader->sink, TD_LOSS_UNREADABLE, "bytes of damaged buffers", reader->bytes_to_skip);
  return NULL;
}

static void choose_layout(spall_reader *reader, bool is_auto) {
  uint64_t version = reader->version;
  if (is_auto ? version < 1 || version > 3 : version > 3 || version == 2) {
    td_input_fail(reader->input, TD_CODE_VERSION, VERSION_AT,
                  "this is a Spall%s file of version %llu; tracedrop reads versions %s",
                  is_auto ? " auto-tracing" : "", (unsigned long long)version,
                  is_auto ? "1 to 3" : "0, 1 and 3");
  }
  reader->read_body = is_auto        ? td_spall_read_auto
                      : version == 3 ? td_spall_read_buffered
                                     : td_spall_read_unframed;
  td_sink_set_version(reader->sink, "%s%u", is_auto ? "auto " : "", (unsigned)version);
}

static void set_unit(spall_reader *reader, double unit) {
  double ns_per_unit = reader->read_body == td_spall_read_unframed ? 1000 : 1;
  if (!(unit > 0) || !isfinite(unit * ns_per_unit)) {
    td_input_warn(reader->input, TD_CODE_NOTICE, UNIT_AT,
                  "the header's time unit is not a positive number, so 1 is assumed");
    unit = 1;
  }
  reader->clock.ns_per_tick = unit * ns_per_unit;
  td_args_double(&reader->sink->metadata, TD_KEY("nsPerTick"), reader->clock.ns_per_tick);
}

static bool read_header(spall_reader *reader) {
  td_input *input = reader->input;
  td_bytes window = td_bytes_between(input->at, input->end);
  bool is_auto = td_starts_with(window, AUTO_MAGIC);
  size_t path_size = is_auto ? td_load_u16(input->at + HEADER_SIZE) : 0;
  size_t size = is_auto ? AUTO_HEADER_SIZE + path_size : HEADER_SIZE;
  if (window.size < size) return false;

  reader->version = td_load_u64(input->at + VERSION_AT);
  choose_layout(reader, is_auto);
  set_unit(reader, td_load_f64(input->at + UNIT_AT));
  if (is_auto) {
    td_bytes executable = td_spall_text(input->at + AUTO_HEADER_SIZE, path_size);
    td_args_text(&reader->sink->metadata, TD_KEY("executable"), executable);
    td_args_uint(&reader->sink->metadata, TD_KEY("baseAddress"), td_load_u64(input->at + BASE_ADDRESS_AT));
    td_spall_set_program(reader, executable, td_load_u64(input->at + BASE_ADDRESS_AT));
    if (executable.size > 0) td_sink_name_track(reader->sink, td_sink_process(reader->sink, 0), executable);
  }
  input->at += size;
  reader->buffer_end = size;
  return true;
}

static td_step read_spall(void *state) {
  spall_reader *reader = state;
  if (!reader->read_body && !read_header(reader)) return td_input_wait_inside(reader->input, "the header");
  return reader->read_body(reader);
}

static void *open_spall(const td_format_context *context) {
  spall_reader *reader = TD_NEW(context->heap, spall_reader);
  reader->sink = context->sink;
  reader->input = context->input;
  return reader;
}

static td_sniff sniff_spall(const td_head *head) {
  return td_certain_if(td_starts_with(head->bytes, MANUAL_MAGIC) || td_starts_with(head->bytes, AUTO_MAGIC));
}

/* zig-tracer writes a file for each thread: PID.TID.spall. */
static td_bytes process_of(td_bytes path) {
  td_bytes process = td_path_before_number(path, TD_LITERAL(".spall"));
  bool ends_in_digit =
      process.size > 0 && process.data[process.size - 1] >= '0' && process.data[process.size - 1] <= '9';
  return ends_in_digit ? process : (td_bytes){0};
}

const td_format td_spall_format = {.name = "spall",
                                   .title = "Spall",
                                   .file_names = ".spall",
                                   .sniff = sniff_spall,
                                   .part_of = process_of,
                                   .open = open_spall,
                                   .read = read_spall};
