/* Fuzzes the queries. The input is a regular expression, a newline, and a trace. */
#include "base/utf8.h"
#include "c/check.h"
#include "decoder/internal.h"
#include "fuzz/libfuzzer.h"
#include "model/bounds.h"
#include "query/flame.h"
#include "query/instances.h"
#include "query/search.h"
#include "query/table.h"

#define MAX_SLICES 100000
#define MAX_PATHS 50

typedef struct trial {
  td_decoder *decoder;
  td_timeline *timeline;
  td_bytes pattern;
  td_buffer reply;
} trial;

#define FINISH(step, query, reply)                          \
  do {                                                      \
    for ((reply)->size = 0; !step(query, reply);) continue; \
    CHECK(td_utf8_is_valid(td_buffer_bytes(reply)));        \
  } while (0)

static void start(void *context) {
  trial *run = context;
  td_thinning none = {.budget = SIZE_MAX};
  run->reply.heap = td_decoder_heap(run->decoder);
  run->timeline = td_timeline_new(run->reply.heap, td_decoder_tables(run->decoder),
                                  td_decoder_sorter(run->decoder), none);
}

static void add_batch(void *context) {
  trial *run = context;
  td_timeline_add(run->timeline, td_decoder_batch(run->decoder));
  if (run->timeline->slice_count > MAX_SLICES) td_decoder_stop(run->decoder);
}

static void ask_about(trial *run, const td_selection *selection) {
  td_timeline *timeline = run->timeline;
  td_table *table = td_table_new(timeline->heap, &timeline->tables->strings, selection);
  td_table_ask_page(table, (td_column)(run->pattern.size % (TD_COLUMN_NAME + 1)), false, 0, UINT32_MAX);
  FINISH(td_table_step, table, &run->reply);

  td_flame *flame = td_flame_new(timeline->heap, selection, MAX_PATHS);
  for (uint32_t focus = 0; focus < 4; focus++) {
    td_flame_ask_view(flame, focus, 0);
    FINISH(td_flame_step, flame, &run->reply);
  }

  for (uint32_t frames = TD_NO_SHELF; frames != 2; frames++) {
    td_instances *instances = td_instances_new(timeline->heap, selection, run->pattern, frames);
    td_instances_ask_summary(instances);
    FINISH(td_instances_step, instances, &run->reply);
    td_instances_ask_longest(instances, TD_MAX_TIME, 1);
    FINISH(td_instances_step, instances, &run->reply);
  }
}

static void ask(void *context) {
  trial *run = context;
  td_timeline *timeline = run->timeline;
  td_timeline_finish(timeline);
  ask_about(run, &(td_selection){timeline, -TD_MAX_TIME, TD_MAX_TIME, NULL});
  if (timeline->start <= timeline->end)
    ask_about(run, &(td_selection){timeline, timeline->start / 2 + timeline->end / 2, timeline->end, NULL});

  td_search *search = td_search_new(timeline->heap, timeline, run->pattern, true);
  FINISH(td_search_step, search, &run->reply);
  for (uint32_t index = 0; index < 4; index++) {
    td_search_ask_hit(search, (td_place){0, 0, index}, 0, index % 2);
    FINISH(td_search_step, search, &run->reply);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const uint8_t *newline = size > 0 ? memchr(data, '\n', size) : NULL;
  if (!newline || !td_utf8_is_valid(td_bytes_between(data, newline))) return 0;
  trial run = {td_decoder_new(&(td_decoder_options){.order = TD_ORDER_NESTED}),
               .pattern = td_bytes_between(data, newline)};
  td_bytes trace = td_bytes_between(newline + 1, data + size);
  CHECK(td_decoder_guard(run.decoder, start, &run));
  while (td_decoder_push(run.decoder, 0, &trace) == TD_OUTPUT) td_decoder_guard(run.decoder, add_batch, &run);
  while (td_decoder_end(run.decoder, 0) == TD_OUTPUT) td_decoder_guard(run.decoder, add_batch, &run);
  if (!td_decoder_error(run.decoder)) td_guard(run.timeline->heap, ask, &run);
  td_decoder_free(run.decoder);
  return 0;
}
