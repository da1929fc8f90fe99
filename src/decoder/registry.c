#include "decoder/registry.h"

/* The build defines TD_EACH_FORMAT with one entry for each folder in src/formats. */
#include "format_list.h"

#define DECLARE(name) extern const td_format td_##name##_format;
#define ADDRESS(name) &td_##name##_format,
#define NAME(name) ", " #name

TD_EACH_FORMAT(DECLARE)

const td_format *const td_formats[] = {TD_EACH_FORMAT(ADDRESS) NULL};

const td_format *td_format_named(td_heap *heap, const char *name) {
  static const char names[] = TD_EACH_FORMAT(NAME);
  for (const td_format *const *format = td_formats; *format; format++) {
    if (strcmp((*format)->name, name) == 0) return *format;
  }
  td_fail(heap, TD_CODE_ARGUMENT, "there is no format called \"%s\"; the formats are %s", name, names + 2);
}

const td_format *td_format_sniff(td_bytes head) {
  head.size = TD_MIN(head.size, TD_SNIFF_BYTES);
  for (const td_format *const *format = td_formats; *format; format++) {
    if ((*format)->sniff(head)) return *format;
  }
  return NULL;
}
