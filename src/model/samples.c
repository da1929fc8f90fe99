/* Collects the stacks, samples and values that a format reads. */
#include "model/samples_state.h"

td_samples *td_sink_samples(td_sink *sink) {
  if (sink->samples) return sink->samples;
  td_heap *heap = td_heap_child(sink->tables.heap);
  td_samples *samples = TD_NEW(heap, td_samples);
  samples->heap = samples->index_of_key.heap = samples->untimed.heap = samples->arg_set_by_hash.heap = heap;
  samples->sink = sink;
  samples->first_path = (uint32_t)sink->tables.paths.count;
  samples->first_frame = (uint32_t)sink->tables.path_frames.count;
  TD_COVER(heap, &samples->keys, 0);
  TD_COVER(heap, &samples->arg_sets, 0);
  /* On the tables' heap, since the nodes can become their paths. */
  td_path_tree_init(&samples->nodes, sink->tables.heap);
  return sink->samples = samples;
}

void td_sink_drop_samples(td_sink *sink) {
  if (!sink->samples) return;
  td_path_tree_release(&sink->samples->nodes);
  td_heap_destroy(sink->samples->heap);
  sink->samples = NULL;
}

td_sample_traits *td_samples_traits(td_samples *samples) {
  return &samples->traits;
}

void td_sink_prefer_samples(td_sink *sink) {
  if (!sink->values.wanted) td_sink_recording(sink)->counts_slices = false;
}

static TD_NOINLINE uint32_t add_key(td_samples *samples, uint64_t key) {
  uint32_t index = (uint32_t)samples->keys.count;
  TD_PUSH(samples->heap, &samples->keys, key);
  td_map_set(&samples->index_of_key, 0, key, index);
  return index;
}

TD_INLINE uint32_t index_of(td_samples *samples, uint64_t key) {
  uint32_t known = td_map_get(&samples->index_of_key, 0, key);
  return known ? known : add_key(samples, key);
}

uint32_t td_samples_new_child(td_samples *samples, uint32_t parent, uint64_t key) {
  return td_path_tree_add(&samples->nodes, parent, index_of(samples, key));
}

uint32_t td_samples_child(td_samples *samples, uint32_t parent, uint64_t key) {
  return td_path_tree_enter(&samples->nodes, parent, index_of(samples, key));
}

uint32_t td_samples_stack(td_samples *samples, const uint64_t *keys, size_t count) {
  TD_RESERVE(samples->heap, &samples->last_stack, count);
  td_keyed_node *last = samples->last_stack.at;
  size_t comparable = TD_MIN(samples->last_stack.count, count);
  size_t depth = 0;
  while (depth < comparable && last[depth].key == keys[count - 1 - depth]) depth++;
  uint32_t node = depth > 0 ? last[depth - 1].node : TD_EMPTY_STACK;
  for (; depth < count; depth++) {
    uint64_t key = keys[count - 1 - depth];
    node = td_path_tree_enter(&samples->nodes, node, index_of(samples, key));
    last[depth] = (td_keyed_node){key, node};
  }
  samples->last_stack.count = count;
  return node;
}

static uint32_t arg_set_of(td_samples *samples, td_bytes args) {
  if (args.size == 0) return 0;
  uint64_t hash = td_hash_bytes(args);
  uint32_t known = td_map_get(&samples->arg_set_by_hash, hash, args.size);
  if (known && td_bytes_equal(samples->arg_sets.at[known], args)) return known;
  td_map_set(&samples->arg_set_by_hash, hash, args.size, (uint32_t)samples->arg_sets.count);
  TD_PUSH(samples->heap, &samples->arg_sets,
          (td_bytes){(const uint8_t *)td_duplicate(samples->heap, args), args.size});
  return (uint32_t)samples->arg_sets.count - 1;
}

uint32_t td_samples_add(td_samples *samples, uint32_t thread, uint32_t node, int64_t ts, int64_t dur,
                        td_bytes args) {
  ts = td_clamp_time(ts);
  dur = dur < 0 ? TD_UNTIL_NEXT : TD_MIN(dur, TD_MAX_TIME - ts);
  TD_PUSH(samples->heap, &samples->held,
          (td_held_sample){ts, dur, thread, node, arg_set_of(samples, args), 1});
  return (uint32_t)samples->held.count - 1;
}

uint32_t td_samples_add_untimed(td_samples *samples, uint32_t thread, uint32_t node, td_bytes args) {
  uint32_t arg_set = arg_set_of(samples, args);
  uint32_t hash = td_index_hash((uint64_t)thread << 32 | node, arg_set);
  td_index_slot *slot = td_index_first(&samples->untimed, hash);
  for (; slot->id; slot = td_index_next(&samples->untimed, slot, hash)) {
    td_held_sample *known = &samples->held.at[slot->id - 1];
    if (known->track != thread || known->path != node || known->args != arg_set) continue;
    if (known->count == UINT32_MAX) break;
    known->count++;
    return slot->id - 1;
  }
  TD_PUSH(samples->heap, &samples->held, (td_held_sample){0, TD_UNTIMED, thread, node, arg_set, 1});
  td_index_fill(&samples->untimed, slot, hash, (uint32_t)samples->held.count);
  return (uint32_t)samples->held.count - 1;
}

