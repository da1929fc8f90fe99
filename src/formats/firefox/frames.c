/* The names of frames. A processed profile has a table of functions, and a Gecko profile a text to take
 * apart. */
#include "base/decimal.h"
#include "formats/firefox/reader.h"
#include "symbols/symbols.h"

typedef struct function {
  td_bytes name;
  td_bytes file; /* Or else its library. */
  uint32_t line;
  bool is_root_scope;
} function;

/* Takes `before`, digits and `after` off the end of a text, if it has them. */
static bool take_number(td_bytes *text, td_bytes before, td_bytes after, uint32_t *number) {
  if (!td_ends_with(*text, after)) return false;
  size_t end = text->size - after.size;
  size_t start = end;
  while (start > 0 && td_json_is_digit(text->data[start - 1])) start--;
  if (start == end || !td_ends_with((td_bytes){text->data, start}, before)) return false;
  *number = td_line_of(td_parse_double((td_bytes){text->data + start, end - start}));
  text->size = start - before.size;
  return true;
}

/* Takes ":line" or ":line:column" off the end. */
static bool take_line(td_bytes *text, uint32_t *line) {
  if (!take_number(text, TD_LITERAL(":"), (td_bytes){0}, line)) return false;
  take_number(text, TD_LITERAL(":"), (td_bytes){0}, line);
  return true;
}

/* Splits a text around the last `mark` in it. */
static bool split_at_last(td_bytes text, td_bytes mark, td_bytes *before, td_bytes *after) {
  for (size_t end = text.size; end >= mark.size; end--) {
    if (!td_ends_with((td_bytes){text.data, end}, mark)) continue;
    *before = (td_bytes){text.data, end - mark.size};
    *after = (td_bytes){text.data + end, text.size - end};
    return true;
  }
  return false;
}

/* "name (file:line:column)" */
static bool take_place(td_bytes text, function *found) {
  if (!td_ends_with(text, TD_LITERAL(")"))) return false;
  text.size--;
  return take_line(&text, &found->line) && split_at_last(text, TD_LITERAL(" ("), &found->name, &found->file);
}

/* "name (in library)", perhaps with " + 12" or " (file:line)" */
static bool take_native(td_bytes text, function *found) {
  function placed = {0};
  uint32_t offset;
  if (take_place(text, &placed)) {
    text = placed.name;
  } else {
    take_number(&text, TD_LITERAL(" + "), (td_bytes){0}, &offset);
  }
  if (!td_ends_with(text, TD_LITERAL(")"))) return false;
  text.size--;
  if (!split_at_last(text, TD_LITERAL(" (in "), &found->name, &found->file)) return false;
  if (placed.file.size > 0) found->file = placed.file;
  return true;
}

static function parse_location(td_bytes location) {
  function found = {.name = location};
  if (td_starts_with(location, TD_LITERAL("0x")) || take_native(location, &found)) return found;
  uint32_t source;
  td_bytes text = location;
  take_number(&text, TD_LITERAL("["), TD_LITERAL("]"), &source);
  if (take_place(text, &found)) return found;
  if (!take_line(&text, &found.line) || text.size == 0) return (function){.name = location};
  td_bytes loader;
  split_at_last(text, TD_LITERAL(" -> "), &loader, &text);
  return (function){text, text, found.line, true};
}

static function look_up_function(const firefox_reader *reader, const firefox_tables *own, uint32_t row) {
  const firefox_tables *functions = td_firefox_home(reader, own, FF_FUNCTIONS);
  double file = td_firefox_cell(functions, FF_FUNCTION_FILE, row);
  if (isnan(file)) {
    uint32_t source = td_index_of(td_firefox_cell(functions, FF_FUNCTION_SOURCE, row));
    file = td_firefox_cell(td_firefox_home(reader, own, FF_SOURCES), FF_SOURCE_FILE, source);
  }
  if (isnan(file)) {
    uint32_t resource = td_index_of(td_firefox_cell(functions, FF_FUNCTION_RESOURCE, row));
    file = td_firefox_cell(td_firefox_home(reader, own, FF_RESOURCES), FF_RESOURCE_NAME, resource);
  }
  return (function){td_firefox_string(reader, own, td_firefox_cell(functions, FF_FUNCTION_NAME, row)),
                    td_firefox_string(reader, own, file),
                    td_line_of(td_firefox_cell(functions, FF_FUNCTION_LINE, row)), false};
}

