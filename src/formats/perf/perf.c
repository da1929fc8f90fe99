/* Linux perf: perf.data, and the text that `perf script` makes of it. */
#include "formats/perf/data.h"
#include "formats/perf/script.h"

/* It has one of the two. */
typedef struct perf_reader {
  perf_data *data;
  perf_script *script;
} perf_reader;

static bool is_binary(td_bytes head) {
  return td_starts_with(head, TD_LITERAL("PERFILE2")) || td_starts_with(head, TD_LITERAL("2ELIFREP")) ||
         td_starts_with(head, TD_LITERAL("PERFFILE"));
}

static td_sniff sniff_perf(const td_head *head) {
  return is_binary(head->bytes) ? TD_SNIFF_CERTAIN : td_perf_sniff_script(head);
}

static void *open_perf(const td_format_context *context) {
  perf_reader *reader = TD_NEW(context->heap, perf_reader);
  if (is_binary(td_bytes_between(context->input->at, context->input->end))) {
    reader->data = td_perf_open_data(context);
  } else {
    reader->script = td_perf_open_script(context);
  }
  return reader;
}

static td_step read_perf(void *state) {
  perf_reader *reader = state;
  return reader->data ? td_perf_read_data(reader->data) : td_perf_read_script(reader->script);
}

static void stop_perf(void *state) {
  perf_reader *reader = state;
  if (reader->data) {
    td_perf_finish_data(reader->data);
  } else {
    td_perf_finish_script(reader->script);
  }
}

const td_format td_perf_format = {.name = "perf",
                                  .title = "Linux perf",
                                  .file_names = "perf.data",
                                  .is_sampled = true,
                                  .sniff = sniff_perf,
                                  .open = open_perf,
                                  .read = read_perf,
                                  .stop = stop_perf};
