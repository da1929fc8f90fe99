/* Reads the ranges that the files' parsers ask for, from memory or through the caller. */
#include "symbols/state.h"

/* Memory follows what has arrived, and not what a header claims. */
#define PIECE_BYTES ((uint32_t)1 << 20)
/* No file is longer, and JavaScript counts this far. */
#define MAX_OFFSET (UINT64_C(1) << 52)

void td_symbols_init(td_sink *sink, const td_symbol_file *files, uint32_t count, td_symbol_access access) {
  td_heap *heap = sink->tables.heap;
  td_symbols *symbols = TD_NEW(heap, td_symbols);
  symbols->heap = symbols->scratch.heap = symbols->gathered.heap = heap;
  symbols->module_by_hash.heap = symbols->name_by_address.heap = heap;
  symbols->sink = sink;
  symbols->access = access;
  symbols->files = td_alloc(heap, count, sizeof *symbols->files);
  symbols->file_count = count;
  for (uint32_t i = 0; i < count; i++) {
    const char *path = td_duplicate(heap, td_bytes_of(files[i].path ? files[i].path : ""));
    symbols->files[i] = (td_given_file){symbols, path, files[i].contents, .table.names.heap = heap};
  }
  TD_COVER(heap, &symbols->modules, TD_NO_MODULE);
  sink->symbols = symbols;
}

void td_given_file_warn(const td_given_file *file, int64_t offset, const char *format, ...) {
  va_list values;
  va_start(values, format);
  td_warnings_format(&file->owner->sink->warnings, (td_problem){TD_CODE_NOTICE, file->path, offset, format},
                     values);
  va_end(values);
}

void td_given_file_reject(td_given_file *file, int64_t offset, const char *cause) {
  td_given_file_warn(file, offset, "%s, so it gives no names", cause);
  file->kind = TD_SYMBOLS_NONE;
}

void td_given_file_ask(td_given_file *file, uint64_t offset, uint32_t size, td_range_reader *reader) {
  td_symbols *symbols = file->owner;
  symbols->reader = reader;
  symbols->piece = (td_file_range){.file = (uint32_t)(file - symbols->files), .offset = offset};
  symbols->size_left = offset < MAX_OFFSET ? size : 0;
  symbols->gathered.size = 0;
}

void td_given_file_keep_names(td_given_file *file) {
  td_buffer none = file->table.names;
  file->table.names = file->owner->gathered;
  file->owner->gathered = none;
}

void td_given_file_need_symbols(td_given_file *file) {
  if (file->is_asked_for) return;
  file->is_asked_for = true;
  TD_PUSH(file->owner->heap, &file->owner->queue, file);
  td_rows_cut(&file->owner->sink->rows);
}

static void read_head(td_given_file *file, td_bytes head) {
  file->kind = td_symbol_file_kind_of(file->path, head, true);
  file->has_full_table = file->kind != TD_SYMBOLS_ELF;
  if (file->owner->access == TD_ACCESS_UP_FRONT) td_given_file_need_symbols(file);
  if (file->kind == TD_SYMBOLS_ELF) {
    td_elf_open(file, head);
  } else if (file->kind == TD_SYMBOLS_SAVED) {
    td_given_file_ask(file, 0, TD_MAX_NAMES_BYTES, td_read_saved_names);
  } else if (file->kind == TD_SYMBOLS_NONE) {
    td_given_file_reject(file, TD_NO_OFFSET, "this is not an ELF file, a copy of kallsyms or a JIT map");
  } else if (file->kind == TD_SYMBOLS_JIT_MAP && !td_is_jit_map_name(file->path)) {
    td_given_file_reject(file, TD_NO_OFFSET,
                         "only the name perf-PID.map tells the process of a JIT map, and this has another");
  }
}

static void start_on_symbols(td_given_file *file) {
  if (file->kind == TD_SYMBOLS_ELF) td_elf_read_symbols(file);
  if (file->kind == TD_SYMBOLS_KALLSYMS) td_given_file_ask(file, 0, TD_MAX_NAMES_BYTES, td_read_kallsyms);
  if (file->kind == TD_SYMBOLS_JIT_MAP) td_given_file_ask(file, 0, TD_MAX_NAMES_BYTES, td_read_jit_map);
}

const td_file_range *td_symbols_wanted_range(const td_symbols *symbols) {
  return symbols->is_waiting ? &symbols->piece : NULL;
}

void td_symbols_give_range(td_symbols *symbols, uint32_t size) {
  symbols->gathered.size += size;
  symbols->piece.offset += size;
  symbols->size_left = size < symbols->piece.size ? 0 : symbols->size_left - size;
  symbols->is_waiting = false;
}

static void gather_piece(td_symbols *symbols) {
  td_file_range *piece = &symbols->piece;
  piece->size = TD_MIN(symbols->size_left, PIECE_BYTES);
  piece->space = td_buffer_room(&symbols->gathered, piece->size);
  symbols->is_waiting = symbols->access != TD_ACCESS_IN_MEMORY;
  if (symbols->is_waiting) return;
  td_bytes rest = symbols->files[piece->file].contents;
  td_bytes_advance(&rest, (size_t)TD_MIN(piece->offset, rest.size));
  rest.size = TD_MIN(rest.size, piece->size);
  td_copy(piece->space, rest);
  td_symbols_give_range(symbols, (uint32_t)rest.size);
}

bool td_symbols_read(td_symbols *symbols) {
  while (!symbols->is_waiting) {
    td_range_reader *reader = symbols->reader;
    if (reader && symbols->size_left > 0) {
      gather_piece(symbols);
    } else if (reader) {
      symbols->reader = NULL;
      reader(&symbols->files[symbols->piece.file], td_buffer_bytes(&symbols->gathered));
    } else if (symbols->queue.count > 0) {
      start_on_symbols(symbols->queue.at[--symbols->queue.count]);
    } else if (symbols->opened_count < symbols->file_count) {
      td_given_file_ask(&symbols->files[symbols->opened_count++], 0, TD_SYMBOL_HEAD_BYTES, read_head);
    } else {
      return true;
    }
  }
  return false;
}
