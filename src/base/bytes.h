/* Unaligned little-endian access, and the copying, comparing and hashing of short runs of bytes. */
#ifndef TD_BASE_BYTES_H
#define TD_BASE_BYTES_H

#include <string.h>
#include <tracedrop/common.h>

#include "base/compiler.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tracedrop needs a little-endian machine"
#endif

#define TD_LITERAL(text) ((td_bytes){(const uint8_t *)("" text), sizeof(text) - 1})

TD_INLINE td_bytes td_bytes_of(const char *text) {
  return (td_bytes){(const uint8_t *)text, strlen(text)};
}

TD_INLINE td_bytes td_bytes_between(const uint8_t *start, const uint8_t *end) {
  return (td_bytes){start, (size_t)(end - start)};
}

TD_INLINE void td_bytes_advance(td_bytes *bytes, size_t count) {
  if (count == 0) return; /* An empty view may be NULL. */
  bytes->data += count;
  bytes->size -= count;
}

/* The text in a field of fixed size: all of it, or what precedes its first NUL. */
TD_INLINE td_bytes td_bytes_until_nul(const uint8_t *field, size_t size) {
  const uint8_t *nul = memchr(field, 0, size);
  return (td_bytes){field, nul ? (size_t)(nul - field) : size};
}

#define TD_DEFINE_ACCESS(name, type)                            \
  TD_INLINE type td_load_##name(const uint8_t *at) {            \
    type value;                                                 \
    memcpy(&value, at, sizeof value);                           \
    return value;                                               \
  }                                                             \
  TD_INLINE uint8_t *td_store_##name(uint8_t *at, type value) { \
    memcpy(at, &value, sizeof value);                           \
    return at + sizeof value;                                   \
  }

/* td_load_u32(at) reads a value; td_store_u32(at, value) writes one and returns the position behind it. */
TD_DEFINE_ACCESS(u16, uint16_t)
TD_DEFINE_ACCESS(u32, uint32_t)
TD_DEFINE_ACCESS(u64, uint64_t)
TD_DEFINE_ACCESS(i64, int64_t)
TD_DEFINE_ACCESS(f32, float)
TD_DEFINE_ACCESS(f64, double)

/* The low `count` bits, for `count` from 1 to 64. */
TD_INLINE uint64_t td_low_bits(uint64_t value, unsigned count) {
  return value & (UINT64_MAX >> (64 - count));
}

/* Reverses the order of the low `size` bytes, for `size` from 1 to 8. */
TD_INLINE uint64_t td_swap_bytes(uint64_t value, unsigned size) {
  value = (value & 0x00ff00ff00ff00ffU) << 8 | (value >> 8 & 0x00ff00ff00ff00ffU);
  value = (value & 0x0000ffff0000ffffU) << 16 | (value >> 16 & 0x0000ffff0000ffffU);
  return (value << 32 | value >> 32) >> (64 - 8 * size);
}

/* Returns the position behind the copy. WebAssembly's own copy is a call out of the module, which costs
 * more than a short text takes to move. */
TD_INLINE uint8_t *td_copy(uint8_t *to, td_bytes from) {
  size_t size = from.size;
  if (size > 32) {
    memcpy(to, from.data, size);
  } else if (size >= 16) {
    memcpy(to, from.data, 16);
    memcpy(to + size - 16, from.data + size - 16, 16);
  } else if (size >= 8) {
    memcpy(to, from.data, 8);
    memcpy(to + size - 8, from.data + size - 8, 8);
  } else if (size >= 4) {
    memcpy(to, from.data, 4);
    memcpy(to + size - 4, from.data + size - 4, 4);
  } else if (size > 0) {
    to[0] = from.data[0];
    to[size / 2] = from.data[size / 2];
    to[size - 1] = from.data[size - 1];
  }
  return to + size;
}

/* Packs a text of up to 8 bytes into a word that differs for any two texts of the same size. */
TD_INLINE uint64_t td_short_word(td_bytes text) {
  if (text.size >= 4) return td_load_u32(text.data) | (uint64_t)td_load_u32(text.data + text.size - 4) << 32;
  if (text.size == 0) return 0;
  return text.data[0] | (uint32_t)text.data[text.size / 2] << 8 | (uint32_t)text.data[text.size - 1] << 16;
}

TD_INLINE bool td_bytes_equal(td_bytes a, td_bytes b) {
  if (a.size != b.size) return false;
  if (a.size <= 8) return td_short_word(a) == td_short_word(b);
  size_t last = a.size - 8;
  for (size_t at = 0; at < last; at += 8) {
    if (td_load_u64(a.data + at) != td_load_u64(b.data + at)) return false;
  }
  return td_load_u64(a.data + last) == td_load_u64(b.data + last);
}

TD_INLINE bool td_starts_with(td_bytes bytes, td_bytes prefix) {
  return bytes.size >= prefix.size && td_bytes_equal((td_bytes){bytes.data, prefix.size}, prefix);
}

TD_INLINE bool td_ends_with(td_bytes bytes, td_bytes suffix) {
  if (bytes.size < suffix.size) return false;
  td_bytes_advance(&bytes, bytes.size - suffix.size);
  return td_bytes_equal(bytes, suffix);
}

TD_INLINE uint64_t td_hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 32;
}

TD_INLINE uint64_t td_hash_bytes(td_bytes bytes) {
  uint64_t hash = bytes.size;
  if (bytes.size <= 8) return td_hash_word(td_hash_word(hash, td_short_word(bytes)), 0);
  size_t last = bytes.size - 8;
  for (size_t at = 0; at < last; at += 8) hash = td_hash_word(hash, td_load_u64(bytes.data + at));
  return td_hash_word(td_hash_word(hash, td_load_u64(bytes.data + last)), 0);
}

#endif
