/* Creates decoders and writers from plain values, and pins the layouts that web/lib reads from memory. */
#include <tracedrop/tracedrop.h>

#include "wasm/export.h"

_Static_assert(offsetof(td_problem, file) == 4 && offsetof(td_problem, offset) == 8 &&
                   offsetof(td_problem, message) == 16 && sizeof(td_problem) == 24,
               "web/lib/bindings/instance.ts");
_Static_assert(offsetof(td_info, version) == 4 && offsetof(td_info, origin_ns) == 8 &&
                   offsetof(td_info, metadata) == 16 && offsetof(td_info, warnings) == 24 &&
                   offsetof(td_info, warning_count) == 28,
               "web/lib/bindings/core-decoder.ts");

_Static_assert(offsetof(td_filter, has_from) == 16 && offsetof(td_filter, is_absolute) == 18 &&
                   offsetof(td_filter, first_frame) == 20 && offsetof(td_filter, min_duration_ns) == 32 &&
                   offsetof(td_filter, names) == 48 && sizeof(td_filter) == 56,
               "web/lib/api/filter.ts");

td_decoder *TD_EXPORT(td_create_decoder)(const char *format, td_order order, const char *const *paths,
                                         uint32_t path_count, const uint8_t *spans, size_t spans_size,
                                         const td_filter *filter, bool is_survey, const td_decoder *survey) {
  return td_decoder_new(&(td_decoder_options){.format = format,
                                              .paths = paths,
                                              .path_count = path_count,
                                              .order = order,
                                              .spans = {spans, spans_size},
                                              .filter = filter,
                                              .is_survey = is_survey,
                                              .survey = survey});
}

td_writer *TD_EXPORT(td_create_writer)(const char *format, bool gzip) {
  return td_writer_new(&(td_writer_options){.format = format, .gzip = gzip});
}
