#include "writers/stacks.h"

#define TREE_BYTES ((size_t)24 << 20)

static uint32_t frame_of(td_stack_tree *tree, td_stack_frame frame) {
  uint64_t texts = (uint64_t)frame.name << 32 | frame.file;
  uint64_t lines = (uint64_t)frame.first_line << 32 | (uint32_t)frame.line;
  uint32_t id = td_map_get(&tree->frame_by_key, texts, lines);
  if (id) return id;
  id = (uint32_t)tree->frames.count;
  TD_PUSH(tree->heap, &tree->frames, frame);
  td_map_set(&tree->frame_by_key, texts, lines, id);
  return id;
}

TD_INLINE uint32_t child_of(td_stack_tree *tree, uint32_t parent, uint32_t frame) {
  uint32_t child = td_map_get(&tree->children, parent, frame);
  if (child) return child;
  child = (uint32_t)tree->paths.count;
  TD_PUSH(tree->heap, &tree->paths, (td_stack_path){.parent = parent, .frame = frame});
  td_map_set(&tree->children, parent, frame, child);
  return child;
}

static td_string enter_text(td_stack_tree *tree, td_bytes text) {
  return text.size > 0 ? td_intern(&tree->texts, text) : 0;
}

/* Starts a tree that has only the paths of the open slices. */
static void renew_tree(td_stacks *stacks) {
  td_stack_tree old = stacks->tree;
  td_stack_tree *tree = &stacks->tree;
  td_heap *heap = td_heap_child(stacks->heap);
  *tree = (td_stack_tree){.heap = heap, .frame_by_key.heap = heap, .children.heap = heap};
  td_strings_init(&tree->texts, heap);
  TD_COVER(heap, &tree->frames, 0);
  TD_COVER(heap, &tree->paths, 0);
  for (size_t i = 0; i < stacks->calls.stacks.count; i++) {
    uint32_t parent = 0;
    for (size_t depth = 1; depth <= stacks->calls.stacks.at[i].depth; depth++) {
      uint32_t *open = &stacks->calls.stacks.at[i].by_depth.at[depth].mark;
      td_stack_frame frame = old.frames.at[old.paths.at[*open].frame];
      frame.name = enter_text(tree, td_strings_get(&old.texts, frame.name));
      frame.file = enter_text(tree, td_strings_get(&old.texts, frame.file));
      frame.uses = 0;
      parent = *open = child_of(tree, parent, frame_of(tree, frame));
    }
  }
  td_heap_destroy(old.heap);
  stacks->full_at = 2 * td_heap_used(heap) + TREE_BYTES;
  stacks->is_writing = false;
  stacks->next = 0;
}

void td_stacks_start(td_stacks *stacks) {
  stacks->calls.heap = stacks->heap;
  renew_tree(stacks);
}

static td_string own_text(td_stack_tree *tree, const td_tables *tables, td_string text) {
  uint32_t *own = &tree->text_of.values.at[text];
  if (!*own) *own = enter_text(tree, td_tables_string(tables, text));
  return *own;
}

static TD_NOINLINE uint32_t frame_at(td_stacks *stacks, td_label label, int32_t line) {
  td_stack_tree *tree = &stacks->tree;
  const td_tables *tables = stacks->output->tables;
  td_stack_frame frame = {.name = own_text(tree, tables, label.name)};
  /* Readers of stacks take an empty name for a missing one. */
  if (!frame.name) frame.name = enter_text(tree, TD_LITERAL("(unnamed)"));
  if (!stacks->has_places) return tree->frame_of_name.values.at[label.name] = frame_of(tree, frame);
  frame.file = own_text(tree, tables, tables->sites.at[label.site].file);
  frame.first_line = tables->sites.at[label.site].line;
  frame.line = line;
  return frame_of(tree, frame);
}

