/* Creates decoders and writers from plain values, and pins the layouts that web/lib reads from memory. */
#include <tracedrop/tracedrop.h>

#include "wasm/export.h"

_Static_assert(offsetof(td_problem, file) == 4 && offsetof(td_problem, offset) == 8 &&
                   offsetof(td_problem, message) == 16 && sizeof(td_problem) == 24,
               "web/lib/instance.ts");
_Static_assert(offsetof(td_info, version) == 4 && offsetof(td_info, origin_ns) == 8 &&
                   offsetof(td_info, metadata) == 16 && offsetof(td_info, warnings) == 24 &&
                   offsetof(td_info, warning_count) == 28,
               "web/lib/core-decoder.ts");

td_decoder *TD_EXPORT(td_create_decoder)(const char *format, td_order order, const char *const *paths,
                                         uint32_t path_count, const uint8_t *spans, size_t spans_size) {
  return td_decoder_new(&(td_decoder_options){.format = format,
                                              .paths = paths,
                                              .path_count = path_count,
                                              .order = order,
                                              .spans = {spans, spans_size}});
}

td_writer *TD_EXPORT(td_create_writer)(const char *format) {
  return td_writer_new(&(td_writer_options){.format = format});
}
