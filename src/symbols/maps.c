/* Symbols as text: a copy of /proc/kallsyms, and the perf-PID.map of a JIT compiler. */
#include "base/simd.h"
#include "base/utf16.h"
#include "symbols/state.h"
#include "syntax/lines.h"

/* kallsyms has no sizes, and code that it does not list lies in its gaps. */
#define MAX_KERNEL_FUNCTION_BYTES (1 << 20)

/* Adds a line whose address has been taken off. Returns false if it is not valid. */
typedef bool line_reader(td_symbol_table *table, uint64_t start, td_bytes rest);

/* The names stay where they are in the text. */
static uint32_t end_name(td_symbol_table *table, td_bytes name) {
  size_t offset = (size_t)(name.data - table->names.data);
  table->names.data[offset + name.size] = 0;
  return (uint32_t)offset;
}

static void read_lines(td_given_file *file, td_bytes text, line_reader *read_line) {
  td_given_file_keep_names(file);
  const uint8_t *first = text.data;
  if (text.size == TD_MAX_NAMES_BYTES)
    td_given_file_warn(file, TD_MAX_NAMES_BYTES, "only the first GiB of a map is read");
  if (td_starts_with(text, TD_UTF8_BOM)) td_bytes_advance(&text, TD_UTF8_BOM.size);
  for (td_bytes line; td_take_line(&text, text.data + text.size < first + TD_MAX_NAMES_BYTES, &line);) {
    int64_t offset = line.data - first;
    uint64_t start;
    if (line.size > 0 && !(td_take_hex_word(&line, &start) && read_line(&file->table, start, line)))
      td_given_file_warn(file, offset, "this line is no symbol; it and others like it are left out");
  }
  file->table.later_wins = true;
  td_symbol_table_sort(&file->table);
}

static bool read_kernel_line(td_symbol_table *table, uint64_t start, td_bytes rest) {
  if (rest.size < 3 || rest.data[1] != ' ') return false;
  uint8_t type = rest.data[0] | 0x20;
  td_bytes_advance(&rest, 2);
  rest.size = td_find_byte(rest, '\t'); /* The module follows. */
  td_symbol_table_add(table, start, type == 't' || type == 'w' ? MAX_KERNEL_FUNCTION_BYTES : 0,
                      end_name(table, rest), 0);
  return true;
}

void td_read_kallsyms(td_given_file *file, td_bytes bytes) {
  read_lines(file, bytes, read_kernel_line);
  if (file->table.symbols.count > 0 && TD_LAST(&file->table.symbols).start == 0)
    td_given_file_reject(file, TD_NO_OFFSET,
                         "all addresses in this kallsyms are 0, as they are unless root copies it");
}

static bool read_jit_line(td_symbol_table *table, uint64_t start, td_bytes rest) {
  uint64_t size;
  if (!td_take_hex_word(&rest, &size)) return false;
  if (size > 0) td_symbol_table_add(table, start, size, end_name(table, rest), TD_SYMBOL_SIZED);
  return true;
}

void td_read_jit_map(td_given_file *file, td_bytes bytes) {
  read_lines(file, bytes, read_jit_line);
}
