#include "formats/json/extra.h"

#include "base/json_text.h"

static void add_string(td_json_extra *extra, td_bytes text, bool is_whole) {
  extra->quoted.size = 0;
  td_json_string(&extra->quoted, text);
  extra->quoted.size -= !is_whole;
  td_buffer_add(&extra->source->sink->extras, td_buffer_from(&extra->quoted, extra->is_in_string));
  extra->is_in_string = !is_whole;
}

static void write_token(td_json_extra *extra, td_bytes key, td_json_token token) {
  const td_json_reader *reader = &extra->source->reader;
  td_buffer *out = &extra->source->sink->extras;
  if (token >= TD_JSON_OBJECT && extra->needs_comma && !extra->is_in_string) td_buffer_add_byte(out, ',');
  if (key.data) {
    td_json_string(out, key);
    td_buffer_add_byte(out, ':');
  }
  if (token == TD_JSON_STRING || token == TD_JSON_STRING_PIECE) {
    add_string(extra, reader->text, token == TD_JSON_STRING);
  } else if (token <= TD_JSON_ARRAY) {
    td_buffer_add_byte(out, reader->place.at[-1]);
  } else {
    td_buffer_add(out, token == TD_JSON_NOT_FINITE ? TD_LITERAL("null") : reader->text);
  }
  extra->needs_comma = token != TD_JSON_OBJECT && token != TD_JSON_ARRAY;
}

static void add_token(td_json_extra *extra, td_bytes key, td_json_token token) {
  if (!extra->is_dropped) write_token(extra, key, token);
  if (extra->systrace) td_systrace_add(extra->systrace, extra->source->reader.text, token == TD_JSON_STRING);
  if (extra->walk) td_json_walk_token(extra->walk, token);
  extra->is_open = token == TD_JSON_STRING_PIECE || extra->source->reader.place.depth > extra->depth;
}

void td_json_extra_start(td_json_extra *extra, td_bytes key, uint32_t depth, td_json_token token) {
  extra->quoted.heap = extra->source->spool.heap;
  extra->depth = depth;
  extra->needs_comma = true;
  add_token(extra, key, token);
}

td_json_pause td_json_extra_copy(td_json_extra *extra, td_json_token *fault) {
  td_json_reader *reader = &extra->source->reader;
  while (extra->is_open) {
    if (extra->source->sink->extras.size >= TD_BATCH_BYTES) return TD_JSON_SINK_FULL;
    td_json_token token = extra->walk ? td_json_next(reader) : td_json_next_piece(reader);
    if (token == TD_JSON_MORE) return TD_JSON_NEEDS_TEXT;
    if (td_json_is_fault(token)) {
      td_json_warn_of_fault(extra->source, token);
      td_json_extra_close(extra);
      *fault = token;
      return TD_JSON_STUCK;
    }
    add_token(extra, reader->key, token);
  }
  return TD_JSON_FINISHED;
}

void td_json_extra_close(td_json_extra *extra) {
  if (!extra->is_open) return;
  const td_json_reader *reader = &extra->source->reader;
  td_buffer *out = &extra->source->sink->extras;
  if (extra->is_in_string) td_buffer_add_byte(out, '"');
  for (uint32_t depth = reader->place.depth; depth > extra->depth && !extra->is_dropped; depth--)
    td_buffer_add_byte(out, reader->is_object[depth] ? '}' : ']');
  extra->is_in_string = extra->is_open = false;
}
