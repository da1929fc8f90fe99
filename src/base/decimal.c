#include "base/decimal.h"

#define EIGHT_DIGITS 100000000U
#define ZEROS 0x3030303030303030U

/* The eight digits of `value`, one a byte, in the order of text. Each step divides all lanes at once. */
TD_INLINE uint64_t spread_digits(uint32_t value) {
  uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
  uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007fU;
  uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
  uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000fU;
  return tens | (twos - 10 * tens) << 8;
}

uint8_t *td_format_uint(uint8_t *to, uint64_t value) {
  if (value >= EIGHT_DIGITS) {
    to = td_format_uint(to, value / EIGHT_DIGITS);
    return td_store_u64(to, spread_digits((uint32_t)(value % EIGHT_DIGITS)) | ZEROS);
  }
  /* Branches give the length long before the digits are known, and all that is written next waits for it. */
  uint32_t small = (uint32_t)value;
  unsigned count = small < 10000 ? (small < 100 ? 1U + (small >= 10) : 3U + (small >= 1000))
                                 : (small < 1000000 ? 5U + (small >= 100000) : 7U + (small >= 10000000));
  td_store_u64(to, (spread_digits(small) | ZEROS) >> (64 - 8 * count));
  return to + count;
}

TD_INLINE uint64_t take_sign(uint8_t **to, int64_t value) {
  if (value >= 0) return (uint64_t)value;
  *(*to)++ = '-';
  return 0 - (uint64_t)value;
}

uint8_t *td_format_int(uint8_t *to, int64_t value) {
  uint64_t magnitude = take_sign(&to, value);
  return td_format_uint(to, magnitude);
}

uint8_t *td_format_hex(uint8_t *to, uint64_t value, unsigned width) {
  unsigned count = TD_MAX(width, td_highest_bit(value | 1) / 4 + 1);
  while (count-- > 0) *to++ = (uint8_t) "0123456789abcdef"[value >> 4 * count & 15];
  return to;
}

uint8_t *td_format_micros(uint8_t *to, int64_t nanoseconds) {
  uint64_t magnitude = take_sign(&to, nanoseconds);
  to = td_format_uint(to, magnitude / 1000);
  uint32_t rest = (uint32_t)(magnitude % 1000);
  if (rest == 0) return to;
  uint32_t digits = rest / 100 << 8 | rest / 10 % 10 << 16 | rest % 10 << 24;
  td_store_u32(to, digits | 0x30303000U | '.');
  return to + 4 - (rest % 10 == 0) - (rest % 100 == 0);
}
