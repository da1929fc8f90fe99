/* Rust's "v0" scheme, by the grammar in the rustc book. Hashes and the types of constants are left out. */
#include "base/decimal.h"
#include "base/utf8.h"
#include "symbols/demangle.h"

#define MAX_DEPTH 256
#define MAX_UNICODE_NAME 128

typedef struct parser {
  td_bytes name; /* Behind "_R". References count from here. */
  size_t at;
  td_buffer *out;
  bool is_silent; /* It is in a part that is not shown. */
  bool has_failed;
  int depth;
  uint64_t lifetimes; /* Those that are bound here. */
} parser;

typedef struct identifier {
  td_bytes text;
  bool is_punycode;
} identifier;

/* `is_value` says that it stands in an expression, and not in a type. */
typedef void production(parser *p, bool is_value);
static production path, type, constant, generic_argument;

/* A failure ends the input, and so every loop. */
static void fail(parser *p) {
  p->has_failed = true;
}

static uint8_t peek(const parser *p) {
  return p->at < p->name.size && !p->has_failed ? p->name.data[p->at] : 0;
}

static uint8_t next(parser *p) {
  uint8_t character = peek(p);
  if (!character) fail(p);
  p->at += character != 0;
  return character;
}

static bool takes(parser *p, uint8_t character) {
  return peek(p) == character && next(p);
}

static void put_bytes(parser *p, td_bytes text) {
  if (p->out->size > TD_MAX_DEMANGLED_BYTES) fail(p);
  if (!p->is_silent && !p->has_failed) td_buffer_add(p->out, text);
}

static void put(parser *p, const char *text) {
  put_bytes(p, td_bytes_of(text));
}

static void put_number(parser *p, uint64_t value) {
  uint8_t digits[TD_NUMBER_ROOM];
  put_bytes(p, td_bytes_between(digits, td_format_uint(digits, value)));
}

static void put_character(parser *p, uint32_t character) {
  uint8_t bytes[4];
  put_bytes(p, td_bytes_between(bytes, td_utf8_encode(bytes, character)));
}

static bool is_in(uint8_t character, uint8_t first, uint8_t last) {
  return character >= first && character <= last;
}

static uint64_t base_62(parser *p) {
  if (takes(p, '_')) return 0;
  uint64_t value = 0;
  for (uint8_t c = next(p); c != '_' && !p->has_failed; c = next(p)) {
    int digit = is_in(c, '0', '9')   ? c - '0'
                : is_in(c, 'a', 'z') ? c - 'a' + 10
                : is_in(c, 'A', 'Z') ? c - 'A' + 36
                                     : -1;
    if (digit < 0 || value > (UINT64_MAX - (uint64_t)digit) / 62) fail(p);
    value = value * 62 + (uint64_t)digit;
  }
  return value + 1;
}

static uint64_t tagged_number(parser *p, uint8_t tag) {
  return takes(p, tag) ? base_62(p) + 1 : 0;
}

static identifier take_identifier(parser *p) {
  bool is_punycode = takes(p, 'u');
  size_t size = 0;
  if (!is_in(peek(p), '0', '9')) fail(p);
  if (!takes(p, '0')) {
    while (is_in(peek(p), '0', '9') && size <= p->name.size) size = 10 * size + (size_t)(next(p) - '0');
  }
  takes(p, '_');
  if (size > p->name.size - p->at) fail(p);
  if (p->has_failed) return (identifier){TD_LITERAL(""), false};
  p->at += size;
  return (identifier){{p->name.data + p->at - size, size}, is_punycode};
}

/* RFC 3492, with "_" for its "-". */
enum {
  BASE = 36,
  T_MIN = 1,
  T_MAX = 26,
  SKEW = 38,
  FIRST_DAMP = 700,
  FIRST_BIAS = 72,
  FIRST_CHARACTER = 128
};

static uint64_t take_delta(parser *p, td_bytes *rest, uint64_t bias) {
  uint64_t delta = 0;
  for (uint64_t k = BASE, weight = 1; rest->size > 0 && weight <= UINT32_MAX; k += BASE) {
    uint8_t c = rest->data[0];
    if (!is_in(c, 'a', 'z') && !is_in(c, '0', '9')) break;
    td_bytes_advance(rest, 1);
    uint64_t digit = (uint64_t)(c >= 'a' ? c - 'a' : c - '0' + 26);
    uint64_t threshold = k <= bias ? T_MIN : TD_MIN(k - bias, T_MAX);
    delta += digit * weight;
    if (digit < threshold) return delta;
    weight *= BASE - threshold;
  }
  fail(p);
  return 0;
}

