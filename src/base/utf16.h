/* UTF-16, and the byte-order marks that tell it from UTF-8. */
#ifndef TD_BASE_UTF16_H
#define TD_BASE_UTF16_H

#include "base/buffer.h"

#define TD_UTF8_BOM TD_LITERAL("\xef\xbb\xbf")

TD_INLINE bool td_is_high_surrogate(uint32_t unit) {
  return (unit & 0xfc00) == 0xd800;
}

TD_INLINE bool td_is_low_surrogate(uint32_t unit) {
  return (unit & 0xfc00) == 0xdc00;
}

TD_INLINE uint32_t td_join_surrogates(uint32_t high, uint32_t low) {
  return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

typedef struct td_encoding {
  bool is_utf16;
  bool is_big_endian;
  uint8_t mark_size; /* Of the byte-order mark; 0 where there is none. */
} td_encoding;

/* For a text whose first character, after any mark, is ASCII. */
td_encoding td_detect_encoding(td_bytes head);

/* Appends the whole characters at the front of `text` as UTF-8, and returns the number of bytes they took.
 * `to` needs room for 3 bytes for every 2. */
size_t td_utf16_convert(uint8_t **to, td_bytes text, bool is_big_endian);

/* The number of bytes that valid UTF-8 takes as UTF-16. */
size_t td_utf16_size(td_bytes text);

#endif
