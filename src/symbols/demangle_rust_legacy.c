/* Rust's first scheme: a nested C++ name with escapes in its parts, the last of which is a hash. */
#include "base/decimal.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "symbols/demangle.h"

#define HASH_DIGITS 16

static bool take_part(td_bytes *rest, td_bytes *part) {
  size_t digits = 0;
  size_t size = 0;
  for (; digits < rest->size && rest->data[digits] >= '0' && rest->data[digits] <= '9' && size <= rest->size;
       digits++)
    size = 10 * size + (size_t)(rest->data[digits] - '0');
  if (size == 0 || size > rest->size - digits) return false;
  *part = (td_bytes){rest->data + digits, size};
  td_bytes_advance(rest, digits + size);
  return true;
}

/* Of up to 7 digits; more only have to be valid. -1 if they are not. */
static int32_t hex_value(td_bytes digits) {
  int32_t value = 0;
  for (size_t i = 0; i < digits.size; i++) {
    if (td_hex_digit(digits.data[i]) < 0) return -1;
    if (i < 7) value = value << 4 | td_hex_digit(digits.data[i]);
  }
  return value;
}

static bool is_hash(td_bytes part) {
  return part.size == 1 + HASH_DIGITS && part.data[0] == 'h' &&
         hex_value((td_bytes){part.data + 1, HASH_DIGITS}) >= 0;
}

/* The character that "$code$" stands for; 0 or less for none. */
static int32_t unescape(td_bytes code) {
  static const char *const escapes[] = {"@SP", "*BP", "&RF", "<LT", ">GT", "(LP", ")RP", ",C"};
  for (size_t i = 0; i < TD_COUNT(escapes); i++) {
    if (td_bytes_equal(code, td_bytes_of(escapes[i] + 1))) return escapes[i][0];
  }
  int32_t character =
      code.size > 1 && code.data[0] == 'u' ? hex_value((td_bytes){code.data + 1, code.size - 1}) : 0;
  return character >= ' ' && character <= 0x10ffff ? character : 0;
}

static void put_part(td_buffer *out, td_bytes part) {
  if (td_starts_with(part, TD_LITERAL("_$"))) td_bytes_advance(&part, 1);
  while (part.size > 0) {
    td_bytes code = {part.data + 1, part.size - 1};
    code.size = part.data[0] == '$' ? td_find_byte(code, '$') : 0;
    if (code.size + 2 <= part.size && unescape(code) > 0) {
      td_buffer_commit(out, td_utf8_encode(td_buffer_room(out, 4), (uint32_t)unescape(code)));
      td_bytes_advance(&part, code.size + 2);
    } else if (td_starts_with(part, TD_LITERAL(".."))) {
      TD_PUT(out, "::");
      td_bytes_advance(&part, 2);
    } else {
      td_buffer_add_byte(out, part.data[0]);
      td_bytes_advance(&part, 1);
    }
  }
}

bool td_demangle_rust_legacy(td_buffer *out, td_bytes name) {
  if (!td_starts_with(name, TD_LITERAL("_ZN"))) return false;
  td_bytes_advance(&name, 3);
  bool is_first = true;
  for (td_bytes part; take_part(&name, &part); is_first = false) {
    if (is_hash(part) && td_starts_with(name, TD_LITERAL("E"))) {
      td_bytes_advance(&name, 1);
      td_buffer_add(out, name);
      return !is_first && (name.size == 0 || name.data[0] == '.');
    }
    if (!is_first) TD_PUT(out, "::");
    put_part(out, part);
  }
  return false;
}
