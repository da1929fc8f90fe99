#include "model/args.h"

#include <tracedrop/batch.h>

#include "base/decimal.h"

void td_args_bool(td_buffer *args, td_key key, bool value) {
  uint8_t *to = td_args_start(args, key, TD_ARG_BOOL, 1);
  *to = value;
  td_buffer_commit(args, to + 1);
}

void td_args_int(td_buffer *args, td_key key, int64_t value) {
  if (value >= INT32_MIN && value <= INT32_MAX) {
    td_buffer_commit(args, td_store_u32(td_args_start(args, key, TD_TAG_INT32, 4), (uint32_t)value));
  } else {
    td_buffer_commit(args, td_store_i64(td_args_start(args, key, TD_ARG_INT, 8), value));
  }
}

void td_args_uint(td_buffer *args, td_key key, uint64_t value) {
  if (value <= INT64_MAX) {
    td_args_int(args, key, (int64_t)value);
  } else {
    td_buffer_commit(args, td_store_u64(td_args_start(args, key, TD_ARG_UINT, 8), value));
  }
}

void td_args_double(td_buffer *args, td_key key, double value) {
  td_buffer_commit(args, td_store_f64(td_args_start(args, key, TD_ARG_DOUBLE, 8), value));
}

void td_args_text(td_buffer *args, td_key key, td_bytes text) {
  if (td_is_ascii(text) || td_utf8_is_valid(text)) {
    td_args_counted(args, key, TD_ARG_TEXT, text);
    return;
  }
  td_buffer repaired = {.heap = args->heap};
  td_utf8_repair(&repaired, text);
  td_args_counted(args, key, TD_ARG_TEXT, td_buffer_bytes(&repaired));
  td_buffer_release(&repaired);
}

void td_args_color(td_buffer *args, uint32_t rgb) {
  uint8_t text[TD_NUMBER_ROOM] = "#";
  td_args_text(args, TD_KEY("color"), td_bytes_between(text, td_format_hex(text + 1, rgb & 0xffffff, 6)));
}

uint32_t td_args_find_color(td_bytes args) {
  td_arg arg;
  if (!td_args_find(&args, "color", &arg) || arg.type != TD_ARG_TEXT) return TD_NO_COLOR;
  if (arg.text.size != 7 || arg.text.data[0] != '#') return TD_NO_COLOR;
  uint32_t rgb = 0;
  for (size_t i = 1; i < arg.text.size; i++) {
    int digit = td_hex_digit(arg.text.data[i]);
    if (digit < 0) return TD_NO_COLOR;
    rgb = rgb << 4 | (uint32_t)digit;
  }
  return rgb;
}

bool td_args_next(td_bytes *args, td_arg *arg) {
  if (args->size == 0) return false;
  const uint8_t *at = args->data;
  uint8_t tag = *at++;
  arg->type = (td_arg_type)(tag & TD_TAG_TYPE);
  arg->is_field = tag & TD_TAG_FIELD;
  arg->key = tag & TD_TAG_KEYED ? td_load_counted(&at) : (td_bytes){NULL, 0};
  switch (tag & TD_TAG_TYPE) {
    case TD_ARG_BOOL:
      arg->integer = *at++;
      break;
    case TD_TAG_INT32:
      arg->type = TD_ARG_INT;
      arg->integer = (int32_t)td_load_u32(at);
      at += 4;
      break;
    case TD_ARG_INT:
    case TD_ARG_UINT:
    case TD_ARG_DOUBLE:
      arg->integer = td_load_i64(at);
      arg->natural = td_load_u64(at);
      arg->real = td_load_f64(at);
      at += 8;
      break;
    case TD_ARG_TEXT:
    case TD_ARG_NUMBER:
      arg->text = td_load_counted(&at);
      break;
    default:
      break;
  }
  td_bytes_advance(args, (size_t)(at - args->data));
  return true;
}

static int depth_change(td_arg_type type) {
  return (type == TD_ARG_OBJECT || type == TD_ARG_ARRAY) -
         (type == TD_ARG_OBJECT_END || type == TD_ARG_ARRAY_END);
}

void td_args_skip(td_bytes *args, const td_arg *arg) {
  td_arg inner;
  for (int depth = depth_change(arg->type); depth > 0 && td_args_next(args, &inner);)
    depth += depth_change(inner.type);
}

static bool find(td_bytes *args, td_bytes key, bool is_field, td_arg *arg) {
  while (td_args_next(args, arg) && depth_change(arg->type) >= 0) {
    if (arg->is_field == is_field && td_bytes_equal(arg->key, key)) return true;
    td_args_skip(args, arg);
  }
  return false;
}

bool td_args_find(td_bytes *args, const char *key, td_arg *arg) {
  return find(args, td_bytes_of(key), false, arg);
}

bool td_args_find_field(td_bytes *args, const char *key, td_arg *arg) {
  return find(args, td_bytes_of(key), true, arg);
}

bool td_arg_number(const td_arg *arg, double *value) {
  switch (arg->type) {
    case TD_ARG_INT:
      *value = (double)arg->integer;
      return true;
    case TD_ARG_UINT:
      *value = (double)arg->natural;
      return true;
    case TD_ARG_DOUBLE:
      *value = arg->real;
      return true;
    case TD_ARG_NUMBER:
      *value = td_parse_double(arg->text);
      return true;
    default:
      return false;
  }
}

td_bytes td_join_args(td_buffer *out, td_bytes earlier, td_bytes later) {
  enum { MAX_COMPARED_BYTES = 4096 };
  out->size = 0;
  const uint8_t *start = earlier.data;
  for (td_arg arg; td_args_next(&earlier, &arg); start = earlier.data) {
    td_args_skip(&earlier, &arg);
    bool is_repeated = false;
    td_bytes rest = later.size <= MAX_COMPARED_BYTES ? later : (td_bytes){0};
    for (td_arg other; !is_repeated && td_args_next(&rest, &other); td_args_skip(&rest, &other)) {
      is_repeated = other.is_field == arg.is_field && td_bytes_equal(other.key, arg.key);
    }
    if (!is_repeated) td_buffer_add(out, td_bytes_between(start, earlier.data));
  }
  td_buffer_add(out, later);
  return td_buffer_bytes(out);
}

bool td_counter_value(const td_arg *arg, double *value) {
  if (arg->type == TD_ARG_BOOL) *value = (double)arg->integer;
  if (arg->type != TD_ARG_TEXT) return arg->type == TD_ARG_BOOL || td_arg_number(arg, value);
  size_t digits = 0;
  size_t points = 0;
  for (size_t i = 0; i < arg->text.size; i++) {
    uint8_t byte = arg->text.data[i];
    digits += byte >= '0' && byte <= '9';
    points += byte == '.';
  }
  size_t signs = td_starts_with(arg->text, TD_LITERAL("-"));
  if (digits == 0 || points > 1 || signs + digits + points != arg->text.size) return false;
  *value = td_parse_double(arg->text);
  return true;
}

bool td_args_has_true_field(td_bytes args, const char *key) {
  td_arg arg;
  return td_args_find_field(&args, key, &arg) && arg.type == TD_ARG_BOOL && arg.integer;
}
