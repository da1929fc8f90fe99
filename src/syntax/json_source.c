#include "syntax/json_source.h"

#include <stdio.h>

void td_json_source_init(td_json_source *source, const td_format_context *context,
                         td_json_locator *offset_of) {
  source->offset_of = offset_of;
  source->sink = context->sink;
  source->input = context->input;
  source->spool.heap = context->heap;
  td_json_reader_init(&source->reader, context->heap);
  td_json_spool_show(source);
}

void td_json_spool_compact(td_json_source *source) {
  td_buffer_drop(&source->spool, source->spool.size - td_json_pending(source));
}

void td_json_spool_show(td_json_source *source) {
  uint8_t *end = td_buffer_room(&source->spool, 0);
  memset(end, 0, TD_PADDING);
  source->reader.place.at = source->spool.data;
  source->reader.end = end;
}

bool td_json_spool_is_due(const td_json_source *source) {
  return td_json_pending(source) >= source->wanted_size ||
         (source->input->is_breaking_off && td_input_size(source->input) < TD_JSON_LONGEST_CHARACTER);
}

bool td_json_want_more(td_json_source *source) {
  size_t size = td_json_pending(source);
  /* Growing by a share keeps it from being quadratic to try a long value again and again. */
  source->wanted_size = TD_MIN(size + size / 2 + 1, TD_JSON_MAX_PENDING);
  if (size < TD_JSON_MAX_PENDING) return true;
  td_input_warn(source->input, TD_CODE_LIMIT, source->offset_of(source, source->reader.place.at),
                "a JSON value is larger than %d MiB", TD_MAX_RECORD_MIB);
  return false;
}

void td_json_warn(const td_json_source *source, td_code code, const uint8_t *at, const char *format,
                  const char *detail) {
  /* The offset can take long to work out, and a damaged file can have a fault in every event. */
  if (!td_warnings_would_add(&source->sink->warnings, format, source->input->path)) return;
  td_input_warn(source->input, code, source->offset_of(source, at), format, detail);
}

void td_json_warn_of_fault(const td_json_source *source, td_json_token token) {
  const td_json_reader *reader = &source->reader;
  if (token == TD_JSON_TOO_DEEP) {
    td_json_warn(source, TD_CODE_LIMIT, reader->fault, "JSON %s", reader->cause);
  } else {
    td_json_warn(source, TD_CODE_DAMAGED, reader->fault, "this is not valid JSON: %s", reader->cause);
  }
}

void td_json_lose(const td_json_source *source, uint64_t count, const char *thing, const char *cause) {
  if (count == 0) return;
  char text[TD_MESSAGE_SIZE];
  snprintf(text, sizeof text, "%ss", thing);
  td_sink_lose(source->sink, TD_LOSS_UNREADABLE, text, count);
  snprintf(text, sizeof text, "%llu %s%s %s", (unsigned long long)count, thing,
           count == 1 ? " is left out, since it has" : "s are left out, since they have", cause);
  td_warnings_add(&source->sink->warnings, NULL,
                  (td_problem){TD_CODE_DAMAGED, source->input->path, TD_NO_OFFSET, text});
}
