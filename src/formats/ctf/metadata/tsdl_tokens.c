#include <stdio.h>

#include "base/decimal.h"
#include "formats/ctf/metadata/tsdl.h"

static bool is_among(uint8_t character, const char *set) {
  return character && strchr(set, character);
}

static bool is_digit(uint8_t character) {
  return character >= '0' && character <= '9';
}

static bool is_in_word(uint8_t character) {
  uint8_t letter = character | 0x20;
  return is_digit(character) || character == '_' || (letter >= 'a' && letter <= 'z');
}

static size_t skip_blanks(const ctf_model *model, size_t at) {
  const uint8_t *text = model->text.data;
  while (at < model->text.size) {
    if (text[at] == '/' && text[at + 1] == '/') {
      while (at < model->text.size && text[at] != '\n') at++;
    } else if (text[at] == '/' && text[at + 1] == '*') {
      size_t start = at;
      for (at += 2; text[at] != '*' || text[at + 1] != '/'; at++) {
        if (at >= model->text.size) td_ctf_reject(model, start, "a comment does not end");
      }
      at += 2;
    } else if (text[at] == ' ' || text[at] == 0 || (text[at] >= '\t' && text[at] <= '\r')) {
      at++; /* NUL too: a target may write its metadata as a C string. */
    } else {
      break;
    }
  }
  return at;
}

/* Takes up to `limit` digits. Returns false if they do not fit. */
static bool take_digits(const uint8_t **at, unsigned base, size_t limit, uint64_t *value) {
  *value = 0;
  for (; limit > 0 && (unsigned)td_hex_digit(**at) < base; limit--, ++*at) {
    unsigned digit = (unsigned)td_hex_digit(**at);
    if (*value > (UINT64_MAX - digit) / base) return false;
    *value = *value * base + digit;
  }
  return true;
}

static const uint8_t *scan_number(const ctf_model *model, const uint8_t *at, tsdl_token *token) {
  bool is_hex = at[0] == '0' && (at[1] | 0x20) == 'x' && td_hex_digit(at[2]) >= 0;
  unsigned base = is_hex ? 16 : at[0] == '0' ? 8 : 10;
  if (is_hex) at += 2;
  bool fits = take_digits(&at, base, SIZE_MAX, &token->number);
  while (is_among(*at, "uUlL")) at++;
  if (!fits || is_in_word(*at)) td_ctf_reject(model, token->offset, "expected an integer of up to 64 bits");
  return at;
}

static const uint8_t *scan_quoted(const ctf_model *model, const uint8_t *at, size_t offset) {
  const uint8_t *end = model->text.data + model->text.size;
  uint8_t quote = *at++;
  while (at < end && *at != quote) at += *at == '\\' ? 2 : 1;
  if (at >= end) td_ctf_reject(model, offset, "a string does not end");
  return at + 1;
}

tsdl_token td_tsdl_peek(const tsdl_parser *parser) {
  const ctf_model *model = parser->model;
  tsdl_token token = {.offset = skip_blanks(model, parser->token.offset + parser->token.text.size)};
  const uint8_t *start = model->text.data + token.offset;
  const uint8_t *at = start;
  if (token.offset == model->text.size) {
    token.kind = TSDL_END;
  } else if (is_digit(*at)) {
    token.kind = TSDL_NUMBER;
    at = scan_number(model, at, &token);
  } else if (is_among(at[*at == 'L'], "\"'")) {
    token.kind = TSDL_QUOTED;
    at = scan_quoted(model, at + (*at == 'L'), token.offset);
  } else if (is_in_word(*at)) {
    token.kind = TSDL_WORD;
    while (is_in_word(*at)) at++;
  } else {
    token.kind = TSDL_MARK;
    at += memcmp(at, "...", 3) == 0 ? 3 : memcmp(at, ":=", 2) == 0 ? 2 : 1;
  }
  token.text = td_bytes_between(start, at);
  return token;
}

void td_tsdl_advance(tsdl_parser *parser) {
  parser->token = td_tsdl_peek(parser);
}

bool td_tsdl_is(const tsdl_token *token, const char *text) {
  return td_ctf_equals(token->text, text);
}