TD_INLINE uint32_t callee_of(td_stacks *stacks, uint32_t parent, td_label label, int32_t line) {
  td_stack_tree *tree = &stacks->tree;
  uint32_t id = tree->frame_of_name.values.at[label.name];
  if (!id) id = frame_at(stacks, label, line);
  tree->frames.at[id].uses++;
  return child_of(tree, parent, id);
}

/* Takes a row that is an edge, and perhaps some behind it. Returns the next. */
static uint32_t take_edges(td_stacks *stacks, const td_batch *batch, uint32_t row) {
  td_stretch stretch = td_stretch_start(&stacks->calls, batch, row);
  for (bool is_over = false; !is_over && row < batch->length && batch->track[row] == stretch.track; row++) {
    if (batch->ph[row] == 'B') {
      if (!td_stretch_begin(&stretch, batch->ts[row])) break;
      td_label label = {.name = batch->name[row], .site = batch->site[row]};
      stretch.top->mark = callee_of(stacks, stretch.top[-1].mark, label, 0);
    } else {
      if (batch->ph[row] != 'E') break;
      int64_t dur = batch->dur[row];
      const td_open_call *call = td_stretch_end(&stretch, batch->ts[row], dur);
      stacks->tree.paths.at[call->mark].self += (double)td_self_time(dur, call->children);
      if (TD_UNLIKELY(call->children - TD_NESTING_SLACK_NS > dur))
        stacks->output->losses.counts[TD_LOST_NESTING]++;
      is_over = td_stretch_is_over(&stretch);
    }
  }
  td_stretch_finish(&stacks->calls, &stretch);
  return row;
}

static void take_sample(td_stacks *stacks, const td_tables *tables, const td_sample *sample) {
  td_stack_tree *tree = &stacks->tree;
  TD_COVER(tree->heap, &tree->path_of, tables->paths.count);
  uint32_t known = sample->path;
  for (; known && !tree->path_of.at[known]; known = tables->paths.at[known].parent)
    TD_PUSH(stacks->heap, &stacks->missing, known);
  uint32_t own = tree->path_of.at[known];
  while (stacks->missing.count > 0) {
    uint32_t next = stacks->missing.at[--stacks->missing.count];
    const td_path_frame *frame = td_tables_frame_of(tables, next);
    own = tree->path_of.at[next] = callee_of(stacks, own, frame->label, frame->line);
  }
  tree->paths.at[own].self += sample->weight;
  tree->paths.at[own].samples += sample->count;
}

uint32_t td_stacks_take(void *state, const td_batch *batch, uint32_t index) {
  td_stacks *stacks = state;
  td_omissions *losses = &stacks->output->losses;
  /* The tree of samples is no larger than the decoder's own. */
  if (batch->length > 0 && batch->sample_count == 0 &&
      (stacks->is_writing || td_heap_used(stacks->heap) > stacks->full_at)) {
    stacks->is_writing = true;
    if (!stacks->write_tree(stacks)) return index;
    renew_tree(stacks);
  }
  const td_tables *tables = batch->tables;
  td_string_cache_sync(&stacks->tree.text_of, stacks->tree.heap, &tables->strings);
  td_string_cache_sync(&stacks->tree.frame_of_name, stacks->tree.heap, &tables->strings);
  for (uint32_t i = 0; i < batch->sample_count; i++) take_sample(stacks, tables, &batch->samples[i]);
  bool is_async = false;
  bool counts = false;
  for (uint32_t track = UINT32_MAX; index < batch->length; index++) {
    uint8_t ph = batch->ph[index];
    if (track != batch->track[index]) {
      track = batch->track[index];
      is_async = tables->tracks.at[track].kind == TD_TRACK_ASYNC;
      counts = !tables->traits.at[track].sampled && td_tables_recording_of(tables, track)->counts_slices;
    }
    if (is_async) {
      losses->counts[TD_LOST_ASYNC_SPAN] += ph == 'B';
    } else if (td_is_edge(ph)) {
      if (counts) index = take_edges(stacks, batch, index) - 1;
    } else if (ph != 'M') {
      td_lose_row(losses, batch, index);
    }
  }
  return index;
}
