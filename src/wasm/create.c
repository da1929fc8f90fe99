/* Decoders and writers, which JavaScript creates from plain values. */
#include <tracedrop/tracedrop.h>

#include "decoder/internal.h"
#include "wasm/export.h"

TD_EXPORT_AS_IS(td_code_name);
TD_EXPORT_AS_IS(td_decoder_batch);
TD_EXPORT_AS_IS(td_decoder_commit);
TD_EXPORT_AS_IS(td_decoder_error);
TD_EXPORT_AS_IS(td_decoder_event_count);
TD_EXPORT_AS_IS(td_decoder_free);
TD_EXPORT_AS_IS(td_decoder_info);
TD_EXPORT_AS_IS(td_decoder_mark_end);
TD_EXPORT_AS_IS(td_decoder_next);
TD_EXPORT_AS_IS(td_decoder_reserve);
TD_EXPORT_AS_IS(td_decoder_stop);
TD_EXPORT_AS_IS(td_decoder_wants);
TD_EXPORT_AS_IS(td_filter_may_need_survey);
TD_EXPORT_AS_IS(td_writer_end);
TD_EXPORT_AS_IS(td_writer_error);
TD_EXPORT_AS_IS(td_writer_give);
TD_EXPORT_AS_IS(td_writer_next);
TD_EXPORT_AS_IS(td_writer_order);
TD_EXPORT_AS_IS(td_writer_warning);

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
