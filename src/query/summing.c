#include "query/summing.h"

#define VISIT_WORK 2
#define DURATION_WORK 2

typedef TD_VECTOR(double) durations;

struct td_summing {
  td_heap *heap;
  td_scope *scope;
  td_sheet *sheet;
  td_grouping *grouping; /* NULL where rows are the timeline's functions. */
  bool has_percentiles;
  bool needs_walk;
  td_walk walk;
  td_tallies tallies;
  TD_VECTOR(durations)
  durations; /* By row. Those at the end have been turned into percentiles, and are gone. */
};

static void take_tallies(td_sheet *sheet, const td_tallies *tallies) {
  for (size_t row = 1; row < tallies->by_function.count; row++) {
    TD_COVER(sheet->heap, &sheet->tallies, tallies->by_function.count - 1);
    td_tally tally = tallies->by_function.at[row];
    tally.self = td_settled_self(tally.self, tally.total);
    sheet->tallies.at[row] = tally;
  }
}

td_sheet *td_sheet_of_totals(td_heap *heap, td_totals *totals, const td_name_rules *names) {
  td_sheet *sheet = td_sheet_new(heap, &totals->functions);
  take_tallies(sheet, &totals->tallies);
  for (uint32_t row = 1; row < sheet->tallies.count; row++) {
    const td_function *function = &totals->functions.list.at[row];
    if (!td_function_counts(function, totals->tables)) sheet->tallies.at[row] = (td_tally){0};
    if (!td_name_passes(names, td_tables_string(totals->tables, function->name))) td_sheet_hide(sheet, row);
  }
  return sheet;
}

td_summing *td_summing_new(td_heap *heap, td_scope *scope, const td_summing_wish *wish) {
  td_summing *summing = TD_NEW(heap, td_summing);
  summing->heap = summing->walk.heap = summing->tallies.heap = heap;
  summing->scope = summing->walk.scope = scope;
  summing->has_percentiles = wish->has_percentiles;
  bool is_grouped = wish->key_count > 0 || scope->search;
  summing->needs_walk = is_grouped || wish->has_percentiles || !td_scope_is_whole(scope);
  summing->sheet = td_sheet_new(heap, is_grouped ? NULL : &scope->timeline->totals.functions);
  if (is_grouped) summing->grouping = td_grouping_new(heap, &summing->walk, summing->sheet->rows, wish);
  return summing;
}

static bool is_shown(td_summing *summing, uint32_t row) {
  return summing->grouping ? !td_grouping_hides(row)
                           : td_scope_verdict(summing->scope, row) == TD_VERDICT_CHOSEN;
}

static void add_run(td_summing *summing) {
  const td_run *run = &summing->walk.run;
  if (summing->grouping) td_grouping_apply(summing->grouping);
  size_t last_row = summing->sheet->rows->list.count - 1;
  td_tallies_add_run(&summing->tallies, run, last_row);
  if (!summing->has_percentiles || run->kind != TD_RUN_OF_SLICES) return;
  TD_COVER(summing->heap, &summing->durations, last_row);
  for (const td_visit *visit = run->visits; visit < run->visits + run->length; visit++) {
    if (is_shown(summing, visit->function))
      TD_PUSH(summing->heap, &summing->durations.at[visit->function], visit->amount);
  }
}

/* Returns the work that it took. */
static size_t find_last_percentiles(td_summing *summing) {
  durations *last = &summing->durations.at[--summing->durations.count];
  size_t count = last->count;
  if (count == 0) return 1;
  td_figures figures = {.tally.count = 0};
  td_find_percentiles(last->at, count, figures.percentiles);
  td_sheet_set(summing->sheet, (uint32_t)summing->durations.count, &figures);
  TD_RELEASE(summing->heap, last);
  return DURATION_WORK * count;
}

static td_sheet *finish(td_summing *summing) {
  td_sheet *sheet = summing->sheet;
  td_scope *scope = summing->scope;
  if (summing->grouping) td_grouping_require_args(summing->grouping);
  take_tallies(sheet, summing->needs_walk ? &summing->tallies : &scope->timeline->totals.tallies);
  for (uint32_t row = 1; row < sheet->tallies.count; row++) {
    if (!summing->grouping && !td_function_counts(&sheet->rows->list.at[row], scope->timeline->tables))
      sheet->tallies.at[row] = (td_tally){0};
    if (!is_shown(summing, row)) td_sheet_hide(sheet, row);
  }
  return sheet;
}

td_sheet *td_summing_step(td_summing *summing) {
  for (size_t work = 0; work < TD_STEP_WORK;) {
    if (summing->needs_walk && td_walk_on(&summing->walk)) {
      add_run(summing);
      work += (size_t)VISIT_WORK * TD_RUN_VISITS * (summing->grouping ? 4 : 1);
    } else if (summing->durations.count > 0) {
      work += find_last_percentiles(summing);
    } else {
      return finish(summing);
    }
  }
  return NULL;
}
