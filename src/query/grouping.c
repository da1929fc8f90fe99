#include "query/grouping.h"

#include "base/json_text.h"
#include "model/args_json.h"
#include "query/arg_paths.h"

#define CACHE_BITS 17

typedef enum key_kind { NAME, FILE_KEY, LINE, CAT, THREAD, PROCESS, RECORDING, ARG } key_kind;
static const char *const key_names[] = {"name", "file", "line", "cat", "thread", "process", "recording"};

typedef struct key {
  key_kind kind;
  td_bytes text;
  bool is_met;
} key;

typedef struct cache_entry {
  uint32_t source;
  uint32_t context; /* Counts the runs that differ in their kind, track or args; never 0. */
  uint32_t row;
} cache_entry;

struct td_grouping {
  td_heap *heap;
  td_walk *walk;
  td_functions *rows;
  TD_VECTOR(key) keys;
  TD_VECTOR(const char *) recording_titles;
  bool has_chosen_any;
  td_buffer title;
  td_buffer group;

  uint32_t context;
  td_run_kind run_kind;
  uint32_t track;
  const uint8_t *args;
  cache_entry cache[1 << CACHE_BITS];
};

static _Noreturn void refuse(const td_grouping *grouping, td_bytes wanted) {
  td_buffer args = {.heap = grouping->heap};
  td_list_arg_paths(grouping->heap, grouping->walk->scope->timeline, grouping->walk->scope->is_of_instants,
                    &args);
  td_fail(grouping->heap, TD_CODE_ARGUMENT,
          "nothing here has \"%.*s\" to group by; there are name, file, line, cat, thread, process, "
          "recording%.*s",
          (int)TD_MIN(wanted.size, 100), (const char *)wanted.data, (int)args.size,
          args.size > 0 ? (const char *)args.data : "");
}

static void add_key(td_grouping *grouping, const char *name) {
  key added = {NAME, td_bytes_of(td_duplicate(grouping->heap, td_bytes_of(name))), false};
  while (added.kind < ARG && strcmp(key_names[added.kind], name) != 0) added.kind++;
  if (added.kind == ARG && !td_starts_with(added.text, TD_LITERAL(TD_ARGS_PREFIX)))
    refuse(grouping, added.text);
  for (size_t i = 0; i < grouping->keys.count; i++) {
    if (td_bytes_equal(grouping->keys.at[i].text, added.text)) return;
  }
  TD_PUSH(grouping->heap, &grouping->keys, added);
}

td_grouping *td_grouping_new(td_heap *heap, td_walk *walk, td_functions *rows, const td_summing_wish *wish) {
  td_grouping *grouping = TD_NEW(heap, td_grouping);
  grouping->heap = grouping->title.heap = grouping->group.heap = heap;
  grouping->walk = walk;
  grouping->rows = rows;
  for (uint32_t i = 0; i < wish->key_count; i++) {
    add_key(grouping, wish->keys[i]);
    walk->keeps_sample_args |= TD_LAST(&grouping->keys).kind == ARG;
  }
  if (walk->keeps_sample_args &&
      !td_timeline_has_args(walk->scope->timeline, walk->scope->start, walk->scope->end))
    td_fail(heap, TD_CODE_LIMIT,
            "the args of this trace do not fit in memory; take a part of it to group by them");
  for (size_t i = 0; i < wish->recording_count; i++)
    TD_PUSH(heap, &grouping->recording_titles, td_duplicate(heap, td_bytes_of(wish->recording_titles[i])));
  /* They are put past the lookup, so that nothing finds them. */
  for (int kind = 0; kind < TD_KIND_COUNT; kind++)
    TD_PUSH(heap, &rows->list, (td_function){.kind = (td_kind)kind});
  return grouping;
}

static void put_text(td_grouping *grouping, td_bytes text) {
  td_json_string(&grouping->group, text);
  td_buffer_add(&grouping->title, text);
}

/* Shows the JSON value that starts at `start` in the title too. */
static void repeat_value(td_grouping *grouping, size_t start) {
  td_buffer_add(&grouping->title, td_buffer_from(&grouping->group, start));
}

static void put_none(td_grouping *grouping) {
  TD_PUT(&grouping->group, "null");
  TD_PUT(&grouping->title, "(none)");
}

static void put_string(td_grouping *grouping, td_string text) {
  if (text) {
    put_text(grouping, td_tables_string(grouping->walk->scope->timeline->tables, text));
  } else {
    put_none(grouping);
  }
}

static void put_number(td_grouping *grouping, int64_t number, bool is_present) {
  size_t start = grouping->group.size;
  if (is_present) {
    td_json_int(&grouping->group, number);
    repeat_value(grouping, start);
  } else {
    put_none(grouping);
  }
}

/* By its name, or else by its id. */
static void put_track(td_grouping *grouping, const td_track *track, td_id id) {
  if (track->name || id.text) {
    put_string(grouping, track->name ? track->name : id.text);
  } else {
    put_number(grouping, id.number, id.present);
  }
}

