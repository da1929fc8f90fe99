/* Fuzzes the demanglers of C++ and Rust, with the guards around them. */
#include "c/check.h"
#include "fuzz/libfuzzer.h"
#include "symbols/demangle.h"

typedef struct attempt {
  td_buffer scratch;
  td_bytes name;
} attempt;

static void demangle(void *context) {
  attempt *self = context;
  td_bytes result = td_demangle(&self->scratch, self->name);
  CHECK(result.data == self->name.data || result.size <= TD_MAX_DEMANGLED_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  attempt self = {{.heap = td_heap_new(NULL)}, {data, size}};
  CHECK(self.scratch.heap && td_guard(self.scratch.heap, demangle, &self));
  td_heap_destroy(self.scratch.heap);
  return 0;
}
