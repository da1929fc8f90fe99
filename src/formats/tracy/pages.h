/* Holds the tables that grow with the capture. They grow by pages, since moving one would for a while take
 * twice its size. All zeros is an empty table. */
#ifndef TD_FORMATS_TRACY_PAGES_H
#define TD_FORMATS_TRACY_PAGES_H

#include "base/vector.h"

#define TRACY_PAGE_BYTES ((size_t)192 << 10)

typedef struct tracy_page {
  uint8_t *data;
  size_t size;
} tracy_page;

typedef struct tracy_pages {
  TD_VECTOR(tracy_page) pages;
  size_t count; /* Of items. */
} tracy_pages;

/* Room for one more item, which stays where it is. An item larger than a page gets one of its own. */
void *td_tracy_pages_add(tracy_pages *table, td_heap *heap, size_t size);

void td_tracy_pages_release(tracy_pages *table, td_heap *heap);

/* For a table whose items all have this size. */
TD_INLINE void *tracy_pages_at(const tracy_pages *table, size_t index, size_t size) {
  size_t per_page = TRACY_PAGE_BYTES / size;
  return table->pages.at[index / per_page].data + index % per_page * size;
}

#endif
