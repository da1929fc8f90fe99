#include "base/json_text.h"

#include <math.h>

#include "base/decimal.h"

#define EACH_BYTE 0x0101010101010101U

/* Whether any byte of `word` is a quote, a backslash or a control character. */
TD_INLINE bool needs_escape(uint64_t word) {
  uint64_t borrows = (word - 0x20 * EACH_BYTE) | ((word ^ '"' * EACH_BYTE) - EACH_BYTE) |
                     ((word ^ '\\' * EACH_BYTE) - EACH_BYTE);
  return (borrows & ~word & 0x80 * EACH_BYTE) != 0;
}

/* Copies `text` if it is plain, and otherwise returns false with only some of it copied. */
TD_INLINE bool copy_plain(uint8_t *to, td_bytes text) {
  if (text.size < 8) {
    td_copy(to, text);
    uint64_t word = td_short_word(text);
    return !needs_escape(text.size < 4 ? word | 0x2020202020000000U : word);
  }
  for (size_t at = 0;; at = TD_MIN(at + 8, text.size - 8)) {
    uint64_t word = td_load_u64(text.data + at);
    if (needs_escape(word)) return false;
    td_store_u64(to + at, word);
    if (at == text.size - 8) return true;
  }
}

static TD_NOINLINE void add_escaped(td_buffer *out, td_bytes text) {
  for (size_t i = 0; i < text.size; i++) {
    uint8_t byte = text.data[i];
    uint8_t *to = td_buffer_room(out, 8);
    if (byte == '"' || byte == '\\' || byte == '\n' || byte == '\t') {
      *to++ = '\\';
      *to++ = byte == '\n' ? 'n' : byte == '\t' ? 't' : byte;
    } else if (byte < 0x20) {
      to = td_format_hex(td_copy(to, TD_LITERAL("\\u")), byte, 4);
    } else {
      *to++ = byte;
    }
    td_buffer_commit(out, to);
  }
}

void td_json_string(td_buffer *out, td_bytes text) {
  uint8_t *to = td_buffer_room(out, text.size + 2);
  *to = '"';
  if (copy_plain(to + 1, text)) {
    to[text.size + 1] = '"';
    out->size += text.size + 2;
    return;
  }
  out->size++;
  add_escaped(out, text);
  td_buffer_add_byte(out, '"');
}

void td_json_int_string(td_buffer *out, int64_t value) {
  uint8_t text[TD_NUMBER_ROOM];
  td_json_string(out, td_bytes_between(text, td_format_int(text, value)));
}

void td_json_int(td_buffer *out, int64_t value) {
  if (value > TD_MAX_SAFE_INTEGER || value < -TD_MAX_SAFE_INTEGER) {
    td_json_int_string(out, value);
  } else {
    td_buffer_commit(out, td_format_int(td_buffer_room(out, TD_NUMBER_ROOM), value));
  }
}

void td_json_uint(td_buffer *out, uint64_t value) {
  uint8_t text[TD_NUMBER_ROOM];
  if (value <= INT64_MAX) {
    td_json_int(out, (int64_t)value);
  } else {
    td_json_string(out, td_bytes_between(text, td_format_uint(text, value)));
  }
}

void td_json_double(td_buffer *out, double value) {
  if (isfinite(value)) {
    td_buffer_commit(out, td_format_double(td_buffer_room(out, TD_NUMBER_ROOM), value));
  } else {
    TD_PUT(out, "null");
  }
}

void td_json_key(td_buffer *out, const char *key) {
  td_json_comma(out);
  td_json_string(out, td_bytes_of(key));
  td_buffer_add_byte(out, ':');
}

void td_json_number_member(td_buffer *out, const char *key, double value) {
  td_json_key(out, key);
  td_json_double(out, value);
}
