#include "symbols/demangle.h"

#include "base/simd.h"

/* LLVM adds this and a hash to what it optimises across files. */
static td_bytes without_llvm_hash(td_bytes name) {
  size_t end = name.size;
  while (end > 0 && strchr("0123456789ABCDEF", name.data[end - 1])) end--;
  td_bytes mark = TD_LITERAL(".llvm.");
  return td_ends_with((td_bytes){name.data, end}, mark) ? (td_bytes){name.data, end - mark.size} : name;
}

td_bytes td_demangle(td_buffer *scratch, td_bytes name) {
  if (name.size < 3 || name.size > TD_MAX_MANGLED_BYTES || name.data[0] != '_') return name;
  size_t version = td_find_byte(name, '@');
  td_bytes mangled = without_llvm_hash((td_bytes){name.data, version});
  scratch->size = 0;
  bool is_done =
      name.data[1] == 'R' ? td_demangle_rust_v0(scratch, mangled) : td_demangle_rust_legacy(scratch, mangled);
  if (!is_done && name.data[1] == 'Z') {
    scratch->size = 0;
    is_done = td_demangle_cxx(scratch, mangled);
  }
  if (!is_done || scratch->size == 0) return name;
  td_buffer_add(scratch, (td_bytes){name.data + version, name.size - version});
  return td_buffer_bytes(scratch);
}
