/* The modules of a trace, and the names of addresses in them. */
#include "base/decimal.h"
#include "base/paths.h"
#include "symbols/demangle.h"
#include "symbols/state.h"

static void put_hex(td_buffer *out, uint64_t value, unsigned width) {
  td_buffer_commit(out, td_format_hex(td_buffer_room(out, TD_NUMBER_ROOM), value, width));
}

void td_put_address(td_buffer *out, td_bytes path, uint64_t address) {
  td_buffer_add(out, td_base_name(path));
  td_buffer_add(out, path.size > 0 ? TD_LITERAL("+0x") : TD_LITERAL("0x"));
  put_hex(out, address, 1);
}

void td_put_build_id(td_buffer *out, const td_build_id *id) {
  for (size_t i = 0; i < id->size; i++) put_hex(out, id->bytes[i], 2);
}

/* One of all zeros, or one that is not hexadecimal, says nothing. */
static td_build_id build_id_of(const td_module *module) {
  const uint8_t *given = module->build_id.data;
  td_build_id id = {.size = (uint8_t)TD_MIN(module->build_id.size >> module->is_id_in_hex, TD_MAX_BUILD_ID)};
  bool is_set = false;
  for (size_t i = 0; i < id.size; i++) {
    int high = module->is_id_in_hex ? td_hex_digit(given[2 * i]) : 0;
    int low = module->is_id_in_hex ? td_hex_digit(given[2 * i + 1]) : given[i];
    if (high < 0 || low < 0) return (td_build_id){0};
    id.bytes[i] = (uint8_t)(high << 4 | low);
    is_set |= id.bytes[i] != 0;
  }
  return is_set ? id : (td_build_id){0};
}

uint32_t td_module_by_identity(td_symbols *symbols, td_bytes identity) {
  uint64_t hash = td_hash_bytes(identity);
  uint32_t index;
  uint64_t attempt = 0;
  for (; (index = td_map_get(&symbols->module_by_hash, hash, attempt)) != 0; attempt++) {
    if (td_bytes_equal(symbols->modules.at[index].identity, identity)) return index;
  }
  index = (uint32_t)symbols->modules.count;
  identity.data = (const uint8_t *)td_duplicate(symbols->heap, identity);
  TD_PUSH(symbols->heap, &symbols->modules, (td_known_module){.identity = identity});
  td_map_set(&symbols->module_by_hash, hash, attempt, index);
  return index;
}

uint32_t td_symbols_module(td_sink *sink, const td_module *module) {
  td_symbols *symbols = sink->symbols;
  td_build_id id = build_id_of(module);
  td_buffer *identity = &symbols->scratch;
  identity->size = 0;
  put_hex(identity, module->addressing, 1);
  TD_PUT(identity, ",");
  if (module->anchor) td_buffer_add(identity, td_bytes_of(module->anchor));
  if (module->addressing == TD_BY_KERNEL_MODULES) put_hex(identity, module->anchor_address, 1);
  TD_PUT(identity, ",");
  td_put_build_id(identity, &id);
  TD_PUT(identity, ",");
  td_buffer_add(identity, module->path);

  uint32_t index = td_module_by_identity(symbols, td_buffer_bytes(identity));
  td_known_module *known = &symbols->modules.at[index];
  if (!known->is_described) {
    known->is_described = true;
    known->facts = *module;
    known->facts.path.data = known->identity.data + known->identity.size - module->path.size;
    known->facts.build_id = (td_bytes){0};
    if (module->anchor) known->facts.anchor = td_duplicate(symbols->heap, td_bytes_of(module->anchor));
    known->build_id = id;
  }
  known->facts.code_offset = TD_MIN(known->facts.code_offset, module->code_offset);
  return index;
}

void td_symbols_remember(td_symbols *symbols, td_module_address named) {
  if (td_map_get(&symbols->name_by_address, named.module, named.address)) return;
  TD_PUSH(symbols->heap, &symbols->names, named);
  td_map_set(&symbols->name_by_address, named.module, named.address, named.name);
}

static td_symbol *find_symbol(td_known_module *module, uint64_t address) {
  td_given_file *file = module->file;
  uint64_t value = address + module->bias;
  if (module->facts.addressing == TD_BY_FILE_OFFSET &&
      !td_elf_locate(module->layout, module->facts.code_offset, &value))
    return NULL;
  td_symbol *symbol = td_symbol_at(&file->table, value);
  if (!symbol || !module->facts.has_only_entries || !(symbol->flags & TD_SYMBOL_SIZED) ||
      td_elf_is_entry(file, symbol, value))
    return symbol;
  td_given_file_warn(file, TD_NO_OFFSET,
                     "this is the wrong build: the trace has a function at 0x%llx, where none starts; it is "
                     "used no further, and names before that may be wrong",
                     (unsigned long long)value);
  module->has_wrong_build = true;
  module->file = NULL;
  return NULL;
}

td_string td_symbols_name_of(td_symbols *symbols, uint32_t module, uint64_t address) {
  td_known_module *known = &symbols->modules.at[module];
  if (TD_UNLIKELY(!known->is_bound)) td_module_bind(symbols, known);
  if (!known->file && !known->has_saved_names) return 0;
  td_string name = td_map_get(&symbols->name_by_address, module, address);
  td_symbol *symbol = name || !known->file ? NULL : find_symbol(known, address);
  if (!symbol) return name;
  if (!symbol->shown) {
    td_bytes text = td_symbol_name(&known->file->table, symbol);
    symbol->shown = td_sink_pinned(
        symbols->sink, known->file->kind == TD_SYMBOLS_JIT_MAP ? text : td_demangle(&symbols->scratch, text));
  }
  td_symbols_remember(symbols, (td_module_address){address, module, symbol->shown});
  return symbol->shown;
}

td_string td_symbols_name_call(td_sink *sink, uint32_t module, uint64_t address) {
  td_symbols *symbols = sink->symbols;
  symbols->call_count++;
  if (module == TD_NO_MODULE) return 0;
  td_string name = td_symbols_name_of(symbols, module, address);
  if (!name) {
    symbols->modules.at[module].has_unnamed = true;
    symbols->modules.at[module].unnamed_weight++;
  }
  return name;
}
