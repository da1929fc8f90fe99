/* Turns locations into frames and labels into args, once the tables are whole. */
#include "formats/pprof/tables.h"
#include "symbols/symbols.h"

static void collect_parts(pprof_tables *tables, td_bytes message, unsigned number) {
  tables->parts.count = 0;
  td_pb_reader reader = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&reader, &field);) {
    if (field.tag == TD_PB_TAG(number, TD_PB_COUNTED)) TD_PUSH(tables->heap, &tables->parts, field.bytes);
  }
}

static uint32_t line_of(uint64_t number) {
  return number <= INT32_MAX ? (uint32_t)number : 0;
}

static td_frame_name frame_of(td_sink *sink, td_bytes name, td_bytes file, uint32_t first_line) {
  td_site site = {file.size > 0 ? td_sink_string(sink, file) : 0, first_line, TD_NO_COLOR, false};
  return (td_frame_name){.name = td_sink_string(sink, name), .site = td_tables_site(&sink->tables, site)};
}

static void name_by_address(pprof_tables *tables, td_bytes location) {
  pprof_numbers numbers = td_pprof_numbers(location);
  pprof_numbers mapping =
      td_pprof_numbers(td_pprof_entry(tables, PPROF_MAPPING, numbers.of[PPROF_LOCATION_MAPPING]));
  uint64_t address = numbers.of[PPROF_LOCATION_ADDRESS];
  uint64_t start = mapping.of[PPROF_MAPPING_START];
  uint64_t offset = mapping.of[PPROF_MAPPING_OFFSET];
  /* pprof joins a file's neighbouring mappings, so one from its start need not be that of its code. */
  td_module module = {TD_BY_FILE_OFFSET, td_pprof_string(tables, mapping.of[PPROF_MAPPING_FILE]),
                      td_pprof_string(tables, mapping.of[PPROF_MAPPING_BUILD_ID]), .is_id_in_hex = true,
                      .code_offset = offset ? offset : TD_UNKNOWN_OFFSET};
  bool is_in_file = module.path.size > 0 && module.path.data[0] != '[' && address >= start &&
                    address < mapping.of[PPROF_MAPPING_LIMIT];
  tables->text.size = 0;
  td_put_address(&tables->text, (td_bytes){0}, address);
  td_bytes name = location.size > 0 ? td_buffer_bytes(&tables->text) : TD_LITERAL("[unknown]");
  td_symbols_name_frame(tables->sink, frame_of(tables->sink, name, module.path, 0),
                        is_in_file ? td_symbols_module(tables->sink, &module) : TD_NO_MODULE,
                        address - start + offset);
}

/* Returns false if its function has no name. */
static bool name_by_function(pprof_tables *tables, td_samples *samples, td_bytes line) {
  pprof_numbers place = td_pprof_numbers(line);
  pprof_numbers function =
      td_pprof_numbers(td_pprof_entry(tables, PPROF_FUNCTION, place.of[PPROF_LINE_FUNCTION]));
  td_bytes name = td_pprof_string(tables, function.of[PPROF_FUNCTION_NAME]);
  if (name.size == 0) name = td_pprof_string(tables, function.of[PPROF_FUNCTION_SYSTEM_NAME]);
  if (name.size == 0) return false;
  td_bytes file = td_pprof_string(tables, function.of[PPROF_FUNCTION_FILE]);
  td_frame_name frame = frame_of(tables->sink, name, file, line_of(function.of[PPROF_FUNCTION_LINE]));
  frame.line = (int32_t)line_of(place.of[PPROF_LINE_NUMBER]);
  td_samples_name_frame(samples, frame);
  return true;
}

void td_pprof_name_location(void *context, td_samples *samples, uint64_t id) {
  pprof_tables *tables = context;
  td_bytes location = td_pprof_entry(tables, PPROF_LOCATION, id);
  collect_parts(tables, location, PPROF_LOCATION_LINE);
  if (tables->parts.count == 0) name_by_address(tables, location);
  /* Inlined calls come innermost first. */
  for (size_t i = tables->parts.count; i-- > 0;) {
    if (!name_by_function(tables, samples, tables->parts.at[i])) name_by_address(tables, location);
  }
}

static void add_label_value(pprof_tables *tables, td_buffer *args, td_key key, td_bytes label) {
  pprof_numbers numbers = td_pprof_numbers(label);
  if (numbers.of[PPROF_LABEL_TEXT]) {
    td_args_text(args, key, td_pprof_string(tables, numbers.of[PPROF_LABEL_TEXT]));
  } else {
    td_args_int(args, key, (int64_t)numbers.of[PPROF_LABEL_NUMBER]);
  }
}

/* The labels have one key. Several make an array. */
static void add_label(pprof_tables *tables, td_buffer *args, const td_bytes *labels, size_t count) {
  pprof_numbers first = td_pprof_numbers(labels[0]);
  td_buffer *key = &tables->text;
  key->size = 0;
  td_utf8_repair(key, td_pprof_string(tables, first.of[PPROF_LABEL_KEY]));
  if (key->size == 0) return;
  if (count == 1) {
    add_label_value(tables, args, td_key_of(td_buffer_bytes(key)), labels[0]);
  } else {
    td_args_mark(args, td_key_of(td_buffer_bytes(key)), TD_ARG_ARRAY);
    for (size_t i = 0; i < count; i++) add_label_value(tables, args, TD_NO_KEY, labels[i]);
    td_args_mark(args, TD_NO_KEY, TD_ARG_ARRAY_END);
  }
  td_bytes unit = td_pprof_string(tables, first.of[PPROF_LABEL_UNIT]);
  if (unit.size == 0 || td_bytes_equal(unit, td_buffer_bytes(key))) return;
  TD_PUT(key, "_unit");
  td_args_text(args, td_key_of(td_buffer_bytes(key)), unit);
}

static uint64_t key_of(td_bytes label) {
  return td_pprof_numbers(label).of[PPROF_LABEL_KEY];
}

void td_pprof_translate_labels(void *context, td_bytes fields, td_buffer *args) {
  pprof_tables *tables = context;
  collect_parts(tables, fields, PPROF_SAMPLE_LABEL);
  const td_bytes *labels = tables->parts.at;
  for (size_t first = 0, end = 0; first < tables->parts.count; first = end) {
    uint64_t key = key_of(labels[first]);
    while (end < tables->parts.count && key_of(labels[end]) == key) end++;
    add_label(tables, args, labels + first, end - first);
  }
}
