/* Uses every header of the C API on the trace at standard input, and prints what it sees. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <tracedrop/tracedrop.h>

static uint8_t trace[1 << 16];
static size_t trace_size;

static void *resize(void *calls, void *memory, size_t size) {
  ++*(int *)calls;
  if (size > 0) return realloc(memory, size);
  free(memory);
  return NULL;
}

static void print_text(td_bytes text) {
  if (text.size > 0) fwrite(text.data, 1, text.size, stdout);
}

static void print_batch(const td_batch *batch) {
  for (uint32_t row = 0; row < batch->length; row++) {
    const td_track *track = td_batch_track(batch, batch->track[row]);
    printf("%c %" PRId64 " %" PRId64 " %" PRId64 "/%" PRId64 " ", batch->ph[row], batch->ts[row],
           batch->dur[row], track->pid.number, track->tid.present ? track->tid.number : -1);
    print_text(td_batch_string(batch, batch->name[row]));
    td_bytes args = td_batch_args(batch, row);
    td_arg arg;
    double number;
    if (td_args_find(&args, "value", &arg) && td_arg_number(&arg, &number)) printf(" value=%g", number);
    for (args = td_batch_args(batch, row); td_args_next(&args, &arg); td_args_skip(&args, &arg))
      if (arg.type == TD_ARG_TEXT) printf(" %.*s", (int)arg.text.size, (const char *)arg.text.data);
    putchar('\n');
  }
}

static void write_pieces(td_writer *writer) {
  for (td_bytes piece; td_writer_next(writer, &piece) == TD_OUTPUT;) print_text(piece);
}

static void take(const td_batch *batch, td_writer *writer) {
  if (writer) {
    td_writer_give(writer, batch);
    write_pieces(writer);
  } else {
    print_batch(batch);
  }
}

static td_decoder *decoded(td_decoder_options options, td_writer *writer) {
  td_decoder *decoder = td_decoder_new(&options);
  td_bytes chunk = {trace, trace_size};
  while (td_decoder_push(decoder, 0, &chunk) == TD_OUTPUT) take(td_decoder_batch(decoder), writer);
  while (td_decoder_end(decoder, 0) == TD_OUTPUT) take(td_decoder_batch(decoder), writer);
  return decoder;
}

int main(void) {
  trace_size = fread(trace, 1, sizeof trace, stdin);
  const char *const paths[] = {"shop"};
  int calls = 0;
  td_decoder *decoder =
      decoded((td_decoder_options){.paths = paths, .path_count = 1, .allocator = {resize, &calls}}, NULL);
  const td_info *info = td_decoder_info(decoder);
  printf("%s %" PRId64 " %" PRIu32 " %d\n", info->format, info->origin_ns, info->warning_count, calls > 0);
  td_decoder_free(decoder);

  const char *const threads[] = {"worker"};
  td_filter filter = {.threads = threads, .thread_count = 1, .min_duration_ns = 50000};
  td_decoder *survey = decoded((td_decoder_options){.filter = &filter, .is_survey = true}, NULL);
  td_writer *writer = td_writer_new(&(td_writer_options){.format = "folded"});
  decoder = decoded(
      (td_decoder_options){.order = td_writer_order(writer), .filter = &filter, .survey = survey}, writer);
  td_writer_end(writer, td_decoder_info(decoder));
  write_pieces(writer);
  printf("%d %d\n", td_filter_may_need_survey(&filter), td_writer_error(writer) != NULL);
  td_writer_free(writer);
  td_decoder_free(decoder);
  td_decoder_free(survey);

  decoder = decoded((td_decoder_options){.format = "tracy"}, NULL);
  puts(td_code_name(td_decoder_error(decoder)->code));
  td_decoder_free(decoder);
  return 0;
}
