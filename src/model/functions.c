#include "model/functions.h"

#include "base/decimal.h"
#include "base/json_text.h"
#include "base/paths.h"
#include "model/args.h"
#include "model/trimming.h"

/* Telling a function from more namesakes than this would make a table of them quadratic. */
#define MAX_NAMESAKES_COMPARED 2000

/* A track's class is its td_kind and these. The bits above them are a td_function's `doubted_recording`. */
enum { KIND_BITS = 7, IS_MADE_UP = 8, IS_SET = 16, RECORDING_SHIFT = 5 };

void td_functions_init(td_functions *functions, td_heap *heap, td_strings *strings) {
  *functions = (td_functions){.heap = heap, .strings = strings, .others.heap = heap};
  TD_COVER(heap, &functions->list, 0);
}

static bool are_same(const td_function *a, const td_function *b) {
  return a->name == b->name && a->file == b->file && a->line == b->line && a->group == b->group &&
         a->kind == b->kind && a->doubted_recording == b->doubted_recording;
}

uint32_t td_functions_enter(td_functions *functions, td_function function) {
  if (td_strings_get(functions->strings, function.name).size == 0) function.name = 0;
  if (td_strings_get(functions->strings, function.file).size == 0) function.file = 0;
  TD_COVER(functions->heap, &functions->first_by_name, function.name);
  uint32_t *first = &functions->first_by_name.at[function.name];
  if (*first && are_same(&functions->list.at[*first], &function)) return *first;

  uint32_t id = (uint32_t)functions->list.count;
  function.next_namesake = 0;
  if (*first) {
    uint64_t label = (uint64_t)function.name << 32 | function.file;
    uint64_t rest = td_hash_word((uint64_t)function.line << 32 | function.group,
                                 (uint64_t)function.doubted_recording << 32 | function.kind);
    uint32_t known = td_map_get(&functions->others, label, rest);
    if (known) return known;
    td_map_set(&functions->others, label, rest, id);
    function.next_namesake = functions->list.at[*first].next_namesake;
  }
  TD_PUSH(functions->heap, &functions->list, function);
  *(*first ? &functions->list.at[*first].next_namesake : first) = id;
  td_strings_pin(functions->strings, function.name);
  td_strings_pin(functions->strings, function.file);
  td_strings_pin(functions->strings, function.group);
  return id;
}

uint32_t td_functions_copy(td_functions *functions, const td_strings *from, td_function function) {
  td_string *texts[] = {&function.name, &function.file, &function.group};
  for (size_t i = 0; i < TD_COUNT(texts); i++) {
    if (*texts[i]) *texts[i] = td_intern(functions->strings, td_strings_get(from, *texts[i]));
  }
  function.doubted_recording = 0;
  return td_functions_enter(functions, function);
}

td_functions *td_functions_new(td_heap *heap) {
  td_strings *strings = TD_NEW(heap, td_strings);
  td_strings_init(strings, heap);
  td_functions *functions = TD_NEW(heap, td_functions);
  td_functions_init(functions, heap, strings);
  return functions;
}

void td_function_pack(const td_functions *functions, uint32_t id, td_buffer *out) {
  const td_function *function = &functions->list.at[id];
  const uint32_t numbers[] = {function->line, function->kind};
  td_buffer_add(out, (td_bytes){(const uint8_t *)numbers, sizeof numbers});
  const td_string texts[] = {function->name, function->file, function->group};
  for (size_t i = 0; i < TD_COUNT(texts); i++) {
    td_bytes text = td_strings_get(functions->strings, texts[i]);
    td_buffer_commit(out, td_store_counted(td_buffer_room(out, text.size + 5), text));
  }
}

uint32_t td_function_unpack(td_functions *functions, const uint8_t **at) {
  uint32_t numbers[2];
  memcpy(numbers, *at, sizeof numbers);
  *at += sizeof numbers;
  td_function function = {.line = numbers[0], .kind = (td_kind)numbers[1]};
  td_string *texts[] = {&function.name, &function.file, &function.group};
  for (size_t i = 0; i < TD_COUNT(texts); i++) {
    td_bytes text = td_load_counted(at);
    if (text.size > 0) *texts[i] = td_intern(functions->strings, text);
  }
  return td_functions_enter(functions, function);
}

