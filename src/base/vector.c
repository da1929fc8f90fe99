#include "base/vector.h"

#include <string.h>

void *td_grow(td_heap *heap, void *items, size_t *capacity, size_t wanted, size_t item_size) {
  /* Each step copies all items to pages that are new. In the middle sizes, room that stays unused is cheaper.
   */
  size_t bytes = *capacity * item_size;
  size_t step = bytes >= (32 << 10) && bytes < (4 << 20) ? 3 * *capacity : *capacity / 2 + 4;
  size_t grown = TD_MAX(wanted, *capacity + step);
  items = td_resize(heap, items, grown, item_size);
  *capacity = grown;
  return items;
}

void *td_cover(td_heap *heap, void *items, size_t *count, size_t *capacity, size_t index, size_t item_size) {
  if (index == SIZE_MAX) td_fail_out_of_memory(heap);
  if (index >= *capacity) items = td_grow(heap, items, capacity, index + 1, item_size);
  memset((char *)items + *count * item_size, 0, (index + 1 - *count) * item_size);
  *count = index + 1;
  return items;
}