static uint64_t adapted_bias(uint64_t delta, uint64_t count, bool is_first) {
  delta /= is_first ? FIRST_DAMP : 2;
  delta += delta / count;
  uint64_t k = 0;
  for (; delta > (BASE - T_MIN) * T_MAX / 2; k += BASE) delta /= BASE - T_MIN;
  return k + (BASE - T_MIN + 1) * delta / (delta + SKEW);
}

static TD_NOINLINE void put_punycode(parser *p, td_bytes text) {
  uint32_t characters[MAX_UNICODE_NAME];
  size_t end = text.size;
  while (end > 0 && text.data[end - 1] != '_') end--;
  size_t count = 0;
  for (; count + 1 < end && count < MAX_UNICODE_NAME; count++) characters[count] = text.data[count];
  td_bytes_advance(&text, end);
  uint64_t character = FIRST_CHARACTER;
  for (uint64_t bias = FIRST_BIAS, place = 0; text.size > 0; place++) {
    uint64_t delta = take_delta(p, &text, bias);
    bias = adapted_bias(delta, ++count, place == 0);
    character += (place + delta) / count;
    place = (place + delta) % count;
    if (count > MAX_UNICODE_NAME || character > 0x10ffff) fail(p);
    if (p->has_failed) return;
    memmove(characters + place + 1, characters + place, (count - 1 - (size_t)place) * sizeof *characters);
    characters[place] = (uint32_t)character;
  }
  for (size_t i = 0; i < count; i++) put_character(p, characters[i]);
}

static void put_identifier(parser *p, identifier name) {
  if (name.is_punycode) {
    put_punycode(p, name.text);
  } else {
    put_bytes(p, name.text);
  }
}

static void descend(parser *p, production *inner, bool is_value) {
  if (++p->depth > MAX_DEPTH) fail(p);
  if (!p->has_failed) inner(p, is_value);
  p->depth--;
}

static void skip(parser *p, production *inner) {
  bool was_silent = p->is_silent;
  p->is_silent = true;
  descend(p, inner, false);
  p->is_silent = was_silent;
}

/* Behind a "B". */
static void refer_back(parser *p, production *inner, bool is_value) {
  size_t start = p->at - 1;
  uint64_t target = base_62(p);
  if (target >= start) fail(p);
  if (p->is_silent || p->has_failed) return;
  size_t resume = p->at;
  p->at = (size_t)target;
  descend(p, inner, is_value);
  p->at = resume;
}

/* Up to an "E". Returns how many there were. */
static size_t list(parser *p, production *item, bool is_value, const char *separator) {
  size_t count = 0;
  for (; !p->has_failed && !takes(p, 'E'); count++) {
    if (count > 0) put(p, separator);
    descend(p, item, is_value);
  }
  return count;
}

static void enclosed(parser *p, const char *start, production *item, bool is_value, const char *end) {
  put(p, start);
  list(p, item, is_value, ", ");
  put(p, end);
}

static void tuple(parser *p, production *item, bool is_value) {
  put(p, "(");
  put(p, list(p, item, is_value, ", ") == 1 ? ",)" : ")");
}

static void nested_path(parser *p, bool is_value) {
  uint8_t space = next(p);
  descend(p, path, is_value);
  uint64_t number = tagged_number(p, 's');
  identifier name = take_identifier(p);
  if (is_in(space, 'a', 'z')) {
    if (name.text.size > 0) put(p, "::");
    put_identifier(p, name);
    return;
  }
  if (!is_in(space, 'A', 'Z')) fail(p);
  put(p, "::{");
  put_bytes(p, space == 'C'   ? TD_LITERAL("closure")
               : space == 'S' ? TD_LITERAL("shim")
                              : (td_bytes){&space, 1});
  if (name.text.size > 0) put(p, ":");
  put_identifier(p, name);
  put(p, "#");
  put_number(p, number);
  put(p, "}");
}

static void path(parser *p, bool is_value) {
  uint8_t tag = next(p);
  if (tag == 'C') {
    tagged_number(p, 's');
    put_identifier(p, take_identifier(p));
  } else if (tag == 'N') {
    nested_path(p, is_value);
  } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
    if (tag != 'Y') {
      tagged_number(p, 's');
      skip(p, path);
    }
    put(p, "<");
    descend(p, type, false);
    if (tag != 'M') {
      put(p, " as ");
      descend(p, path, false);
    }
    put(p, ">");
  } else if (tag == 'I') {
    descend(p, path, is_value);
    enclosed(p, is_value ? "::<" : "<", generic_argument, false, ">");
  } else if (tag == 'B') {
    refer_back(p, path, is_value);
  } else {
    fail(p);
  }
}

