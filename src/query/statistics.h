/* Medians, and whether two sets of measurements differ by more than chance. */
#ifndef TD_QUERY_STATISTICS_H
#define TD_QUERY_STATISTICS_H

#include "base/heap.h"

#define TD_SIGNIFICANCE 0.05

void td_sort_numbers(double *values, size_t count);

/* Sorts `values`. */
double td_median(double *values, size_t count);

/* Whether sets of these sizes give a p below TD_SIGNIFICANCE when they do not overlap at all. */
bool td_can_be_significant(size_t first_count, size_t second_count);

/* The two-sided p of the Mann-Whitney test. `values` has the first set and then the second. Ties share their
 * ranks. It is exact for small sets, and otherwise comes from the normal distribution. */
double td_mann_whitney(td_heap *heap, const double *values, size_t first_count, size_t second_count);

#endif
