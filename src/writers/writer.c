/* The public writer: the list of output formats, and the loop that bounds each piece of output. */
#include "codecs/deflate.h"
#include "writers/members.h"
#include "writers/output_format.h"

static const td_output_format *const FORMATS[] = {&td_json_output,   &td_jsonl_output,    &td_perfetto_output,
                                                  &td_spall_output,  &td_spall_v1_output, &td_cvf_output,
                                                  &td_folded_output, &td_pprof_output};

struct td_writer {
  td_heap *heap;
  td_writer_options options;
  const td_output_format *format;
  void *state;
  td_output output;
  td_members members;
  td_deflater *gzip;
  td_buffer compressed;

  const td_batch *batch; /* NULL once it is written. */
  td_bytes extras;       /* Those of the batch that are not taken yet. */
  uint32_t next_row;
  bool is_batch_new;
  const td_info *info; /* Set when no batch follows. */
  bool is_done;
  td_problem warning;
  td_problem error;
};

static void guard(td_writer *writer, void (*work)(void *context)) {
  if (!writer->error.message && !td_guard(writer->heap, work, writer))
    writer->error = *td_heap_failure(writer->heap);
}

static void set_up(void *context) {
  td_writer *writer = context;
  const char *name = writer->options.format ? writer->options.format : "json";
  for (size_t i = 0; i < TD_COUNT(FORMATS); i++) {
    if (strcmp(FORMATS[i]->name, name) == 0) writer->format = FORMATS[i];
  }
  if (!writer->format) {
    td_fail(writer->heap, TD_CODE_ARGUMENT,
            "there is no output format called \"%s\"; the formats are json, jsonl, perfetto, spall, "
            "spall-v1, cvf, folded and pprof",
            name);
  }
  if (writer->options.gzip) writer->gzip = td_deflater_new(writer->heap, TD_DEFLATE_GZIP);
  writer->state = writer->format->open(writer->heap, &writer->output);
}

td_writer *td_writer_new(const td_writer_options *options) {
  td_heap *heap = td_heap_new(options ? &options->allocator : NULL);
  td_writer *writer = heap ? td_try_alloc(heap, sizeof *writer) : NULL;
  if (!writer) {
    td_heap_destroy(heap);
    return NULL;
  }
  writer->heap = writer->compressed.heap = heap;
  writer->output.bytes.heap = writer->output.losses.member_names.heap = heap;
  if (options) writer->options = *options;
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
  writer->extras = batch->extras;
  writer->output.tables = batch->tables;
  writer->next_row = 0;
  writer->is_batch_new = true;
}

void td_writer_end(td_writer *writer, const td_info *info) {
  writer->info = info;
}

static void take_member_value(td_writer *writer, td_bytes piece, bool is_last) {
  const td_output_format *format = writer->format;
  td_bytes name = {writer->members.name, writer->members.name_size};
  if (format->member && td_bytes_equal(name, td_bytes_of(format->member))) {
    if (piece.size > 0 || is_last) format->add_extras(writer->state, piece, is_last);
  } else if (is_last) {
    td_lose_member(&writer->output.losses, name);
  }
}

static void take_extras(td_writer *writer) {
  if (writer->format->add_extras && !writer->format->member) {
    writer->format->add_extras(writer->state, writer->extras, false);
    writer->extras.size = 0;
  }
  while (writer->extras.size > 0) {
    bool has_ended;
    td_bytes piece = td_members_take(&writer->members, &writer->extras, &has_ended);
    take_member_value(writer, piece, has_ended);
  }
}

static void finish(td_writer *writer) {
  const td_output_format *format = writer->format;
  if (writer->members.is_in_value) take_member_value(writer, (td_bytes){0}, true);
  writer->members.is_in_value = false;
  writer->is_done = !format->finish || format->finish(writer->state, writer->info);
  if (!writer->is_done) return;
  const char *message = td_omissions_describe(&writer->output.losses, writer->heap, format->name);
  writer->warning = (td_problem){TD_CODE_NOTICE, "", TD_NO_OFFSET, message};
}

static void count_losses(td_writer *writer) {
  td_omissions *losses = &writer->output.losses;
  if (!writer->format->weighs_samples) td_lose_weights(losses, writer->batch);
  if (writer->format->order == TD_ORDER_WHOLE) td_lose_nesting(losses, writer->batch);
  writer->is_batch_new = false;
}

static bool has_work(const td_writer *writer) {
  return writer->batch || (writer->info && !writer->is_done);
}

static void write_piece(void *context) {
  td_writer *writer = context;
  if (!has_work(writer)) return;
  while (has_work(writer) && !td_output_full(&writer->output)) {
    if (!writer->batch) {
      finish(writer);
      continue;
    }
    if (writer->is_batch_new) count_losses(writer);
    take_extras(writer);
    writer->next_row = writer->format->write(writer->state, writer->batch, writer->next_row);
    if (writer->next_row == writer->batch->length) writer->batch = NULL;
  }
  if (writer->gzip)
    td_deflate(writer->gzip, td_buffer_bytes(&writer->output.bytes), writer->is_done, &writer->compressed);
}

td_status td_writer_next(td_writer *writer, td_bytes *piece) {
  guard(writer, write_piece);
  if (writer->error.message) return TD_FAILED;
  td_output *output = &writer->output;
  *piece = td_buffer_bytes(writer->gzip ? &writer->compressed : &output->bytes);
  output->offset += output->bytes.size;
  output->bytes.size = writer->compressed.size = 0;
  if (piece->size > 0 || has_work(writer)) return TD_OUTPUT;
  return writer->is_done ? TD_DONE : TD_NEED_INPUT;
}

const td_problem *td_writer_warning(const td_writer *writer) {
  return writer->warning.message ? &writer->warning : NULL;
}

const td_problem *td_writer_error(const td_writer *writer) {
  return writer->error.message ? &writer->error : NULL;
}
