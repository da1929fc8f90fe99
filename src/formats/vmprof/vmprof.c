/* vmprof profiles: a header, then records that each start with a marker and have no length.
 *
 * The samples are held until the end. So damage must not be reported through td_input_fail, which would
 * drop them: the reader warns, and stops. */
#include "formats/format.h"
#include "formats/vmprof/profile.h"

#define MAX_STACK_ENTRIES 65536
#define MAX_STRING_MIB 1
#define MAX_META_BYTES 65536
#define MAX_PERIOD_US UINT32_MAX
#define DEFAULT_PERIOD_US 990

enum { SAMPLE = 1, PYTHON_NAME = 2, TRAILER = 3, START_TIME = 6, META = 7, NATIVE_NAME = 8 };
enum { TIME_SIZE = 24, STAMP_SIZE = 8 };

typedef enum outcome { TAKEN, INCOMPLETE, STOPPED } outcome;

typedef struct vmprof_reader {
  td_input *input;
  vmprof_header header;
  vmprof_profile profile;
  TD_VECTOR(uint64_t) keys;
  td_buffer meta;
  int64_t start_us; /* Since 1970; 0 where unknown. */
  int64_t end_us;
  uint64_t rss;
  bool has_rss;
  bool has_trailer;
} vmprof_reader;

static outcome stop(const vmprof_reader *reader, td_code code, const char *format,
                    unsigned long long number) {
  td_input_warn(reader->input, code, td_input_offset(reader->input, reader->input->at), format, number);
  return STOPPED;
}

static bool take_number(const vmprof_reader *reader, td_bytes *rest, unsigned size, uint64_t *value) {
  if (rest->size < size) return false;
  *value = td_vmprof_load(rest->data, size, reader->header.is_big_endian);
  td_bytes_advance(rest, size);
  return true;
}

static outcome take_string(const vmprof_reader *reader, td_bytes *rest, td_bytes *text) {
  uint64_t size;
  if (!take_number(reader, rest, reader->header.word_size, &size)) return INCOMPLETE;
  if (size > MAX_STRING_MIB << 20)
    return stop(reader, TD_CODE_LIMIT, "a text is longer than %llu MiB, so the rest cannot be read",
                MAX_STRING_MIB);
  if (rest->size < size) return INCOMPLETE;
  *text = (td_bytes){rest->data, (size_t)size};
  td_bytes_advance(rest, text->size);
  return TAKEN;
}

static outcome take_time(const vmprof_reader *reader, td_bytes *rest, int64_t *us) {
  if (rest->size < TIME_SIZE) return INCOMPLETE;
  uint64_t seconds = td_vmprof_load(rest->data, 8, reader->header.is_big_endian);
  uint64_t micros = td_vmprof_load(rest->data + 8, 8, reader->header.is_big_endian);
  *us = (seconds | micros) >> 40 ? 0 : (int64_t)(seconds * 1000000 + micros);
  td_bytes_advance(rest, TIME_SIZE);
  return TAKEN;
}

static void add_rss(vmprof_reader *reader, uint64_t kib) {
  if (reader->has_rss && kib == reader->rss) return;
  reader->has_rss = true;
  reader->rss = kib;
  td_sink *sink = reader->profile.sink;
  td_row point = {.ph = 'C', .track = td_sink_process(sink, reader->profile.pid), .ts = reader->profile.now};
  point.name = td_sink_string(sink, TD_LITERAL("RSS"));
  point.cat = td_sink_string(sink, TD_LITERAL("memory"));
  td_args_uint(td_sink_args(sink), TD_KEY("KiB"), kib);
  td_sink_add(sink, point);
}