/* Of a Gecko profile's frame, whose name has its address in the process. */
static uint32_t module_by_name(const firefox_process *process, td_bytes name, uint64_t *address) {
  enum { MAX_LIBRARIES_SEARCHED = 4096 };
  if (name.size > 2 + 16) return TD_NO_MODULE;
  for (size_t i = 2; i < name.size; i++) {
    if (td_hex_digit(name.data[i]) < 0) return TD_NO_MODULE;
    *address = *address << 4 | (uint64_t)td_hex_digit(name.data[i]);
  }
  for (size_t i = 0; i < TD_MIN(process->libraries.count, MAX_LIBRARIES_SEARCHED); i++) {
    const firefox_library *library = &process->libraries.at[i];
    if (*address < library->start || *address >= library->end) continue;
    *address += library->offset - library->start;
    return library->module;
  }
  return TD_NO_MODULE;
}

/* Of a processed profile's frame. Newer ones have its library beside it, and older ones with its function. */
static uint32_t module_by_row(const firefox_reader *reader, size_t row, uint64_t *address) {
  const firefox_tables *own = reader->tree_tables;
  const firefox_tables *frames = td_firefox_home(reader, own, FF_FRAMES);
  double library = td_firefox_cell(frames, FF_FRAME_LIBRARY, row);
  if (isnan(library)) {
    double resource = td_firefox_cell(td_firefox_home(reader, own, FF_FUNCTIONS), FF_FUNCTION_RESOURCE,
                                      td_index_of(td_firefox_cell(frames, FF_FRAME_FUNCTION, row)));
    library = td_firefox_cell(td_firefox_home(reader, own, FF_RESOURCES), FF_RESOURCE_LIBRARY,
                              td_index_of(resource));
  }
  double offset = td_firefox_cell(frames, FF_FRAME_ADDRESS, row);
  const firefox_process *process = reader->processes.at;
  if (td_index_of(library) >= process->libraries.count || !(offset >= 0 && offset <= UINT32_MAX))
    return TD_NO_MODULE;
  *address = (uint64_t)offset;
  return process->libraries.at[td_index_of(library)].module;
}

void td_firefox_name_frame(void *context, td_samples *samples, uint64_t key) {
  (void)samples;
  firefox_reader *reader = context;
  td_sink *sink = reader->sink;
  const firefox_tables *own = reader->tree_tables;
  const firefox_tables *frames = td_firefox_home(reader, own, FF_FRAMES);
  size_t row = (size_t)key;
  td_bytes location = td_firefox_string(reader, own, td_firefox_cell(frames, FF_FRAME_LOCATION, row));
  function found =
      location.data
          ? parse_location(location)
          : look_up_function(reader, own, td_index_of(td_firefox_cell(frames, FF_FRAME_FUNCTION, row)));
  if (!found.name.data) {
    td_input_warn(reader->document.file.source.input, TD_CODE_DAMAGED, TD_NO_OFFSET,
                  "frames whose name is not in the file are shown as \"(unknown)\"");
    found.name = TD_LITERAL("(unknown)");
  }
  if (found.is_root_scope) {
    reader->scratch.size = 0;
    TD_PUT(&reader->scratch, "(root scope) ");
    td_buffer_add(&reader->scratch, found.name);
    found.name = td_buffer_bytes(&reader->scratch);
  }
  td_site site = {found.file.size > 0 ? td_sink_string(sink, found.file) : 0, found.line, TD_NO_COLOR, false};
  td_frame_name name = {td_sink_string(sink, found.name), td_tables_site(&sink->tables, site),
                        (int32_t)td_line_of(td_firefox_cell(frames, FF_FRAME_LINE, row)), 0};
  uint64_t address = 0;
  uint32_t module = TD_NO_MODULE;
  if (td_starts_with(found.name, TD_LITERAL("0x"))) {
    module = location.data ? module_by_name(&reader->processes.at[reader->tree_process], location, &address)
                           : module_by_row(reader, row, &address);
  }
  td_symbols_name_frame(sink, name, module, address);
}
