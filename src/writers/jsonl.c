/* JSON Lines: the events of Trace Event JSON, one a line, with nothing around them. */
#include "writers/json_event.h"
#include "writers/output_format.h"

typedef struct jsonl_writer {
  td_output *output;
  td_json_events events;
} jsonl_writer;

static void *open_jsonl(td_heap *heap, td_output *output) {
  jsonl_writer *writer = TD_NEW(heap, jsonl_writer);
  writer->output = output;
  writer->events.texts.heap = heap;
  return writer;
}

static uint32_t write_jsonl(void *state, const td_batch *batch, uint32_t index) {
  jsonl_writer *writer = state;
  td_output *output = writer->output;
  td_json_events_sync(&writer->events, batch->tables);
  for (; index < batch->length && !td_output_full(output); index++) {
    td_json_event(&writer->events, &output->bytes, batch, index);
    td_buffer_add_byte(&output->bytes, '\n');
  }
  return index;
}

const td_output_format td_jsonl_output = {
    .name = "jsonl", .order = TD_ORDER_WHOLE, .open = open_jsonl, .write = write_jsonl};