void td_samples_translate_args(td_samples *samples, td_args_translator *translator, void *context) {
  td_buffer args = {.heap = samples->heap};
  for (size_t i = 1; i < samples->arg_sets.count; i++) {
    args.size = 0;
    translator(context, samples->arg_sets.at[i], &args);
    samples->arg_sets.at[i] =
        (td_bytes){(const uint8_t *)td_duplicate(samples->heap, td_buffer_bytes(&args)), args.size};
  }
  td_buffer_release(&args);
  td_map_release(&samples->arg_set_by_hash);
}

static td_sample_column *column_at(td_samples *samples, uint32_t column) {
  if (column >= TD_MAX_COLUMNS)
    td_fail(samples->heap, TD_CODE_LIMIT, "samples have more than %d values", TD_MAX_COLUMNS);
  TD_COVER(samples->heap, &samples->columns, column);
  return &samples->columns.at[column];
}

void td_samples_weigh(td_samples *samples, uint32_t sample, uint32_t column, double amount) {
  td_sample_column *values = column_at(samples, column);
  TD_COVER(samples->heap, &values->amounts, sample);
  values->amounts.at[sample] += amount;
}

/* It outlasts the recording, in td_info. */
static const char *lasting_text(td_samples *samples, td_bytes text) {
  td_sink *sink = samples->sink;
  return td_duplicate(sink->tables.heap, td_tables_string(&sink->tables, td_sink_string(sink, text)));
}

const char *td_samples_name_column(td_samples *samples, uint32_t column, td_bytes name, td_bytes unit) {
  static const char *const time_units[] = {TD_NANOSECONDS, "microseconds", "milliseconds", "seconds"};
  td_sample_column *named = column_at(samples, column);
  named->value =
      (td_value){lasting_text(samples, name), unit.size > 0 ? lasting_text(samples, unit) : "count"};
  named->scale = 1;
  double scale = 1;
  for (size_t i = 0; i < TD_COUNT(time_units); i++, scale *= 1000) {
    if (!td_bytes_equal(unit, td_bytes_of(time_units[i]))) continue;
    named->value.unit = TD_NANOSECONDS;
    named->scale = scale;
  }
  return named->value.name;
}

double td_sample_amount(const td_samples *samples, uint32_t index, uint32_t source) {
  if (source == TD_FROM_COUNT) return samples->held.at[index].count;
  if (source == TD_FROM_DURATION) return (double)TD_MAX(samples->held.at[index].dur, 0);
  const td_sample_column *column = &samples->columns.at[source];
  double amount = index < column->amounts.count ? column->amounts.at[index] * column->scale : 0;
  if (!isfinite(amount)) return 0;
  return column->scale == 1 ? amount : nearbyint(amount);
}

void td_samples_name_frame(td_samples *samples, td_frame_name name) {
  td_tables *tables = &samples->sink->tables;
  td_strings_pin(&tables->strings, name.name);
  TD_PUSH(tables->heap, &tables->path_frames,
          (td_path_frame){.label = {name.name, 0, name.site}, .line = name.line, .identity = name.identity});
}

/* Gives each node a path for each frame of its key. Those of a key start where those of the last one end. */
static void add_paths(td_samples *samples, const uint32_t *frame_ends) {
  td_tables *tables = &samples->sink->tables;
  const td_paths *nodes = &samples->nodes.paths;
  uint32_t *path_of_node = td_alloc(samples->heap, nodes->count, sizeof *path_of_node);
  TD_RESERVE(tables->heap, &tables->paths, tables->paths.count + nodes->count);
  for (size_t i = 1; i < nodes->count; i++) {
    td_path node = nodes->at[i];
    uint32_t path = path_of_node[node.parent];
    for (uint32_t frame = frame_ends[node.frame - 1]; frame < frame_ends[node.frame]; frame++) {
      TD_PUSH(tables->heap, &tables->paths, (td_path){path, frame});
      path = (uint32_t)tables->paths.count - 1;
    }
    path_of_node[i] = path;
  }
  for (size_t i = samples->bound_count; i < samples->held.count; i++)
    samples->held.at[i].path = path_of_node[samples->held.at[i].path];
  td_free(samples->heap, path_of_node);
}

void td_samples_bind(td_samples *samples, td_key_namer *namer, void *context) {
  td_tables *tables = &samples->sink->tables;
  td_string category =
      samples->traits.is_uncategorized ? 0 : td_sink_pinned(samples->sink, TD_LITERAL("sample"));
  td_index_release(&samples->nodes.branches);
  td_index_release(&samples->untimed);
  td_map_release(&samples->index_of_key);

  uint32_t *frame_ends = td_alloc(samples->heap, samples->keys.count, sizeof *frame_ends);
  frame_ends[0] = (uint32_t)tables->path_frames.count;
  bool are_nodes_paths = tables->paths.count == 1;
  for (size_t i = 1; i < samples->keys.count; i++) {
    namer(context, samples, samples->keys.at[i]);
    frame_ends[i] = (uint32_t)tables->path_frames.count;
    are_nodes_paths &= frame_ends[i - 1] == i && frame_ends[i] == i + 1;
  }
  for (size_t i = frame_ends[0]; i < tables->path_frames.count; i++)
    tables->path_frames.at[i].label.cat = category;
  if (are_nodes_paths) { /* A copy would double what a large profile needs. */
    td_paths empty = tables->paths;
    tables->paths = samples->nodes.paths;
    samples->nodes.paths = empty;
  } else {
    add_paths(samples, frame_ends);
  }
  td_free(samples->heap, frame_ends);

  samples->bound_count = samples->held.count;
  samples->last_stack.count = 0;
  samples->keys.count = 1;
  td_path_tree_release(&samples->nodes);
  td_path_tree_init(&samples->nodes, tables->heap);
}
