#include "query/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "base/bytes.h"

/* Of both sets together. The work grows with the fourth power. */
#define MAX_EXACT_COUNT 30

static int compare_numbers(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void td_sort_numbers(double *values, size_t count) {
  if (count > 1) qsort(values, count, sizeof *values, compare_numbers);
}

double td_median(double *values, size_t count) {
  td_sort_numbers(values, count);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

bool td_can_be_significant(size_t first_count, size_t second_count) {
  double orders = 1;
  for (size_t i = 1; i <= first_count; i++) orders = orders * (double)(second_count + i) / (double)i;
  return 2 / orders < TD_SIGNIFICANCE;
}

/* Counts, for each sum, the ways in which `chosen` of the ranks have it. */
static double exact_p(td_heap *heap, const size_t *ranks, size_t count, size_t chosen, size_t observed) {
  size_t sums = 2 * count * chosen + 1;
  double *ways = td_alloc(heap, (chosen + 1) * sums, sizeof *ways);
  ways[0] = 1;
  for (size_t i = 0; i < count; i++) {
    for (size_t size = TD_MIN(i + 1, chosen); size > 0; size--) {
      for (size_t sum = ranks[i]; sum < sums; sum++)
        ways[size * sums + sum] += ways[(size - 1) * sums + sum - ranks[i]];
    }
  }
  double at_most = 0;
  double at_least = 0;
  double all = 0;
  for (size_t sum = 0; sum < sums; sum++) {
    double these = ways[chosen * sums + sum];
    all += these;
    at_most += sum <= observed ? these : 0;
    at_least += sum >= observed ? these : 0;
  }
  td_free(heap, ways);
  return 2 * TD_MIN(at_most, at_least) / all;
}

static double approximate_p(const size_t *ranks, size_t count, size_t chosen, size_t observed) {
  double middle = (double)count + 1;
  double squares = 0;
  for (size_t i = 0; i < count; i++) squares += ((double)ranks[i] - middle) * ((double)ranks[i] - middle);
  double variance = squares * (double)chosen * (double)(count - chosen) / (double)count / (double)(count - 1);
  /* Half a rank is taken off, since the sum comes in steps. */
  double distance = fabs((double)observed - (double)chosen * middle) - 1;
  return distance <= 0 ? 1 : erfc(distance / sqrt(2 * variance));
}

double td_mann_whitney(td_heap *heap, const double *values, size_t first_count, size_t second_count) {
  size_t count = first_count + second_count;
  /* Ranks are doubled, so that shared ones are whole. */
  size_t *ranks = td_alloc(heap, count, sizeof *ranks);
  size_t observed = 0;
  for (size_t i = 0; i < count; i++) {
    ranks[i] = 1;
    for (size_t j = 0; j < count; j++) ranks[i] += (size_t)(values[j] < values[i]) + (values[j] <= values[i]);
    if (i < first_count) observed += ranks[i];
  }
  double p = count <= MAX_EXACT_COUNT ? exact_p(heap, ranks, count, first_count, observed)
                                      : approximate_p(ranks, count, first_count, observed);
  td_free(heap, ranks);
  return TD_MIN(p, 1);
}
