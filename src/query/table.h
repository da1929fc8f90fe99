/* A sheet, or a comparison, as sorted pages of rows. */
#ifndef TD_QUERY_TABLE_H
#define TD_QUERY_TABLE_H

#include "query/comparison.h"
#include "query/scope.h"

typedef struct td_table td_table;

typedef struct td_page_wish {
  td_column column; /* The largest come first, or the largest changes; names go from A to Z. */
  bool is_reversed;
  bool is_of_one_kind;
  td_kind kind;
  bool is_of_growth; /* Only rows whose figure in `column` has grown. */
  uint32_t first;
  uint32_t count;
} td_page_wish;

/* `comparison` is NULL, or the one whose later side `sheet` is. */
td_table *td_table_new(td_heap *heap, const td_sheet *sheet, td_comparison *comparison);

void td_table_ask_page(td_table *table, const td_page_wish *wish);
bool td_table_step(td_table *table, td_buffer *reply);

#endif
