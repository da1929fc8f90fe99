/* The start of a vmprof file, which decides the layout of all that follows. */
#ifndef TD_FORMATS_VMPROF_HEADER_H
#define TD_FORMATS_VMPROF_HEADER_H

#include "base/bytes.h"

enum { VMPROF_LAST_VERSION = 7 };
enum {
  VMPROF_MEMORY = 0x01,
  VMPROF_LINES = 0x02,
  VMPROF_NATIVE = 0x04,
  VMPROF_TAGGED = 0x08,
  VMPROF_REAL_TIME = 0x10
};

typedef struct vmprof_header {
  unsigned word_size; /* The writer's `long`. */
  unsigned address_size;
  bool is_big_endian;
  unsigned version;
  uint8_t mode; /* With what older versions only imply. */
  uint64_t period_us;
  char interpreter[256];
  size_t size; /* 0 if the header is not all there. */
} vmprof_header;

/* Returns false if these bytes cannot start a vmprof file. Past VMPROF_LAST_VERSION, only the version is
 * read. */
bool td_vmprof_read_header(td_bytes head, vmprof_header *header);

/* An unsigned number of 4 or 8 bytes. */
TD_INLINE uint64_t td_vmprof_load(const uint8_t *at, unsigned size, bool is_big_endian) {
  uint64_t value = size == 8 ? td_load_u64(at) : td_load_u32(at);
  return is_big_endian ? td_swap_bytes(value, size) : value;
}

#endif
