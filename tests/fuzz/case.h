/* A fuzzer's input: how to run a trace, and the trace's files. scripts/fuzz/seeds.mjs writes these.
 *
 * It has a plan and then parts. A part is a name, a NUL, a size of 32 bits and that many bytes. The last
 * part's size is UINT32_MAX, and it takes all that is left. Parts are files, but for some names: "@spans"
 * holds span rules, "@tracy" a Tracy capture's body, which is put into its compressed container, and "+NAME"
 * a symbol file. */
#ifndef TESTS_FUZZ_CASE_H
#define TESTS_FUZZ_CASE_H

#include <tracedrop/tracedrop.h>

#define FUZZ_MAX_FILES 32

/* Any value of any member is valid. */
typedef struct fuzz_plan {
  uint8_t output;      /* A writer, or an order without one. */
  uint8_t chunk_scale; /* Chunks have up to 2^(this mod 14) bytes. */
  uint8_t chunk_seed;
  uint8_t switches; /* FUZZ_ values. */
  uint8_t criteria; /* A bit for each criterion of the filter. */
  uint8_t numbers[5];
  uint8_t failing_allocation[2];
} fuzz_plan;

enum { FUZZ_GZIP = 1, FUZZ_FILTER = 2, FUZZ_FAIL_ALLOCATION = 4 };

typedef struct fuzz_case {
  fuzz_plan plan;
  const char *paths[FUZZ_MAX_FILES];
  td_bytes files[FUZZ_MAX_FILES];
  uint32_t file_count;
  td_bytes spans;
  td_symbol_file symbols[FUZZ_MAX_FILES];
  uint32_t symbol_count;
  size_t last_part_at;
  uint8_t *container; /* Owned. */
} fuzz_case;

/* The case refers to `input`. Returns false if that has no file; otherwise call fuzz_case_release. */
bool fuzz_case_read(fuzz_case *to, td_bytes input);
void fuzz_case_release(fuzz_case *read);

#endif