static outcome take_sample(vmprof_reader *reader, td_bytes *rest) {
  const vmprof_header *header = &reader->header;
  uint64_t count;
  uint64_t addresses;
  if (!take_number(reader, rest, header->word_size, &count) ||
      !take_number(reader, rest, header->word_size, &addresses))
    return INCOMPLETE;
  if (count != 1)
    return stop(reader, TD_CODE_DAMAGED, "a sample has the count %llu, not 1, so the rest cannot be read",
                count);
  if (addresses > MAX_STACK_ENTRIES)
    return stop(reader, TD_CODE_DAMAGED, "a stack has the depth %llu, so the rest cannot be read", addresses);
  const uint8_t *stack = rest->data;
  if (rest->size < addresses * header->address_size) return INCOMPLETE;
  td_bytes_advance(rest, (size_t)addresses * header->address_size);

  vmprof_sample sample = {.has_stamp = header->version >= 7};
  uint64_t rss = 0;
  uint64_t stamp = 0;
  if ((header->version >= 1 && !take_number(reader, rest, header->address_size, &sample.thread)) ||
      (header->mode & VMPROF_MEMORY && !take_number(reader, rest, header->address_size, &rss)) ||
      (sample.has_stamp && !take_number(reader, rest, STAMP_SIZE, &stamp))) {
    return INCOMPLETE;
  }
  sample.stamp = (int64_t)stamp;
  TD_RESERVE(reader->profile.heap, &reader->keys, (size_t)addresses + 1);
  sample.depth = td_vmprof_read_frames(&reader->profile, header, stack, (size_t)addresses, reader->keys.at);
  sample.keys = reader->keys.at;
  if (!td_vmprof_add_sample(&reader->profile, &sample))
    return stop(reader, TD_CODE_LIMIT, "the profile has more than %llu threads", VMPROF_MAX_THREADS);
  if (header->mode & VMPROF_MEMORY) add_rss(reader, rss);
  return TAKEN;
}

static outcome take_name(vmprof_reader *reader, td_bytes *rest) {
  uint64_t id;
  td_bytes name;
  if (!take_number(reader, rest, reader->header.address_size, &id)) return INCOMPLETE;
  outcome result = take_string(reader, rest, &name);
  if (result == TAKEN) td_vmprof_add_name(&reader->profile, id, name);
  return result;
}

static outcome take_meta(vmprof_reader *reader, td_bytes *rest) {
  td_bytes key;
  td_bytes value;
  outcome result = take_string(reader, rest, &key);
  if (result == TAKEN) result = take_string(reader, rest, &value);
  if (result != TAKEN) return result;
  if (reader->header.version == 7 && td_bytes_equal(key, TD_LITERAL("start_time_offset"))) {
    td_input_fail(
        reader->input, TD_CODE_VERSION, td_input_offset(reader->input, reader->input->at),
        "this profile is from an experimental fork of vmprof, whose version 7 tracedrop does not read");
  }
  if (reader->meta.size < MAX_META_BYTES && td_utf8_is_valid(key))
    td_args_text(&reader->meta, td_key_of(key), value);
  return TAKEN;
}

static outcome take_record(vmprof_reader *reader, td_bytes *rest) {
  if (rest->size == 0) return INCOMPLETE;
  uint8_t marker = rest->data[0];
  td_bytes_advance(rest, 1);
  switch (marker) {
    case SAMPLE:
      return take_sample(reader, rest);
    case PYTHON_NAME:
    case NATIVE_NAME:
      return take_name(reader, rest);
    case START_TIME:
      return take_time(reader, rest, &reader->start_us);
    case META:
      return take_meta(reader, rest);
    case TRAILER:
      reader->has_trailer = reader->header.version < 5 || take_time(reader, rest, &reader->end_us) == TAKEN;
      return reader->has_trailer ? STOPPED : INCOMPLETE;
    default:
      return stop(reader, TD_CODE_DAMAGED, "a record has the unknown marker %llu, so the rest cannot be read",
                  marker);
  }
}

static bool read_header(vmprof_reader *reader) {
  td_input *input = reader->input;
  vmprof_header *header = &reader->header;
  vmprof_profile *profile = &reader->profile;
  if (!td_vmprof_read_header(td_bytes_between(input->at, input->end), header))
    td_input_fail(input, TD_CODE_DAMAGED, 0, "the header's name of the interpreter is not text");
  if (header->version > VMPROF_LAST_VERSION) {
    td_input_fail(input, TD_CODE_VERSION, 0,
                  "this is a vmprof file of version %u; tracedrop reads versions 0 to %d", header->version,
                  VMPROF_LAST_VERSION);
  }
  if (header->size == 0) return false;
  if (header->period_us == 0 || header->period_us > MAX_PERIOD_US) {
    td_input_warn(input, TD_CODE_NOTICE, 3 * (int64_t)header->word_size,
                  "the header's sampling period makes no sense, so %d microseconds is assumed",
                  DEFAULT_PERIOD_US);
    header->period_us = DEFAULT_PERIOD_US;
  }
  profile->period_ns = (int64_t)header->period_us * 1000;
  profile->is_real_time = header->mode & VMPROF_REAL_TIME;
  profile->has_lines = header->mode & VMPROF_LINES;
  td_samples_traits(profile->samples)->line_unit_ns = profile->has_lines ? profile->period_ns : 0;
  td_sink_set_version(profile->sink, "%u", header->version);
  input->at += header->size;
  return true;
}

