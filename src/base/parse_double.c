/* td_parse_double. The C library's strtod follows the locale, and in WebAssembly brings 128-bit floats along.
 */
#include <math.h>
#include <stdlib.h>

#include "base/decimal.h"

/* A tie between two doubles has up to 767 digits. Past that it only matters whether any is not 0. */
enum { MAX_DIGITS = 768, EXACT_DIGITS = 15, EXACT_POWER = 22, LARGEST_POWER = 309, SMALLEST_POWER = -324 };
enum { SIGNIFICAND_BITS = 53, LOWEST_BIT = -1074 };

/* Large enough for 10 to the power of MAX_DIGITS - SMALLEST_POWER, and a few shifts. */
typedef struct big_number {
  uint32_t words[120];
  size_t count; /* The highest is not 0. */
} big_number;

static void multiply_add(big_number *number, uint32_t factor, uint32_t addend) {
  uint64_t carry = addend;
  for (size_t i = 0; i < number->count; i++, carry >>= 32) {
    carry += (uint64_t)number->words[i] * factor;
    number->words[i] = (uint32_t)carry;
  }
  if (carry) number->words[number->count++] = (uint32_t)carry;
}

static void shift_left(big_number *number, int bits) {
  for (; bits > 0; bits -= 31) multiply_add(number, UINT32_C(1) << TD_MIN(bits, 31), 0);
}

static int bit_length(const big_number *number) {
  return 32 * ((int)number->count - 1) + (int)td_highest_bit(number->words[number->count - 1]) + 1;
}

static bool is_less(const big_number *a, const big_number *b) {
  if (a->count != b->count) return a->count < b->count;
  size_t i = a->count;
  while (i > 1 && a->words[i - 1] == b->words[i - 1]) i--;
  return a->words[i - 1] < b->words[i - 1];
}

/* One step of a long division: the quotient's next bit. */
static bool divide_bit(big_number *rest, const big_number *divisor) {
  bool bit = !is_less(rest, divisor);
  uint64_t borrow = 0;
  for (size_t i = 0; bit && i < rest->count; i++) {
    uint64_t difference = rest->words[i] - (i < divisor->count ? divisor->words[i] + borrow : borrow);
    rest->words[i] = (uint32_t)difference;
    borrow = difference >> 63;
  }
  while (rest->count > 0 && rest->words[rest->count - 1] == 0) rest->count--;
  shift_left(rest, 1);
  return bit;
}

/* The double nearest to `digits` * 10^`power`. */
static double divide_exactly(big_number *digits, int power) {
  big_number divisor = {{1}, 1};
  for (int i = abs(power); i > 0; i--) multiply_add(power > 0 ? digits : &divisor, 10, 0);
  int top_bit = bit_length(digits) - bit_length(&divisor);
  shift_left(top_bit > 0 ? &divisor : digits, abs(top_bit));
  if (is_less(digits, &divisor)) {
    shift_left(digits, 1);
    top_bit--;
  }
  int last_bit = TD_MAX(top_bit - SIGNIFICAND_BITS + 1, LOWEST_BIT);
  if (top_bit < last_bit - 1) return 0;
  uint64_t significand = 0;
  for (int bit = top_bit; bit >= last_bit; bit--)
    significand = 2 * significand + divide_bit(digits, &divisor);
  if (divide_bit(digits, &divisor) && (digits->count > 0 || significand % 2 == 1)) significand++;
  return ldexp((double)significand, last_bit);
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
  const uint8_t *at = number.data;
  const uint8_t *end = at + number.size;
  double sign = at < end && *at == '-' ? -1 : 1;
  big_number digits;
  digits.count = 0;
  int64_t count = 0;
  int64_t power = 0;
  for (bool in_fraction = false; at < end && (*at | 0x20) != 'e'; at++) {
    in_fraction |= *at == '.';
    if (*at < '0') continue;
    power -= in_fraction;
    if (count < MAX_DIGITS || (count == MAX_DIGITS && *at != '0')) {
      multiply_add(&digits, 10, (uint32_t)(*at - '0'));
      count += digits.count > 0;
    } else {
      power++;
    }
  }
  if (at < end) power += parse_exponent(at + 1, end);
  if (digits.count == 0 || count + power < SMALLEST_POWER) return sign * 0.0;
  if (count + power > LARGEST_POWER) return sign * INFINITY;
  if (count > EXACT_DIGITS || llabs(power) > EXACT_POWER) return sign * divide_exactly(&digits, (int)power);

  /* Both parts are exact, so one operation rounds correctly. */
  double whole = digits.words[0] + (digits.count > 1 ? digits.words[1] * 0x1p32 : 0);
  double scale = 1;
  for (int64_t i = llabs(power); i > 0; i--) scale *= 10;
  return sign * (power < 0 ? whole / scale : whole * scale);
}