/* `index` counts back from the innermost that is bound; 0 is one that was erased. */
static void put_lifetime(parser *p, uint64_t index) {
  if (p->is_silent) return;
  if (index > p->lifetimes) fail(p);
  uint64_t number = p->lifetimes - index;
  put(p, "'");
  put_character(p, index > 0 && number < 26 ? (uint32_t)('a' + number) : '_');
  if (index > 0 && number >= 26) put_number(p, number);
}

static void generic_argument(parser *p, bool is_value) {
  if (takes(p, 'L')) {
    put_lifetime(p, base_62(p));
  } else {
    descend(p, takes(p, 'K') ? constant : type, is_value);
  }
}

static void with_binder(parser *p, production *inner) {
  uint64_t outer = p->lifetimes;
  uint64_t count = tagged_number(p, 'G');
  for (uint64_t i = 0; i < count && !p->is_silent && !p->has_failed; i++) {
    put(p, i == 0 ? "for<" : ", ");
    p->lifetimes++;
    put_lifetime(p, 1);
  }
  if (count > 0) put(p, "> ");
  descend(p, inner, false);
  p->lifetimes = outer;
}

static void signature(parser *p, bool is_value) {
  if (takes(p, 'U')) put(p, "unsafe ");
  if (takes(p, 'K')) {
    td_bytes abi = takes(p, 'C') ? TD_LITERAL("C") : take_identifier(p).text;
    put(p, "extern \"");
    for (size_t i = 0; i < abi.size; i++) put_character(p, abi.data[i] == '_' ? '-' : abi.data[i]);
    put(p, "\" ");
  }
  enclosed(p, "fn(", type, is_value, ")");
  if (takes(p, 'u')) return;
  put(p, " -> ");
  descend(p, type, is_value);
}

/* Its associated types go between the brackets of its generic arguments. */
static void dynamic_trait(parser *p, bool is_value) {
  size_t start = p->out->size;
  descend(p, path, is_value);
  bool is_open = false;
  for (; takes(p, 'p'); is_open = true) {
    bool has_arguments = !is_open && p->out->size > start && p->out->data[p->out->size - 1] == '>';
    p->out->size -= has_arguments;
    put(p, is_open || has_arguments ? ", " : "<");
    put_identifier(p, take_identifier(p));
    put(p, " = ");
    descend(p, takes(p, 'K') ? constant : type, is_value);
  }
  if (is_open) put(p, ">");
}

static void dynamic_traits(parser *p, bool is_value) {
  list(p, dynamic_trait, is_value, " + ");
}

static void dynamic_type(parser *p) {
  put(p, "dyn ");
  with_binder(p, dynamic_traits);
  if (!takes(p, 'L')) fail(p);
  uint64_t lifetime = base_62(p);
  if (lifetime == 0) return;
  put(p, " + ");
  put_lifetime(p, lifetime);
}

static void reference_type(parser *p, bool is_mutable) {
  put(p, "&");
  uint64_t lifetime = takes(p, 'L') ? base_62(p) : 0;
  if (lifetime > 0) {
    put_lifetime(p, lifetime);
    put(p, " ");
  }
  if (is_mutable) put(p, "mut ");
  descend(p, type, false);
}

static void type(parser *p, bool is_value) {
  static const char basic[26][6] = {"i8",    "bool", "char", "f64", "str",  "f32",  "",    "u8", "isize",
                                    "usize", "",     "i32",  "u32", "i128", "u128", "_",   "",   "",
                                    "i16",   "u16",  "()",   "...", "",     "i64",  "u64", "!"};
  uint8_t tag = next(p);
  if (is_in(tag, 'a', 'z') && basic[tag - 'a'][0]) {
    put(p, basic[tag - 'a']);
  } else if (tag == 'R' || tag == 'Q') {
    reference_type(p, tag == 'Q');
  } else if (tag == 'P' || tag == 'O') {
    put(p, tag == 'P' ? "*const " : "*mut ");
    descend(p, type, is_value);
  } else if (tag == 'A' || tag == 'S') {
    put(p, "[");
    descend(p, type, is_value);
    if (tag == 'A') {
      put(p, "; ");
      descend(p, constant, true);
    }
    put(p, "]");
  } else if (tag == 'T') {
    tuple(p, type, is_value);
  } else if (tag == 'F') {
    with_binder(p, signature);
  } else if (tag == 'D') {
    dynamic_type(p);
  } else if (tag == 'B') {
    refer_back(p, type, is_value);
  } else if (tag) {
    p->at--;
    descend(p, path, false);
  }
}

