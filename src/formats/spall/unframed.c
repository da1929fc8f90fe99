/* Spall versions 0 and 1: records follow each other with no framing, and each names its thread. */
#include "formats/spall/reader.h"

enum {
  STAMP_SIZE = 16, /* pid, tid and time */
  END_SIZE = 1 + STAMP_SIZE,
  BEGIN_V0_SIZE = END_SIZE + 1,
  BEGIN_V1_SIZE = END_SIZE + 3,
  COMPLETE_SIZE = END_SIZE + 9,
  PAD_SIZE = 5,
  IDS_SIZE = 8,
  MAX_WRAPPED_NAME = 65536
};

TD_INLINE void check_time(const spall_reader *reader, double ticks) {
  if (TD_UNLIKELY(!isfinite(ticks))) {
    td_input_fail(reader->input, TD_CODE_DAMAGED, td_input_offset(reader->input, reader->input->at),
                  "a record's time is not a number; the rest of the file is skipped");
  }
}

/* Selects the stamp's thread, and returns its time. */
TD_INLINE int64_t read_stamp(spall_reader *reader, const uint8_t *stamp) {
  uint32_t pid = td_load_u32(stamp);
  uint32_t tid = td_load_u32(stamp + 4);
  double ticks = td_load_f64(stamp + IDS_SIZE);
  check_time(reader, ticks);
  if (TD_UNLIKELY(pid != reader->pid || tid != reader->tid || !reader->stack)) {
    td_spall_select_thread(reader, pid, tid);
    if (!reader->has_anchor) td_spall_set_anchor(reader, ticks);
  }
  return td_clock_time(&reader->clock, ticks - reader->anchor);
}

/* zig-tracer stores a name's size modulo 256, and then the whole name. Finds the true size, at which the same
 * thread's next record starts; or leaves it if there is none. Returns false if it takes more input to tell.
 */
static bool unwrap_name_size(const spall_reader *reader, const uint8_t *begin, size_t *name_size) {
  const td_input *input = reader->input;
  const uint8_t *name = begin + BEGIN_V1_SIZE;
  size_t available = (size_t)(input->end - name);
  uint64_t ids = td_load_u64(begin + 2);
  for (size_t size = *name_size + 256; size < MAX_WRAPPED_NAME; size += 256) {
    if (available < size + 2 + IDS_SIZE && !input->is_last) return false;
    if (available < size) break;
    const uint8_t *next = name + size;
    bool is_end = next[0] == SPALL_END && td_load_u64(next + 1) == ids;
    bool is_begin = next[0] == SPALL_BEGIN && next[1] == 0 && td_load_u64(next + 2) == ids;
    if (is_end || is_begin || available == size) {
      td_input_warn(input, TD_CODE_NOTICE, td_input_offset(input, begin),
                    "the writer wrapped the length of names over 255 bytes; they were recovered");
      *name_size = size;
      break;
    }
  }
  return true;
}

TD_INLINE const uint8_t *read_begin_v1(spall_reader *reader, const uint8_t *at, const uint8_t *end) {
  size_t name_size = at[BEGIN_V1_SIZE - 2];
  size_t args_size = at[BEGIN_V1_SIZE - 1];
  size_t size = BEGIN_V1_SIZE + name_size + args_size;
  if (TD_UNLIKELY((size_t)(end - at) <= size)) {
    if ((size_t)(end - at) < size || !reader->input->is_last) return NULL;
  } else if (TD_UNLIKELY((uint8_t)(at[size] - SPALL_BEGIN) > 1) && at[size] != SPALL_PAD && args_size == 0) {
    if (!unwrap_name_size(reader, at, &name_size)) return NULL;
    size = BEGIN_V1_SIZE + name_size;
  }
  td_spall_begin(reader, read_stamp(reader, at + 2), at + BEGIN_V1_SIZE, name_size, args_size);
  return at + size;
}

/* A Begin, or a Complete, which has a duration before the size of its name. */
static const uint8_t *read_zone_v0(spall_reader *reader, const uint8_t *at, const uint8_t *end) {
  size_t fixed_size = *at == SPALL_BEGIN ? BEGIN_V0_SIZE : COMPLETE_SIZE;
  size_t name_size = at[fixed_size - 1];
  if ((size_t)(end - at) < fixed_size + name_size) return NULL;
  int64_t ts = read_stamp(reader, at + 1);
  if (*at == SPALL_BEGIN) {
    td_spall_begin(reader, ts, at + fixed_size, name_size, 0);
  } else {
    double ticks = td_load_f64(at + END_SIZE);
    check_time(reader, ticks);
    int64_t dur = td_time_from_double(nearbyint(fmax(ticks, 0) * reader->clock.ns_per_tick));
    td_string name = td_sink_string(reader->sink, td_spall_text(at + fixed_size, name_size));
    td_sink_add(reader->sink,
                (td_row){.ph = 'X', .track = reader->stack->track, .name = name, .ts = ts, .dur = dur});
  }
  return at + fixed_size + name_size;
}

static const uint8_t *read_rare_record(spall_reader *reader, const uint8_t *at, const uint8_t *end) {
  td_input *input = reader->input;
  if (reader->version == 0 && (*at == SPALL_BEGIN || *at == SPALL_COMPLETE))
    return read_zone_v0(reader, at, end);
  if (reader->version == 0 || *at != SPALL_PAD) {
    td_input_fail(input, TD_CODE_DAMAGED, td_input_offset(input, at),
                  "record type %u has no known layout, so the rest of the file cannot be read", *at);
  }
  if (end - at < PAD_SIZE) return NULL;
  reader->bytes_to_skip = td_load_u32(at + 1);
  input->at = at + PAD_SIZE;
  td_spall_skip(reader);
  return input->at;
}

TD_INLINE const uint8_t *read_record(spall_reader *reader, const uint8_t *at, const uint8_t *end) {
  if (*at == SPALL_END) {
    if (end - at < END_SIZE) return NULL;
    int64_t ts = read_stamp(reader, at + 1);
    td_sink_end(reader->sink, reader->stack, ts);
    return at + END_SIZE;
  }
  return *at == SPALL_BEGIN && reader->version == 1 ? read_begin_v1(reader, at, end)
                                                    : read_rare_record(reader, at, end);
}

td_step td_spall_read_unframed(spall_reader *reader) {
  td_input *input = reader->input;
  td_spall_skip(reader);
  const uint8_t *end = input->end;
  if (!td_spall_read_records(reader, end, read_record)) return TD_STEP_YIELD;
  if (input->is_last && input->at == end && reader->bytes_to_skip == 0) return TD_STEP_DONE;
  return td_input_wait_inside(input, "a record");
}
