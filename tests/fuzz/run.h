/* Takes a case through the public API: a decoder, with the plan's filter and writer. */
#ifndef TESTS_FUZZ_RUN_H
#define TESTS_FUZZ_RUN_H

#include "fuzz/case.h"
#include "fuzz/digest.h"

typedef struct fuzz_run_options {
  bool is_split; /* In the plan's chunks, and not each file at once. */
  bool writes;
  size_t failing_allocation; /* Counted from 1. With 0, none fails. */
} fuzz_run_options;

typedef struct fuzz_outcome {
  fuzz_digest digest;
  size_t allocations;
  bool is_complete; /* False if memory was refused, or a bomb was stopped. */
} fuzz_outcome;

/* Aborts if anything leaks, or if refused memory is not reported as such. */
fuzz_outcome fuzz_run(const fuzz_case *given, fuzz_run_options options);

#endif
