/* The public writer: the list of output formats, and the loop that bounds each piece of output. */
#include "writers/output_format.h"

static const td_output_format *const FORMATS[] = {&td_json_output};

struct td_writer {
  td_heap *heap;
  const char *format_name;
  const td_output_format *format;
  void *state;
  td_buffer out;
  const td_batch *batch; /* NULL once it is written. */
  uint32_t next_row;
  const td_info *info; /* Set when no batch follows. */
  bool is_done;
  td_problem error;
};

static void guard(td_writer *writer, void (*work)(void *context)) {
  if (!writer->error.message && !td_guard(writer->heap, work, writer))
    writer->error = *td_heap_failure(writer->heap);
}

static void set_up(void *context) {
  td_writer *writer = context;
  for (size_t i = 0; i < TD_COUNT(FORMATS); i++) {
    if (strcmp(FORMATS[i]->name, writer->format_name) == 0) writer->format = FORMATS[i];
  }
  if (!writer->format)
    td_fail(writer->heap, TD_CODE_ARGUMENT, "there is no output format called \"%s\"", writer->format_name);
  writer->state = writer->format->open(writer->heap, &writer->out);
}

td_writer *td_writer_new(const td_writer_options *options) {
  td_heap *heap = td_heap_new(options ? &options->allocator : NULL);
  td_writer *writer = heap ? td_try_alloc(heap, sizeof *writer) : NULL;
  if (!writer) {
    td_heap_destroy(heap);
    return NULL;
  }
  writer->heap = heap;
  writer->out.heap = heap;
  writer->format_name = options && options->format ? options->format : "json";
  guard(writer, set_up);
  return writer;
}

void td_writer_free(td_writer *writer) {
  if (writer) td_heap_destroy(writer->heap);
}

td_order td_writer_order(const td_writer *writer) {
  return writer->format ? writer->format->order : TD_ORDER_WHOLE;
}

void td_writer_give(td_writer *writer, const td_batch *batch) {
  writer->batch = batch;
  writer->next_row = 0;
}

void td_writer_end(td_writer *writer, const td_info *info) {
  writer->info = info;
}

static void write_piece(void *context) {
  td_writer *writer = context;
  while (writer->batch && !td_output_full(&writer->out)) {
    writer->next_row = writer->format->write(writer->state, writer->batch, writer->next_row);
    if (writer->next_row == writer->batch->length) writer->batch = NULL;
  }
  while (writer->info && !writer->batch && !writer->is_done && !td_output_full(&writer->out)) {
    writer->is_done = writer->format->finish(writer->state, writer->info);
  }
}

td_status td_writer_next(td_writer *writer, td_bytes *piece) {
  guard(writer, write_piece);
  if (writer->error.message) return TD_FAILED;
  *piece = td_buffer_bytes(&writer->out);
  writer->out.size = 0;
  return piece->size > 0 ? TD_OUTPUT : writer->is_done ? TD_DONE : TD_NEED_INPUT;
}

const td_problem *td_writer_error(const td_writer *writer) {
  return writer->error.message ? &writer->error : NULL;
}
