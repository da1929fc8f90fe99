/* Trace Event JSON in its object form, one event a line. */
#include "base/json_text.h"
#include "model/args_json.h"
#include "writers/json_event.h"
#include "writers/output_format.h"

typedef enum json_stage { BEFORE_EVENTS, IN_EARLY_EXTRAS, IN_EVENTS, AFTER_EVENTS } json_stage;

typedef struct json_writer {
  td_buffer *out;
  json_stage stage;
  /* Other top-level members wait for the end, so that "traceEvents" comes first. Large ones pass through at
   * once, unless they come between events. */
  td_buffer extras;
} json_writer;

static void *open_json(td_heap *heap, td_buffer *out) {
  json_writer *writer = TD_NEW(heap, json_writer);
  *writer = (json_writer){.out = out, .extras = {.heap = heap}};
  return writer;
}

static void flush_extras(json_writer *writer) {
  if (writer->stage == BEFORE_EVENTS) {
    writer->extras.data[0] = '{'; /* In place of the first member's comma. */
    writer->stage = IN_EARLY_EXTRAS;
  }
  td_buffer_add(writer->out, td_buffer_bytes(&writer->extras));
  writer->extras.size = 0;
}

static void open_events(json_writer *writer) {
  if (writer->stage == IN_EARLY_EXTRAS) flush_extras(writer);
  td_buffer_add_byte(writer->out, writer->stage == IN_EARLY_EXTRAS ? ',' : '{');
  TD_PUT(writer->out, "\"traceEvents\":[\n");
  writer->stage = IN_EVENTS;
}

static void close_events(json_writer *writer) {
  if (writer->stage < IN_EVENTS) open_events(writer);
  if (writer->stage == IN_EVENTS) TD_PUT(writer->out, "\n]");
  writer->stage = AFTER_EVENTS;
}

static uint32_t write_json(void *state, const td_batch *batch, uint32_t index) {
  json_writer *writer = state;
  td_buffer *out = writer->out;
  if (index == 0) td_buffer_add(&writer->extras, batch->extras);
  for (; index < batch->length && !td_output_full(out); index++) {
    if (writer->stage == IN_EVENTS) {
      TD_PUT(out, ",\n");
    } else {
      open_events(writer);
    }
    td_row row = td_row_at(batch, index);
    td_json_event(out, batch->tables, &row, td_row_args(batch, index));
  }
  if (index == batch->length && writer->extras.size >= TD_PIECE_BYTES) {
    if (batch->events_are_over) close_events(writer);
    if (writer->stage != IN_EVENTS) flush_extras(writer);
  }
  return index;
}

static bool finish_json(void *state, const td_info *info) {
  json_writer *writer = state;
  td_buffer *out = writer->out;
  close_events(writer);
  flush_extras(writer);
  TD_PUT(out, ",\"originNs\":");
  td_json_int_string(out, info->origin_ns);
  if (info->metadata.size > 0) {
    TD_PUT(out, ",\"metadata\":{");
    td_json_members(out, info->metadata, false);
    td_buffer_add_byte(out, '}');
  }
  TD_PUT(out, "}\n");
  return true;
}

const td_output_format td_json_output = {"json", TD_ORDER_WHOLE, open_json, write_json, finish_json};
