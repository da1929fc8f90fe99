#include "model/pile.h"

void td_pile_grow(td_pile *pile, td_heap *heap) {
  if (pile->blocks.count == 0 || TD_LAST(&pile->blocks).items.count == TD_PILE_BLOCK) {
    TD_COVER(heap, &pile->blocks, pile->blocks.count);
  }
  td_pile_block *block = &TD_LAST(&pile->blocks);
  /* Only the first block starts small, for the sake of traces with thousands of quiet tracks. */
  size_t capacity =
      pile->blocks.count > 1 ? TD_PILE_BLOCK : TD_MIN(2 * block->items.count + 4, TD_PILE_BLOCK);
  block->items.at = td_resize(heap, block->items.at, capacity, sizeof(td_piled));
  block->items.capacity = capacity;
}

TD_INLINE bool precedes(const td_piled *a, const td_piled *b) {
  return a->ts < b->ts || (a->ts == b->ts && a->dur > b->dur);
}

/* A stable merge sort that skips what is in order already, as most of a trace is. */
static void sort(td_piled *items, size_t count, td_piled *scratch) {
  if (count <= 8) {
    for (size_t i = 1; i < count; i++) {
      td_piled item = items[i];
      size_t at = i;
      for (; at > 0 && precedes(&item, &items[at - 1]); at--) items[at] = items[at - 1];
      items[at] = item;
    }
    return;
  }
  td_piled *right = items + count / 2;
  const td_piled *end = items + count;
  sort(items, count / 2, scratch);
  sort(right, count - count / 2, scratch);

  td_piled *to = right;
  td_piled *left_end = scratch + count / 2;
  td_piled *left = left_end;
  while (to > items && precedes(right, to - 1)) *--left = *--to;
  while (left < left_end) *to++ = right < end && precedes(right, left) ? *right++ : *left++;
}

TD_INLINE bool block_precedes(const td_pile *pile, uint32_t a, uint32_t b) {
  const td_piled *head_a = &pile->blocks.at[a].items.at[pile->blocks.at[a].taken];
  const td_piled *head_b = &pile->blocks.at[b].items.at[pile->blocks.at[b].taken];
  return a < b ? !precedes(head_b, head_a) : precedes(head_a, head_b);
}

static TD_NOINLINE void sift_down(td_pile *pile, size_t at) {
  uint32_t *queue = pile->queue.at;
  for (size_t child; (child = 2 * at + 1) < pile->queue.count; at = child) {
    if (child + 1 < pile->queue.count && block_precedes(pile, queue[child + 1], queue[child])) child++;
    if (!block_precedes(pile, queue[child], queue[at])) return;
    uint32_t moved = queue[at];
    queue[at] = queue[child];
    queue[child] = moved;
  }
}

static TD_NOINLINE void build_queue(td_pile *pile, td_heap *heap) {
  pile->queue.count = 0;
  for (uint32_t i = 0; i < pile->blocks.count; i++) {
    if (pile->blocks.at[i].items.count > 0) TD_PUSH(heap, &pile->queue, i);
  }
  for (size_t i = pile->queue.count / 2; i-- > 0;) sift_down(pile, i);
}

static TD_NOINLINE void start_taking(td_pile *pile, td_heap *heap) {
  td_piled *scratch = td_resize(heap, NULL, TD_MIN(pile->count, TD_PILE_BLOCK) / 2, sizeof *scratch);
  for (size_t i = 0; i < pile->blocks.count; i++)
    sort(pile->blocks.at[i].items.at, pile->blocks.at[i].items.count, scratch);
  td_free(heap, scratch);
  build_queue(pile, heap);
  pile->is_sorted = true;
}

bool td_pile_take(td_pile *pile, td_heap *heap, td_piled *item) {
  if (pile->blocks.count == 0) return false;
  if (!pile->is_sorted) start_taking(pile, heap);
  if (pile->queue.count == 0) {
    TD_RELEASE(heap, &pile->blocks);
    TD_RELEASE(heap, &pile->queue);
    pile->is_sorted = false;
    return false;
  }
  td_pile_block *block = &pile->blocks.at[pile->queue.at[0]];
  *item = block->items.at[block->taken++];
  pile->count--;
  if (block->taken == block->items.count) {
    TD_RELEASE(heap, &block->items);
    pile->queue.at[0] = pile->queue.at[--pile->queue.count];
  }
  sift_down(pile, 0);
  return true;
}

void td_pile_filter(td_pile *pile, td_heap *heap, bool (*keep)(void *context, td_piled *item),
                    void *context) {
  for (size_t i = 0; i < pile->blocks.count; i++) {
    td_pile_block *block = &pile->blocks.at[i];
    size_t kept = 0;
    for (size_t j = block->taken; j < block->items.count; j++) {
      if (keep(context, &block->items.at[j])) block->items.at[kept++] = block->items.at[j];
    }
    pile->count -= block->items.count - TD_MIN(block->taken, block->items.count) - kept;
    block->taken = 0;
    if (kept == 0) {
      TD_RELEASE(heap, &block->items);
    } else {
      block->items.at = td_resize(heap, block->items.at, kept, sizeof(td_piled));
      block->items.count = block->items.capacity = kept;
    }
  }
  if (pile->is_sorted) build_queue(pile, heap);
}
