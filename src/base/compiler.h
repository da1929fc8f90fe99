/* Hints for compilers that take them. The code is plain C11 without them. */
#ifndef TD_BASE_COMPILER_H
#define TD_BASE_COMPILER_H

#include <stdint.h>

#ifdef __GNUC__
#define TD_INLINE static inline __attribute__((always_inline))
#define TD_NOINLINE __attribute__((noinline))
#define TD_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TD_PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#else
#define TD_INLINE static inline
#define TD_NOINLINE
#define TD_UNLIKELY(condition) (condition)
#define TD_PRINTF(format_index)
#endif

#define TD_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TD_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TD_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The index of the lowest set bit. `bits` is not 0. */
TD_INLINE unsigned td_lowest_bit(uint64_t bits) {
#ifdef __GNUC__
  return (unsigned)__builtin_ctzll(bits);
#else
  unsigned index = 0;
  while (!(bits >> index & 1)) index++;
  return index;
#endif
}

/* The index of the highest set bit. `bits` is not 0. */
TD_INLINE unsigned td_highest_bit(uint64_t bits) {
#ifdef __GNUC__
  return 63 - (unsigned)__builtin_clzll(bits);
#else
  unsigned index = 63;
  while (!(bits >> index)) index--;
  return index;
#endif
}

#endif
