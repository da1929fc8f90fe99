#include "syntax/json_reader.h"

#include "base/decimal.h"
#include "base/utf16.h"
#include "base/utf8.h"

#define QUOTE(value) #value
#define QUOTE_VALUE(macro) QUOTE(macro)
#define UNICODE_ESCAPE_BYTES 6
/* Only this much of a string tells whether it was escaped, since a long one is passed on in pieces. */
#define TELLING_BYTES 4096

void td_json_reader_init(td_json_reader *reader, td_heap *heap) {
  *reader = (td_json_reader){.unescaped_key = {.heap = heap}, .unescaped_text = {.heap = heap}};
}

void td_json_reader_release(td_json_reader *reader) {
  td_buffer_release(&reader->unescaped_key);
  td_buffer_release(&reader->unescaped_text);
}

/* The padding fits no rule of the grammar, so the end of the text shows as a fault there. */
static td_json_token fault(td_json_reader *reader, const uint8_t *at, const char *cause) {
  reader->fault = TD_MIN(at, reader->end);
  reader->cause = cause;
  return at < reader->end ? TD_JSON_BAD : TD_JSON_MORE;
}

/* The number of bytes at `at` that fit \uXXXX. */
static size_t match_unicode_escape(const uint8_t *at, uint32_t *unit) {
  if (at[0] != '\\') return 0;
  if (at[1] != 'u') return 1;
  size_t size = 2;
  for (*unit = 0; size < UNICODE_ESCAPE_BYTES && td_hex_digit(at[size]) >= 0; size++)
    *unit = *unit << 4 | (uint32_t)td_hex_digit(at[size]);
  return size;
}

/* Returns the size of the escape at `at`: 1 if it is invalid, or 0 if it takes more bytes to tell. */
static size_t read_escape(const uint8_t *at, const uint8_t *end, uint32_t *code_point) {
  static const uint8_t letters[] = "n\"\\tr/bf";
  static const uint8_t meanings[] = "\n\"\\\t\r/\b\f";
  for (size_t i = 0; letters[i]; i++) {
    *code_point = meanings[i];
    if (at[1] == letters[i]) return 2;
  }
  size_t size = match_unicode_escape(at, code_point);
  if (at + size >= end) return 0;
  if (size < UNICODE_ESCAPE_BYTES) {
    *code_point = '\\';
    return 1;
  }
  if (!td_is_high_surrogate(*code_point)) return size;
  uint32_t low = 0;
  size_t low_size = match_unicode_escape(at + size, &low);
  if (at + size + low_size >= end) return 0;
  if (low_size < UNICODE_ESCAPE_BYTES || !td_is_low_surrogate(low)) return size;
  *code_point = td_join_surrogates(*code_point, low);
  return size + low_size;
}

/* The same where a backslash stands for itself. A quote behind it is the closing one if it looks so. */
static size_t read_backslash(const uint8_t *at, const uint8_t *end, td_buffer *out) {
  static const char behind_strings[] = {',', ':', '}', ']', '\r', '\n'};
  if (at + 1 + (at[1] == '"') >= end) return 0;
  bool is_inner_quote = at[1] == '"' && !memchr(behind_strings, at[2], sizeof behind_strings);
  td_buffer_add(out, (td_bytes){at, 1U + is_inner_quote});
  return 1U + is_inner_quote;
}

/* Returns the position of the closing quote, or of the first character that may not be all there. */
static TD_NOINLINE const uint8_t *unescape(td_json_reader *reader, td_buffer *out, const uint8_t *start) {
  td_json_place *place = &reader->place;
  const uint8_t *end = reader->end;
  place->is_verbatim &= place->is_in_string;
  out->size = 0;
  for (const uint8_t *at = start;;) {
    const uint8_t *special = td_json_skip_plain(at);
    td_buffer_add(out, td_bytes_between(at, special));
    at = special;
    if (*at == '"' || at == end) return at;
    if (*at == '\\' && place->is_verbatim) {
      size_t size = read_backslash(at, end, out);
      if (size == 0) return at;
      at += size;
    } else if (*at == '\\') {
      uint32_t code_point;
      size_t size = read_escape(at, end, &code_point);
      if (size == 0) return at;
      if (size == 1 && !place->is_in_string && at - start < TELLING_BYTES) {
        place->is_verbatim = true;
        out->size = 0;
        td_utf8_repair(out, td_bytes_between(start, at));
        continue;
      }
      td_buffer_commit(out, td_utf8_encode(td_buffer_room(out, 4), code_point));
      at += size;
    } else if (*at >= 0x80) {
      while (*at >= 0x80) at++;
      if (at == end) return special;
      td_utf8_repair(out, td_bytes_between(special, at));
    } else {
      td_buffer_add_byte(out, *at++);
    }
  }
}

/* Reads from behind an opening quote, and returns as `unescape` does. */
TD_INLINE const uint8_t *read_characters(td_json_reader *reader, const uint8_t *at, td_buffer *spare,
                                         td_bytes *text) {
  const uint8_t *stop = td_json_skip_plain(at);
  *text = td_bytes_between(at, stop);
  if (TD_UNLIKELY(*stop != '"')) {
    stop = unescape(reader, spare, at);
    *text = td_buffer_bytes(spare);
  }
  return stop;
}

