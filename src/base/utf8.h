/* Checks, repairs and encodes UTF-8. */
#ifndef TD_BASE_UTF8_H
#define TD_BASE_UTF8_H

#include "base/buffer.h"

TD_INLINE bool td_is_ascii(td_bytes text) {
  if (text.size <= 8) return !(td_short_word(text) & 0x8080808080808080U);
  uint64_t all = td_load_u64(text.data + text.size - 8);
  for (size_t at = 0; at + 8 < text.size; at += 8) all |= td_load_u64(text.data + at);
  return !(all & 0x8080808080808080U);
}

bool td_utf8_is_valid(td_bytes text);

/* Appends `text` with U+FFFD for each maximal invalid subsequence, as TextDecoder does. */
void td_utf8_repair(td_buffer *out, td_bytes text);

/* Writes 1 to 4 bytes and returns their end. Surrogates and values past U+10FFFF become U+FFFD. */
uint8_t *td_utf8_encode(uint8_t *to, uint32_t code_point);

/* The longest start of a valid `text` that has at most `limit` bytes and ends with a whole character. */
td_bytes td_utf8_truncate(td_bytes text, size_t limit);

#endif
