#include "base/map.h"

static void grow(td_map *map) {
  td_map old = *map;
  size_t slot_count = TD_MAX(old.slot_count * 2, 16);
  map->slots = td_alloc(map->heap, slot_count, sizeof *map->slots);
  map->slot_count = slot_count;
  for (size_t i = 0; i < old.slot_count; i++) {
    if (old.slots[i].value) *td_map_probe(map, old.slots[i].first, old.slots[i].second) = old.slots[i];
  }
  td_free(map->heap, old.slots);
}

/* Moves later slots of the same run back into the hole, so that lookups need no tombstones. */
static void vacate(td_map *map, size_t hole) {
  size_t mask = map->slot_count - 1;
  for (size_t next = (hole + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
    size_t home = td_map_home(map, map->slots[next].first, map->slots[next].second);
    if (((next - home) & mask) < ((next - hole) & mask)) continue;
    map->slots[hole] = map->slots[next];
    hole = next;
  }
  map->slots[hole].value = 0;
  map->count--;
}

void td_map_set(td_map *map, uint64_t first, uint64_t second, uint32_t value) {
  if (map->count * 2 >= map->slot_count) grow(map);
  td_map_slot *slot = td_map_probe(map, first, second);
  if (value) {
    map->count += slot->value == 0;
    *slot = (td_map_slot){first, second, value};
  } else if (slot->value) {
    vacate(map, (size_t)(slot - map->slots));
  }
}

void td_map_release(td_map *map) {
  td_free(map->heap, map->slots);
  *map = (td_map){.heap = map->heap};
}
