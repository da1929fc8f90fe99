/* Numbers as text. Each td_format_ function needs TD_NUMBER_ROOM bytes, and returns the end of its text. */
#ifndef TD_BASE_DECIMAL_H
#define TD_BASE_DECIMAL_H

#include "base/bytes.h"

#define TD_NUMBER_ROOM 40

/* Integers past this lose digits in a double, so records give them as strings. */
#define TD_MAX_SAFE_INTEGER (INT64_C(1) << 53)

uint8_t *td_format_uint(uint8_t *to, uint64_t value);
uint8_t *td_format_int(uint8_t *to, int64_t value);

/* Lower-case digits with no prefix, padded with zeros to `width`. */
uint8_t *td_format_hex(uint8_t *to, uint64_t value, unsigned width);

/* Nanoseconds as microseconds, exactly and with no trailing zeros. */
uint8_t *td_format_micros(uint8_t *to, int64_t nanoseconds);

/* A JSON number that reads back as the same finite double. It is the shortest one in nearly all cases. */
uint8_t *td_format_double(uint8_t *to, double value);

/* The value of a hexadecimal digit in either case, or -1. */
TD_INLINE int td_hex_digit(uint8_t character) {
  if (character >= '0' && character <= '9') return character - '0';
  uint8_t letter = character | 0x20;
  return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* The double nearest to a valid JSON number, in any locale. */
double td_parse_double(td_bytes number);

#endif
