/* Stands in for libFuzzer, so that any compiler can run a target: on each file that is named, once. */
#include "c/check.h"
#include "fuzz/libfuzzer.h"

/* Custom mutators refer to it, and are never called here. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) {
  (void)data;
  (void)size;
  (void)max_size;
  abort();
}

static void run_file(const char *path) {
  FILE *file = fopen(path, "rb");
  CHECK(file && fseek(file, 0, SEEK_END) == 0);
  long size = ftell(file);
  CHECK(size > 0 && fseek(file, 0, SEEK_SET) == 0);
  uint8_t *data = malloc((size_t)size);
  CHECK(data && fread(data, 1, (size_t)size, file) == (size_t)size);
  fclose(file);
  LLVMFuzzerTestOneInput(data, (size_t)size);
  free(data);
}

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++) {
    fprintf(stderr, "%s\n", arguments[i]);
    run_file(arguments[i]);
  }
  return count > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
