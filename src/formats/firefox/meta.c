/* What a process says of itself: its clock, what the numbers in its markers mean, and its libraries. */
#include "base/decimal.h"
#include "formats/firefox/reader.h"
#include "symbols/symbols.h"

enum { NEWEST_GECKO_VERSION = 36, NEWEST_PROCESSED_VERSION = 70 };

/* The contents of a member of that type, or nothing. */
static td_bytes contents_of(td_bytes object, const char *key, td_arg_type type) {
  td_arg arg;
  if (!td_args_find(&object, key, &arg) || arg.type != type) return (td_bytes){0};
  return type == TD_ARG_TEXT ? arg.text : object;
}

/* Takes the next element off the contents of an array. One that is no object is empty. */
static bool next_object(td_bytes *array, td_bytes *object) {
  td_arg arg;
  if (!td_args_next(array, &arg) || arg.type == TD_ARG_ARRAY_END) return false;
  *object = arg.type == TD_ARG_OBJECT ? *array : (td_bytes){0};
  td_args_skip(array, &arg);
  return true;
}

/* A number times 10^`power`, or 0. */
static int64_t scaled(td_bytes object, const char *key, int power) {
  td_arg arg;
  uint8_t digits[TD_NUMBER_ROOM];
  int64_t value = 0;
  if (!td_args_find(&object, key, &arg)) return 0;
  if (arg.type == TD_ARG_INT) arg.text = td_bytes_between(digits, td_format_int(digits, arg.integer));
  if (arg.type == TD_ARG_INT || arg.type == TD_ARG_NUMBER) td_json_scale(arg.text, power, &value);
  return value;
}

static void note_string_fields(firefox_reader *reader, td_bytes schemas) {
  for (td_bytes schema; next_object(&schemas, &schema);) {
    uint64_t type = td_hash_bytes(contents_of(schema, "name", TD_ARG_TEXT));
    td_bytes fields = contents_of(schema, "fields", TD_ARG_ARRAY);
    if (fields.size == 0) fields = contents_of(schema, "data", TD_ARG_ARRAY);
    for (td_bytes field; next_object(&fields, &field);) {
      td_bytes format = contents_of(field, "format", TD_ARG_TEXT);
      if (!td_bytes_equal(format, TD_LITERAL("unique-string")) &&
          !td_ends_with(format, TD_LITERAL("flow-id")))
        continue;
      td_map_set(&reader->string_fields, type, td_hash_bytes(contents_of(field, "key", TD_ARG_TEXT)), 1);
      td_map_set(&reader->string_fields, type, 0, 1);
    }
  }
}

static void note_version(firefox_reader *reader, td_bytes meta) {
  long long processed = scaled(meta, "preprocessedProfileVersion", 0);
  long long version = processed ? processed : scaled(meta, "version", 0);
  int newest = processed ? NEWEST_PROCESSED_VERSION : NEWEST_GECKO_VERSION;
  const char *form = processed ? "processed" : "Gecko";
  td_sink_set_version(reader->sink, "%s %lld", form, version);
  if (version > newest) {
    td_input_warn(reader->document.file.source.input, TD_CODE_NOTICE, TD_NO_OFFSET,
                  "this is a %s profile of version %lld, and is read as version %d, the newest that is known",
                  form, version, newest);
  }
}

static void take_profile_meta(firefox_reader *reader, td_bytes meta) {
  static const char *const facts[] = {"product", "oscpu", "CPUName"};
  td_sink *sink = reader->sink;
  note_version(reader, meta);
  if (reader->processes.at[0].start > 0) td_sink_state_zero(sink, reader->processes.at[0].start);
  for (size_t i = 0; i < TD_COUNT(facts); i++) {
    td_bytes fact = contents_of(meta, facts[i], TD_ARG_TEXT);
    if (fact.size > 0) td_args_text(&sink->metadata, td_key_of(td_bytes_of(facts[i])), fact);
  }
  int64_t period = scaled(meta, "interval", TD_MILLIS);
  if (period > 0) td_samples_traits(td_sink_samples(sink))->period_ns = period;

  td_bytes unit = contents_of(contents_of(meta, "sampleUnits", TD_ARG_OBJECT), "threadCPUDelta", TD_ARG_TEXT);
  reader->ns_per_cpu_unit = td_bytes_equal(unit, TD_LITERAL("ns"))          ? 1
                            : td_bytes_equal(unit, TD_LITERAL("\xc2\xb5s")) ? 1000
                                                                            : 0;
  td_bytes categories = contents_of(meta, "categories", TD_ARG_ARRAY);
  for (td_bytes category; next_object(&categories, &category);) {
    td_bytes name = contents_of(category, "name", TD_ARG_TEXT);
    TD_PUSH(reader->heap, &reader->categories, name.size > 0 ? td_sink_pinned(sink, name) : 0);
  }
}

void td_firefox_take_meta(firefox_reader *reader) {
  td_bytes meta = td_buffer_bytes(&reader->meta);
  firefox_process *process = &reader->processes.at[reader->process];
  if (process->has_meta) return;
  process->has_meta = true;
  process->start = scaled(meta, "startTime", TD_MILLIS);
  note_string_fields(reader, contents_of(meta, "markerSchema", TD_ARG_ARRAY));
  if (reader->process == 0) take_profile_meta(reader, meta);
}

void td_firefox_take_library(firefox_reader *reader) {
  td_bytes library = td_buffer_bytes(&reader->meta);
  td_module module = {TD_BY_IMAGE_OFFSET, contents_of(library, "path", TD_ARG_TEXT),
                      contents_of(library, "codeId", TD_ARG_TEXT), .is_id_in_hex = true};
  /* Only those of macOS have an architecture. */
  bool is_elf =
      td_starts_with(module.path, TD_LITERAL("/")) && contents_of(library, "arch", TD_ARG_TEXT).size == 0;
  TD_PUSH(reader->heap, &reader->processes.at[reader->process].libraries,
          (firefox_library){is_elf ? td_symbols_module(reader->sink, &module) : TD_NO_MODULE,
                            (uint64_t)scaled(library, "start", 0), (uint64_t)scaled(library, "end", 0),
                            (uint64_t)scaled(library, "offset", 0)});
}
