/* The args of a TrackEvent. */
#include "base/decimal.h"
#include "formats/perfetto/reader.h"
#include "syntax/json_args.h"
#include "syntax/perfetto_fields.h"

enum { TREE_KIND = 1, TREE_KEY, TREE_MEMBER, TREE_ELEMENT, TREE_INT, TREE_DOUBLE, TREE_BOOL, TREE_TEXT };
enum { TREE_OBJECT = 1, TREE_ARRAY = 2 };
enum { LOCATION_FILE = 2, LOCATION_FUNCTION, LOCATION_LINE, LOCATION_FIELDS };
enum { TASK_LOCATION = 1 };
enum { LOG_BODY = 2, LOG_FIELDS };

#define MAX_NESTING 64

TD_INLINE td_bytes text_of(const pf_reader *reader, td_string text) {
  return td_strings_get(&reader->sink->tables.strings, text);
}

/* Keys have to be valid UTF-8, which interned texts are. */
TD_INLINE td_key key_from(pf_reader *reader, td_bytes text) {
  return td_key_of(td_is_ascii(text) ? text : text_of(reader, td_sink_string(reader->sink, text)));
}

static bool is_too_deep(pf_reader *reader, td_key key, int depth) {
  if (depth < MAX_NESTING) return false;
  reader->trace->losses[PF_TOO_DEEP]++;
  td_args_mark(td_sink_args(reader->sink), key, TD_ARG_NULL);
  return true;
}

/* The contents of the next field of that number, which is below 16. */
TD_INLINE bool next_numbered(td_pb_reader *fields, unsigned number, td_bytes *bytes) {
  for (td_pb_field other; !td_pb_take_bytes(fields, number, bytes);) {
    if (!td_pb_next(fields, &other)) return false;
  }
  return true;
}

static bool read_old_tree(pf_reader *reader, td_key key, td_bytes message, int depth);

/* An object has a list of keys and one of values. */
static bool read_old_container(pf_reader *reader, td_key key, td_bytes message, bool is_object, int depth) {
  if (is_too_deep(reader, key, depth)) return true;
  td_args_mark(td_sink_args(reader->sink), key, is_object ? TD_ARG_OBJECT : TD_ARG_ARRAY);
  td_pb_reader keys = td_pb_read(message);
  td_pb_reader values = keys;
  for (td_bytes name, value; next_numbered(&values, is_object ? TREE_MEMBER : TREE_ELEMENT, &value);) {
    if (is_object && !next_numbered(&keys, TREE_KEY, &name)) break;
    if (!read_old_tree(reader, is_object ? key_from(reader, name) : TD_NO_KEY, value, depth + 1))
      return false;
  }
  td_args_mark(td_sink_args(reader->sink), TD_NO_KEY, is_object ? TD_ARG_OBJECT_END : TD_ARG_ARRAY_END);
  return !values.fault;
}

/* The form of Chrome's traced values. */
static bool read_old_tree(pf_reader *reader, td_key key, td_bytes message, int depth) {
  td_buffer *args = td_sink_args(reader->sink);
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    switch (field.tag) {
      case PF_VARINT(TREE_KIND):
        if (field.value != TREE_OBJECT && field.value != TREE_ARRAY) break;
        return read_old_container(reader, key, message, field.value == TREE_OBJECT, depth);
      case PF_VARINT(TREE_INT):
        td_args_int(args, key, (int64_t)field.value);
        return true;
      case PF_FIXED64(TREE_DOUBLE):
        td_args_double(args, key, td_load_f64(field.bytes.data));
        return true;
      case PF_VARINT(TREE_BOOL):
        td_args_bool(args, key, field.value != 0);
        return true;
      case PF_COUNTED(TREE_TEXT):
        td_args_text_inline(args, key, field.bytes);
        return true;
      default:
        break;
    }
  }
  td_args_mark(args, key, TD_ARG_NULL);
  return !fields.fault;
}

static bool read_nested(pf_reader *reader, td_bytes message, bool has_key, int depth);

static bool read_container(pf_reader *reader, td_key key, td_bytes message, uint32_t tag, int depth) {
  if (is_too_deep(reader, key, depth)) return true;
  bool is_object = tag == PF_COUNTED(ANNOTATION_MEMBER);
  td_args_mark(td_sink_args(reader->sink), key, is_object ? TD_ARG_OBJECT : TD_ARG_ARRAY);
  td_pb_reader fields = td_pb_read(message);
  for (td_bytes part; next_numbered(&fields, TD_PB_NUMBER(tag), &part);) {
    if (!read_nested(reader, part, is_object, depth + 1)) return false;
  }
  td_args_mark(td_sink_args(reader->sink), TD_NO_KEY, is_object ? TD_ARG_OBJECT_END : TD_ARG_ARRAY_END);
  return !fields.fault;
}