uint32_t td_track_class(const td_tables *tables, uint32_t track, bool is_of_instants) {
  if (is_of_instants) return IS_SET | TD_KIND_INSTANT;
  const td_track *own = &tables->tracks.at[track];
  const td_recording_traits *recording = &tables->recordings.at[own->recording];
  bool is_sampled = tables->traits.at[track].sampled;
  uint32_t kind = is_sampled ? TD_KIND_SAMPLE : own->kind == TD_TRACK_ASYNC ? TD_KIND_ASYNC : TD_KIND_SLICE;
  bool counts = is_sampled ? recording->counts_samples : recording->counts_slices;
  return IS_SET | kind | (td_id_is_made_up(own->tid) ? IS_MADE_UP : 0U) |
         (counts ? 0 : (own->recording + 1) << RECORDING_SHIFT);
}

bool td_function_counts(const td_function *function, const td_tables *tables) {
  return !function->doubted_recording ||
         (function->kind != TD_KIND_SAMPLE &&
          tables->recordings.at[function->doubted_recording - 1].counts_slices);
}

/* A category means what it means here only on a track that tracedrop has made, also in its exports. */
static td_kind kind_of(const td_tables *tables, uint32_t track_class, td_string cat) {
  td_kind kind = (td_kind)(track_class & KIND_BITS);
  if (kind != TD_KIND_SLICE || !(track_class & IS_MADE_UP)) return kind;
  td_bytes category = td_tables_string(tables, cat);
  if (td_bytes_equal(category, TD_LITERAL("sample"))) return TD_KIND_SAMPLE;
  return td_bytes_equal(category, TD_LITERAL("sched")) ? TD_KIND_SCHED : kind;
}

uint32_t td_functions_look_up(td_functions *functions, const td_tables *tables, uint32_t track_class,
                              td_label label, td_bytes args) {
  const td_site *site = &tables->sites.at[label.site];
  td_function function = {label.name, site->file, site->line, .kind = kind_of(tables, track_class, label.cat),
                          .doubted_recording = track_class >> RECORDING_SHIFT};
  if (function.kind == TD_KIND_SLICE &&
      td_starts_with(td_tables_string(tables, label.name), TD_LITERAL("Total "))) {
    td_arg mark;
    if (td_args_find(&args, TD_SUMMARY_ARG, &mark)) function.kind = TD_KIND_SUMMARY;
    return td_functions_enter(functions, function);
  }
  uint32_t id = td_functions_enter(functions, function);
  TD_COVER(functions->heap, &functions->recent, label.name);
  td_strings_pin(functions->strings, label.name);
  functions->recent.at[label.name] =
      (td_name_entry){label.site, td_strings_pin(functions->strings, label.cat), track_class, id};
  return id;
}

const char *td_kind_name(td_kind kind) {
  static const char *const names[TD_KIND_COUNT] = {"slice", "sample", "async", "sched", "summary", "instant"};
  return names[kind];
}

static void add_place(td_buffer *out, const td_functions *functions, const td_function *own) {
  td_bytes path = td_strings_get(functions->strings, own->file);
  size_t shared = 0;
  bool has_namesake = false;
  bool needs_line = !own->file;
  uint32_t id = functions->first_by_name.at[own->name];
  for (int compared = 0; id && compared < MAX_NAMESAKES_COMPARED;
       compared++, id = functions->list.at[id].next_namesake) {
    const td_function *other = &functions->list.at[id];
    if (other == own || other->kind != own->kind) continue;
    has_namesake = true;
    needs_line |= other->file == own->file;
    if (other->file != own->file)
      shared = TD_MAX(shared, td_shared_ending(path, td_strings_get(functions->strings, other->file)));
  }
  if (!has_namesake) return;
  size_t start = path.size - TD_MIN(shared + 1, path.size);
  while (start > 0 && !td_is_separator(path.data[start - 1])) start--;
  td_bytes_advance(&path, start);
  td_json_key(out, "place");
  td_json_string(out, path);
  if (!own->line || !(needs_line || id)) return;
  out->data[out->size - 1] = ':';
  td_buffer_commit(out, td_format_uint(td_buffer_room(out, TD_NUMBER_ROOM), own->line));
  td_buffer_add_byte(out, '"');
}

void td_json_function(td_buffer *out, const td_functions *functions, uint32_t id) {
  const td_function *function = &functions->list.at[id];
  td_json_key(out, "name");
  td_json_string(out, td_strings_get(functions->strings, function->name));
  td_json_key(out, "kind");
  td_json_string(out, td_bytes_of(td_kind_name(function->kind)));
  if (function->file) {
    td_json_key(out, "file");
    td_json_string(out, td_strings_get(functions->strings, function->file));
  }
  if (function->line) td_json_number_member(out, "line", function->line);
  if (function->group) {
    td_json_key(out, "group");
    td_buffer_add(out, td_strings_get(functions->strings, function->group));
  }
  if (function->file || function->line) add_place(out, functions, function);
}
