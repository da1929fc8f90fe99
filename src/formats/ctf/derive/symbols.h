/* Names for addresses: those that the trace itself gives, and those of the binaries that it lists. */
#ifndef TD_FORMATS_CTF_DERIVE_SYMBOLS_H
#define TD_FORMATS_CTF_DERIVE_SYMBOLS_H

#include "formats/ctf/text.h"

/* An executable or a library, where a process has loaded it. */
typedef struct ctf_binary {
  uint64_t start;
  uint64_t size;
  bool is_relocatable;
  td_string path;
  uint32_t module;
  uint32_t earlier; /* Another of the same process; plus 1. */
} ctf_binary;

typedef struct ctf_symbols {
  td_heap *heap;
  td_sink *sink;
  td_map by_address;    /* With the pid, to a pinned string. */
  td_map latest_binary; /* From a pid to the index plus 1. */
  TD_VECTOR(ctf_binary) binaries;
  size_t bytes;
} ctf_symbols;

void td_ctf_add_symbol(ctf_symbols *symbols, int64_t pid, uint64_t address, td_bytes name);
void td_ctf_add_binary(ctf_symbols *symbols, int64_t pid, ctf_binary binary, td_bytes path);
/* For the latest binary of the process that starts there. */
void td_ctf_set_build_id(ctf_symbols *symbols, int64_t pid, uint64_t start, td_bytes build_id);

/* Appends the symbol; or "binary+0x1f0", with the address that addr2line takes; or the bare address. */
void td_ctf_put_symbol(const ctf_symbols *symbols, td_buffer *out, int64_t pid, uint64_t address);

#endif
