/* Exact percentiles: p90 is the least value that 90% of all do not exceed. */
#ifndef TD_QUERY_PERCENTILES_H
#define TD_QUERY_PERCENTILES_H

#include "base/bytes.h"

#define TD_PERCENTILES 4

extern const uint32_t td_percents[TD_PERCENTILES];

/* From 1, among `count` values. */
TD_INLINE uint64_t td_percentile_rank(uint64_t count, size_t which) {
  return (count * td_percents[which] + 99) / 100;
}

/* Reorders `values`, of which there has to be one. */
void td_find_percentiles(double *values, size_t count, double found[TD_PERCENTILES]);

#endif
