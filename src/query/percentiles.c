#include "query/percentiles.h"

const uint32_t td_percents[TD_PERCENTILES] = {50, 90, 95, 99};

/* Hoare's selection: moves the value that belongs at `wanted` there, with none that is greater before it. */
static void select_value(double *values, ptrdiff_t low, ptrdiff_t high, ptrdiff_t wanted) {
  for (uint64_t seed = 1; low < high; seed++) {
    double pivot = values[low + (ptrdiff_t)(td_hash_word(seed, (uint64_t)high) % (uint64_t)(high - low + 1))];
    ptrdiff_t left = low;
    ptrdiff_t right = high;
    while (left <= right) {
      while (values[left] < pivot) left++;
      while (values[right] > pivot) right--;
      if (left > right) break;
      double moved = values[left];
      values[left++] = values[right];
      values[right--] = moved;
    }
    if (right < wanted) low = left;
    if (left > wanted) high = right;
  }
}

void td_find_percentiles(double *values, size_t count, double found[TD_PERCENTILES]) {
  ptrdiff_t last = 0;
  for (size_t i = 0; i < TD_PERCENTILES; i++) {
    ptrdiff_t wanted = (ptrdiff_t)td_percentile_rank(count, i) - 1;
    select_value(values, last, (ptrdiff_t)count - 1, wanted);
    found[i] = values[last = wanted];
  }
}
