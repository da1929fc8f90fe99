#include "query/comparison.h"

#include "base/json_text.h"
#include "query/following.h"
#include "query/statistics.h"

/* The figures of a run, in the rows that all runs share. */
static td_sheet *add_run(td_comparison *comparison, td_bytes packed, td_side side) {
  td_heap *scratch = td_heap_child(comparison->heap);
  td_sheet *own = td_sheet_new(scratch, NULL);
  td_sheet_add_packed(own, packed);
  td_functions *rows = comparison->sides[TD_AFTER]->rows;
  const uint32_t *row_of = td_follow_functions(scratch, own->rows, rows);
  td_sheet *run = td_sheet_new(comparison->heap, rows);
  td_figures sum = {.tally.count = 0};
  for (uint32_t i = 1; i < own->tallies.count; i++) {
    td_figures figures = td_sheet_figures(own, i);
    td_sheet_set(run, row_of[i], &figures);
    td_tally_add(&sum.tally, &figures.tally);
    if (side == TD_AFTER) continue;
    TD_COVER(comparison->heap, &comparison->former_of_row, row_of[i]);
    comparison->former_of_row.at[row_of[i]] =
        td_functions_copy(comparison->formers, own->rows->strings, own->rows->list.at[i]);
  }
  td_sheet_set(run, 0, &sum);
  td_heap_destroy(scratch);
  return run;
}

static void find_medians(td_comparison *comparison, td_side side, uint32_t row) {
  enum { MEMBERS = sizeof(td_figures) / sizeof(double) };
  size_t count = comparison->runs[side].count;
  TD_RESERVE(comparison->heap, &comparison->values, MEMBERS * count);
  double members[MEMBERS];
  for (size_t run = 0; run < count; run++) {
    td_figures figures = td_sheet_figures(comparison->runs[side].at[run], row);
    memcpy(members, &figures, sizeof figures);
    for (size_t i = 0; i < MEMBERS; i++) comparison->values.at[i * count + run] = members[i];
  }
  for (size_t i = 0; i < MEMBERS; i++) members[i] = td_median(comparison->values.at + i * count, count);
  td_figures medians;
  memcpy(&medians, members, sizeof medians);
  td_sheet_set(comparison->sides[side], row, &medians);
}

td_comparison *td_comparison_new(td_heap *heap, const td_bytes *packed, uint32_t before_count,
                                 uint32_t after_count, td_gate gate) {
  td_comparison *comparison = TD_NEW(heap, td_comparison);
  *comparison = (td_comparison){.heap = heap, .gate = gate, .sides[TD_AFTER] = td_sheet_new(heap, NULL)};
  comparison->formers = td_functions_new(heap);
  td_functions *rows = comparison->sides[TD_AFTER]->rows;
  comparison->sides[TD_BEFORE] = td_sheet_new(heap, rows);
  for (uint32_t i = before_count + after_count; i-- > 0;) {
    td_side side = i < before_count ? TD_BEFORE : TD_AFTER;
    td_sheet *run = add_run(comparison, packed[i], side);
    TD_PUSH(heap, &comparison->runs[side], run);
  }
  for (uint32_t row = 0; row < rows->list.count; row++) {
    find_medians(comparison, TD_BEFORE, row);
    find_medians(comparison, TD_AFTER, row);
  }
  return comparison;
}

/* Totals overlap, so the time of a whole trace is the sum of its self times. */
static td_column column_for(const td_comparison *comparison, uint32_t row) {
  td_column column = comparison->gate.column;
  return row > 0 || column == TD_COLUMN_COUNT ? column : TD_COLUMN_SELF;
}

static bool has_grown_too_much(const td_comparison *comparison, uint32_t row) {
  const td_gate *gate = &comparison->gate;
  td_column column = column_for(comparison, row);
  td_figures before = td_sheet_figures(comparison->sides[TD_BEFORE], row);
  td_figures after = td_sheet_figures(comparison->sides[TD_AFTER], row);
  double growth = td_figure_in(&after, column) - td_figure_in(&before, column);
  if (!gate->is_set || growth <= 0 || 100 * growth <= gate->percent * td_figure_in(&before, column))
    return false;
  bool is_per_call = gate->column > TD_COLUMN_COUNT;
  if (row == 0) return !is_per_call;
  td_figures whole = td_sheet_figures(comparison->sides[TD_BEFORE], 0);
  return 100 * growth * (is_per_call ? after.tally.count : 1) >
         gate->noise * td_figure_in(&whole, column_for(comparison, 0));
}

/* Returns whether a difference could be more than chance. */
static bool write_statistics(td_comparison *comparison, uint32_t row, td_buffer *out) {
  size_t counts[] = {comparison->runs[TD_BEFORE].count, comparison->runs[TD_AFTER].count};
  comparison->values.count = 0;
  TD_PUT(out, ",\"spread\":{");
  for (td_side side = TD_BEFORE; side <= TD_AFTER; side++) {
    for (size_t run = 0; run < counts[side]; run++) {
      td_figures figures = td_sheet_figures(comparison->runs[side].at[run], row);
      TD_PUSH(comparison->heap, &comparison->values, td_figure_in(&figures, column_for(comparison, row)));
    }
    double *values = comparison->values.at + comparison->values.count - counts[side];
    td_sort_numbers(values, counts[side]);
    td_json_key(out, side == TD_BEFORE ? "before" : "after");
    td_buffer_add_byte(out, '[');
    td_json_double(out, values[0]);
    td_buffer_add_byte(out, ',');
    td_json_double(out, values[counts[side] - 1]);
    td_buffer_add_byte(out, ']');
  }
  td_buffer_add_byte(out, '}');
  if (!td_can_be_significant(counts[TD_BEFORE], counts[TD_AFTER])) return true;
  double p = td_mann_whitney(comparison->heap, comparison->values.at, counts[TD_BEFORE], counts[TD_AFTER]);
  td_json_number_member(out, "p", p);
  return p < TD_SIGNIFICANCE;
}

void td_comparison_write_verdict(td_comparison *comparison, uint32_t row, td_buffer *out) {
  if (row < comparison->former_of_row.count && comparison->former_of_row.at[row]) {
    TD_PUT(out, ",\"formerly\":{");
    td_json_function(out, comparison->formers, comparison->former_of_row.at[row]);
    td_buffer_add_byte(out, '}');
  }
  bool has_one_run_a_side = comparison->runs[TD_BEFORE].count + comparison->runs[TD_AFTER].count == 2;
  bool may_be_real = has_one_run_a_side || write_statistics(comparison, row, out);
  if (may_be_real && has_grown_too_much(comparison, row)) TD_PUT(out, ",\"isRegression\":true");
}
