/* The layout of perf.data: in a file a header, attributes, records and features; in a pipe only records. */
#include "formats/perf/data.h"

enum { PIPE_HEADER_BYTES = 16, FILE_HEADER_BYTES = 104, SECTION_BYTES = 16 };
enum { FEATURE_IS_FOLDER = 24 };

#define UNPACKED_AT_ONCE (256 << 10)
#define MAX_FEATURE_BYTES (64 << 20)
#define NO_END UINT64_MAX
/* Far beyond any file, and safe to add up. */
#define MAX_OFFSET (UINT64_C(1) << 60)

perf_data *td_perf_open_data(const td_format_context *context) {
  td_heap *heap = context->heap;
  perf_data *data = TD_NEW(heap, perf_data);
  td_perf_profile_init(&data->profile, context);
  data->event_by_id.heap = data->reading_by_id.heap = data->spaces.heap = data->spaces.by_pid.heap = heap;
  data->unpacked.heap = data->rounds[0].records.heap = data->rounds[1].records.heap = heap;
  return data;
}

static void count_unshown(const perf_data *data) {
  const uint64_t *counts = data->counts;
  const struct {
    const char *name;
    uint64_t count;
  } unshown[] = {{"fields of tracepoints", data->raw_count},
                 {"branch stacks", data->branches_count},
                 {"context switches", counts[PERF_SWITCH] + counts[PERF_SWITCH_CPU_WIDE]},
                 {"throttlings of the sampling rate", counts[PERF_THROTTLE]},
                 {"deferred call chains", counts[PERF_DEFERRED_CHAIN]},
                 {"pieces of hardware traces", counts[PERF_AUXTRACE]},
                 {"readings of perf stat", counts[PERF_STAT]},
                 {"records of unknown types", counts[PERF_TYPE_LIMIT]}};
  for (size_t i = 0; i < TD_COUNT(unshown); i++)
    td_sink_lose(data->profile.sink, TD_LOSS_UNSHOWN, unshown[i].name, unshown[i].count);
}

void td_perf_finish_data(perf_data *data) {
  perf_profile *profile = &data->profile;
  td_perf_apply_all(data);
  count_unshown(data);
  if (data->lacks_callers || data->counts[PERF_DEFERRED_CHAIN] > 0) {
    td_input_warn(profile->input, TD_CODE_NOTICE, TD_NO_OFFSET,
                  "callers are missing, since this recording leaves it to perf to work them out; run `perf "
                  "script > out.txt` on the machine that recorded it and open that, or build with "
                  "-fno-omit-frame-pointer and record with -g");
  }
  /* The total at the end repeats what the kernel has said on the way. */
  profile->lost_count = TD_MAX(profile->lost_count, data->lost_sample_count);
  td_perf_finish(profile, "records");
}

static td_step finish(perf_data *data) {
  td_perf_finish_data(data);
  return TD_STEP_DONE;
}

static uint64_t position(const td_input *input) {
  return (uint64_t)td_input_offset(input, input->at);
}

static td_step give_up(perf_data *data, const char *cause) {
  td_input *input = data->profile.input;
  td_input_warn(input, TD_CODE_DAMAGED, (int64_t)position(input), "%s; the rest of the file is not read",
                cause);
  return finish(data);
}

static td_step wait_for(perf_data *data, uint64_t size) {
  td_input *input = data->profile.input;
  if (!input->is_last) return td_input_wait_for(input, size);
  int64_t offset = (int64_t)position(input);
  if (data->was_killed) {
    td_input_warn(
        input, TD_CODE_DAMAGED, offset,
        "perf did not finish this file, as happens when it is killed; its last samples are missing, "
        "and there are no build ids to check symbol files by");
  } else if (data->stage != PERF_AT_RECORDS) {
    td_input_warn(
        input, TD_CODE_DAMAGED, offset,
        "the file is cut short behind its samples, so names of events and build ids may be missing");
  } else if (data->data_end != NO_END || td_input_size(input) > 0 || data->resume_at > position(input) ||
             data->unpacked.size > 0) {
    td_input_warn(input, TD_CODE_DAMAGED, offset, "the file is cut short: it ends among its records");
  }
  return finish(data);
}

static perf_section take_section(perf_fields *fields) {
  uint64_t offset = perf_take_u64(fields);
  uint64_t size = perf_take_u64(fields);
  return (perf_section){TD_MIN(offset, MAX_OFFSET), TD_MIN(size, MAX_OFFSET)};
}

static bool has_feature(const perf_data *data, uint32_t bit) {
  return data->feature_bits[bit / 8] >> bit % 8 & 1;
}

