/* Totals by name as sorted pages of rows: of a selection, or of a trace that only streams by. With a baseline
 * from another trace, it is a comparison. */
#ifndef TD_QUERY_TABLE_H
#define TD_QUERY_TABLE_H

#include "query/selection.h"

typedef struct td_table td_table;

/* With a baseline, the first three go by the size of the change. */
typedef enum td_column {
  TD_COLUMN_SELF,
  TD_COLUMN_TOTAL,
  TD_COLUMN_COUNT,
  TD_COLUMN_MEAN,
  TD_COLUMN_MAX,
  TD_COLUMN_NAME
} td_column;

typedef struct td_figures {
  double count;
  double total;
  double self;
} td_figures;

/* With no selection the table starts empty, and takes batches. */
td_table *td_table_new(td_heap *heap, td_strings *strings, const td_selection *selection);

/* These two come before the first page. `batch` is in TD_ORDER_NESTED. */
void td_table_add_batch(td_table *table, const td_batch *batch);
void td_table_add_baseline(td_table *table, td_bytes name, td_figures figures);

/* The task of giving up to `count` rows from `first` on. The largest come first, and names from A to Z. */
void td_table_ask_page(td_table *table, td_column column, bool is_reversed, uint32_t first, uint32_t count);
bool td_table_step(td_table *table, td_buffer *reply);

#endif
