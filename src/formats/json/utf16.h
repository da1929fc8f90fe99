/* JSON in UTF-16, as a redirect in Windows PowerShell writes it. */
#ifndef TD_FORMATS_JSON_UTF16_H
#define TD_FORMATS_JSON_UTF16_H

#include "base/buffer.h"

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
