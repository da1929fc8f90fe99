/* Spall version 3: buffers that each hold records of one thread. */
#include "formats/spall/reader.h"

enum { BUFFER_HEADER_SIZE = 20, END_SIZE = 9, BEGIN_SIZE = 11, PAD_SIZE = 5, NAME_SIZE = 2 };

static void read_buffer_header(spall_reader *reader, const uint8_t *at) {
  td_spall_select_thread(reader, td_load_u32(at + 8), td_load_u32(at + 4));
}

static const uint8_t *read_rare_record(spall_reader *reader, const uint8_t *at, const uint8_t *end) {
  if (*at == SPALL_NAME_PROCESS || *at == SPALL_NAME_THREAD) {
    if (end - at < NAME_SIZE + at[1]) return NULL;
    uint32_t track =
        *at == SPALL_NAME_THREAD ? reader->stack->track : td_sink_process(reader->sink, reader->pid);
    td_sink_name_track(reader->sink, track, td_spall_text(at + NAME_SIZE, at[1]));
    return at + NAME_SIZE + at[1];
  }
  if (*at != SPALL_PAD) return td_spall_skip_buffer(reader, at);
  if (end - at < PAD_SIZE) return NULL;
  uint64_t size = td_load_u32(at + 1);
  if ((uint64_t)td_input_offset(reader->input, at) + PAD_SIZE + size > reader->buffer_end)
    return td_spall_skip_buffer(reader, at);
  reader->bytes_to_skip = PAD_SIZE + size;
  return NULL;
}

TD_INLINE const uint8_t *read_record(spall_reader *reader, const uint8_t *at, const uint8_t *end) {
  if (*at == SPALL_END) {
    if (end - at < END_SIZE) return NULL;
    td_sink_end(reader->sink, reader->stack, td_spall_time(reader, td_load_u64(at + 1)));
    return at + END_SIZE;
  }
  if (TD_UNLIKELY(*at != SPALL_BEGIN)) return read_rare_record(reader, at, end);
  size_t name_size = at[BEGIN_SIZE - 2];
  size_t args_size = at[BEGIN_SIZE - 1];
  if ((size_t)(end - at) < BEGIN_SIZE + name_size + args_size) return NULL;
  td_spall_begin(reader, td_spall_time(reader, td_load_u64(at + 1)), at + BEGIN_SIZE, name_size, args_size);
  return at + BEGIN_SIZE + name_size + args_size;
}

td_step td_spall_read_buffered(spall_reader *reader) {
  return td_spall_read_buffers(reader, BUFFER_HEADER_SIZE, read_buffer_header, read_record);
}
