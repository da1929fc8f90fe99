#include "formats/perfetto/clocks.h"

#include "syntax/protobuf.h"

enum { SNAPSHOT_CLOCK = 1, SNAPSHOT_TRACE_CLOCK = 2 };
enum { CLOCK_ID = 1, CLOCK_TIME, CLOCK_IS_INCREMENTAL, CLOCK_UNIT, CLOCK_FIELDS };
enum { FIRST_SCOPED_ID = 64, LAST_SCOPED_ID = 127 };

/* These keep the search for a way, and the sorting of readings, short. */
#define MAX_BRIDGES 24
#define MAX_READINGS 65536

void td_pf_clocks_init(pf_clocks *clocks, td_heap *heap) {
  *clocks = (pf_clocks){.heap = heap, .by_id.heap = heap, .bridge_count = 1, .snapshot_count = 1};
  clocks->own = td_pf_clock(clocks, 0, PF_BOOT);
}

pf_clock *td_pf_clock(pf_clocks *clocks, uint32_t sequence, uint32_t id) {
  bool is_scoped = id >= FIRST_SCOPED_ID && id <= LAST_SCOPED_ID;
  uint32_t found = td_map_get(&clocks->by_id, is_scoped ? sequence : 0, id);
  if (found) return clocks->all.at[found - 1];
  pf_clock *clock = TD_NEW(clocks->heap, pf_clock);
  *clock = (pf_clock){.is_scoped = is_scoped, .unit = 1};
  TD_PUSH(clocks->heap, &clocks->all, clock);
  td_map_set(&clocks->by_id, is_scoped ? sequence : 0, id, (uint32_t)clocks->all.count);
  return clock;
}

static pf_bridge *bridge_between(pf_clocks *clocks, pf_clock *from, pf_clock *to) {
  for (size_t i = 0; i < from->bridges.count; i++) {
    if (from->bridges.at[i]->to == to) return from->bridges.at[i];
  }
  if (from->bridges.count >= MAX_BRIDGES && to != clocks->own) return NULL;
  TD_PUSH(clocks->heap, &from->bridges, TD_NEW(clocks->heap, pf_bridge));
  clocks->bridge_count++;
  TD_LAST(&from->bridges)->to = to;
  return TD_LAST(&from->bridges);
}

/* How many readings were taken by that time. */
static size_t count_until(const pf_bridge *bridge, int64_t ns) {
  size_t low = 0;
  for (size_t high = bridge->readings.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (bridge->readings.at[middle].from <= ns) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void add_reading(pf_clocks *clocks, pf_clock *from, pf_clock *to, pf_reading reading) {
  if (from == to || (to->is_scoped && !from->is_scoped)) return;
  pf_bridge *bridge = bridge_between(clocks, from, to);
  if (!bridge) return;
  size_t index = count_until(bridge, reading.from);
  /* A sequence's own clock goes back only where another recording begins. */
  if (from->is_scoped || bridge->readings.count - index > MAX_READINGS) bridge->readings.count = index;
  TD_PUSH(clocks->heap, &bridge->readings, reading);
  pf_reading *place = &bridge->readings.at[index];
  memmove(place + 1, place, (bridge->readings.count - 1 - index) * sizeof reading);
  *place = reading;
}

bool td_pf_read_snapshot(pf_clocks *clocks, uint32_t sequence, td_bytes message) {
  pf_clock *read[MAX_BRIDGES];
  int64_t times[MAX_BRIDGES];
  size_t count = 0;
  td_pb_reader reader = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&reader, &field);) {
    if (field.tag == TD_PB_TAG(SNAPSHOT_TRACE_CLOCK, TD_PB_VARINT) && field.value && !clocks->is_own_fixed) {
      clocks->own = td_pf_clock(clocks, sequence, (uint32_t)field.value);
      clocks->bridge_count++;
    }
    if (field.tag != TD_PB_TAG(SNAPSHOT_CLOCK, TD_PB_COUNTED) || count == MAX_BRIDGES) continue;
    td_pb_field told[CLOCK_FIELDS];
    if (!TD_PB_GATHER(field.bytes, told)) return false;
    pf_clock *clock = read[count] = td_pf_clock(clocks, sequence, (uint32_t)told[CLOCK_ID].value);
    clock->unit = TD_MAX(told[CLOCK_UNIT].value, 1);
    clock->is_incremental = told[CLOCK_IS_INCREMENTAL].value != 0;
    clock->running = told[CLOCK_TIME].value * clock->unit;
    times[count++] = td_clamp_time((int64_t)clock->running);
  }
  clocks->snapshot_count++;
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < count; j++)
      add_reading(clocks, read[i], read[j], (pf_reading){times[i], times[j]});
  }
  return !reader.fault;
}

static bool find_way(const pf_clock *from, const pf_clock *goal, const pf_bridge **hops, int count) {
  if (count == 0) return from == goal;
  for (size_t i = 0; i < from->bridges.count; i++) {
    *hops = from->bridges.at[i];
    if (find_way((*hops)->to, goal, hops + 1, count - 1)) return true;
  }
  return false;
}

static void route(const pf_clocks *clocks, pf_clock *clock) {
  clock->routed_at = clocks->bridge_count;
  for (clock->hop_count = 0; clock->hop_count <= PF_MAX_HOPS; clock->hop_count++) {
    if (find_way(clock, clocks->own, clock->hops, clock->hop_count)) return;
  }
  clock->hop_count = -1;
}

bool td_pf_find_offset(pf_clocks *clocks, pf_clock *clock, int64_t ns) {
  if (clock->routed_at != clocks->bridge_count) route(clocks, clock);
  if (clock->hop_count < 0) return false;
  clock->answered_at = clocks->snapshot_count;
  clock->from = INT64_MIN;
  clock->until = INT64_MAX;
  clock->offset = 0;
  for (int i = 0; i < clock->hop_count; i++) {
    const pf_bridge *bridge = clock->hops[i];
    size_t index = TD_MAX(count_until(bridge, ns + clock->offset), 1) - 1;
    const pf_reading *reading = &bridge->readings.at[index];
    if (index > 0) clock->from = TD_MAX(clock->from, reading->from - clock->offset);
    if (index + 1 < bridge->readings.count)
      clock->until = TD_MIN(clock->until, reading[1].from - clock->offset);
    clock->offset = td_clamp_time(clock->offset + td_clamp_time(reading->to - reading->from));
  }
  return true;
}
