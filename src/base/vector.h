/* Growing arrays of any type. All zeros is an empty vector. */
#ifndef TD_BASE_VECTOR_H
#define TD_BASE_VECTOR_H

#include "base/heap.h"

#define TD_VECTOR(type) \
  struct {              \
    type *at;           \
    size_t count;       \
    size_t capacity;    \
  }

#define TD_RESERVE(heap, vector, wanted)                                                              \
  do {                                                                                                \
    if (TD_UNLIKELY((vector)->capacity < (wanted)))                                                   \
      (vector)->at = td_grow(heap, (vector)->at, &(vector)->capacity, wanted, sizeof(vector)->at[0]); \
  } while (0)

#define TD_PUSH(heap, vector, ...)                 \
  do {                                             \
    TD_RESERVE(heap, vector, (vector)->count + 1); \
    (vector)->at[(vector)->count] = (__VA_ARGS__); \
    (vector)->count++;                             \
  } while (0)

/* Makes `index` valid. New items are all zeros. */
#define TD_COVER(heap, vector, index)                                                                        \
  do {                                                                                                       \
    if (TD_UNLIKELY((index) >= (vector)->count))                                                             \
      (vector)->at =                                                                                         \
          td_cover(heap, (vector)->at, &(vector)->count, &(vector)->capacity, index, sizeof(vector)->at[0]); \
  } while (0)

#define TD_RELEASE(heap, vector)              \
  do {                                        \
    td_free(heap, (vector)->at);              \
    (vector)->at = NULL;                      \
    (vector)->count = (vector)->capacity = 0; \
  } while (0)

#define TD_LAST(vector) ((vector)->at[(vector)->count - 1])

void *td_grow(td_heap *heap, void *items, size_t *capacity, size_t wanted, size_t item_size);
void *td_cover(td_heap *heap, void *items, size_t *count, size_t *capacity, size_t index, size_t item_size);

#endif
