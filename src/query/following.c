#include "query/following.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/paths.h"

/* Of one file name. Trying each against each is quadratic, so beyond this only equal paths are one file. */
#define MAX_FILES_COMPARED 5000

enum { KNOWN, RUN };

/* A function, with the texts in one table for both sides. */
typedef struct entry {
  td_string stem; /* Its name without any place, and with its kind and group. */
  td_string file;
  uint32_t line;
  uint32_t side;
  uint32_t id;
} entry;

typedef struct follower {
  td_heap *heap;
  td_strings texts;
  td_buffer stem;
  TD_VECTOR(entry) entries;
  uint32_t *partners; /* By the run's id. */
} follower;

static int compare_entries(const void *a, const void *b) {
  const entry *first = a;
  const entry *second = b;
  const uint32_t keys[][2] = {{first->stem, second->stem},
                              {first->file, second->file},
                              {first->side, second->side},
                              {first->line, second->line},
                              {first->id, second->id}};
  for (size_t i = 0; i < TD_COUNT(keys); i++) {
    if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
  }
  return 0;
}

/* A place inside a name. */
typedef struct place {
  size_t start;
  size_t end;
  td_bytes file;
  uint32_t line;
} place;

static size_t read_number(td_bytes text, size_t at, uint32_t *number) {
  for (*number = 0; at < text.size && isdigit(text.data[at]); at++)
    *number = *number * 10 + (uint32_t)(text.data[at] - '0');
  return at;
}

static bool has_at(td_bytes text, size_t at, td_bytes wanted) {
  return td_starts_with((td_bytes){text.data + at, text.size - at}, wanted);
}

static bool ends_in_extension(td_bytes text, size_t end) {
  size_t start = end;
  while (start > 0 && isalnum(text.data[start - 1])) start--;
  return start > 0 && start < end && text.data[start - 1] == '.' && isalpha(text.data[start]);
}

/* A path starts behind the bracket that it stands in, and can then have spaces; or else behind a space. */
static size_t start_of_path(td_bytes name, size_t end, bool is_in_brackets) {
  size_t start = end;
  for (int depth = 0; start > 0; start--) {
    uint8_t byte = name.data[start - 1];
    depth += (byte == ')') - (byte == '(');
    if (depth < 0 || (byte == ' ' && !is_in_brackets)) break;
  }
  return start;
}

/* Finds "FILE:LINE", "FILE:LINE:COLUMN", or PyTorch's "FILE(LINE): ". Without one, the place is empty. */
static place find_place(td_bytes name) {
  for (size_t at = 0; at < name.size; at++) {
    bool has_colon = name.data[at] == ':';
    if (!has_colon && name.data[at] != '(') continue;
    place found = {0};
    found.end = read_number(name, at + 1, &found.line);
    if (found.end == at + 1 || !ends_in_extension(name, at)) continue;
    if (!has_colon && !has_at(name, found.end, TD_LITERAL("): "))) continue;
    uint32_t column;
    if (has_at(name, found.end, TD_LITERAL(":"))) found.end = read_number(name, found.end + 1, &column);
    found.start = start_of_path(name, at, has_at(name, found.end, TD_LITERAL(")")));
    found.file = (td_bytes){name.data + found.start, at - found.start};
    return found;
  }
  return (place){0};
}

static void add_entries(follower *state, const td_functions *functions, uint32_t side) {
  for (uint32_t id = 1; id < functions->list.count; id++) {
    const td_function *function = &functions->list.at[id];
    td_bytes name = td_strings_get(functions->strings, function->name);
    place own = {.file = td_strings_get(functions->strings, function->file), .line = function->line};
    if (!function->file && !function->line) own = find_place(name);
    state->stem.size = 0;
    td_buffer_add_byte(&state->stem, (uint8_t)('0' + function->kind));
    td_buffer_add(&state->stem, (td_bytes){name.data, own.start});
    td_buffer_add(&state->stem, (td_bytes){name.data + own.end, name.size - own.end});
    /* The name of a group is its values, so the place in that is all that can differ. */
    if (own.end == 0) td_buffer_add(&state->stem, td_strings_get(functions->strings, function->group));
    entry added = {td_intern(&state->texts, td_buffer_bytes(&state->stem)),
                   own.file.size > 0 ? td_intern(&state->texts, own.file) : 0, own.line, side, id};
    TD_PUSH(state->heap, &state->entries, added);
  }
}

