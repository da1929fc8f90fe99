/* Gives each distinct text a small id. A text stays while it is held; the others go at the next sweep,
 * so that a trace whose names are all different still decodes in bounded memory. */
#ifndef TD_BASE_STRING_TABLE_H
#define TD_BASE_STRING_TABLE_H

#include <tracedrop/batch.h>

#include "base/buffer.h"
#include "base/vector.h"

typedef struct td_string_entry {
  uint32_t offset;
  uint32_t size;
  uint32_t hash;
  uint32_t holds;
} td_string_entry;

#define TD_SHORT_STRING_BYTES 32
#define TD_SHORT_STRING_BITS 11

/* A recent short text, filled up with zeros. */
typedef struct td_short_string {
  uint64_t words[TD_SHORT_STRING_BYTES / 8];
  uint32_t size_plus_one; /* 0 in an unused entry. */
  td_string id;
} td_short_string;

typedef struct td_strings {
  td_buffer text;
  TD_VECTOR(td_string_entry) entries; /* By id. */
  TD_VECTOR(td_string) free_ids;
  td_string *slots; /* Open addressing; 0 is a free slot. */
  uint32_t slot_mask;
  uint32_t generation; /* Counts sweeps. After one, an id that was not held can mean another text. */
  size_t sweep_at;
  td_buffer repaired;
  td_short_string *recent;
} td_strings;

void td_strings_init(td_strings *strings, td_heap *heap);

/* Valid until the next string is interned. Empty for id 0. */
TD_INLINE td_bytes td_strings_get(const td_strings *strings, td_string id) {
  const td_string_entry *entry = &strings->entries.at[id];
  return (td_bytes){strings->text.data + entry->offset, entry->size};
}

/* Never 0. Invalid UTF-8 is repaired. `text` must not point into the table itself. */
td_string td_intern(td_strings *strings, td_bytes text);

/* The same for a text that TD_SHORT_STRING_BYTES can be read from, as in a format's window. It finds a short
 * name with no branch on its size, which the processor would mispredict. */
TD_INLINE td_string td_intern_inline(td_strings *strings, td_bytes text) {
  static const uint64_t ones_then_zeros[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  if (TD_UNLIKELY(text.size > TD_SHORT_STRING_BYTES)) return td_intern(strings, text);
  const uint8_t *mask = (const uint8_t *)ones_then_zeros + TD_SHORT_STRING_BYTES - text.size;
  uint64_t a = td_load_u64(text.data) & td_load_u64(mask);
  uint64_t b = td_load_u64(text.data + 8) & td_load_u64(mask + 8);
  uint64_t c = td_load_u64(text.data + 16) & td_load_u64(mask + 16);
  uint64_t d = td_load_u64(text.data + 24) & td_load_u64(mask + 24);
  uint64_t hash = (a ^ c >> 3) * 0x9e3779b97f4a7c15U + (b ^ d >> 5 ^ c) * 0xc2b2ae3d27d4eb4fU;
  td_short_string *recent = &strings->recent[hash >> (64 - TD_SHORT_STRING_BITS)];
  uint64_t difference =
      (a ^ recent->words[0]) | (b ^ recent->words[1]) | (c ^ recent->words[2]) | (d ^ recent->words[3]);
  if (TD_UNLIKELY(difference != 0 || recent->size_plus_one != text.size + 1)) {
    td_string id = td_intern(strings, text);
    *recent = (td_short_string){{a, b, c, d}, (uint32_t)text.size + 1, id};
  }
  return recent->id;
}

/* Keeps the text, under the same id, until a matching release. Returns `id`. */
TD_INLINE td_string td_strings_hold(td_strings *strings, td_string id) {
  strings->entries.at[id].holds++;
  return id;
}

TD_INLINE void td_strings_release(td_strings *strings, td_string id) {
  strings->entries.at[id].holds--;
}

/* Keeps the text for good. Returns `id`. */
TD_INLINE td_string td_strings_pin(td_strings *strings, td_string id) {
  strings->entries.at[id].holds |= 1U << 31;
  return id;
}

bool td_strings_need_sweep(const td_strings *strings);
void td_strings_sweep(td_strings *strings);

/* A value for each string id, 0 at first, that forgets all when ids may have changed their meaning. */
typedef struct td_string_cache {
  TD_VECTOR(uint32_t) values;
  uint32_t generation;
} td_string_cache;

/* Call before each batch; then `values.at` covers every id. Returns true if the cache was emptied. */
bool td_string_cache_sync(td_string_cache *cache, td_heap *heap, const td_strings *strings);

#endif
