#include "formats/perf/spaces.h"

perf_space *td_perf_space(const perf_spaces *spaces, uint32_t pid) {
  uint32_t slot = td_map_get(&spaces->by_pid, pid, 0);
  return slot ? spaces->list.at[slot - 1] : NULL;
}

void td_perf_share_space(perf_spaces *spaces, uint32_t pid, perf_space *space) {
  if (!td_map_get(&spaces->by_pid, pid, 0)) {
    TD_PUSH(spaces->heap, &spaces->list, NULL);
    td_map_set(&spaces->by_pid, pid, 0, (uint32_t)spaces->list.count);
  }
  perf_space **own = &spaces->list.at[td_map_get(&spaces->by_pid, pid, 0) - 1];
  spaces->changes++;
  if (space) space->user_count++;
  if (*own && --(*own)->user_count == 0) {
    TD_RELEASE(spaces->heap, &(*own)->mappings);
    td_free(spaces->heap, *own);
  }
  *own = space;
}

static perf_space *space_to_change(perf_spaces *spaces, uint32_t pid) {
  perf_space *shared = td_perf_space(spaces, pid);
  if (shared && shared->user_count == 1) return shared;
  perf_space *own = TD_NEW(spaces->heap, perf_space);
  for (size_t i = 0; shared && i < shared->mappings.count; i++)
    TD_PUSH(spaces->heap, &own->mappings, shared->mappings.at[i]);
  td_perf_share_space(spaces, pid, own);
  return own;
}

/* The first that starts at the address or below. */
static size_t index_for(const perf_space *space, uint64_t address) {
  size_t first = 0;
  for (size_t end = space->mappings.count; first < end;) {
    size_t middle = first + (end - first) / 2;
    if (space->mappings.at[middle].start > address) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

bool td_perf_map(perf_spaces *spaces, uint32_t pid, perf_mapping mapping) {
  if (mapping.end <= mapping.start) return true;
  perf_space *space = space_to_change(spaces, pid);
  spaces->changes++;
  bool has_room = space->mappings.count < PERF_MAX_MAPPINGS;
  if (!has_room) space->mappings.count = 0;
  size_t count = space->mappings.count;
  TD_RESERVE(spaces->heap, &space->mappings, count + 2);
  perf_mapping *all = space->mappings.at;
  size_t first = index_for(space, mapping.end - 1);
  size_t end = first;
  while (end < count && all[end].end > mapping.start) end++;

  perf_mapping pieces[3];
  size_t piece_count = 0;
  if (first < end && all[first].end > mapping.end) {
    pieces[piece_count] = all[first];
    pieces[piece_count++].start = mapping.end;
  }
  pieces[piece_count++] = mapping;
  if (first < end && all[end - 1].start < mapping.start) {
    pieces[piece_count] = all[end - 1];
    pieces[piece_count++].end = mapping.start;
  }
  if (first + piece_count != end) memmove(all + first + piece_count, all + end, (count - end) * sizeof *all);
  memcpy(all + first, pieces, piece_count * sizeof *all);
  space->mappings.count = first + piece_count + count - end;
  space->last_found = first;
  return has_room;
}

const perf_mapping *td_perf_mapping_at(perf_space *space, uint64_t address) {
  if (!space || space->mappings.count == 0) return NULL;
  const perf_mapping *last = &space->mappings.at[space->last_found];
  if (address >= last->start && address < last->end) return last;
  size_t index = index_for(space, address);
  if (index == space->mappings.count || address >= space->mappings.at[index].end) return NULL;
  space->last_found = index;
  return &space->mappings.at[index];
}