static TD_NOINLINE bool read_rare_value(pf_reader *reader, td_key key, td_bytes message, td_pb_field value,
                                        int depth) {
  td_buffer *args = td_sink_args(reader->sink);
  uint8_t text[TD_NUMBER_ROOM + 2] = "0x";
  td_json_error error;
  switch (value.tag) {
    case PF_VARINT(ANNOTATION_POINTER):
      td_args_text(args, key, td_bytes_between(text, td_format_hex(text + 2, value.value, 1)));
      return true;
    case PF_COUNTED(ANNOTATION_JSON):
      if (!td_args_json_text(args, key, value.bytes, &error)) td_args_text(args, key, value.bytes);
      return true;
    case PF_COUNTED(ANNOTATION_OLD_TREE):
      return read_old_tree(reader, key, value.bytes, depth);
    case PF_COUNTED(ANNOTATION_MEMBER):
    case PF_COUNTED(ANNOTATION_ELEMENT):
      return read_container(reader, key, message, value.tag, depth);
    case 0:
      td_args_mark(args, key, TD_ARG_NULL);
      return true;
    default:
      reader->trace->losses[PF_TYPED_ARGS]++;
      return true;
  }
}

TD_INLINE bool read_annotation(pf_reader *reader, td_bytes message, bool has_key, int depth) {
  td_key key = TD_KEY("");
  td_pb_field value = {0};
  td_pb_reader fields = td_pb_read(message);
  uint64_t id;
  bool is_named = !has_key;
  if (td_pb_take_uint(&fields, ANNOTATION_KEY, &id)) {
    key.text = text_of(reader, pf_text(reader->sequence, PF_ARG_NAMES, id));
    is_named = true;
  }
  for (td_pb_field field; !(is_named && value.tag) && td_pb_next(&fields, &field);) {
    if (field.tag == PF_VARINT(ANNOTATION_KEY)) {
      key.text = text_of(reader, pf_text(reader->sequence, PF_ARG_NAMES, field.value));
      is_named = true;
    } else if (field.tag == PF_COUNTED(ANNOTATION_KEY_TEXT)) {
      key = key_from(reader, field.bytes);
      is_named = true;
    } else {
      value = field;
    }
  }
  if (fields.fault) return false;
  if (!has_key) key = TD_NO_KEY;
  td_buffer *args = td_sink_args(reader->sink);
  switch (value.tag) {
    case PF_VARINT(ANNOTATION_BOOL):
      td_args_bool(args, key, value.value != 0);
      return true;
    case PF_VARINT(ANNOTATION_UINT):
      td_args_uint(args, key, value.value);
      return true;
    case PF_VARINT(ANNOTATION_INT):
      td_args_int(args, key, (int64_t)value.value);
      return true;
    case PF_FIXED64(ANNOTATION_DOUBLE):
      td_args_double(args, key, td_load_f64(value.bytes.data));
      return true;
    case PF_COUNTED(ANNOTATION_TEXT):
      td_args_text_inline(args, key, value.bytes);
      return true;
    case PF_VARINT(ANNOTATION_TEXT_ID):
      td_args_counted(args, key, TD_ARG_TEXT,
                      text_of(reader, pf_text(reader->sequence, PF_ARG_VALUES, value.value)));
      return true;
    default:
      return read_rare_value(reader, key, message, value, depth);
  }
}

static bool read_nested(pf_reader *reader, td_bytes message, bool has_key, int depth) {
  return read_annotation(reader, message, has_key, depth);
}

bool td_pf_read_annotation(pf_reader *reader, td_bytes message) {
  return read_annotation(reader, message, true, 0);
}

bool td_pf_read_location(pf_reader *reader, td_bytes message, pf_entry *location) {
  td_pb_field fields[LOCATION_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  if (fields[LOCATION_FILE].bytes.size > 0)
    location->text = td_sink_string(reader->sink, fields[LOCATION_FILE].bytes);
  if (fields[LOCATION_FUNCTION].bytes.size > 0)
    location->function = td_sink_string(reader->sink, fields[LOCATION_FUNCTION].bytes);
  location->line = (uint32_t)fields[LOCATION_LINE].value;
  return true;
}

TD_INLINE void add_text(pf_reader *reader, td_key key, td_string text) {
  if (text) td_args_counted(td_sink_args(reader->sink), key, TD_ARG_TEXT, text_of(reader, text));
}

uint32_t td_pf_use_location(pf_reader *reader, pf_entry *location) {
  if (!location->meaning)
    location->meaning =
        td_tables_site(&reader->sink->tables, (td_site){location->text, location->line, TD_NO_COLOR, false}) +
        1;
  add_text(reader, TD_KEY("function"), location->function);
  return location->meaning - 1;
}

bool td_pf_read_posted_task(pf_reader *reader, td_bytes message) {
  uint64_t id = 0;
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field other; !td_pb_take_uint(&fields, TASK_LOCATION, &id);) {
    if (!td_pb_next(&fields, &other)) return !fields.fault;
  }
  const pf_entry *location = pf_find(reader->sequence, PF_LOCATIONS, id);
  if (!location) return true;
  add_text(reader, TD_KEY("src_file"), location->text);
  add_text(reader, TD_KEY("src_func"), location->function);
  if (location->line) td_args_int(td_sink_args(reader->sink), TD_KEY("src_line"), location->line);
  return true;
}

bool td_pf_read_log_message(pf_reader *reader, td_bytes message) {
  td_pb_field fields[LOG_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  add_text(reader, TD_KEY("message"), pf_text(reader->sequence, PF_LOG_BODIES, fields[LOG_BODY].value));
  return true;
}
