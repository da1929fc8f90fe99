#include "query/arg_paths.h"

#include "base/json_text.h"
#include "query/walk.h"

#define MAX_PATHS 256
#define MAX_LEVELS 8
#define SEEN_BITS 12
#define ARG_WORK 4

bool td_args_find_path(td_bytes *args, td_bytes path, td_arg *arg) {
  while (td_args_next(args, arg) && arg->type != TD_ARG_OBJECT_END) {
    size_t size = arg->key.size;
    bool is_on_path = !arg->is_field && td_starts_with(path, arg->key);
    if (is_on_path && size == path.size) return true;
    if (is_on_path && path.data[size] == '.' && arg->type == TD_ARG_OBJECT) {
      td_bytes_advance(&path, size + 1);
    } else {
      td_args_skip(args, arg);
    }
  }
  return false;
}

struct td_arg_paths {
  td_walk walk;
  td_strings found;
  TD_VECTOR(td_string) list;
  td_buffer path;
  int32_t work;
  const void *seen[1 << SEEN_BITS]; /* Details, and the args of samples. */
};

td_arg_paths *td_arg_paths_new(td_heap *heap, td_scope *scope) {
  td_arg_paths *paths = TD_NEW(heap, td_arg_paths);
  paths->walk.heap = paths->path.heap = heap;
  paths->walk.scope = scope;
  paths->walk.keeps_sample_args = true;
  td_strings_init(&paths->found, heap);
  TD_PUT(&paths->path, TD_ARGS_PREFIX);
  return paths;
}

static void note_members(td_arg_paths *paths, td_bytes *args, int level) {
  size_t prefix_size = paths->path.size;
  for (td_arg arg; td_args_next(args, &arg) && arg.type != TD_ARG_OBJECT_END;
       paths->path.size = prefix_size) {
    paths->work -= ARG_WORK;
    td_buffer_add(&paths->path, arg.key);
    if (!arg.is_field && arg.type == TD_ARG_OBJECT && level < MAX_LEVELS) {
      td_buffer_add_byte(&paths->path, '.');
      note_members(paths, args, level + 1);
      continue;
    }
    td_args_skip(args, &arg);
    if (arg.is_field || paths->list.count == MAX_PATHS) continue;
    td_string id = td_intern(&paths->found, td_buffer_bytes(&paths->path));
    if (paths->list.count == 0 || id > TD_LAST(&paths->list)) TD_PUSH(paths->walk.heap, &paths->list, id);
  }
}

/* Returns false when all are found. */
static bool look_on(td_arg_paths *paths) {
  td_walk *walk = &paths->walk;
  if (paths->list.count == MAX_PATHS || !td_walk_on(walk)) return false;
  paths->work -= 2 * TD_RUN_VISITS;
  for (const td_visit *visit = walk->run.visits; visit < walk->run.visits + walk->run.length; visit++) {
    const void *owner = walk->run.args.data;
    if (walk->run.kind != TD_RUN_OF_FRAMES)
      owner = td_details_get(&walk->scope->timeline->details, visit->source);
    const void **seen = &paths->seen[td_hash_word(0, (uintptr_t)owner) >> (64 - SEEN_BITS)];
    if (*seen == owner || !td_visit_is_chosen(walk, visit)) continue;
    *seen = owner;
    td_bytes args = td_visit_args(walk, visit);
    note_members(paths, &args, 1);
  }
  return true;
}

bool td_arg_paths_step(td_arg_paths *paths, td_buffer *reply) {
  for (paths->work = TD_STEP_WORK; look_on(paths);) {
    if (paths->work <= 0) return false;
  }
  td_buffer_add_byte(reply, '[');
  for (size_t i = 0; i < paths->list.count; i++) {
    td_json_comma(reply);
    td_json_string(reply, td_strings_get(&paths->found, paths->list.at[i]));
  }
  td_buffer_add_byte(reply, ']');
  return true;
}

void td_list_arg_paths(td_heap *heap, td_timeline *timeline, bool is_of_instants, td_buffer *text) {
  td_arg_paths *paths = td_arg_paths_new(
      heap, td_scope_new(heap, timeline, &(td_scope_wish){.is_of_instants = is_of_instants}));
  while (look_on(paths)) paths->work = 0;
  for (size_t i = 0; i < paths->list.count; i++) {
    TD_PUT(text, ", ");
    td_buffer_add(text, td_strings_get(&paths->found, paths->list.at[i]));
  }
}
