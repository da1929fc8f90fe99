/* The values of numbers. Times go straight to integer nanoseconds: those since 1970 have more digits than a
 * double. */
#ifndef TD_SYNTAX_JSON_NUMBER_H
#define TD_SYNTAX_JSON_NUMBER_H

#include "model/bounds.h"
#include "syntax/json_reader.h"

/* The power of ten that makes nanoseconds of a unit. */
enum { TD_NANOS = 0, TD_MICROS = 3, TD_MILLIS = 6, TD_SECONDS = 9 };

/* The nearest integer to a valid JSON number times 10^`power`. Returns false if it had to be clamped to
 * TD_MAX_TIME. */
bool td_json_scale(td_bytes number, int power, int64_t *scaled);

/* The number of digits at `at`, up to TD_SIMD_BYTES. */
TD_INLINE unsigned td_count_digits(const uint8_t *at) {
  return td_lowest_bit(td_simd_non_digits(at) | 1U << TD_SIMD_BYTES);
}

/* The value of the first `count` digits in a word, for `count` from 1 to 8. */
TD_INLINE uint64_t td_word_digits(uint64_t word, unsigned count) {
  word = word << (64 - 8 * count) & 0x0f0f0f0f0f0f0f0fU;
  word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ffU;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffffU;
  return (word * (UINT64_C(10000) << 32 | 1)) >> 32;
}

/* The same for the digits at `at`, from 1 to 16. */
TD_INLINE uint64_t td_digits_value(const uint8_t *at, unsigned count) {
  if (count <= 8) return td_word_digits(td_load_u64(at), count);
  return td_word_digits(td_load_u64(at), count - 8) * 100000000 +
         td_word_digits(td_load_u64(at + count - 8), 8);
}

/* The td_quick_ functions read the usual start of a number, and return its end, or NULL. The value is only
 * right if the number does end there. */

TD_INLINE const uint8_t *td_quick_natural(const uint8_t *at, int64_t *value) {
  unsigned count = td_count_digits(at);
  if (count == 0 || (count > 1 && *at == '0')) return NULL;
  *value = (int64_t)td_digits_value(at, count);
  return at + count;
}

/* With more than 15 digits, the last bit can be off. */
TD_INLINE const uint8_t *td_quick_real(const uint8_t *at, double *value) {
  static const double powers[] = {1,   1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7, 1e8,
                                  1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
  int64_t whole;
  const uint8_t *end = td_quick_natural(at + (*at == '-'), &whole);
  if (!end) return NULL;
  *value = (double)whole;
  if (*end == '.') {
    unsigned count = td_count_digits(++end);
    if (count == 0 || end + count - at > 19) return NULL;
    *value = (double)(whole * (int64_t)powers[count] + (int64_t)td_digits_value(end, count)) / powers[count];
    end += count;
  }
  if (*at == '-') *value = -*value;
  return end;
}

TD_INLINE const uint8_t *td_quick_micros(const uint8_t *at, int64_t *ns) {
  int64_t whole;
  at = td_quick_natural(at, &whole);
  if (!at || whole >= TD_MAX_TIME / 1000) return NULL;
  *ns = whole * 1000;
  if (*at != '.') return at;
  unsigned count = td_count_digits(++at);
  if (count == 0) return NULL;
  uint64_t tenths_of_ns = td_word_digits(td_low_bits(td_load_u32(at), 8 * TD_MIN(count, 4)), 4);
  *ns += ((uint32_t)tenths_of_ns + 5) / 10;
  for (at += count; td_json_is_digit(*at);) at++;
  return at;
}

/* Whether the reader's last token is a number, perhaps in quotes. */
bool td_json_is_numeric(const td_json_reader *reader, td_json_token token);

/* The value of a reader's number: as td_quick_real gives it, where that can. */
double td_json_real(td_bytes number);

#define TD_NO_INDEX UINT32_MAX

/* TD_NO_INDEX for NaN, and for any other number that is no index. */
TD_INLINE uint32_t td_index_of(double number) {
  return number >= 0 && number < TD_NO_INDEX && (uint32_t)number == number ? (uint32_t)number : TD_NO_INDEX;
}

/* 0 for what is no line of a file. */
TD_INLINE uint32_t td_line_of(double number) {
  return number >= 1 && number <= INT32_MAX ? (uint32_t)number : 0;
}

#endif
