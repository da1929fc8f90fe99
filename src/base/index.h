/* A hash table of ids, for items that hold their own keys. It is a third of the size of a td_map, which
 * counts where there are too many items for the cache. `{.heap = heap}` is an empty one.
 *
 *   td_index_slot *slot = td_index_first(index, hash);
 *   while (slot->id && !is_wanted(slot->id)) slot = td_index_next(index, slot, hash);
 *   if (!slot->id) td_index_fill(index, slot, hash, new_id);
 */
#ifndef TD_BASE_INDEX_H
#define TD_BASE_INDEX_H

#include "base/bytes.h"
#include "base/heap.h"

typedef struct td_index_slot {
  uint32_t hash;
  uint32_t id; /* 0 in a free slot. */
} td_index_slot;

typedef struct td_index {
  td_index_slot *slots;
  size_t slot_count; /* A power of two, more than twice `count`. */
  size_t count;
  td_heap *heap;
} td_index;

void td_index_grow(td_index *index);
void td_index_release(td_index *index);

TD_INLINE uint32_t td_index_hash(uint64_t first, uint64_t second) {
  return (uint32_t)td_hash_word(td_hash_word(0, first), second);
}

TD_INLINE td_index_slot *td_index_from(const td_index *index, size_t place, uint32_t hash) {
  for (;; place++) {
    td_index_slot *slot = &index->slots[place & (index->slot_count - 1)];
    if (slot->hash == hash || slot->id == 0) return slot;
  }
}

/* These two give a slot that has this hash, or the free one where the search ends. */
TD_INLINE td_index_slot *td_index_first(td_index *index, uint32_t hash) {
  if (TD_UNLIKELY(2 * index->count >= index->slot_count)) td_index_grow(index);
  return td_index_from(index, hash, hash);
}

TD_INLINE td_index_slot *td_index_next(const td_index *index, const td_index_slot *slot, uint32_t hash) {
  return td_index_from(index, (size_t)(slot - index->slots) + 1, hash);
}

TD_INLINE void td_index_fill(td_index *index, td_index_slot *slot, uint32_t hash, uint32_t id) {
  index->count += slot->id == 0;
  *slot = (td_index_slot){hash, id};
}

#endif
