/* Two sides of one or more runs each, row by row, and the gate that judges them.
 *
 * A side's figure is the median over its runs, in which a missing row counts as 0. Row 0 is all rows
 * together. */
#ifndef TD_QUERY_COMPARISON_H
#define TD_QUERY_COMPARISON_H

#include "query/sheet.h"

typedef enum td_side { TD_BEFORE, TD_AFTER } td_side;

/* What counts as a regression. */
typedef struct td_gate {
  td_column column;
  bool is_set;    /* Otherwise nothing does, and `column` is only what spread and significance are about. */
  double percent; /* The growth that is allowed, of a figure's own earlier value. */
  double noise;   /* The growth that never counts, in percent of all of the earlier side. */
} td_gate;

typedef struct td_comparison {
  td_heap *heap;
  td_gate gate;
  td_sheet *sides[2]; /* They share their rows, which are named as on the later side. */
  TD_VECTOR(td_sheet *) runs[2];
  td_functions *formers; /* The rows as the earlier side names them. */
  TD_VECTOR(uint32_t) former_of_row;
  TD_VECTOR(double) values;
} td_comparison;

/* `packed` has the sheets of the earlier side's runs, and then those of the later side's. */
td_comparison *td_comparison_new(td_heap *heap, const td_bytes *packed, uint32_t before_count,
                                 uint32_t after_count, td_gate gate);

/* Adds "formerly" to an open JSON object, and "isRegression" if the row is one; and with several runs its
 * "spread", and "p" if they are enough for growth ever to be significant. */
void td_comparison_write_verdict(td_comparison *comparison, uint32_t row, td_buffer *out);

#endif
