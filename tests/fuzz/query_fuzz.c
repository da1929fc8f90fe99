/* Fuzzes the queries. The input is a regular expression, a newline, and a trace. */
#include "base/utf8.h"
#include "c/check.h"
#include "decoder/internal.h"
#include "fuzz/libfuzzer.h"
#include "model/bounds.h"
#include "query/arg_paths.h"
#include "query/flame.h"
#include "query/flame_view.h"
#include "query/instances.h"
#include "query/listing.h"
#include "query/search.h"
#include "query/summing.h"
#include "query/table.h"

#define MAX_SLICES 100000
#define MAX_PATHS 50

typedef struct trial {
  td_decoder *decoder;
  td_timeline *timeline;
  td_intake intake;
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
  td_heap *heap = run->reply.heap = td_decoder_heap(run->decoder);
  run->timeline = td_timeline_new(heap, (td_thinning){.budget = SIZE_MAX});
  run->intake = (td_intake){.heap = heap, .tables = run->timeline->tables};
}

static void add_batch(void *context) {
  trial *run = context;
  td_timeline_add(run->timeline, &run->intake, td_decoder_batch(run->decoder));
  if (run->timeline->slice_count > MAX_SLICES) td_decoder_stop(run->decoder);
}

static void list_rows(trial *run, const td_sheet *sheet, td_comparison *comparison) {
  td_table *table = td_table_new(run->timeline->heap, sheet, comparison);
  td_column column = (td_column)(run->pattern.size % (TD_COLUMN_NAME + 1));
  td_table_ask_page(table, &(td_page_wish){.column = column, .count = UINT32_MAX});
  FINISH(td_table_step, table, &run->reply);
}

static td_bytes packed_sheet(trial *run, td_scope *scope, const td_summing_wish *wish) {
  td_summing *summing = td_summing_new(scope->heap, scope, wish);
  const td_sheet *sheet = NULL;
  while (!sheet) sheet = td_summing_step(summing);
  list_rows(run, sheet, NULL);
  td_buffer packed = {.heap = scope->heap};
  td_sheet_pack(sheet, &packed);
  return td_buffer_bytes(&packed);
}

static void view_boxes(trial *run, td_call_tree *tree) {
  for (uint32_t focus = 0; focus < 4; focus++) {
    td_view_wish wish = {focus, focus / 8.0, true, TD_LITERAL("a"), false};
    td_flame_view *view = td_flame_view_new(tree->heap, NULL, &wish);
    for (run->reply.size = 0; !td_flame_view_step(view, tree, &run->reply);) continue;
    CHECK(td_utf8_is_valid(td_buffer_bytes(&run->reply)));
    td_flame_view_free(view);
  }
}

static void view_flames(trial *run, td_scope *scope) {
  td_buffer packed[TD_FLAME_CALLEES + 1];
  for (td_flame_part part = TD_FLAME_WHOLE; part <= TD_FLAME_CALLEES; part++) {
    td_flame *flame = td_flame_new(scope->heap, scope, part, MAX_PATHS);
    td_call_tree *tree = NULL;
    while (!tree) tree = td_flame_step(flame);
    view_boxes(run, tree);
    packed[part] = (td_buffer){.heap = scope->heap};
    td_call_tree_pack(tree, &packed[part]);
  }
  td_call_tree both;
  td_call_tree_compare(&both, scope->heap, td_buffer_bytes(&packed[0]), td_buffer_bytes(&packed[1]));
  view_boxes(run, &both);
}

/* Returns its totals. */
static td_bytes ask_about(trial *run, const td_scope_wish *wish) {
  td_heap *heap = run->timeline->heap;
  td_scope *scope = td_scope_new(heap, run->timeline, wish);
  static const char *const keys[] = {"name", "file", "line", "cat", "thread", "process", "recording"};
  packed_sheet(run, scope, &(td_summing_wish){keys, TD_COUNT(keys), .has_percentiles = true});

  view_flames(run, scope);

  for (uint32_t frames = TD_NO_SHELF; frames != 2; frames++) {
    td_instances *instances =
        td_instances_new(heap, scope, &(td_instances_wish){frames, frames == 1, 1, "args.a"});
    td_instances_ask_summary(instances);
    FINISH(td_instances_step, instances, &run->reply);
    td_instances_ask_longest(instances, TD_MAX_TIME, 1);
    FINISH(td_instances_step, instances, &run->reply);
  }

  td_listing *listing = td_listing_new(heap, scope);
  FINISH(td_listing_step, listing, &run->reply);
  td_arg_paths *paths = td_arg_paths_new(heap, scope);
  FINISH(td_arg_paths_step, paths, &run->reply);
  return packed_sheet(run, scope, &(td_summing_wish){0});
}

static void ask(void *context) {
  trial *run = context;
  td_timeline *timeline = run->timeline;
  while (!td_timeline_finish(timeline)) continue;
  td_scope_wish later_half = {.has_range = timeline->start <= timeline->end,
                              .start = timeline->start / 2 + timeline->end / 2,
                              .end = timeline->end};
  td_bytes sheets[3];
  sheets[0] = ask_about(run, &(td_scope_wish){0});
  sheets[1] = ask_about(run, &later_half);
  sheets[2] = ask_about(run, &(td_scope_wish){.is_of_instants = true});
  td_comparison *comparison = td_comparison_new(timeline->heap, sheets, 1, 2, (td_gate){.is_set = true});
  list_rows(run, comparison->sides[TD_AFTER], comparison);

  td_search *search = td_search_new(timeline->heap, timeline, run->pattern, true);
  FINISH(td_search_step, search, &run->reply);
  for (uint32_t index = 0; index < 4; index++) {
    td_search_ask_hit(search, (td_place){0, 0, index}, 0, index % 2);
    FINISH(td_search_step, search, &run->reply);
  }
  ask_about(run, &(td_scope_wish){.search = search});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const uint8_t *newline = size > 0 ? memchr(data, '\n', size) : NULL;
  if (!newline || !td_utf8_is_valid(td_bytes_between(data, newline))) return 0;
  trial run = {td_decoder_new_tuned(&(td_decoder_options){.order = TD_ORDER_NESTED},
                                    &(td_decoder_tuning){.leaves_sorting = true}),
               .pattern = td_bytes_between(data, newline)};
  td_bytes trace = td_bytes_between(newline + 1, data + size);
  CHECK(td_decoder_guard(run.decoder, start, &run));
  while (td_decoder_push(run.decoder, 0, &trace) == TD_OUTPUT) td_decoder_guard(run.decoder, add_batch, &run);
  while (td_decoder_end(run.decoder, 0) == TD_OUTPUT) td_decoder_guard(run.decoder, add_batch, &run);
  if (!td_decoder_error(run.decoder)) td_guard(run.timeline->heap, ask, &run);
  td_decoder_free(run.decoder);
  return 0;
}
