#include "fuzz/case.h"
#include "fuzz/libfuzzer.h"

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
