/* Spall's auto-tracing format: buffers of function addresses, with deltas for times from version 2 on. */
#include "base/decimal.h"
#include "formats/spall/reader.h"

enum { V1_HEADER_SIZE = 8, HEADER_SIZE = 20, V1_BEGIN = 1, V1_END = 2, V1_END_SIZE = 8, V1_BEGIN_SIZE = 24 };

/* The top two bits of a tag. */
enum { FUNCTION_BEGIN, END, NAMED_BEGIN };

void td_spall_set_program(spall_reader *reader, td_bytes path, uint64_t base_address) {
  td_module program = {.addressing = TD_BY_IMAGE_OFFSET, .path = path, .has_only_entries = true};
  if (reader->version < 3) {
    program.addressing = TD_BY_ANCHOR;
    program.anchor = "spall_auto_init";
  }
  reader->base_address = base_address;
  reader->program = path.size > 0 ? td_symbols_module(reader->sink, &program) : TD_NO_MODULE;
  td_symbols_prepare(reader->sink, reader->program);
}

static void begin_function(spall_reader *reader, uint64_t ticks, uint64_t address) {
  td_label label = {.name =
                        td_symbols_name_call(reader->sink, reader->program, address - reader->base_address)};
  if (label.name) {
    td_sink_begin_without_args(reader->sink, reader->stack, td_spall_time(reader, ticks), label);
    return;
  }
  uint8_t name[TD_PADDING] = "0x";
  size_t size = (size_t)(td_format_hex(name + 2, address, 1) - name);
  td_spall_begin(reader, td_spall_time(reader, ticks), name, size, 0);
}

static void read_header_v1(spall_reader *reader, const uint8_t *at) {
  td_spall_select_thread(reader, 0, td_load_u32(at + 4));
}

static const uint8_t *read_record_v1(spall_reader *reader, const uint8_t *at, const uint8_t *end) {
  if (end - at < V1_END_SIZE) return NULL;
  uint64_t ticks = td_low_bits(td_load_u64(at), 56);
  if (at[7] == V1_END) {
    td_sink_end(reader->sink, reader->stack, td_spall_time(reader, ticks));
    return at + V1_END_SIZE;
  }
  if (at[7] != V1_BEGIN) return td_spall_skip_buffer(reader, at);
  if (end - at < V1_BEGIN_SIZE) return NULL;
  begin_function(reader, ticks, td_load_u64(at + 8));
  return at + V1_BEGIN_SIZE;
}

static void read_header(spall_reader *reader, const uint8_t *at) {
  read_header_v1(reader, at);
  reader->ticks = td_load_u64(at + V1_HEADER_SIZE);
  reader->address = 0;
}

/* Takes an integer of 1, 2, 4 or 8 bytes, by the low two bits of `code`. May run into the padding. */
static uint64_t take_integer(const uint8_t **at, unsigned code) {
  unsigned size = 1U << (code & 3);
  *at += size;
  return td_low_bits(td_load_u64(*at - size), 8 * size);
}

static const uint8_t *read_record(spall_reader *reader, const uint8_t *record, const uint8_t *end) {
  unsigned tag = *record;
  const uint8_t *at = record + 1;
  if (tag >> 6 == FUNCTION_BEGIN) {
    uint64_t delta = take_integer(&at, tag >> 4);
    uint64_t address_change = take_integer(&at, tag >> 2);
    take_integer(&at, tag); /* The caller. */
    if (at > end) return NULL;
    begin_function(reader, reader->ticks += delta, reader->address ^= address_change);
    return at;
  }
  if (tag >> 6 == END) {
    uint64_t delta = take_integer(&at, tag >> 4);
    if (at > end) return NULL;
    td_sink_end(reader->sink, reader->stack, td_spall_time(reader, reader->ticks += delta));
    return at;
  }
  if (tag >> 4 != (NAMED_BEGIN << 2 | 1)) return td_spall_skip_buffer(reader, record);
  uint64_t delta = take_integer(&at, tag >> 2);
  size_t name_size = (size_t)take_integer(&at, tag >> 1 & 1);
  size_t args_size = (size_t)take_integer(&at, tag & 1);
  if (at > end || (size_t)(end - at) < name_size + args_size) return NULL;
  td_spall_begin(reader, td_spall_time(reader, reader->ticks += delta), at, name_size, args_size);
  return at + name_size + args_size;
}

td_step td_spall_read_auto(spall_reader *reader) {
  bool is_v1 = reader->version == 1;
  return td_spall_read_buffers(reader, is_v1 ? V1_HEADER_SIZE : HEADER_SIZE,
                               is_v1 ? read_header_v1 : read_header, is_v1 ? read_record_v1 : read_record);
}
