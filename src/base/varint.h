/* Unsigned LEB128: seven bits a byte, the lowest first. */
#ifndef TD_BASE_VARINT_H
#define TD_BASE_VARINT_H

#include "base/compiler.h"

#define TD_MAX_VARINT_BYTES 10

/* Returns the position behind the number. */
TD_INLINE uint8_t *td_store_varint(uint8_t *to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = (uint8_t)(value | 0x80);
  *to = (uint8_t)value;
  return to + 1;
}

#endif
