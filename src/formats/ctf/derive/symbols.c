#include "formats/ctf/derive/symbols.h"

#include "base/paths.h"
#include "symbols/symbols.h"

/* Past this, further addresses stay numbers. */
#define MAX_SYMBOL_BYTES ((size_t)32 << 20)
#define ENTRY_BYTES 100
#define MAX_BINARIES_SEARCHED 2048

static bool has_room(ctf_symbols *symbols, td_bytes name) {
  if (name.size == 0 || symbols->bytes > MAX_SYMBOL_BYTES) return false;
  symbols->bytes += ENTRY_BYTES + name.size;
  return true;
}

void td_ctf_add_symbol(ctf_symbols *symbols, int64_t pid, uint64_t address, td_bytes name) {
  if (has_room(symbols, name))
    td_map_set(&symbols->by_address, (uint64_t)pid, address, td_sink_pinned(symbols->sink, name));
}

static void describe(ctf_symbols *symbols, ctf_binary *binary, td_bytes build_id) {
  td_module module = {TD_BY_IMAGE_OFFSET, td_ctf_text(symbols->sink, binary->path), .build_id = build_id};
  binary->module = td_symbols_module(symbols->sink, &module);
  td_symbols_prepare(symbols->sink, binary->module);
}

void td_ctf_add_binary(ctf_symbols *symbols, int64_t pid, ctf_binary binary, td_bytes path) {
  if (!has_room(symbols, td_base_name(path))) return;
  symbols->bytes += path.size;
  binary.path = td_sink_pinned(symbols->sink, path);
  binary.earlier = td_map_get(&symbols->latest_binary, (uint64_t)pid, 0);
  describe(symbols, &binary, (td_bytes){0});
  TD_PUSH(symbols->heap, &symbols->binaries, binary);
  td_map_set(&symbols->latest_binary, (uint64_t)pid, 0, (uint32_t)symbols->binaries.count);
}

static ctf_binary *binary_at(const ctf_symbols *symbols, int64_t pid, uint64_t address) {
  uint32_t entry = td_map_get(&symbols->latest_binary, (uint64_t)pid, 0);
  for (int i = 0; entry && i < MAX_BINARIES_SEARCHED; i++) {
    ctf_binary *binary = &symbols->binaries.at[entry - 1];
    if (address - binary->start < binary->size) return binary;
    entry = binary->earlier;
  }
  return NULL;
}

void td_ctf_set_build_id(ctf_symbols *symbols, int64_t pid, uint64_t start, td_bytes build_id) {
  ctf_binary *binary = binary_at(symbols, pid, start);
  if (binary && binary->start == start && has_room(symbols, build_id)) describe(symbols, binary, build_id);
}

void td_ctf_put_symbol(const ctf_symbols *symbols, td_buffer *out, int64_t pid, uint64_t address) {
  td_sink *sink = symbols->sink;
  td_string symbol = td_map_get(&symbols->by_address, (uint64_t)pid, address);
  const ctf_binary *binary = symbol ? NULL : binary_at(symbols, pid, address);
  uint64_t offset = binary ? address - binary->start : 0;
  td_string named = td_symbols_name_call(sink, binary ? binary->module : TD_NO_MODULE, offset);
  if (symbol || named) {
    td_buffer_add(out, td_ctf_text(sink, symbol ? symbol : named));
  } else {
    td_put_address(out, td_ctf_text(sink, binary ? binary->path : 0),
                   binary && binary->is_relocatable ? offset : address);
  }
}
