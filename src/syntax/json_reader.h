/* Reads JSON token by token, from a text that may still be arriving.
 *
 * It takes what real producers write: NaN and Infinity (printf's "nan" and "inf" too), a comma before a
 * closing bracket, several values in a row at the top level, and in strings raw control bytes and invalid
 * UTF-8. A string with an invalid escape was never escaped, as Windows paths from PyTorch are not, so all of
 * its backslashes stay. */
#ifndef TD_SYNTAX_JSON_READER_H
#define TD_SYNTAX_JSON_READER_H

#include "base/buffer.h"
#include "base/simd.h"

#define TD_JSON_MAX_DEPTH 2000

typedef enum td_json_token {
  TD_JSON_MORE,     /* The text ends before the next token does. `at` is in front of that token. */
  TD_JSON_BAD,      /* `cause` says what is wrong at `fault`. */
  TD_JSON_TOO_DEEP, /* Likewise. */
  TD_JSON_OBJECT_END,
  TD_JSON_ARRAY_END,
  /* The tokens from here on start a value. */
  TD_JSON_OBJECT,
  TD_JSON_ARRAY,
  TD_JSON_STRING,       /* `text` is unescaped, valid UTF-8. */
  TD_JSON_STRING_PIECE, /* More pieces follow, and the last is a TD_JSON_STRING. */
  TD_JSON_NUMBER,       /* For this and the rest, `text` is as written. */
  TD_JSON_NOT_FINITE,
  TD_JSON_BOOL,
  TD_JSON_NULL
} td_json_token;

/* Where a reader is. To read something again once more of it has arrived, put an earlier place back. */
typedef struct td_json_place {
  const uint8_t *at;
  uint32_t depth;
  bool is_after_value;
  bool is_in_string;
  bool is_verbatim; /* That string was never escaped. */
} td_json_place;

typedef struct td_json_reader {
  /* The caller sets `place.at` and `end`. TD_PADDING bytes behind `end` have to be readable, and 0. */
  td_json_place place;
  const uint8_t *end;

  /* The last token. These are valid until the next. */
  td_bytes key; /* `data` is NULL unless the token starts the value of an object's member. */
  td_bytes text;
  const uint8_t *value_at;
  const uint8_t *fault;
  const char *cause;

  bool splits_strings;
  td_buffer unescaped_key;
  td_buffer unescaped_text;
  bool is_object[TD_JSON_MAX_DEPTH + 1]; /* By depth. */
} td_json_reader;

void td_json_reader_init(td_json_reader *reader, td_heap *heap);
void td_json_reader_release(td_json_reader *reader);

td_json_token td_json_next(td_json_reader *reader);

/* The same, but gives what there is of a long string value that has not all arrived. */
td_json_token td_json_next_piece(td_json_reader *reader);

/* Goes on at `at`, inside an object that counts as the outermost value. */
TD_INLINE void td_json_resume_object(td_json_reader *reader, const uint8_t *at, bool is_after_value) {
  reader->place = (td_json_place){.at = at, .depth = 1, .is_after_value = is_after_value};
  reader->is_object[1] = true;
}

TD_INLINE bool td_json_is_fault(td_json_token token) {
  return token <= TD_JSON_TOO_DEEP;
}

TD_INLINE bool td_json_is_digit(uint8_t byte) {
  return (uint8_t)(byte - '0') < 10;
}

TD_INLINE const uint8_t *td_json_skip_space(const uint8_t *at) {
  while (*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) at++;
  return at;
}

/* Steps over white space and commas. */
TD_INLINE const uint8_t *td_json_skip_separators(const uint8_t *at) {
  for (at = td_json_skip_space(at); *at == ',';) at = td_json_skip_space(at + 1);
  return at;
}

/* The end of the characters of a string that stand for themselves. */
TD_INLINE const uint8_t *td_json_skip_plain(const uint8_t *at) {
  for (;; at += TD_SIMD_BYTES) {
    uint32_t special = td_simd_special(at);
    if (special) return at + td_lowest_bit(special);
  }
}

/* For quick ways around the tokenizer. Each takes NULL too, and gives NULL if the text is anything else. */

TD_INLINE const uint8_t *td_quick_text(const uint8_t *at, td_bytes expected) {
  return at && td_bytes_equal((td_bytes){at, expected.size}, expected) ? at + expected.size : NULL;
}

/* A string whose characters all stand for themselves. */
TD_INLINE const uint8_t *td_quick_string(const uint8_t *at, td_bytes *text) {
  if (!at || *at != '"') return NULL;
  const uint8_t *end = td_json_skip_plain(at + 1);
  *text = td_bytes_between(at + 1, end);
  return *end == '"' ? end + 1 : NULL;
}

/* Steps over a number. Returns false, with `*at` on the byte at fault, if there is none. */
bool td_json_skip_number(const uint8_t **at);

#endif
