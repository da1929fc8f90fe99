/* Folded stacks: a line for each call path, with its own part of the chosen value.
 *
 * Readers add up lines with the same path. So a tree that has grown too large is written out and begun anew.
 */
#include <math.h>

#include "base/decimal.h"
#include "model/call_stacks.h"
#include "writers/output_format.h"

#define TREE_BYTES ((size_t)24 << 20)

typedef struct path {
  double self;
  uint32_t parent; /* Path 0 is the empty one. */
  td_string name;  /* In the tree's own table. */
} path;

typedef struct path_tree {
  td_heap *heap;
  TD_VECTOR(path) paths;
  td_map children;
  td_strings names;
  td_string_cache
      name_of; /* From the decoder's id to that in `names`, times 2; plus 1 if the text changed. */
  TD_VECTOR(uint32_t)
  path_of; /* From the decoder's path of a sample to the one here; 0 until that is made. */
} path_tree;

typedef struct folded_writer {
  td_heap *heap;
  td_output *output;
  path_tree tree;
  size_t full_at;       /* In bytes of the heap. */
  uint32_t next_line;   /* Not 0 while the tree is being written. */
  td_call_stacks calls; /* The first mark of a call is its path. */
  TD_VECTOR(uint32_t) missing;
  td_buffer text;
} folded_writer;

static uint32_t child_of(path_tree *tree, uint32_t parent, td_string name) {
  uint32_t child = td_map_get(&tree->children, parent, name);
  if (child) return child;
  child = (uint32_t)tree->paths.count;
  TD_PUSH(tree->heap, &tree->paths, (path){0, parent, name});
  td_map_set(&tree->children, parent, name, child);
  return child;
}

/* Starts a tree that has only the paths of the open slices. */
static void renew_tree(folded_writer *writer) {
  path_tree old = writer->tree;
  path_tree *tree = &writer->tree;
  td_heap *heap = td_heap_child(writer->heap);
  *tree = (path_tree){.heap = heap, .children = {.heap = heap}};
  td_strings_init(&tree->names, heap);
  TD_COVER(heap, &tree->paths, 0);
  for (size_t i = 0; i < writer->calls.stacks.count; i++) {
    uint32_t parent = 0;
    for (size_t j = 0; j < writer->calls.stacks.at[i].open.count; j++) {
      uint32_t *open = writer->calls.stacks.at[i].open.at[j].marks;
      td_bytes name = td_strings_get(&old.names, old.paths.at[*open].name);
      parent = *open = child_of(tree, parent, td_intern(&tree->names, name));
    }
  }
  td_heap_destroy(old.heap);
  writer->full_at = 2 * td_heap_used(heap) + TREE_BYTES;
  writer->next_line = 0;
}

static void *open_folded(td_heap *heap, td_output *output) {
  folded_writer *writer = TD_NEW(heap, folded_writer);
  writer->heap = writer->text.heap = writer->calls.heap = heap;
  writer->output = output;
  renew_tree(writer);
  return writer;
}

static void write_line(const path_tree *tree, td_buffer *out, uint32_t leaf) {
  size_t size = 0;
  for (uint32_t at = leaf; at; at = tree->paths.at[at].parent) {
    size += td_strings_get(&tree->names, tree->paths.at[at].name).size + 1;
    if (size > SIZE_MAX / 4) td_fail_out_of_memory(out->heap);
  }
  uint8_t *end = td_buffer_room(out, size + TD_NUMBER_ROOM) + size;
  uint8_t *to = end;
  for (uint32_t at = leaf; at; at = tree->paths.at[at].parent) {
    td_bytes name = td_strings_get(&tree->names, tree->paths.at[at].name);
    *--to = at == leaf ? ' ' : ';';
    to -= name.size;
    td_copy(to, name);
  }
  double self = tree->paths.at[leaf].self;
  end = fabs(self) < 0x1p63 && self == trunc(self) ? td_format_int(end, (int64_t)self)
                                                   : td_format_double(end, self);
  *end = '\n';
  td_buffer_commit(out, end + 1);
}

/* Returns false if the output filled up first. */
static bool write_tree(folded_writer *writer) {
  const path_tree *tree = &writer->tree;
  for (; writer->next_line < tree->paths.count; writer->next_line++) {
    double self = tree->paths.at[writer->next_line].self;
    if (self == 0 || !isfinite(self)) continue;
    if (td_output_full(writer->output)) return false;
    write_line(tree, &writer->output->bytes, writer->next_line);
  }
  return true;
}

