/* The names that a trace has used, as a symbol file for saved pages. After its mark come lines of two kinds:
 *
 *   = IDENTITY      the module of the lines below; "~" if its symbols were not complete
 *   ADDRESS NAME
 */
#include "base/decimal.h"
#include "symbols/state.h"
#include "syntax/lines.h"

void td_read_saved_names(td_given_file *file, td_bytes bytes) {
  td_symbols *symbols = file->owner;
  const uint8_t *first = bytes.data;
  td_module_address named = {0};
  td_bytes_advance(&bytes, TD_MIN(bytes.size, strlen(TD_SAVED_NAMES_MARK)));
  for (td_bytes line; td_take_line(&bytes, false, &line);) {
    if (line.size > 2 && (line.data[0] == '=' || line.data[0] == '~')) {
      named.module = td_module_by_identity(symbols, (td_bytes){line.data + 2, line.size - 2});
      symbols->modules.at[named.module].has_saved_names = true;
      symbols->modules.at[named.module].was_complete = line.data[0] == '=';
    } else if (named.module && td_take_hex_word(&line, &named.address)) {
      named.name = td_sink_pinned(symbols->sink, line);
      td_symbols_remember(symbols, named);
    } else {
      td_given_file_warn(file, line.data - first,
                         "this line is no saved name; it and others like it are left out");
    }
  }
}

static void put_line(td_buffer *out, td_bytes text) {
  td_buffer_add_byte(out, ' ');
  for (size_t i = 0; i < text.size; i++) td_buffer_add_byte(out, text.data[i] == '\n' ? ' ' : text.data[i]);
  td_buffer_add_byte(out, '\n');
}

td_bytes td_symbols_save(td_symbols *symbols) {
  td_buffer *out = &symbols->scratch;
  out->size = 0;
  if (symbols->names.count > 0) TD_PUT(out, TD_SAVED_NAMES_MARK);
  td_pile by_module = {0};
  for (uint32_t i = 0; i < symbols->names.count; i++)
    td_pile_add(&by_module, symbols->heap, (td_piled){.ts = symbols->names.at[i].module, .detail = i});
  uint32_t current = TD_NO_MODULE;
  for (td_piled next; td_pile_take(&by_module, symbols->heap, &next);) {
    const td_module_address *named = &symbols->names.at[next.detail];
    if (named->module != current) {
      current = named->module;
      td_buffer_add_byte(out, td_module_is_complete(&symbols->modules.at[current]) ? '=' : '~');
      put_line(out, symbols->modules.at[current].identity);
    }
    td_buffer_commit(out, td_format_hex(td_buffer_room(out, TD_NUMBER_ROOM), named->address, 1));
    put_line(out, td_tables_string(&symbols->sink->tables, named->name));
  }
  return td_buffer_bytes(out);
}
