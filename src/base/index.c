#include "base/index.h"

void td_index_grow(td_index *index) {
  td_index old = *index;
  size_t slot_count = TD_MAX(old.slot_count * 2, 16);
  index->slots = td_alloc(index->heap, slot_count, sizeof *index->slots);
  index->slot_count = slot_count;
  for (size_t i = 0; i < old.slot_count; i++) {
    if (old.slots[i].id == 0) continue;
    size_t place = old.slots[i].hash;
    while (index->slots[place & (slot_count - 1)].id) place++;
    index->slots[place & (slot_count - 1)] = old.slots[i];
  }
  td_free(index->heap, old.slots);
}

void td_index_release(td_index *index) {
  td_free(index->heap, index->slots);
  *index = (td_index){.heap = index->heap};
}