static uint32_t enter_name(folded_writer *writer, td_bytes name) {
  td_buffer *text = &writer->text;
  text->size = 0;
  td_buffer_add(text, name.size > 0 ? name : TD_LITERAL("(unnamed)"));
  bool is_changed = false;
  for (size_t i = 0; i < text->size; i++) {
    if (text->data[i] != ';' && text->data[i] >= ' ') continue;
    text->data[i] = text->data[i] == ';' ? ',' : ' ';
    is_changed = true;
  }
  return td_intern(&writer->tree.names, td_buffer_bytes(text)) * 2 + is_changed;
}

static uint32_t callee_of(folded_writer *writer, uint32_t parent, td_string name) {
  uint32_t *own = &writer->tree.name_of.values.at[name];
  if (!*own) *own = enter_name(writer, td_tables_string(writer->output->tables, name));
  writer->output->losses.counts[TD_LOST_NAME_CHARACTERS] += *own & 1;
  return child_of(&writer->tree, parent, *own / 2);
}

static void take_edge(folded_writer *writer, const td_batch *batch, uint32_t index) {
  if (batch->ph[index] == 'E') {
    td_ended_call ended =
        td_call_end(&writer->calls, batch->track[index], batch->ts[index], batch->dur[index]);
    writer->tree.paths.at[ended.call.marks[0]].self += (double)ended.self;
    return;
  }
  uint32_t stack = td_call_begin(&writer->calls, batch->track[index], batch->ts[index]);
  td_open_call *call = &TD_LAST(&writer->calls.stacks.at[stack].open);
  call->marks[0] = callee_of(writer, call == writer->calls.stacks.at[stack].open.at ? 0 : call[-1].marks[0],
                             batch->name[index]);
}

static void take_sample(folded_writer *writer, const td_tables *tables, const td_sample *sample) {
  path_tree *tree = &writer->tree;
  TD_COVER(tree->heap, &tree->path_of, tables->paths.count);
  uint32_t known = sample->path;
  for (; known && !tree->path_of.at[known]; known = tables->paths.at[known].parent)
    TD_PUSH(writer->heap, &writer->missing, known);
  uint32_t own = tree->path_of.at[known];
  while (writer->missing.count > 0) {
    uint32_t next = writer->missing.at[--writer->missing.count];
    own = tree->path_of.at[next] = callee_of(writer, own, tables->paths.at[next].label.name);
  }
  tree->paths.at[own].self += sample->weight;
}

static uint32_t write_folded(void *state, const td_batch *batch, uint32_t index) {
  folded_writer *writer = state;
  td_omissions *losses = &writer->output->losses;
  /* The tree of samples is no larger than the decoder's own. */
  if (batch->length > 0 && batch->sample_count == 0 &&
      (writer->next_line > 0 || td_heap_used(writer->heap) > writer->full_at)) {
    if (!write_tree(writer)) return index;
    renew_tree(writer);
  }
  td_string_cache_sync(&writer->tree.name_of, writer->tree.heap, &batch->tables->strings);
  const td_tables *tables = batch->tables;
  td_call_stacks_sync(&writer->calls, tables);
  for (uint32_t i = 0; i < batch->sample_count; i++) take_sample(writer, tables, &batch->samples[i]);
  for (; index < batch->length; index++) {
    uint8_t ph = batch->ph[index];
    uint32_t track = batch->track[index];
    if (tables->tracks.at[track].kind == TD_TRACK_ASYNC) {
      losses->counts[TD_LOST_ASYNC_SPAN] += ph == 'B';
    } else if (ph == 'B' || ph == 'E') {
      if (!tables->traits.at[track].sampled && td_tables_recording_of(tables, track)->counts_slices)
        take_edge(writer, batch, index);
    } else if (ph != 'M') {
      td_lose_row(losses, batch, index);
    }
  }
  return index;
}

static bool finish_folded(void *state, const td_info *info) {
  (void)info;
  return write_tree(state);
}

const td_output_format td_folded_output = {.name = "folded",
                                           .order = TD_ORDER_NESTED,
                                           .open = open_folded,
                                           .write = write_folded,
                                           .finish = finish_folded};
