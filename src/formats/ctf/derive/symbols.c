#include "formats/ctf/derive/symbols.h"

#include "base/decimal.h"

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

void td_ctf_add_binary(ctf_symbols *symbols, int64_t pid, ctf_binary binary, td_bytes path) {
  td_bytes name = td_ctf_base_name(path);
  if (!has_room(symbols, name)) return;
  binary.name = td_sink_pinned(symbols->sink, name);
  binary.earlier = td_map_get(&symbols->latest_binary, (uint64_t)pid, 0);
  TD_PUSH(symbols->heap, &symbols->binaries, binary);
  td_map_set(&symbols->latest_binary, (uint64_t)pid, 0, (uint32_t)symbols->binaries.count);
}

void td_ctf_put_hex(td_buffer *out, uint64_t value) {
  td_buffer_add(out, TD_LITERAL("0x"));
  td_buffer_commit(out, td_format_hex(td_buffer_room(out, TD_NUMBER_ROOM), value, 1));
}

void td_ctf_put_symbol(const ctf_symbols *symbols, td_buffer *out, int64_t pid, uint64_t address) {
  td_string symbol = td_map_get(&symbols->by_address, (uint64_t)pid, address);
  if (symbol) {
    td_buffer_add(out, td_ctf_text(symbols->sink, symbol));
    return;
  }
  uint32_t entry = td_map_get(&symbols->latest_binary, (uint64_t)pid, 0);
  for (int i = 0; entry && i < MAX_BINARIES_SEARCHED; i++) {
    const ctf_binary *binary = &symbols->binaries.at[entry - 1];
    entry = binary->earlier;
    if (address - binary->start >= binary->size) continue;
    td_buffer_add(out, td_ctf_text(symbols->sink, binary->name));
    td_buffer_add(out, TD_LITERAL("+"));
    if (binary->is_relocatable) address -= binary->start;
    break;
  }
  td_ctf_put_hex(out, address);
}