/* The file of `others` that has the longest ending in common with `file`; 0 if several have. */
static td_string nearest_file(const follower *state, td_string file, const entry *others, const entry *end) {
  td_string nearest = 0;
  size_t longest = 0;
  for (const entry *other = others; other < end; other++) {
    if (other->file == file) return file;
    td_bytes path = td_strings_get(&state->texts, file);
    size_t shared = td_shared_ending(path, td_strings_get(&state->texts, other->file));
    while (shared > 0 && shared < path.size && !td_is_separator(path.data[path.size - shared])) shared--;
    if (shared + 1 >= longest) nearest = shared + 1 > longest ? other->file : 0;
    longest = TD_MAX(longest, shared + 1);
  }
  return nearest;
}

/* Gives each file of the run the path that it has among the known. */
static void follow_files(follower *state) {
  /* Here an entry is a file. Its `stem` is the file's name, and its `line` the path until they are sorted. */
  TD_VECTOR(entry) files = {0};
  td_map seen = {.heap = state->heap};
  for (size_t i = 0; i < state->entries.count; i++) {
    entry own = state->entries.at[i];
    if (!own.file || td_map_get(&seen, own.file, own.side)) continue;
    td_map_set(&seen, own.file, own.side, own.file);
    td_string name = (td_string)td_hash_bytes(td_base_name(td_strings_get(&state->texts, own.file)));
    TD_PUSH(state->heap, &files, (entry){.stem = name, .line = own.file, .side = own.side});
  }
  if (files.count == 0) return;
  qsort(files.at, files.count, sizeof(entry), compare_entries);
  for (size_t i = 0; i < files.count; i++) files.at[i].file = files.at[i].line;
  for (const entry *start = files.at, *end = start; start < files.at + files.count; start = end) {
    const entry *middle = start;
    for (; end < files.at + files.count && end->stem == start->stem; end++) middle += end->side == KNOWN;
    for (const entry *own = middle; own < end && end - start <= MAX_FILES_COMPARED; own++) {
      td_string partner = nearest_file(state, own->file, start, middle);
      if (partner && nearest_file(state, partner, middle, end) == own->file)
        td_map_set(&seen, own->file, RUN, partner);
    }
  }
  for (entry *own = state->entries.at; own <= &TD_LAST(&state->entries); own++)
    own->file = td_map_get(&seen, own->file, own->side);
}

static void pair(follower *state, entry *known, entry *run) {
  state->partners[run->id] = known->id;
  known->id = run->id = 0;
}

static bool have_moved_together(const entry *known, const entry *run, ptrdiff_t count) {
  uint32_t shift = 0;
  for (ptrdiff_t i = 0; i < count; i++) {
    if (shift && run[i].line - known[i].line != shift) return false;
    shift = run[i].line - known[i].line;
  }
  return true;
}

/* The namesakes of one file: from `known` up to `run` on one side, and from there up to `end` on the other.
 */
static void pair_in_file(follower *state, entry *known, entry *run, const entry *end) {
  const entry *known_end = run;
  bool are_as_many = run - known == end - run;
  bool goes_by_order = are_as_many && have_moved_together(known, run, run - known);
  for (entry *a = known, *b = run; !goes_by_order && a < known_end && b < end;) {
    int order = (a->line > b->line) - (a->line < b->line);
    if (order == 0) pair(state, a, b);
    a += order <= 0;
    b += order >= 0;
  }
  for (; are_as_many && run < end; run++) {
    while (run->id && !known->id) known++;
    if (run->id) pair(state, known, run);
  }
}

static void pair_namesakes(follower *state, entry *start, const entry *end) {
  if (end - start == 2 && start[0].side != start[1].side && !start->file) {
    pair(state, &start[start->side != KNOWN], &start[start->side == KNOWN]);
    return;
  }
  for (entry *file_end = start; start < end; start = file_end) {
    entry *middle = start;
    for (; file_end < end && file_end->file == start->file; file_end++) middle += file_end->side == KNOWN;
    pair_in_file(state, start, middle, file_end);
  }
}

const uint32_t *td_follow_functions(td_heap *scratch, const td_functions *run, td_functions *known) {
  follower state = {.heap = scratch,
                    .stem.heap = scratch,
                    .partners = td_alloc(scratch, run->list.count, sizeof(uint32_t))};
  if (known->list.count > 1) {
    td_strings_init(&state.texts, scratch);
    add_entries(&state, known, KNOWN);
    add_entries(&state, run, RUN);
    follow_files(&state);
    qsort(state.entries.at, state.entries.count, sizeof(entry), compare_entries);
    for (entry *start = state.entries.at, *end = start; start <= &TD_LAST(&state.entries); start = end) {
      while (end <= &TD_LAST(&state.entries) && end->stem == start->stem) end++;
      pair_namesakes(&state, start, end);
    }
  }
  for (uint32_t id = 1; id < run->list.count; id++) {
    if (!state.partners[id]) state.partners[id] = td_functions_copy(known, run->strings, run->list.at[id]);
  }
  return state.partners;
}