static void add_metadata(const vmprof_reader *reader) {
  const vmprof_header *header = &reader->header;
  td_buffer *metadata = &reader->profile.sink->metadata;
  td_args_text(metadata, TD_KEY("axis"), TD_LITERAL("samples"));
  td_args_uint(metadata, TD_KEY("periodUs"), header->period_us);
  td_args_uint(metadata, TD_KEY("samples"), reader->profile.sample_count);
  td_args_int(metadata, TD_KEY("axisDurationUs"), reader->profile.end / 1000);
  if (reader->start_us && reader->end_us >= reader->start_us)
    td_args_int(metadata, TD_KEY("realDurationUs"), reader->end_us - reader->start_us);
  if (reader->start_us) td_args_int(metadata, TD_KEY("startTimeUs"), reader->start_us);
  td_args_text(metadata, TD_KEY("interpreter"), td_bytes_of(header->interpreter));
  td_args_text(metadata, TD_KEY("mode"), td_bytes_of(header->mode & VMPROF_REAL_TIME ? "real-time" : "cpu"));
  td_args_bool(metadata, TD_KEY("lines"), header->mode & VMPROF_LINES);
  td_args_bool(metadata, TD_KEY("memory"), header->mode & VMPROF_MEMORY);
  td_args_bool(metadata, TD_KEY("native"), header->mode & VMPROF_NATIVE);
  if (reader->meta.size == 0) return;
  td_args_mark(metadata, TD_KEY("meta"), TD_ARG_OBJECT);
  td_buffer_add(metadata, td_buffer_bytes(&reader->meta));
  td_args_mark(metadata, TD_NO_KEY, TD_ARG_OBJECT_END);
}

static void finish_reading(void *state) {
  vmprof_reader *reader = state;
  if (reader->header.size == 0) return;
  vmprof_profile *profile = &reader->profile;
  td_samples_bind(profile->samples, td_vmprof_name_frame, profile);
  if (profile->lacks_names && !reader->has_trailer) {
    td_input_warn(reader->input, TD_CODE_NOTICE, TD_NO_OFFSET,
                  "the names at the end of the profile are missing, so frames show as addresses");
  }
  if (profile->sample_count > 0) {
    td_sink_name_track(profile->sink, td_sink_process(profile->sink, profile->pid),
                       td_bytes_of(reader->header.interpreter));
  }
  add_metadata(reader);
}

static td_step read_vmprof(void *state) {
  vmprof_reader *reader = state;
  td_input *input = reader->input;
  if (reader->header.size == 0 && !read_header(reader)) return td_input_wait_inside(input, "the header");
  for (;;) {
    if (td_sink_full(reader->profile.sink)) return TD_STEP_YIELD;
    td_bytes rest = td_bytes_between(input->at, input->end);
    outcome result = take_record(reader, &rest);
    if (result == TAKEN) {
      input->at = rest.data;
      continue;
    }
    if (result == INCOMPLETE && !input->is_last) return td_input_wait(input);
    if (result == INCOMPLETE) {
      td_input_warn(input, TD_CODE_DAMAGED, td_input_offset(input, input->at), "the file is cut short: %s",
                    input->at < input->end ? "it ends inside a record"
                                           : "it has no trailer, as when the program is killed");
    }
    finish_reading(reader);
    return TD_STEP_DONE;
  }
}

static void *open_vmprof(const td_format_context *context) {
  vmprof_reader *reader = TD_NEW(context->heap, vmprof_reader);
  reader->input = context->input;
  reader->meta.heap = context->heap;
  td_vmprof_init(&reader->profile, context->heap, context->sink);
  return reader;
}

static td_sniff sniff_vmprof(const td_head *head) {
  vmprof_header header;
  return td_certain_if(td_vmprof_read_header(head->bytes, &header));
}

const td_format td_vmprof_format = {.name = "vmprof",
                                    .title = "vmprof",
                                    .file_names = ".prof",
                                    .is_sampled = true,
                                    .sniff = sniff_vmprof,
                                    .open = open_vmprof,
                                    .read = read_vmprof,
                                    .stop = finish_reading,
                                    .time_order = TD_TIMES_START_FIRST};
