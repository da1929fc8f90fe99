/* Trace Event JSON in its object form, one event a line. */
#include "base/json_text.h"
#include "model/args_json.h"
#include "writers/json_event.h"
#include "writers/output_format.h"

typedef enum json_stage { BEFORE_EVENTS, IN_EARLY_EXTRAS, IN_EVENTS, AFTER_EVENTS } json_stage;

typedef struct json_writer {
  td_output *output;
  td_buffer *out;
  td_json_events events;
  json_stage stage;
  /* Other top-level members wait for the end, so that "traceEvents" comes first. Large ones pass through at
   * once, unless they come between events. */
  td_buffer extras;
} json_writer;

static void *open_json(td_heap *heap, td_output *output) {
  json_writer *writer = TD_NEW(heap, json_writer);
  *writer = (json_writer){
      .output = output, .out = &output->bytes, .events = {.texts = {.heap = heap}}, .extras = {.heap = heap}};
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

static void add_extras(void *state, td_bytes piece, bool is_last) {
  (void)is_last;
  td_buffer_add(&((json_writer *)state)->extras, piece);
}

static uint32_t write_json(void *state, const td_batch *batch, uint32_t index) {
  json_writer *writer = state;
  td_buffer *out = writer->out;
  td_json_events_sync(&writer->events, batch->tables);
  for (; index < batch->length && !td_output_full(writer->output); index++) {
    if (writer->stage == IN_EVENTS) {
      TD_PUT(out, ",\n");
    } else {
      open_events(writer);
    }
    td_json_event(&writer->events, out, batch, index);
  }
  if (index == batch->length && writer->extras.size >= TD_PIECE_BYTES) {
    if (batch->events_are_over) close_events(writer);
    if (writer->stage != IN_EVENTS) flush_extras(writer);
  }
  return index;
}

/* Whether the "file" and "line" of slices tell functions apart, and are not just arguments. */
static bool has_source_locations(const td_tables *tables) {
  for (size_t i = 0; tables && i < tables->sites.count; i++) {
    if (tables->sites.at[i].file || tables->sites.at[i].line) return true;
  }
  for (size_t i = 0; tables && i < tables->recordings.count; i++) {
    if (tables->recordings.at[i].args_are_sites) return true;
  }
  return false;
}

static bool finish_json(void *state, const td_info *info) {
  json_writer *writer = state;
  td_buffer *out = writer->out;
  close_events(writer);
  flush_extras(writer);
  TD_PUT(out, ",\"originNs\":");
  td_json_int_string(out, info->origin_ns);
  if (has_source_locations(writer->output->tables)) TD_PUT(out, ",\"sourceLocations\":true");
  if (info->metadata.size > 0) {
    TD_PUT(out, ",\"metadata\":{");
    td_json_members(out, info->metadata, false);
    td_buffer_add_byte(out, '}');
  }
  TD_PUT(out, "}\n");
  return true;
}

const td_output_format td_json_output = {.name = "json",
                                         .order = TD_ORDER_WHOLE,
                                         .open = open_json,
                                         .write = write_json,
                                         .finish = finish_json,
                                         .add_extras = add_extras};