TD_INLINE td_json_token end_value(td_json_reader *reader, const uint8_t *at, td_json_token token) {
  reader->place.at = at;
  reader->place.is_after_value = true;
  reader->place.is_in_string = false;
  return token;
}

static td_json_token read_string(td_json_reader *reader, const uint8_t *at) {
  const uint8_t *stop = read_characters(reader, at, &reader->unescaped_text, &reader->text);
  if (*stop == '"') return end_value(reader, stop + 1, TD_JSON_STRING);
  if (!reader->splits_strings || stop - at < (reader->place.is_in_string ? 1 : TELLING_BYTES))
    return fault(reader, reader->end, "a string is not closed");
  reader->place.at = stop;
  reader->place.is_in_string = true;
  return TD_JSON_STRING_PIECE;
}

static bool skip_digits(const uint8_t **at) {
  const uint8_t *start = *at;
  const uint8_t *stop = start;
  while (td_json_is_digit(*stop)) stop++;
  *at = stop;
  return stop != start;
}

bool td_json_skip_number(const uint8_t **at) {
  *at += **at == '-';
  if (**at == '0') {
    ++*at;
  } else if (!skip_digits(at)) {
    return false;
  }
  if (**at == '.') {
    ++*at;
    if (!skip_digits(at)) return false;
  }
  if ((**at | 0x20) != 'e') return true;
  ++*at;
  *at += **at == '-' || **at == '+';
  return skip_digits(at);
}

static td_json_token read_word(td_json_reader *reader, const uint8_t *at) {
  static const struct {
    uint8_t text[10];
    uint8_t token;
  } words[] = {{"true", TD_JSON_BOOL},           {"false", TD_JSON_BOOL},
               {"null", TD_JSON_NULL},           {"NaN", TD_JSON_NOT_FINITE},
               {"Infinity", TD_JSON_NOT_FINITE}, {"-Infinity", TD_JSON_NOT_FINITE},
               {"nan", TD_JSON_NOT_FINITE},      {"-nan", TD_JSON_NOT_FINITE},
               {"inf", TD_JSON_NOT_FINITE},      {"-inf", TD_JSON_NOT_FINITE}};
  bool may_be_cut = false;
  for (size_t i = 0; i < TD_COUNT(words); i++) {
    size_t size = 0;
    while (words[i].text[size] && words[i].text[size] == at[size]) size++;
    reader->text = (td_bytes){at, size};
    if (!words[i].text[size]) return end_value(reader, at + size, words[i].token);
    may_be_cut |= at + size == reader->end;
  }
  return fault(reader, may_be_cut ? reader->end : at, "expected a value");
}

static td_json_token read_value(td_json_reader *reader, const uint8_t *at) {
  reader->value_at = at;
  if (*at == '"') return read_string(reader, at + 1);
  if (*at == '{' || *at == '[') {
    if (reader->place.depth == TD_JSON_MAX_DEPTH) {
      fault(reader, at, "values are nested more than " QUOTE_VALUE(TD_JSON_MAX_DEPTH) " deep");
      return TD_JSON_TOO_DEEP;
    }
    reader->is_object[++reader->place.depth] = *at == '{';
    reader->place.at = at + 1;
    reader->place.is_after_value = false;
    return *at == '{' ? TD_JSON_OBJECT : TD_JSON_ARRAY;
  }
  if (!td_json_is_digit(at[*at == '-'])) return read_word(reader, at);
  const uint8_t *stop = at;
  if (!td_json_skip_number(&stop) || stop == reader->end) return fault(reader, stop, "expected a digit");
  reader->text = td_bytes_between(at, stop);
  return end_value(reader, stop, TD_JSON_NUMBER);
}

td_json_token td_json_next(td_json_reader *reader) {
  td_json_place *place = &reader->place;
  reader->key = (td_bytes){NULL, 0};
  if (TD_UNLIKELY(place->is_in_string)) return read_string(reader, place->at);

  const uint8_t *at = td_json_skip_space(place->at);
  if (place->is_after_value && *at == ',') {
    at = td_json_skip_space(at + 1);
    place->is_after_value = false;
  }
  place->at = at;
  bool is_object = reader->is_object[place->depth];
  if (*at == (is_object ? '}' : ']') && place->depth > 0) {
    place->depth--;
    return end_value(reader, at + 1, is_object ? TD_JSON_OBJECT_END : TD_JSON_ARRAY_END);
  }
  if (place->is_after_value && place->depth > 0)
    return fault(reader, at, is_object ? "expected ',' or '}'" : "expected ',' or ']'");

  if (is_object) {
    if (*at != '"') return fault(reader, at, "expected a key in double quotes");
    at = read_characters(reader, at + 1, &reader->unescaped_key, &reader->key);
    if (*at != '"') return fault(reader, reader->end, "a string is not closed");
    at = td_json_skip_space(at + 1);
    if (*at != ':') return fault(reader, at, "expected ':'");
    at = td_json_skip_space(at + 1);
  }
  return read_value(reader, at);
}

td_json_token td_json_next_piece(td_json_reader *reader) {
  reader->splits_strings = true;
  td_json_token token = td_json_next(reader);
  reader->splits_strings = false;
  return token;
}
