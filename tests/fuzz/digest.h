/* Checks what the API promises of every batch, and sums up all that a caller can observe. */
#ifndef TESTS_FUZZ_DIGEST_H
#define TESTS_FUZZ_DIGEST_H

#include <tracedrop/tracedrop.h>

/* Where batches end does not show in it. The parts are apart so that a failure says which differs. */
typedef struct fuzz_digest {
  uint64_t row_count;
  uint64_t rows;
  uint64_t extras;
  uint64_t facts;
  uint64_t problems;
  char first_problems[1024]; /* In words, for the report of a fault. */
} fuzz_digest;

/* The number of open slices on each track, under TD_ORDER_NESTED. */
typedef struct fuzz_depths {
  int32_t *at;
  size_t count;
} fuzz_depths;

/* `depths` is NULL under TD_ORDER_WHOLE. */
void fuzz_digest_batch(fuzz_digest *digest, fuzz_depths *depths, const td_batch *batch);
void fuzz_digest_end(fuzz_digest *digest, const td_decoder *decoder);

#endif
