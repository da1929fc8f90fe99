/* Decoders and writers, which JavaScript creates from plain values. */
#include <tracedrop/tracedrop.h>

#include "base/json_text.h"
#include "decoder/internal.h"
#include "decoder/registry.h"
#include "wasm/export.h"

TD_EXPORT_AS_IS(td_code_name);
TD_EXPORT_AS_IS(td_decoder_batch);
TD_EXPORT_AS_IS(td_decoder_commit);
TD_EXPORT_AS_IS(td_decoder_error);
TD_EXPORT_AS_IS(td_decoder_event_count);
TD_EXPORT_AS_IS(td_decoder_free);
TD_EXPORT_AS_IS(td_decoder_heap);
TD_EXPORT_AS_IS(td_decoder_info);
TD_EXPORT_AS_IS(td_decoder_inputs_are_apart);
TD_EXPORT_AS_IS(td_decoder_mark_end);
TD_EXPORT_AS_IS(td_decoder_new_tuned);
TD_EXPORT_AS_IS(td_decoder_next);
TD_EXPORT_AS_IS(td_decoder_note_wrapper);
TD_EXPORT_AS_IS(td_decoder_reserve);
TD_EXPORT_AS_IS(td_decoder_stop);
TD_EXPORT_AS_IS(td_decoder_unwraps);
TD_EXPORT_AS_IS(td_decoder_wants);
TD_EXPORT_AS_IS(td_filter_may_need_survey);
TD_EXPORT_AS_IS(td_writer_end);
TD_EXPORT_AS_IS(td_writer_error);
TD_EXPORT_AS_IS(td_writer_give);
TD_EXPORT_AS_IS(td_writer_next);
TD_EXPORT_AS_IS(td_writer_order);
TD_EXPORT_AS_IS(td_writer_warning);

static void add_text(td_buffer *out, const char *key, const char *text) {
  td_json_key(out, key);
  td_json_string(out, td_bytes_of(text));
}

static void add_flag(td_buffer *out, const char *key, bool is_set) {
  td_json_key(out, key);
  td_buffer_add(out, is_set ? TD_LITERAL("true") : TD_LITERAL("false"));
}

/* The registry as JSON, for the build to put into web/lib/presentation/formats.ts. */
const char *TD_EXPORT(td_describe_formats)(void) {
  td_buffer out = {.heap = td_heap_new(NULL)};
  TD_PUT(&out, "{");
  for (const td_format *const *format = td_formats; *format; format++) {
    td_json_key(&out, (*format)->name);
    TD_PUT(&out, "{");
    add_text(&out, "title", (*format)->title);
    add_text(&out, "fileNames", (*format)->file_names);
    add_flag(&out, "isSampled", (*format)->is_sampled);
    add_flag(&out, "hasLooseSlices", (*format)->has_loose_slices);
    TD_PUT(&out, "}");
  }
  TD_PUT(&out, "}\0");
  return (const char *)out.data;
}

td_writer *TD_EXPORT(td_create_writer)(const char *format, bool gzip) {
  return td_writer_new(&(td_writer_options){.format = format, .gzip = gzip});
}
