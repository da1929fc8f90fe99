/* Looks at 16 bytes at once: with WebAssembly's SIMD where there is some, and in plain C elsewhere.
 * Each function gives a bit for each byte, the first byte's lowest. All 16 bytes have to be readable. */
#ifndef TD_BASE_SIMD_H
#define TD_BASE_SIMD_H

#include "base/bytes.h"

#define TD_SIMD_BYTES 16

#ifdef __wasm_simd128__
#include <wasm_simd128.h>

TD_INLINE uint32_t td_simd_non_digits(const uint8_t *at) {
  v128_t values = wasm_i8x16_sub(wasm_v128_load(at), wasm_i8x16_const_splat('0'));
  return wasm_i8x16_bitmask(wasm_u8x16_add_sat(values, wasm_i8x16_const_splat(0x80 - 10)));
}

TD_INLINE uint32_t td_simd_equal(const uint8_t *at, uint8_t byte) {
  return wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(at), wasm_u8x16_splat(byte)));
}

/* Quotes, backslashes, control characters and all that is not ASCII. */
TD_INLINE uint32_t td_simd_special(const uint8_t *at) {
  v128_t bytes = wasm_v128_load(at);
  v128_t marks = wasm_v128_or(wasm_i8x16_eq(bytes, wasm_i8x16_const_splat('"')),
                              wasm_i8x16_eq(bytes, wasm_i8x16_const_splat('\\')));
  return wasm_i8x16_bitmask(wasm_v128_or(marks, wasm_i8x16_lt(bytes, wasm_i8x16_const_splat(' '))));
}

#else

TD_INLINE uint32_t td_simd_non_digits(const uint8_t *at) {
  uint32_t bits = 0;
  for (unsigned i = 0; i < TD_SIMD_BYTES; i++) bits |= (uint32_t)(at[i] < '0' || at[i] > '9') << i;
  return bits;
}

TD_INLINE uint32_t td_simd_equal(const uint8_t *at, uint8_t byte) {
  uint32_t bits = 0;
  for (unsigned i = 0; i < TD_SIMD_BYTES; i++) bits |= (uint32_t)(at[i] == byte) << i;
  return bits;
}

TD_INLINE uint32_t td_simd_special(const uint8_t *at) {
  uint32_t bits = 0;
  for (unsigned i = 0; i < TD_SIMD_BYTES; i++)
    bits |= (uint32_t)(at[i] == '"' || at[i] == '\\' || at[i] < ' ' || at[i] >= 0x80) << i;
  return bits;
}

#endif

/* The index of the first `byte`, or the size of `text` if it has none. It reads only inside `text`. */
TD_INLINE size_t td_find_byte(td_bytes text, uint8_t byte) {
  size_t at = 0;
  for (; text.size - at >= TD_SIMD_BYTES; at += TD_SIMD_BYTES) {
    uint32_t found = td_simd_equal(text.data + at, byte);
    if (found) return at + td_lowest_bit(found);
  }
  while (at < text.size && text.data[at] != byte) at++;
  return at;
}

#endif
