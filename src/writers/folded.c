/* Folded stacks: a line for each call path, with its own part of the chosen value. */
#include <math.h>

#include "base/decimal.h"
#include "writers/stacks.h"

static td_bytes name_of(const td_stack_tree *tree, uint32_t frame) {
  return td_strings_get(&tree->texts, tree->frames.at[frame].name);
}

/* What stands in for a byte that would end a frame or a line. */
TD_INLINE uint8_t harmless(uint8_t byte) {
  return byte == ';' ? ',' : TD_MAX(byte, ' ');
}

static void write_line(const td_stack_tree *tree, td_buffer *out, uint32_t leaf) {
  size_t size = 0;
  for (uint32_t at = leaf; at; at = tree->paths.at[at].parent) {
    size += name_of(tree, tree->paths.at[at].frame).size + 1;
    if (size > SIZE_MAX / 4) td_fail_out_of_memory(out->heap);
  }
  uint8_t *end = td_buffer_room(out, size + TD_NUMBER_ROOM) + size;
  uint8_t *to = end;
  for (uint32_t at = leaf; at; at = tree->paths.at[at].parent) {
    td_bytes name = name_of(tree, tree->paths.at[at].frame);
    *--to = at == leaf ? ' ' : ';';
    to -= name.size;
    for (size_t i = 0; i < name.size; i++) to[i] = harmless(name.data[i]);
  }
  double self = tree->paths.at[leaf].self;
  end = fabs(self) < 0x1p63 && self == trunc(self) ? td_format_int(end, (int64_t)self)
                                                   : td_format_double(end, self);
  *end = '\n';
  td_buffer_commit(out, end + 1);
}

static void count_changed_names(const td_stack_tree *tree, td_omissions *losses) {
  for (uint32_t frame = 1; frame < tree->frames.count; frame++) {
    td_bytes name = name_of(tree, frame);
    size_t kept = 0;
    while (kept < name.size && harmless(name.data[kept]) == name.data[kept]) kept++;
    if (kept < name.size) losses->counts[TD_LOST_NAME_CHARACTERS] += tree->frames.at[frame].uses;
  }
}

static bool write_tree(td_stacks *stacks) {
  const td_stack_tree *tree = &stacks->tree;
  for (; stacks->next < tree->paths.count; stacks->next++) {
    double self = tree->paths.at[stacks->next].self;
    if (stacks->next == 0) count_changed_names(tree, &stacks->output->losses);
    if (stacks->next == 0 || self == 0 || !isfinite(self)) continue;
    if (td_output_full(stacks->output)) return false;
    write_line(tree, &stacks->output->bytes, (uint32_t)stacks->next);
  }
  return true;
}

static void *open_folded(td_heap *heap, td_output *output) {
  td_stacks *stacks = TD_NEW(heap, td_stacks);
  *stacks = (td_stacks){.heap = heap, .output = output, .write_tree = write_tree};
  td_stacks_start(stacks);
  return stacks;
}

static bool finish_folded(void *state, const td_info *info) {
  (void)info;
  return write_tree(state);
}

const td_output_format td_folded_output = {.name = "folded",
                                           .order = TD_ORDER_NESTED,
                                           .weighs_samples = true,
                                           .open = open_folded,
                                           .write = td_stacks_take,
                                           .finish = finish_folded};
