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

typedef struct td_strings {
  td_buffer text;
  TD_VECTOR(td_string_entry) entries; /* By id. */
  TD_VECTOR(td_string) free_ids;
  td_string *slots; /* Open addressing; 0 is a free slot. */
  uint32_t slot_mask;
  uint32_t generation; /* Counts sweeps. After one, an id that was not held can mean another text. */
  size_t sweep_at;
  td_buffer repaired;
} td_strings;

void td_strings_init(td_strings *strings, td_heap *heap);
td_string td_strings_insert(td_strings *strings, td_bytes text, uint32_t hash);

/* Valid until the next string is interned. Empty for id 0. */
TD_INLINE td_bytes td_strings_get(const td_strings *strings, td_string id) {
  const td_string_entry *entry = &strings->entries.at[id];
  return (td_bytes){strings->text.data + entry->offset, entry->size};
}

/* The inline form of td_intern, for a format's innermost loop. */
TD_INLINE td_string td_intern_inline(td_strings *strings, td_bytes text) {
  uint32_t hash = (uint32_t)td_hash_bytes(text);
  for (uint32_t index = hash;; index++) {
    td_string id = strings->slots[index & strings->slot_mask];
    if (TD_UNLIKELY(id == 0)) return td_strings_insert(strings, text, hash);
    if (strings->entries.at[id].hash == hash && td_bytes_equal(td_strings_get(strings, id), text)) return id;
  }
}

/* Never 0. Invalid UTF-8 is repaired. `text` must not point into the table itself. */
td_string td_intern(td_strings *strings, td_bytes text);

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
