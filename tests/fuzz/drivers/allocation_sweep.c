/* Runs a case once for each of its allocations, with that one failing. fuzz_run checks the consequences. */
#include "c/check.h"
#include "fuzz/libfuzzer.h"
#include "fuzz/run.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_case given;
  CHECK(fuzz_case_read(&given, (td_bytes){data, size}));
  fuzz_run_options options = {.writes = true};
  size_t count = fuzz_run(&given, options).allocations;
  CHECK(count > 0);
  for (options.failing_allocation = 1; options.failing_allocation <= count; options.failing_allocation++)
    CHECK(!fuzz_run(&given, options).is_complete);
  fuzz_case_release(&given);
  return 0;
}
