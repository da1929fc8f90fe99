#include "decoder/registry.h"

/* The build defines TD_EACH_FORMAT with one entry for each folder in src/formats. */
#include "format_list.h"

#define DECLARE(name) extern const td_format td_##name##_format;
#define ADDRESS(name) &td_##name##_format,
#define NAME(name) ", " #name

TD_EACH_FORMAT(DECLARE)

const td_format *const td_formats[] = {TD_EACH_FORMAT(ADDRESS) NULL};
_Static_assert(TD_COUNT(td_formats) <= 64, "sniffing has a bit for each format");

const td_format *td_format_named(td_heap *heap, const char *name) {
  static const char names[] = TD_EACH_FORMAT(NAME);
  for (const td_format *const *format = td_formats; *format; format++) {
    if (strcmp((*format)->name, name) == 0) return *format;
  }
  td_fail(heap, TD_CODE_ARGUMENT, "there is no format called \"%s\"; the formats are %s", name, names + 2);
}

const char *td_format_titles(td_heap *heap) {
  td_buffer titles = {.heap = heap};
  for (const td_format *const *format = td_formats; *format; format++) {
    if (titles.size > 0) td_buffer_add(&titles, format[1] ? TD_LITERAL(", ") : TD_LITERAL(" or "));
    td_buffer_add(&titles, td_bytes_of((*format)->title));
  }
  td_buffer_add_byte(&titles, 0);
  return (const char *)titles.data;
}
