/* Fuzzes every format, with the filters and writers behind it. The seeds decide which parser is at work. */
#include "base/bytes.h"
#include "c/check.h"
#include "fuzz/libfuzzer.h"
#include "fuzz/run.h"

/* Changes only the plan or the last part, so that a CTF stream keeps its metadata, and the reverse. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  fuzz_case given;
  if (!fuzz_case_read(&given, (td_bytes){data, size})) return LLVMFuzzerMutate(data, size, max_size);
  fuzz_case_release(&given);
  size_t kept = given.last_part_at;
  if (seed % 8 == 0 || kept >= max_size) {
    data[(seed >> 3) % sizeof(fuzz_plan)] = (uint8_t)(seed >> 16);
    return size;
  }
  return kept + LLVMFuzzerMutate(data + kept, size - kept, max_size - kept);
}

static void check_same(const fuzz_digest *whole, const fuzz_digest *split) {
  if (whole->problems != split->problems)
    fprintf(stderr, "whole:\n%ssplit:\n%s", whole->first_problems, split->first_problems);
  CHECK(whole->problems == split->problems);
  CHECK(whole->row_count == split->row_count);
  CHECK(whole->rows == split->rows);
  CHECK(whole->extras == split->extras);
  CHECK(whole->facts == split->facts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz_case given;
  if (!fuzz_case_read(&given, (td_bytes){data, size})) return 0;
  size_t failing =
      given.plan.switches & FUZZ_FAIL_ALLOCATION ? td_load_u16(given.plan.failing_allocation) : 0;
  fuzz_outcome whole = fuzz_run(&given, (fuzz_run_options){0});
  fuzz_outcome split =
      fuzz_run(&given, (fuzz_run_options){.is_split = true, .writes = true, .failing_allocation = failing});
  if (whole.is_complete && split.is_complete) check_same(&whole.digest, &split.digest);
  fuzz_case_release(&given);
  return 0;
}