static td_bytes take_digits(parser *p) {
  size_t start = p->at;
  while (td_hex_digit(peek(p)) >= 0) p->at++;
  td_bytes digits = {p->name.data + start, p->at - start};
  if (!takes(p, '_')) fail(p);
  return digits;
}

static uint64_t value_of(td_bytes digits) {
  uint64_t value = 0;
  for (size_t i = 0; i < digits.size; i++) value = value << 4 | (uint64_t)td_hex_digit(digits.data[i]);
  return value;
}

/* Returns false if it needs no escape. */
static bool put_escape(parser *p, uint64_t character, char quote) {
  const char specials[] = {'\0', '\t', '\n', '\r', '\\', quote};
  const char letters[] = {'0', 't', 'n', 'r', '\\', quote};
  for (size_t i = 0; i < sizeof specials; i++) {
    if (character != (uint8_t)specials[i]) continue;
    put(p, (char[]){'\\', letters[i], 0});
    return true;
  }
  if (character >= ' ' && character != 0x7f) return false;
  uint8_t digits[TD_NUMBER_ROOM];
  put(p, "\\u{");
  put_bytes(p, td_bytes_between(digits, td_format_hex(digits, character, 1)));
  put(p, "}");
  return true;
}

static void text_constant(parser *p) {
  td_bytes digits = take_digits(p);
  put(p, "\"");
  for (size_t i = 0; i + 1 < digits.size; i += 2) {
    uint8_t byte = (uint8_t)value_of((td_bytes){digits.data + i, 2});
    if (!put_escape(p, byte, '"')) put_bytes(p, (td_bytes){&byte, 1});
  }
  put(p, "\"");
}

static void scalar_constant(parser *p, uint8_t tag) {
  if (takes(p, 'n')) put(p, "-");
  td_bytes digits = take_digits(p);
  uint64_t value = value_of(digits);
  if (tag == 'b') {
    put(p, value ? "true" : "false");
  } else if (tag == 'c') {
    put(p, "'");
    if (!put_escape(p, value, '\'')) put_character(p, (uint32_t)value);
    put(p, "'");
  } else if (digits.size > 16) {
    put(p, "0x");
    put_bytes(p, digits);
  } else {
    put_number(p, value);
  }
}

static void named_field(parser *p, bool is_value) {
  tagged_number(p, 's');
  put_identifier(p, take_identifier(p));
  put(p, ": ");
  descend(p, constant, is_value);
}

static void compound_constant(parser *p, uint8_t tag) {
  if (tag == 'e') {
    put(p, "*");
    text_constant(p);
  } else if (tag == 'R' || tag == 'Q') {
    put(p, tag == 'R' ? "&" : "&mut ");
    descend(p, constant, true);
  } else if (tag == 'A') {
    enclosed(p, "[", constant, true, "]");
  } else if (tag == 'T') {
    tuple(p, constant, true);
  } else if (tag == 'V') {
    descend(p, path, true);
    uint8_t form = next(p);
    if (form == 'T') enclosed(p, "(", constant, true, ")");
    if (form == 'S') enclosed(p, " { ", named_field, true, " }");
    if (form != 'T' && form != 'S' && form != 'U') fail(p);
  } else {
    fail(p);
  }
}

static void constant(parser *p, bool is_value) {
  uint8_t tag = next(p);
  if (tag == 'p') {
    put(p, "_");
  } else if (tag == 'B') {
    refer_back(p, constant, is_value);
  } else if (tag && strchr("bchtmyojaslxni", tag)) {
    scalar_constant(p, tag);
  } else if (tag == 'R' && takes(p, 'e')) {
    text_constant(p);
  } else {
    if (!is_value) put(p, "{");
    compound_constant(p, tag);
    if (!is_value) put(p, "}");
  }
}

bool td_demangle_rust_v0(td_buffer *out, td_bytes name) {
  if (!td_starts_with(name, TD_LITERAL("_R")) || !td_is_ascii(name)) return false;
  parser p = {.name = {name.data + 2, name.size - 2}, .out = out};
  descend(&p, path, true);
  if (is_in(peek(&p), 'A', 'Z')) skip(&p, path); /* The crate that instantiated it. */
  if (p.at < p.name.size && peek(&p) != '.') return false;
  put_bytes(&p, (td_bytes){p.name.data + p.at, p.name.size - p.at});
  return !p.has_failed;
}