/* `front` is all that precedes the records. */
static bool read_attributes(perf_data *data, td_bytes front, perf_section table, uint64_t entry_size) {
  if (entry_size <= SECTION_BYTES || table.size < entry_size || table.offset + table.size > front.size)
    return false;
  uint64_t id_bytes = 0;
  for (uint64_t at = table.offset; at + entry_size <= table.offset + table.size; at += entry_size) {
    perf_fields entry = {.rest = {front.data + at, (size_t)entry_size}};
    td_bytes attribute = perf_take(&entry, entry_size - SECTION_BYTES);
    perf_section ids = take_section(&entry);
    id_bytes += ids.size;
    if (ids.offset + ids.size > front.size || id_bytes > front.size ||
        !td_perf_add_event(data, attribute, (td_bytes){front.data + ids.offset, (size_t)ids.size}))
      return false;
  }
  return true;
}

static td_step read_file_header(perf_data *data) {
  td_input *input = data->profile.input;
  if (td_input_size(input) < FILE_HEADER_BYTES) return td_input_wait_inside(input, "its header");
  perf_fields fields = {.rest = {input->at + PIPE_HEADER_BYTES, FILE_HEADER_BYTES - PIPE_HEADER_BYTES}};
  uint64_t entry_size = perf_take_u64(&fields);
  perf_section attributes = take_section(&fields);
  perf_section records = take_section(&fields);
  take_section(&fields);
  memcpy(data->feature_bits, fields.rest.data, sizeof data->feature_bits);
  if (has_feature(data, FEATURE_IS_FOLDER)) {
    td_input_fail(input, TD_CODE_VERSION, TD_NO_OFFSET,
                  "this is part of a folder that `perf record --threads` has written; record without that "
                  "option, or open the output of `perf script`");
  }
  if (records.offset >= FILE_HEADER_BYTES && records.size > 0 &&
      attributes.offset >= records.offset + records.size) {
    td_input_fail(
        input, TD_CODE_VERSION, TD_NO_OFFSET,
        "this file describes its events only behind their samples; open the output of `perf script`");
  }
  if (td_input_size(input) < records.offset)
    return input->is_last ? td_input_wait_inside(input, "its header")
                          : td_input_wait_for(input, records.offset);
  if (!read_attributes(data, (td_bytes){input->at, (size_t)records.offset}, attributes, entry_size))
    td_input_fail(input, TD_CODE_DAMAGED, PIPE_HEADER_BYTES, "the list of events is damaged");
  data->resume_at = records.offset;
  data->was_killed = records.size == 0;
  data->data_end = data->was_killed ? NO_END : records.offset + records.size;
  data->stage = PERF_AT_RECORDS;
  td_sink_set_version(data->profile.sink, "file");
  return TD_STEP_YIELD;
}

static td_step read_header(perf_data *data) {
  td_input *input = data->profile.input;
  if (memcmp(input->at, "PERFILE2", 8) != 0) {
    td_input_fail(input, TD_CODE_VERSION, 0, "this perf.data is %s; open the output of `perf script`",
                  input->at[0] == 'P' ? "of the format's first version" : "from a big-endian machine");
  }
  if (td_input_size(input) < PIPE_HEADER_BYTES) return td_input_wait_inside(input, "its header");
  uint64_t size = td_load_u64(input->at + 8);
  if (size >= FILE_HEADER_BYTES) return read_file_header(data);
  if (size != PIPE_HEADER_BYTES)
    td_input_fail(input, TD_CODE_DAMAGED, 8, "the header has an impossible size");
  data->resume_at = PIPE_HEADER_BYTES;
  data->data_end = NO_END;
  data->stage = PERF_AT_RECORDS;
  td_sink_set_version(data->profile.sink, "pipe");
  return TD_STEP_YIELD;
}

/* Returns false if one is damaged. */
static bool take_unpacked(perf_data *data) {
  td_bytes rest = td_buffer_bytes(&data->unpacked);
  while (rest.size >= PERF_RECORD_HEADER_BYTES && perf_record_size(rest.data) <= rest.size) {
    if (perf_record_size(rest.data) < PERF_RECORD_HEADER_BYTES) return false;
    td_perf_take_record(data, rest.data, (int64_t)position(data->profile.input));
    td_bytes_advance(&rest, perf_record_size(rest.data));
  }
  td_buffer_drop(&data->unpacked, data->unpacked.size - rest.size);
  return true;
}

