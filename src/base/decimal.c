#include "base/decimal.h"

#include <stdlib.h>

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
  uint64_t digits = spread_digits((uint32_t)value);
  unsigned leading_zeros = td_lowest_bit(digits | UINT64_C(1) << 56) / 8;
  return td_store_u64(to, (digits | ZEROS) >> 8 * leading_zeros) - leading_zeros;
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
  return to + td_highest_bit(digits) / 8 + 1;
}

static int64_t parse_exponent(const uint8_t *at, const uint8_t *end) {
  bool is_negative = at < end && *at == '-';
  int64_t exponent = 0;
  for (; at < end; at++) {
    if (*at >= '0' && exponent < INT32_MAX) exponent = exponent * 10 + (*at - '0');
  }
  return is_negative ? -exponent : exponent;
}

double td_parse_double(td_bytes number) {
  /* A tie between two doubles has up to 767 digits. Past that it only matters whether any is not 0. */
  enum { MAX_DIGITS = 768, EXACT_DIGITS = 15, EXACT_POWER = 22 };
  uint8_t text[MAX_DIGITS + 2 + TD_NUMBER_ROOM];
  const uint8_t *at = number.data;
  const uint8_t *end = at + number.size;
  double sign = at < end && *at == '-' ? -1 : 1;
  size_t count = 0;
  int64_t exponent = 0;
  uint64_t mantissa = 0;
  for (bool in_fraction = false; at < end && (*at | 0x20) != 'e'; at++) {
    in_fraction |= *at == '.';
    if (*at < '0') continue;
    exponent -= in_fraction;
    if (count == 0 && *at == '0') continue;
    mantissa = mantissa * 10 + (uint64_t)(*at - '0');
    if (count < MAX_DIGITS || (count == MAX_DIGITS && *at != '0')) {
      text[count++] = *at;
    } else {
      exponent++;
    }
  }
  if (count == 0) return sign * 0.0;
  if (at < end) exponent += parse_exponent(at + 1, end);

  if (count <= EXACT_DIGITS && llabs(exponent) <= EXACT_POWER) {
    double power = 1;
    for (int64_t i = llabs(exponent); i > 0; i--) power *= 10;
    return sign * (exponent < 0 ? (double)mantissa / power : (double)mantissa * power);
  }
  /* Without a decimal point the locale plays no part. */
  text[count] = 'e';
  *td_format_int(text + count + 1, exponent) = 0;
  return sign * strtod((const char *)text, NULL);
}
