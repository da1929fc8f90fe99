#include "base/utf8.h"

#define REPLACEMENT 0xfffdU

/* The size of the character at the front of `text`, or of the invalid subsequence there. */
static size_t measure(td_bytes text, bool *valid) {
  uint8_t lead = text.data[0];
  *valid = lead < 0x80;
  if (lead < 0xc2 || lead > 0xf4) return 1;
  size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  /* The range of the second byte rules out overlong forms, surrogates and values past U+10FFFF. */
  uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  for (size_t i = 1; i < size; i++, low = 0x80, high = 0xbf) {
    if (i == text.size || text.data[i] < low || text.data[i] > high) return i;
  }
  *valid = true;
  return size;
}

bool td_utf8_is_valid(td_bytes text) {
  if (td_is_ascii(text)) return true;
  bool valid = true;
  while (valid && text.size > 0) td_bytes_advance(&text, measure(text, &valid));
  return valid;
}

void td_utf8_repair(td_buffer *out, td_bytes text) {
  while (text.size > 0) {
    bool valid;
    size_t size = measure(text, &valid);
    uint8_t *to = td_buffer_room(out, 4);
    td_buffer_commit(out, valid ? td_copy(to, (td_bytes){text.data, size}) : td_utf8_encode(to, REPLACEMENT));
    td_bytes_advance(&text, size);
  }
}

uint8_t *td_utf8_encode(uint8_t *to, uint32_t code_point) {
  if (code_point > 0x10ffff || (code_point >= 0xd800 && code_point <= 0xdfff)) code_point = REPLACEMENT;
  if (code_point < 0x80) {
    *to = (uint8_t)code_point;
    return to + 1;
  }
  unsigned following = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  *to++ = (uint8_t)(0xff80U >> following | code_point >> 6 * following);
  while (following-- > 0) *to++ = (uint8_t)(0x80 | (code_point >> 6 * following & 0x3f));
  return to;
}

td_bytes td_utf8_truncate(td_bytes text, size_t limit) {
  if (text.size <= limit) return text;
  while (limit > 0 && (text.data[limit] & 0xc0) == 0x80) limit--;
  return (td_bytes){text.data, limit};
}
