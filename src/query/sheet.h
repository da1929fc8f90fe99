/* Figures by row, in no order: what a table shows, and what comparisons are made of. It can travel as bytes,
 * to a module in another worker. */
#ifndef TD_QUERY_SHEET_H
#define TD_QUERY_SHEET_H

#include "query/percentiles.h"
#include "store/totals.h"

typedef struct td_figures {
  td_tally tally;
  double percentiles[TD_PERCENTILES];
} td_figures;

typedef enum td_column {
  TD_COLUMN_SELF,
  TD_COLUMN_TOTAL,
  TD_COLUMN_COUNT,
  TD_COLUMN_MEAN,
  TD_COLUMN_MAX,
  TD_COLUMN_P50,
  TD_COLUMN_P90,
  TD_COLUMN_P95,
  TD_COLUMN_P99,
  TD_COLUMN_NAME
} td_column;

/* 0 for the name. */
double td_figure_in(const td_figures *figures, td_column column);

typedef struct td_sheet {
  td_heap *heap;
  td_functions *rows;                /* Those with an empty tally are not there. */
  TD_VECTOR(td_tally) tallies;       /* By row; it can be shorter. */
  TD_VECTOR(double) percentiles;     /* TD_PERCENTILES for each row; or none. */
  double hidden_self[TD_KIND_COUNT]; /* Of the rows that were not chosen. Shares are of them too. */
} td_sheet;

/* With `rows` NULL it has its own, and strings of its own. */
td_sheet *td_sheet_new(td_heap *heap, td_functions *rows);

td_figures td_sheet_figures(const td_sheet *sheet, uint32_t row);
void td_sheet_set(td_sheet *sheet, uint32_t row, const td_figures *figures);

/* Takes a row out, and keeps its self time among the hidden. */
void td_sheet_hide(td_sheet *sheet, uint32_t row);

void td_sheet_pack(const td_sheet *sheet, td_buffer *out);

/* Adds the figures of a packed sheet to those of one that has rows of its own. Percentiles do not add up: the
 * last stand. */
void td_sheet_add_packed(td_sheet *sheet, td_bytes packed);

/* Replaces the self and total times of slices with those of `exact`. */
void td_totals_correct(td_totals *totals, const td_sheet *exact);

#endif
