/* One row of the timeline: items in order of their start, under a level-of-detail index.
 *
 * A node of level 0 sums up TD_LEAF_ITEMS items, and one of a higher level TD_FAN_OUT nodes. A node is added
 * when its last child is, so the index grows as the trace loads. Drawing opens only the nodes that are wider
 * than a pixel or two, which makes its cost follow the pixels and not the items. */
#ifndef TD_STORE_LANE_H
#define TD_STORE_LANE_H

#include "model/details.h"

#define TD_LEAF_ITEMS 16
#define TD_FAN_OUT 8
#define TD_BLOCK_BITS 11

/* A slice, an instant or a counter's value. */
typedef struct td_item {
  int64_t start;
  union {
    struct {
      uint32_t short_dur; /* Read it with td_item_dur. */
      td_detail_ref detail;
    };
    double value;
  };
} td_item;

typedef struct td_node {
  int64_t start;
  int64_t end;
  union {
    struct {
      float longest;
      td_detail_ref detail; /* Of the longest item. */
    };
    struct {
      float low;
      float high;
    };
  };
} td_node;

/* An array that grows in blocks, since doubling one of gigabytes would not fit. */
typedef struct td_blocks {
  TD_VECTOR(void *) list;
  uint32_t count;
  uint32_t capacity;
} td_blocks;

/* All zeros is an empty lane of slices or instants. */
typedef struct td_lane {
  td_blocks items;
  TD_VECTOR(td_blocks) levels;
  TD_VECTOR(int64_t) long_durs; /* Those that do not fit an item. */
  bool has_values;

  /* The slice that has begun and not ended, while loading. */
  td_string open_name;
  int64_t open_start;
} td_lane;

#define TD_LONG_DUR (UINT32_C(1) << 31)

TD_INLINE const td_item *td_lane_item(const td_lane *lane, uint32_t index) {
  return (const td_item *)lane->items.list.at[index >> TD_BLOCK_BITS] + td_low_bits(index, TD_BLOCK_BITS);
}

TD_INLINE const td_node *td_lane_node(const td_lane *lane, size_t level, uint32_t index) {
  return (const td_node *)lane->levels.at[level].list.at[index >> TD_BLOCK_BITS] +
         td_low_bits(index, TD_BLOCK_BITS);
}

/* Not for a lane of values. */
TD_INLINE int64_t td_item_dur(const td_lane *lane, const td_item *item) {
  return TD_UNLIKELY(item->short_dur >= TD_LONG_DUR) ? lane->long_durs.at[item->short_dur - TD_LONG_DUR]
                                                     : item->short_dur;
}

TD_INLINE int64_t td_item_end(const td_lane *lane, const td_item *item) {
  return item->start + (lane->has_values ? 0 : td_item_dur(lane, item));
}

/* The item must not start before the last one. */
void td_lane_add(td_lane *lane, td_heap *heap, td_item item);
void td_lane_add_slice(td_lane *lane, td_heap *heap, int64_t start, int64_t dur, td_detail_ref detail);

/* The index of the first item that starts at `time` or later; the count if none does. */
uint32_t td_lane_find(const td_lane *lane, int64_t time);

/* The same, where it probably lies soon after `index`, whose item starts before `time`. */
uint32_t td_lane_find_after(const td_lane *lane, uint32_t index, int64_t time);

/* Takes every item out, in order, and shows it to `use`, which may add to the lane anew. Memory is freed
 * along the way. `from` is what the lane was. */
void td_lane_rebuild(td_lane *lane, td_heap *heap,
                     void (*use)(void *context, td_lane *to, const td_lane *from, uint32_t index),
                     void *context);

#endif
