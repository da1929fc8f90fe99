/* The hash map, against a plain table. */
#include "base/map.h"

#include "c/check.h"
#include "c/random.h"

enum { SIDE = 48, ROUNDS = 300000 };

/* Keys that differ only in their highest bits, or only in their order, must not be confused. */
static uint64_t key_of(uint64_t index) {
  return index % 2 ? index << 58 : index / 2;
}

static void test_against_a_table(void *heap) {
  static uint32_t table[SIDE][SIDE];
  td_map map = {.heap = heap};
  CHECK(td_map_get(&map, 0, 0) == 0);
  uint64_t state = 1;
  size_t count = 0;
  for (uint32_t round = 1; round <= ROUNDS; round++) {
    uint64_t first = next_random(&state) % SIDE;
    uint64_t second = next_random(&state) % SIDE;
    CHECK(td_map_get(&map, key_of(first), key_of(second)) == table[first][second]);
    /* It fills up and drains in turns. */
    bool removes = next_random(&state) % 10 < (round / 20000 % 2 ? 9U : 1U);
    count -= table[first][second] != 0;
    count += !removes;
    table[first][second] = removes ? 0 : round;
    td_map_set(&map, key_of(first), key_of(second), table[first][second]);
    CHECK(map.count == count);
  }
  CHECK(map.slot_count <= (size_t)4 * SIDE * SIDE);
  td_map_release(&map);
  CHECK(td_heap_used(heap) == 0 && td_map_get(&map, 0, 0) == 0);
}

int main(void) {
  td_heap *heap = td_heap_new(NULL);
  CHECK(td_guard(heap, test_against_a_table, heap));
  td_heap_destroy(heap);
  return 0;
}
