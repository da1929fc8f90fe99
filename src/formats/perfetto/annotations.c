/* The args of a TrackEvent. */
#include "base/decimal.h"
#include "formats/perfetto/reader.h"
#include "syntax/json_args.h"
#include "syntax/perfetto_fields.h"

enum {
  TREE_KIND = 1,
  TREE_KEY,
  TREE_MEMBER,
  TREE_ELEMENT,
  TREE_INT,
  TREE_DOUBLE,
  TREE_BOOL,
  TREE_TEXT,
  TREE_FIELDS
};
enum { TREE_OBJECT = 1, TREE_ARRAY = 2 };
enum { LOCATION_FILE = 2, LOCATION_FUNCTION, LOCATION_LINE, LOCATION_FIELDS };
enum { TASK_LOCATION = 1, TASK_FIELDS };
enum { LOG_BODY = 2, LOG_FIELDS };

#define MAX_NESTING 64

TD_INLINE td_bytes text_of(const pf_reader *reader, td_string text) {
  return td_strings_get(&reader->sink->tables.strings, text);
}

/* Keys have to be valid UTF-8, which interned texts are. */
static td_key key_from(pf_reader *reader, td_bytes text) {
  return td_key_of(td_is_ascii(text) ? text : text_of(reader, td_sink_string(reader->sink, text)));
}

static bool is_too_deep(pf_reader *reader, td_key key, int depth) {
  if (depth < MAX_NESTING) return false;
  reader->trace->losses[PF_TOO_DEEP]++;
  td_args_mark(td_sink_args(reader->sink), key, TD_ARG_NULL);
  return true;
}

static bool next_with_tag(td_pb_reader *fields, uint32_t tag, td_pb_field *field) {
  while (td_pb_next(fields, field)) {
    if (field->tag == tag) return true;
  }
  return false;
}

/* Older versions of Chrome write an object as all its keys and all its values. */
static bool read_old_tree(pf_reader *reader, td_key key, td_bytes message, int depth) {
  td_buffer *args = td_sink_args(reader->sink);
  td_pb_field fields[TREE_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  bool is_object = fields[TREE_KIND].value == TREE_OBJECT;
  if (is_object || fields[TREE_KIND].value == TREE_ARRAY) {
    if (is_too_deep(reader, key, depth)) return true;
    td_args_mark(args, key, is_object ? TD_ARG_OBJECT : TD_ARG_ARRAY);
    td_pb_reader keys = td_pb_read(message);
    td_pb_reader values = keys;
    for (td_pb_field name, value;
         next_with_tag(&values, PF_COUNTED(is_object ? TREE_MEMBER : TREE_ELEMENT), &value);) {
      if (is_object && !next_with_tag(&keys, PF_COUNTED(TREE_KEY), &name)) break;
      if (!read_old_tree(reader, is_object ? key_from(reader, name.bytes) : TD_NO_KEY, value.bytes,
                         depth + 1))
        return false;
    }
    td_args_mark(args, TD_NO_KEY, is_object ? TD_ARG_OBJECT_END : TD_ARG_ARRAY_END);
  } else if (fields[TREE_INT].tag) {
    td_args_int(args, key, (int64_t)fields[TREE_INT].value);
  } else if (fields[TREE_DOUBLE].tag) {
    td_args_double(args, key, td_load_f64((const uint8_t *)&fields[TREE_DOUBLE].value));
  } else if (fields[TREE_BOOL].tag) {
    td_args_bool(args, key, fields[TREE_BOOL].value != 0);
  } else if (fields[TREE_TEXT].tag) {
    td_args_text(args, key, fields[TREE_TEXT].bytes);
  } else {
    td_args_mark(args, key, TD_ARG_NULL);
  }
  return true;
}

static bool read_nested(pf_reader *reader, td_bytes message, bool has_key, int depth);

static bool read_container(pf_reader *reader, td_key key, td_bytes message, uint32_t tag, int depth) {
  if (is_too_deep(reader, key, depth)) return true;
  bool is_object = tag == PF_COUNTED(ANNOTATION_MEMBER);
  td_args_mark(td_sink_args(reader->sink), key, is_object ? TD_ARG_OBJECT : TD_ARG_ARRAY);
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; next_with_tag(&fields, tag, &field);) {
    if (!read_nested(reader, field.bytes, is_object, depth + 1)) return false;
  }
  td_args_mark(td_sink_args(reader->sink), TD_NO_KEY, is_object ? TD_ARG_OBJECT_END : TD_ARG_ARRAY_END);
  return true;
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
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_VARINT(ANNOTATION_KEY)) {
      key.text = text_of(reader, pf_text(reader->sequence, PF_ARG_NAMES, field.value));
    } else if (field.tag == PF_COUNTED(ANNOTATION_KEY_TEXT)) {
      key = key_from(reader, field.bytes);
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
  td_pb_field fields[TASK_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  const pf_entry *location = pf_find(reader->sequence, PF_LOCATIONS, fields[TASK_LOCATION].value);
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
