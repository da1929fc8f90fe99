/* A hash map from a pair of integers to an integer that is not 0. `{.heap = heap}` is an empty one. */
#ifndef TD_BASE_MAP_H
#define TD_BASE_MAP_H

#include "base/bytes.h"
#include "base/heap.h"

typedef struct td_map_slot {
  uint64_t first;
  uint64_t second;
  uint32_t value; /* 0 in a free slot. */
} td_map_slot;

typedef struct td_map {
  td_map_slot *slots;
  size_t slot_count; /* A power of two, at least twice `count`. */
  size_t count;
  td_heap *heap;
} td_map;

TD_INLINE size_t td_map_home(const td_map *map, uint64_t first, uint64_t second) {
  return (size_t)td_hash_word(td_hash_word(0, first), second) & (map->slot_count - 1);
}

/* The slot that has the key, or the free one where it would go. */
TD_INLINE td_map_slot *td_map_probe(const td_map *map, uint64_t first, uint64_t second) {
  for (size_t index = td_map_home(map, first, second);; index = (index + 1) & (map->slot_count - 1)) {
    td_map_slot *slot = &map->slots[index];
    if ((slot->first == first && slot->second == second) || slot->value == 0) return slot;
  }
}

/* 0 when the key is absent. */
TD_INLINE uint32_t td_map_get(const td_map *map, uint64_t first, uint64_t second) {
  return map->count ? td_map_probe(map, first, second)->value : 0;
}

/* A `value` of 0 removes the key. */
void td_map_set(td_map *map, uint64_t first, uint64_t second, uint32_t value);

void td_map_release(td_map *map);

#endif
