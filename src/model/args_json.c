#include "model/args_json.h"

#include "base/json_text.h"

static void add_key(td_buffer *out, const td_arg *arg) {
  td_json_comma(out);
  if (!arg->key.data) return;
  td_json_string(out, arg->key);
  td_buffer_add_byte(out, ':');
}

/* Returns by how much the entry changes the depth. */
static int add_token(td_buffer *out, const td_arg *arg) {
  switch (arg->type) {
    case TD_ARG_NULL:
      TD_PUT(out, "null");
      return 0;
    case TD_ARG_BOOL:
      td_buffer_add(out, arg->integer ? TD_LITERAL("true") : TD_LITERAL("false"));
      return 0;
    case TD_ARG_INT:
      td_json_int(out, arg->integer);
      return 0;
    case TD_ARG_UINT:
      td_json_uint(out, arg->natural);
      return 0;
    case TD_ARG_DOUBLE:
      td_json_double(out, arg->real);
      return 0;
    case TD_ARG_TEXT:
      td_json_string(out, arg->text);
      return 0;
    case TD_ARG_NUMBER:
      td_buffer_add(out, arg->text);
      return 0;
    case TD_ARG_OBJECT:
    case TD_ARG_ARRAY:
      td_buffer_add_byte(out, arg->type == TD_ARG_OBJECT ? '{' : '[');
      return 1;
    default:
      td_buffer_add_byte(out, arg->type == TD_ARG_OBJECT_END ? '}' : ']');
      return -1;
  }
}

void td_json_arg(td_buffer *out, td_bytes *args, const td_arg *arg) {
  td_arg inner;
  for (int depth = add_token(out, arg); depth > 0 && td_args_next(args, &inner);) {
    if (inner.type != TD_ARG_OBJECT_END && inner.type != TD_ARG_ARRAY_END) add_key(out, &inner);
    depth += add_token(out, &inner);
  }
}

bool td_json_members(td_buffer *out, td_bytes args, bool fields) {
  bool has_others = false;
  for (td_arg arg; td_args_next(&args, &arg);) {
    if (arg.is_field == fields) {
      add_key(out, &arg);
      td_json_arg(out, &args, &arg);
    } else {
      has_others = true;
      td_args_skip(&args, &arg);
    }
  }
  return has_others;
}

bool td_json_event_args(td_buffer *out, const td_tables *tables, uint32_t site, td_bytes args) {
  const td_site *place = &tables->sites.at[site];
  td_buffer_add_byte(out, '{');
  if (place->file) {
    TD_PUT(out, "\"file\":");
    td_json_string(out, td_tables_string(tables, place->file));
  }
  if (place->line) {
    td_json_comma(out);
    TD_PUT(out, "\"line\":");
    td_json_int(out, place->line);
  }
  bool has_fields = td_json_members(out, args, false);
  td_buffer_add_byte(out, '}');
  return has_fields;
}

void td_json_id(td_buffer *out, const td_tables *tables, td_id id) {
  if (id.text) {
    td_json_string(out, td_tables_string(tables, id.text));
  } else {
    td_json_int(out, id.number);
  }
}