/* The payloads of all compressed records are one stream, whose records can straddle them. */
static td_step unpack_some(perf_data *data, perf_record record) {
  td_input *input = data->profile.input;
  perf_fields fields = {.rest = record.body};
  td_bytes packed =
      record.type == PERF_COMPRESSED2 ? perf_take(&fields, perf_take_u64(&fields)) : record.body;
  if (fields.is_short) return give_up(data, "a compressed record is longer than its header says");
  if (!data->codec) data->codec = td_codec_new(data->profile.heap, &td_zstd_codec);
  td_bytes rest = packed;
  td_bytes_advance(&rest, data->packed_done);
  size_t before = data->unpacked.size;
  td_codec_result result = td_codec_run(data->codec, &rest, &data->unpacked, UNPACKED_AT_ONCE);
  bool has_more = rest.size > 0 || data->unpacked.size > before;
  if (!take_unpacked(data) || result == TD_CODEC_CORRUPT)
    return give_up(data, "a compressed record is damaged");
  data->packed_done = has_more ? packed.size - rest.size : 0;
  if (!has_more) input->at += perf_record_size(input->at);
  return TD_STEP_YIELD;
}

/* Two types are followed by bytes that their size leaves out. */
static uint64_t bytes_behind(perf_record record) {
  perf_fields fields = {.rest = record.body};
  if (record.type == PERF_TRACING_DATA) return perf_take_u32(&fields);
  uint64_t size = record.type == PERF_AUXTRACE ? perf_take_u64(&fields) : 0;
  return TD_MIN(size, MAX_OFFSET);
}

static td_step read_records(perf_data *data) {
  td_input *input = data->profile.input;
  for (uint64_t offset; (offset = position(input)) < data->data_end;) {
    if (td_input_size(input) < PERF_RECORD_HEADER_BYTES) return wait_for(data, PERF_RECORD_HEADER_BYTES);
    size_t size = perf_record_size(input->at);
    if (size < PERF_RECORD_HEADER_BYTES || size > data->data_end - offset)
      return give_up(data, "a record has an impossible size");
    if (td_input_size(input) < size) return wait_for(data, size);
    perf_record record = perf_record_at(input->at);
    if (record.type == PERF_COMPRESSED || record.type == PERF_COMPRESSED2) return unpack_some(data, record);
    td_perf_take_record(data, input->at, (int64_t)offset);
    input->at += size;
    data->resume_at = offset + size + bytes_behind(record);
    if (data->resume_at > data->data_end) return give_up(data, "a record has an impossible size");
    if (data->resume_at > offset + size) return TD_STEP_YIELD;
  }
  if (data->unpacked.size > 0) td_perf_note_unreadable(&data->profile, (int64_t)position(input));
  data->stage = PERF_AT_FEATURE_TABLE;
  return TD_STEP_YIELD;
}

static td_step read_feature_table(perf_data *data) {
  td_input *input = data->profile.input;
  perf_fields fields = {.rest = td_bytes_between(input->at, input->end)};
  for (uint32_t bit = 0; bit < PERF_FEATURE_COUNT; bit++) {
    if (has_feature(data, bit)) data->features[bit] = take_section(&fields);
  }
  if (fields.is_short) return wait_for(data, 0);
  input->at = fields.rest.data;
  data->stage = PERF_AT_FEATURES;
  return TD_STEP_YIELD;
}

/* They lie in the order of their bits. */
static td_step read_features(perf_data *data) {
  td_input *input = data->profile.input;
  for (; data->next_feature < PERF_FEATURE_COUNT; data->next_feature++) {
    uint32_t bit = data->next_feature;
    perf_section section = data->features[bit];
    if (section.size == 0 || !td_perf_wants_feature(bit)) continue;
    bool fits = section.offset >= position(input) && section.size <= MAX_FEATURE_BYTES;
    if (fits) data->resume_at = section.offset;
    if (fits && section.offset > position(input)) return TD_STEP_YIELD;
    if (fits && td_input_size(input) < section.size) return wait_for(data, section.size);
    if (!fits || !td_perf_read_feature(data, bit, (td_bytes){input->at, (size_t)section.size})) {
      td_input_warn(
          input, TD_CODE_DAMAGED, (int64_t)position(input),
          "a section behind the samples is damaged, so names of events and build ids may be missing");
    }
  }
  return finish(data);
}

td_step td_perf_read_data(perf_data *data) {
  static td_step (*const stages[])(perf_data *) = {read_header, read_records, read_feature_table,
                                                   read_features};
  td_input *input = data->profile.input;
  if (data->resume_at > position(input)) {
    input->at += TD_MIN(data->resume_at - position(input), td_input_size(input));
    if (data->resume_at > position(input)) return wait_for(data, 1);
  }
  return stages[data->stage](data);
}