static void put_arg(td_grouping *grouping, key *by, const td_visit *visit, const td_function *function) {
  td_bytes path = by->text;
  td_bytes_advance(&path, strlen(TD_ARGS_PREFIX));
  td_bytes args = td_visit_args(grouping->walk, visit);
  td_arg arg;
  size_t start = grouping->group.size;
  /* Records show a site as these two args. */
  bool is_file = function->file && td_bytes_equal(path, TD_LITERAL("file"));
  bool is_line = function->line && td_bytes_equal(path, TD_LITERAL("line"));
  bool is_found = is_file || is_line || td_args_find_path(&args, path, &arg);
  by->is_met |= is_found;
  if (is_file) {
    put_string(grouping, function->file);
  } else if (is_line || !is_found) {
    put_number(grouping, function->line, is_line);
  } else if (arg.type == TD_ARG_TEXT) {
    put_text(grouping, arg.text);
  } else {
    td_json_arg(&grouping->group, &args, &arg);
    repeat_value(grouping, start);
  }
}

static void put_value(td_grouping *grouping, key *by, const td_visit *visit, const td_function *function) {
  const td_tables *tables = grouping->walk->scope->timeline->tables;
  const td_run *run = &grouping->walk->run;
  uint32_t sampled = tables->traits.at[run->track].sampled;
  const td_track *thread = &tables->tracks.at[sampled ? sampled - 1 : run->track];
  int64_t line = run->kind == TD_RUN_OF_FRAMES ? td_tables_frame_of(tables, visit->source)->line
                                               : (int64_t)function->line;
  switch (by->kind) {
    case NAME:
      put_text(grouping, td_tables_string(tables, function->name));
      break;
    case FILE_KEY:
      put_string(grouping, function->file);
      break;
    case LINE:
      put_number(grouping, line, line != 0);
      break;
    case CAT:
      put_string(grouping, td_visit_label(grouping->walk, visit).cat);
      break;
    case THREAD:
      put_track(grouping, thread, thread->tid);
      break;
    case PROCESS:
      put_track(grouping, &tables->tracks.at[thread->process], thread->pid);
      break;
    case RECORDING:
      put_text(grouping, td_bytes_of(thread->recording < grouping->recording_titles.count
                                         ? grouping->recording_titles.at[thread->recording]
                                         : ""));
      break;
    case ARG:
      put_arg(grouping, by, visit, function);
      break;
  }
}

static uint32_t row_of(td_grouping *grouping, const td_visit *visit) {
  const td_functions *functions = &grouping->walk->scope->timeline->totals.functions;
  td_function function = functions->list.at[visit->function];
  if (!td_visit_is_chosen(grouping->walk, visit)) return 1 + (uint32_t)function.kind;
  grouping->has_chosen_any = true;
  if (grouping->keys.count == 0) return td_functions_copy(grouping->rows, functions->strings, function);

  grouping->title.size = grouping->group.size = 0;
  td_buffer_add_byte(&grouping->group, '{');
  for (key *by = grouping->keys.at; by <= &TD_LAST(&grouping->keys); by++) {
    if (by > grouping->keys.at) TD_PUT(&grouping->title, ", ");
    td_json_comma(&grouping->group);
    td_json_string(&grouping->group, by->text);
    td_buffer_add_byte(&grouping->group, ':');
    put_value(grouping, by, visit, &function);
  }
  td_buffer_add_byte(&grouping->group, '}');
  td_strings *strings = grouping->rows->strings;
  td_function row = {
      .name = grouping->title.size > 0 ? td_intern(strings, td_buffer_bytes(&grouping->title)) : 0,
      .group = td_intern(strings, td_buffer_bytes(&grouping->group)),
      .kind = function.kind};
  return td_functions_enter(grouping->rows, row);
}

static bool has_key(const td_grouping *grouping, key_kind kind) {
  for (size_t i = 0; i < grouping->keys.count; i++) {
    if (grouping->keys.at[i].kind == kind) return true;
  }
  return false;
}

void td_grouping_apply(td_grouping *grouping) {
  td_run *run = &grouping->walk->run;
  /* A run of samples has neither one line nor one set of args. */
  if (run->kind == TD_RUN_OF_SAMPLE_SLICES && (has_key(grouping, LINE) || has_key(grouping, ARG)))
    run->length = 0;
  bool is_same = grouping->context && grouping->run_kind == run->kind && grouping->track == run->track &&
                 grouping->args == run->args.data;
  grouping->context += !is_same;
  grouping->run_kind = run->kind;
  grouping->track = run->track;
  grouping->args = run->args.data;
  for (td_visit *visit = run->visits, *end = visit + run->length; visit < end; visit++) {
    cache_entry *entry = &grouping->cache[visit->source * 0x9e3779b1U >> (32 - CACHE_BITS)];
    if (entry->source != visit->source || entry->context != grouping->context)
      *entry = (cache_entry){visit->source, grouping->context, row_of(grouping, visit)};
    visit->function = entry->row;
  }
}

void td_grouping_require_args(const td_grouping *grouping) {
  for (size_t i = 0; grouping->has_chosen_any && i < grouping->keys.count; i++) {
    if (grouping->keys.at[i].kind == ARG && !grouping->keys.at[i].is_met)
      refuse(grouping, grouping->keys.at[i].text);
  }
}
