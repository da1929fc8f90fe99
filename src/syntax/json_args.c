#include "syntax/json_args.h"

#include <math.h>

#include "base/utf16.h"
#include "syntax/json_number.h"

typedef enum number_kind { SMALL_INTEGER, LARGE_INTEGER, OTHER_NUMBER } number_kind;

static number_kind read_magnitude(td_bytes number, uint64_t *magnitude) {
  bool is_negative = number.data[0] == '-';
  bool is_large = false;
  uint64_t value = 0;
  for (size_t i = is_negative; i < number.size; i++) {
    if (!td_json_is_digit(number.data[i])) return OTHER_NUMBER;
    uint64_t digit = number.data[i] - (uint64_t)'0';
    if (TD_UNLIKELY(value >= UINT64_MAX / 10)) is_large |= value > UINT64_MAX / 10 || digit > UINT64_MAX % 10;
    value = value * 10 + digit;
  }
  *magnitude = value;
  if (is_large || (is_negative && value > (uint64_t)INT64_MAX + 1)) return LARGE_INTEGER;
  return is_negative && value == 0 ? OTHER_NUMBER : SMALL_INTEGER;
}

static int64_t negate(uint64_t magnitude) {
  return -(int64_t)(magnitude - 1) - 1;
}

bool td_json_to_int(td_bytes number, int64_t *value) {
  uint64_t magnitude;
  if (number.size == 0 || read_magnitude(number, &magnitude) != SMALL_INTEGER) return false;
  *value = number.data[0] == '-' ? negate(magnitude) : (int64_t)(magnitude & INT64_MAX);
  return *value < 0 || magnitude <= INT64_MAX;
}

void td_args_json_number(td_buffer *args, td_key key, td_bytes number) {
  uint64_t magnitude;
  number_kind kind = read_magnitude(number, &magnitude);
  if (kind != SMALL_INTEGER) {
    td_args_counted(args, key, kind == LARGE_INTEGER ? TD_ARG_TEXT : TD_ARG_NUMBER, number);
  } else if (number.data[0] == '-') {
    td_args_int(args, key, negate(magnitude));
  } else {
    td_args_uint(args, key, magnitude);
  }
}

static void add_token(td_buffer *args, td_key key, td_json_token token, td_bytes text) {
  static const uint8_t marks[] = {[TD_JSON_OBJECT] = TD_ARG_OBJECT,
                                  [TD_JSON_ARRAY] = TD_ARG_ARRAY,
                                  [TD_JSON_OBJECT_END] = TD_ARG_OBJECT_END,
                                  [TD_JSON_ARRAY_END] = TD_ARG_ARRAY_END,
                                  [TD_JSON_NULL] = TD_ARG_NULL};
  if (token == TD_JSON_STRING) {
    td_args_counted(args, key, TD_ARG_TEXT, text);
  } else if (token == TD_JSON_NUMBER) {
    td_args_json_number(args, key, text);
  } else if (token == TD_JSON_BOOL) {
    td_args_bool(args, key, text.data[0] == 't');
  } else if (token == TD_JSON_NOT_FINITE) {
    bool is_nan = (text.data[text.size - 1] | 0x20) == 'n';
    td_args_double(args, key, is_nan ? NAN : text.data[0] == '-' ? -INFINITY : INFINITY);
  } else {
    td_args_mark(args, key, marks[token]);
  }
}

TD_INLINE bool ends_value(uint8_t byte) {
  return byte == ',' || (byte | 0x20) == '}';
}

/* Appends a plain string or a number with no sign or exponent, and returns its end; or NULL. */
TD_INLINE const uint8_t *quick_value(td_buffer *args, td_key key, const uint8_t *at) {
  td_bytes text;
  int64_t whole;
  const uint8_t *end = *at == '"' ? td_quick_string(at, &text) : td_quick_natural(at, &whole);
  if (!end) return NULL;
  if (*at == '"') {
    td_args_counted(args, key, TD_ARG_TEXT, text);
  } else if (ends_value(*end) && whole <= INT32_MAX) {
    td_buffer_commit(args, td_store_u32(td_args_start(args, key, TD_TAG_INT32, 4), (uint32_t)whole));
  } else {
    unsigned decimals = *end == '.' ? td_count_digits(end + 1) : 0;
    end += 1 + decimals;
    if (decimals == 0 || !ends_value(*end)) return NULL;
    td_args_counted(args, key, TD_ARG_NUMBER, td_bytes_between(at, end));
  }
  return end;
}