bool td_tsdl_accept(tsdl_parser *parser, const char *text) {
  if (!td_tsdl_is(&parser->token, text)) return false;
  td_tsdl_advance(parser);
  return true;
}

void td_tsdl_expected(const tsdl_parser *parser, const char *what) {
  const tsdl_token *token = &parser->token;
  if (token->kind == TSDL_END)
    td_ctf_reject(parser->model, token->offset, "expected %s, but the file ends; it is cut short", what);
  td_ctf_reject(parser->model, token->offset, "expected %s, but found '%.*s'", what, CTF_QUOTE(token->text));
}

void td_tsdl_expect(tsdl_parser *parser, const char *text) {
  if (td_tsdl_accept(parser, text)) return;
  char quoted[16];
  snprintf(quoted, sizeof quoted, "'%s'", text);
  td_tsdl_expected(parser, quoted);
}

static td_bytes take_word(tsdl_parser *parser) {
  td_bytes word = parser->token.text;
  if (parser->token.kind != TSDL_WORD) td_tsdl_expected(parser, "a name");
  td_tsdl_advance(parser);
  return word;
}

td_string td_tsdl_word(tsdl_parser *parser) {
  return td_sink_pinned(parser->model->sink, take_word(parser));
}

td_string td_tsdl_path(tsdl_parser *parser) {
  parser->scratch.size = 0;
  for (;;) {
    td_buffer_add(&parser->scratch, take_word(parser));
    if (!td_tsdl_accept(parser, ".")) break;
    td_buffer_add(&parser->scratch, TD_LITERAL("."));
  }
  return td_sink_pinned(parser->model->sink, td_buffer_bytes(&parser->scratch));
}

/* `at` is behind the backslash. Returns the position behind the escape. */
static const uint8_t *unescape(td_buffer *out, const uint8_t *at) {
  static const char letters[] = "abtnvfr"; /* In the order of their codes, from 7. */
  uint8_t kind = *at;
  uint64_t value = kind;
  bool is_unicode = (kind | 0x20) == 'u' && td_hex_digit(at[1]) >= 0;
  if (kind >= '0' && kind <= '7') {
    take_digits(&at, 8, 3, &value);
  } else if (is_unicode || ((kind | 0x20) == 'x' && td_hex_digit(at[1]) >= 0)) {
    at++;
    take_digits(&at, 16, kind == 'U' ? 8 : kind == 'u' ? 4 : 2, &value);
  } else {
    at++;
    if (is_among(kind, letters)) value = (uint64_t)(strchr(letters, kind) - letters) + '\a';
  }
  if (is_unicode) {
    td_buffer_commit(out, td_utf8_encode(td_buffer_room(out, 4), (uint32_t)value));
  } else {
    td_buffer_add_byte(out, (uint8_t)value);
  }
  return at;
}

static td_string take_quoted(tsdl_parser *parser) {
  td_bytes quoted = parser->token.text;
  parser->scratch.size = 0;
  for (const uint8_t *at = quoted.data + 1 + (quoted.data[0] == 'L'); at < quoted.data + quoted.size - 1;) {
    if (*at == '\\') {
      at = unescape(&parser->scratch, at + 1);
    } else {
      td_buffer_add_byte(&parser->scratch, *at++);
    }
  }
  td_tsdl_advance(parser);
  return td_sink_pinned(parser->model->sink, td_buffer_bytes(&parser->scratch));
}

tsdl_value td_tsdl_value(tsdl_parser *parser) {
  tsdl_value value = {.offset = parser->token.offset};
  if (parser->token.kind == TSDL_QUOTED) {
    value.text = take_quoted(parser);
  } else if (parser->token.kind == TSDL_WORD) {
    value.text = td_tsdl_path(parser);
  } else {
    bool has_minus = !td_tsdl_accept(parser, "+") && td_tsdl_accept(parser, "-");
    uint64_t magnitude = parser->token.number;
    if (parser->token.kind != TSDL_NUMBER) td_tsdl_expected(parser, "a value");
    if (has_minus && magnitude > (uint64_t)INT64_MAX + 1) td_tsdl_expected(parser, "at most 2^63");
    value.number = (ctf_literal){has_minus ? 0 - magnitude : magnitude, has_minus && magnitude > 0};
    td_tsdl_advance(parser);
  }
  return value;
}
