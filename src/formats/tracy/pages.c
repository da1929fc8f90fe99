#include "formats/tracy/pages.h"

void *td_tracy_pages_add(tracy_pages *table, td_heap *heap, size_t size) {
  if (table->count == 0 || TD_LAST(&table->pages).size + size > TRACY_PAGE_BYTES)
    TD_PUSH(heap, &table->pages, (tracy_page){td_resize(heap, NULL, TD_MAX(size, TRACY_PAGE_BYTES), 1), 0});
  tracy_page *page = &TD_LAST(&table->pages);
  page->size += size;
  table->count++;
  return page->data + page->size - size;
}

void td_tracy_pages_release(tracy_pages *table, td_heap *heap) {
  for (size_t i = 0; i < table->pages.count; i++) td_free(heap, table->pages.at[i].data);
  TD_RELEASE(heap, &table->pages);
  table->count = 0;
}
