#include "query/sheet.h"

#include <math.h>

#include "model/args.h"

/* A packed sheet is its `hidden_self`, and then for each row one of these and its name, file and group. */
typedef struct packed_row {
  td_figures figures;
  uint32_t line;
  td_kind kind;
} packed_row;

double td_figure_in(const td_figures *figures, td_column column) {
  const td_tally *tally = &figures->tally;
  if (column >= TD_COLUMN_P50)
    return column == TD_COLUMN_NAME ? 0 : figures->percentiles[column - TD_COLUMN_P50];
  if (column == TD_COLUMN_MEAN) return floor(tally->sum / TD_MAX(tally->count, 1) + 0.5);
  return column == TD_COLUMN_SELF    ? tally->self
         : column == TD_COLUMN_TOTAL ? tally->total
         : column == TD_COLUMN_COUNT ? tally->count
                                     : tally->max;
}

td_sheet *td_sheet_new(td_heap *heap, td_functions *rows) {
  td_sheet *sheet = TD_NEW(heap, td_sheet);
  *sheet = (td_sheet){.heap = heap, .rows = rows};
  if (rows) return sheet;
  td_strings *strings = TD_NEW(heap, td_strings);
  td_strings_init(strings, heap);
  td_functions_init(sheet->rows = TD_NEW(heap, td_functions), heap, strings);
  return sheet;
}

td_figures td_sheet_figures(const td_sheet *sheet, uint32_t row) {
  td_figures figures = {.tally = row < sheet->tallies.count ? sheet->tallies.at[row] : (td_tally){0}};
  size_t first = (size_t)row * TD_PERCENTILES;
  if (first < sheet->percentiles.count)
    memcpy(figures.percentiles, sheet->percentiles.at + first, sizeof figures.percentiles);
  return figures;
}

void td_sheet_set(td_sheet *sheet, uint32_t row, const td_figures *figures) {
  TD_COVER(sheet->heap, &sheet->tallies, row);
  sheet->tallies.at[row] = figures->tally;
  if (figures->percentiles[TD_PERCENTILES - 1] == 0) return;
  size_t first = (size_t)row * TD_PERCENTILES;
  TD_COVER(sheet->heap, &sheet->percentiles, first + TD_PERCENTILES - 1);
  memcpy(sheet->percentiles.at + first, figures->percentiles, sizeof figures->percentiles);
}

void td_sheet_hide(td_sheet *sheet, uint32_t row) {
  sheet->hidden_self[sheet->rows->list.at[row].kind] += sheet->tallies.at[row].self;
  sheet->tallies.at[row] = (td_tally){0};
}

void td_sheet_pack(const td_sheet *sheet, td_buffer *out) {
  td_buffer_add(out, (td_bytes){(const uint8_t *)sheet->hidden_self, sizeof sheet->hidden_self});
  for (uint32_t row = 1; row < sheet->tallies.count; row++) {
    if (td_tally_is_empty(&sheet->tallies.at[row])) continue;
    const td_function *function = &sheet->rows->list.at[row];
    packed_row packed = {td_sheet_figures(sheet, row), function->line, function->kind};
    td_buffer_add(out, (td_bytes){(const uint8_t *)&packed, sizeof packed});
    const td_string texts[] = {function->name, function->file, function->group};
    for (size_t i = 0; i < TD_COUNT(texts); i++) {
      td_bytes text = td_strings_get(sheet->rows->strings, texts[i]);
      td_buffer_commit(out, td_store_counted(td_buffer_room(out, text.size + 5), text));
    }
  }
}

void td_sheet_add_packed(td_sheet *sheet, td_bytes packed) {
  const uint8_t *at = packed.data;
  for (int kind = 0; kind < TD_KIND_COUNT; kind++, at += sizeof(double))
    sheet->hidden_self[kind] += td_load_f64(at);
  while (at < packed.data + packed.size) {
    packed_row part;
    memcpy(&part, at, sizeof part);
    at += sizeof part;
    td_function function = {.line = part.line, .kind = part.kind};
    td_string *texts[] = {&function.name, &function.file, &function.group};
    for (size_t i = 0; i < TD_COUNT(texts); i++) {
      td_bytes text = td_load_counted(&at);
      if (text.size > 0) *texts[i] = td_intern(sheet->rows->strings, text);
    }
    uint32_t row = td_functions_enter(sheet->rows, function);
    td_tally so_far = td_sheet_figures(sheet, row).tally;
    td_tally_add(&part.figures.tally, &so_far);
    td_sheet_set(sheet, row, &part.figures);
  }
}

void td_totals_correct(td_totals *totals, const td_sheet *exact) {
  for (uint32_t row = 1; row < exact->tallies.count; row++) {
    const td_tally *figures = &exact->tallies.at[row];
    if (figures->total_samples != 0) continue;
    uint32_t function =
        td_functions_copy(&totals->functions, exact->rows->strings, exact->rows->list.at[row]);
    TD_COVER(totals->heap, &totals->tallies.by_function, function);
    totals->tallies.by_function.at[function].total = figures->total;
    totals->tallies.by_function.at[function].self = figures->self;
  }
}
