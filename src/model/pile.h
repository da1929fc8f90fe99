/* Collects events in any order, and gives them back by start, then longest first, then as they came.
 *
 * It grows and shrinks in blocks, which are sorted one by one and merged on the way out. So sorting needs
 * no second copy, and what has been taken is already free. All zeros is an empty pile. */
#ifndef TD_MODEL_PILE_H
#define TD_MODEL_PILE_H

#include "model/details.h"

#define TD_PILE_BLOCK 16384

typedef struct td_piled {
  int64_t ts;
  int64_t dur;
  td_detail_ref detail;
  uint32_t track;
} td_piled;

typedef struct td_pile_block {
  TD_VECTOR(td_piled) items;
  size_t taken;
} td_pile_block;

typedef struct td_pile {
  TD_VECTOR(td_pile_block) blocks;
  TD_VECTOR(uint32_t) queue; /* While taking: a binary heap of the blocks that have items left. */
  size_t count;
  bool is_sorted;
} td_pile;

/* Makes room in a pile whose last block has none. */
void td_pile_grow(td_pile *pile, td_heap *heap);

TD_INLINE void td_pile_add(td_pile *pile, td_heap *heap, td_piled item) {
  if (TD_UNLIKELY(pile->blocks.count == 0 ||
                  TD_LAST(&pile->blocks).items.count == TD_LAST(&pile->blocks).items.capacity))
    td_pile_grow(pile, heap);
  td_pile_block *block = &TD_LAST(&pile->blocks);
  block->items.at[block->items.count++] = item;
  pile->count++;
}

/* Returns false once the pile is empty; only then may it be added to again. */
bool td_pile_take(td_pile *pile, td_heap *heap, td_piled *item);

/* Keeps the items for which `keep` is true. It may change an item's `detail`. */
void td_pile_filter(td_pile *pile, td_heap *heap, bool (*keep)(void *context, td_piled *item), void *context);

#endif