/* Most args are such values under plain keys. This takes as many as follow, without the tokenizer. */
TD_INLINE void add_plain_values(td_buffer *args, td_json_reader *reader) {
  bool is_object = reader->is_object[reader->place.depth];
  bool is_after_value = reader->place.is_after_value;
  const uint8_t *reached = reader->place.at;
  while (!is_after_value || *reached == ',') {
    const uint8_t *at = td_json_skip_space(reached + is_after_value);
    td_bytes key = {0};
    if (is_object) {
      at = td_quick_string(at, &key);
      if (!at || *at != ':') break;
      at = td_json_skip_space(at + 1);
    }
    at = quick_value(args, (td_key){key, is_object ? TD_TAG_KEYED : 0}, at);
    if (!at) break;
    reached = at;
    is_after_value = true;
  }
  reader->place.at = reached;
  reader->place.is_after_value = is_after_value;
}

td_json_token td_args_json_rest(td_buffer *args, td_json_reader *reader, uint32_t depth) {
  for (;;) {
    add_plain_values(args, reader);
    td_json_token token = td_json_next(reader);
    if (td_json_is_fault(token) || reader->place.depth < depth) return token;
    add_token(args, reader->key.data ? td_key_of(reader->key) : TD_NO_KEY, token, reader->text);
  }
}

td_json_token td_args_json_contents(td_buffer *args, td_json_reader *reader) {
  return td_args_json_rest(args, reader, reader->place.depth);
}

td_json_token td_args_json_value(td_buffer *args, td_key key, td_json_reader *reader, td_json_token token) {
  if (td_json_is_fault(token)) return token;
  add_token(args, key, token, reader->text);
  if (token != TD_JSON_OBJECT && token != TD_JSON_ARRAY) return token;
  token = td_args_json_contents(args, reader);
  if (!td_json_is_fault(token)) add_token(args, TD_NO_KEY, token, reader->text);
  return token;
}

static size_t mark_size(td_bytes text) {
  return td_starts_with(text, TD_UTF8_BOM) ? TD_UTF8_BOM.size : 0;
}

td_json_error td_locate_error(td_bytes text, size_t offset, const char *cause) {
  td_json_error error = {cause, TD_MIN(offset, text.size), 1, 1};
  for (size_t i = mark_size(text); i < error.offset; i++) {
    error.line += text.data[i] == '\n';
    error.column = text.data[i] == '\n' ? 1 : error.column + ((text.data[i] & 0xc0) != 0x80);
  }
  return error;
}

bool td_args_json_text(td_buffer *args, td_key key, td_bytes text, td_json_error *error) {
  td_buffer padded = {.heap = args->heap};
  td_buffer_add(&padded, text);
  td_buffer_add_byte(&padded, '\n'); /* Tells that a number at the end is whole. */
  memset(padded.data + padded.size, 0, TD_PADDING);

  td_json_reader reader;
  td_json_reader_init(&reader, args->heap);
  reader.place.at = padded.data + mark_size(text);
  reader.end = padded.data + padded.size;
  size_t size_before = args->size;
  td_json_token last = td_args_json_value(args, key, &reader, td_json_next(&reader));
  if (!td_json_is_fault(last)) {
    reader.fault = td_json_skip_space(reader.place.at);
    reader.cause = reader.fault == reader.end ? NULL : "expected the end of the text";
  }
  if (reader.cause) {
    *error = td_locate_error(text, (size_t)(reader.fault - padded.data), reader.cause);
    args->size = size_before;
  }
  td_json_reader_release(&reader);
  td_buffer_release(&padded);
  return !reader.cause;
}
