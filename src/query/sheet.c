#include "query/sheet.h"

#include <math.h>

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
  *sheet = (td_sheet){.heap = heap, .rows = rows ? rows : td_functions_new(heap)};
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

/* It is its `hidden_self`, and then the figures and the function of each row. */
void td_sheet_pack(const td_sheet *sheet, td_buffer *out) {
  td_buffer_add(out, (td_bytes){(const uint8_t *)sheet->hidden_self, sizeof sheet->hidden_self});
  for (uint32_t row = 1; row < sheet->tallies.count; row++) {
    if (td_tally_is_empty(&sheet->tallies.at[row])) continue;
    td_figures figures = td_sheet_figures(sheet, row);
    td_buffer_add(out, (td_bytes){(const uint8_t *)&figures, sizeof figures});
    td_function_pack(sheet->rows, row, out);
  }
}

void td_sheet_add_packed(td_sheet *sheet, td_bytes packed) {
  const uint8_t *at = packed.data;
  for (int kind = 0; kind < TD_KIND_COUNT; kind++, at += sizeof(double))
    sheet->hidden_self[kind] += td_load_f64(at);
  while (at < packed.data + packed.size) {
    td_figures part;
    memcpy(&part, at, sizeof part);
    at += sizeof part;
    uint32_t row = td_function_unpack(sheet->rows, &at);
    td_tally so_far = td_sheet_figures(sheet, row).tally;
    td_tally_add(&part.tally, &so_far);
    td_sheet_set(sheet, row, &part);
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
