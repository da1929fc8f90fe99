#include "store/lane.h"

#include <float.h>
#include <math.h>

#define BLOCK_ITEMS (UINT32_C(1) << TD_BLOCK_BITS)

/* The first block starts small, since most lanes of a deep or wide trace hold next to nothing. */
static TD_NOINLINE void grow(td_blocks *blocks, td_heap *heap, size_t item_size) {
  if (blocks->capacity >= TD_LONG_DUR) td_fail_out_of_memory(heap);
  bool is_first = blocks->capacity < BLOCK_ITEMS;
  if (!is_first || blocks->list.count == 0) TD_PUSH(heap, &blocks->list, NULL);
  uint32_t size = is_first ? TD_MAX(2 * blocks->capacity, 2) : BLOCK_ITEMS;
  TD_LAST(&blocks->list) = td_resize(heap, TD_LAST(&blocks->list), size, item_size);
  blocks->capacity = is_first ? size : blocks->capacity + size;
}

TD_INLINE void *append(td_blocks *blocks, td_heap *heap, size_t item_size) {
  if (TD_UNLIKELY(blocks->count == blocks->capacity)) grow(blocks, heap, item_size);
  return (char *)TD_LAST(&blocks->list) + td_low_bits(blocks->count++, TD_BLOCK_BITS) * item_size;
}

static void release(td_blocks *blocks, td_heap *heap) {
  for (size_t i = 0; i < blocks->list.count; i++) td_free(heap, blocks->list.at[i]);
  TD_RELEASE(heap, &blocks->list);
}

static float to_float(double value) {
  return (float)TD_MAX(TD_MIN(value, FLT_MAX), -FLT_MAX);
}

static td_node sum_values(const td_item *items) {
  double low = items->value;
  double high = low;
  for (int i = 1; i < TD_LEAF_ITEMS; i++) {
    low = TD_MIN(low, items[i].value);
    high = TD_MAX(high, items[i].value);
  }
  return (td_node){items->start, items[TD_LEAF_ITEMS - 1].start, .low = to_float(low),
                   .high = to_float(high)};
}

static td_node sum_slices(const td_lane *lane, const td_item *items) {
  int64_t end = INT64_MIN;
  int64_t longest = -1;
  td_detail_ref detail = 0;
  for (int i = 0; i < TD_LEAF_ITEMS; i++) {
    int64_t dur = td_item_dur(lane, &items[i]);
    td_detail_ref own = items[i].detail; /* Loaded in any case, so that choosing it takes no branch. */
    end = TD_MAX(end, items[i].start + dur);
    detail ^= (detail ^ own) & -(td_detail_ref)(dur > longest);
    longest = TD_MAX(longest, dur);
  }
  return (td_node){items->start, end, .longest = (float)longest, .detail = detail};
}

static td_node sum_nodes(const td_lane *lane, const td_node *nodes) {
  td_node sum = *nodes;
  for (const td_node *node = nodes + 1; node < nodes + TD_FAN_OUT; node++) {
    sum.end = TD_MAX(sum.end, node->end);
    if (lane->has_values) {
      sum.low = TD_MIN(sum.low, node->low);
      sum.high = TD_MAX(sum.high, node->high);
    } else if (node->longest > sum.longest) {
      sum.longest = node->longest;
      sum.detail = node->detail;
    }
  }
  return sum;
}

static TD_NOINLINE void extend_index(td_lane *lane, td_heap *heap) {
  const td_item *items = td_lane_item(lane, lane->items.count - TD_LEAF_ITEMS);
  td_node node = lane->has_values ? sum_values(items) : sum_slices(lane, items);
  for (size_t level = 0;; level++) {
    TD_COVER(heap, &lane->levels, level);
    td_blocks *nodes = &lane->levels.at[level];
    *(td_node *)append(nodes, heap, sizeof node) = node;
    if (nodes->count % TD_FAN_OUT != 0) return;
    node = sum_nodes(lane, td_lane_node(lane, level, nodes->count - TD_FAN_OUT));
  }
}

TD_INLINE void add(td_lane *lane, td_heap *heap, td_item item) {
  *(td_item *)append(&lane->items, heap, sizeof item) = item;
  if (lane->items.count % TD_LEAF_ITEMS == 0) extend_index(lane, heap);
}

void td_lane_add(td_lane *lane, td_heap *heap, td_item item) {
  add(lane, heap, item);
}

void td_lane_add_slice(td_lane *lane, td_heap *heap, int64_t start, int64_t dur, td_detail_ref detail) {
  uint32_t short_dur = (uint32_t)dur;
  if (TD_UNLIKELY(dur >= TD_LONG_DUR)) {
    short_dur = TD_LONG_DUR + (uint32_t)lane->long_durs.count;
    TD_PUSH(heap, &lane->long_durs, dur);
  }
  add(lane, heap, (td_item){start, .short_dur = short_dur, .detail = detail});
}

static uint32_t find_between(const td_lane *lane, uint32_t low, uint32_t high, int64_t time) {
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (td_lane_item(lane, middle)->start < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

uint32_t td_lane_find(const td_lane *lane, int64_t time) {
  return find_between(lane, 0, lane->items.count, time);
}

uint32_t td_lane_find_after(const td_lane *lane, uint32_t index, int64_t time) {
  uint32_t step = 1;
  for (; step < lane->items.count - index && td_lane_item(lane, index + step)->start < time; step *= 2)
    index += step;
  return find_between(lane, index + 1, TD_MIN(index + step, lane->items.count), time);
}

void td_lane_rebuild(td_lane *lane, td_heap *heap,
                     void (*use)(void *context, td_lane *to, const td_lane *from, uint32_t index),
                     void *context) {
  td_lane old = *lane;
  *lane = (td_lane){.has_values = old.has_values, .open_name = old.open_name, .open_start = old.open_start};
  for (size_t level = 0; level < old.levels.count; level++) release(&old.levels.at[level], heap);
  TD_RELEASE(heap, &old.levels);
  for (uint32_t i = 0; i < old.items.count; i++) {
    use(context, lane, &old, i);
    if ((i + 1) % BLOCK_ITEMS != 0) continue;
    td_free(heap, old.items.list.at[i / BLOCK_ITEMS]);
    old.items.list.at[i / BLOCK_ITEMS] = NULL;
  }
  release(&old.items, heap);
  TD_RELEASE(heap, &old.long_durs);
}
