#include "base/string_table.h"

#include "base/utf8.h"

#define FIRST_SWEEP_BYTES ((size_t)4 << 20)
#define FREED 0 /* The `offset` of an entry whose id is on the free list. No text starts there. */

static void enter(td_strings *strings, td_string id) {
  uint32_t index = strings->entries.at[id].hash;
  while (strings->slots[index & strings->slot_mask]) index++;
  strings->slots[index & strings->slot_mask] = id;
}

static void rebuild_slots(td_strings *strings, uint32_t slot_count) {
  td_string *slots = td_alloc(strings->text.heap, slot_count, sizeof *slots);
  td_free(strings->text.heap, strings->slots);
  strings->slots = slots;
  strings->slot_mask = slot_count - 1;
  for (td_string id = 1; id < strings->entries.count; id++) {
    if (strings->entries.at[id].offset != FREED) enter(strings, id);
  }
}

void td_strings_init(td_strings *strings, td_heap *heap) {
  *strings = (td_strings){.text = {.heap = heap}, .repaired = {.heap = heap}, .sweep_at = FIRST_SWEEP_BYTES};
  strings->recent = td_alloc(heap, (size_t)1 << TD_SHORT_STRING_BITS, sizeof(td_short_string));
  td_buffer_add_byte(&strings->text, 0);
  TD_COVER(heap, &strings->entries, 0);
  rebuild_slots(strings, 1024);
}

static TD_NOINLINE td_string insert(td_strings *strings, td_bytes text, uint32_t hash) {
  td_heap *heap = strings->text.heap;
  if (!td_utf8_is_valid(text)) {
    strings->repaired.size = 0;
    td_utf8_repair(&strings->repaired, text);
    return td_intern(strings, td_buffer_bytes(&strings->repaired));
  }
  if (text.size >= UINT32_MAX - strings->text.size) td_fail_out_of_memory(heap);
  if (strings->entries.count * 2 > strings->slot_mask) rebuild_slots(strings, 2 * (strings->slot_mask + 1));

  td_string_entry entry = {(uint32_t)strings->text.size, (uint32_t)text.size, hash, 0};
  td_buffer_add(&strings->text, text);
  td_string id = (td_string)strings->entries.count;
  if (strings->free_ids.count > 0) id = strings->free_ids.at[--strings->free_ids.count];
  TD_COVER(heap, &strings->entries, id);
  strings->entries.at[id] = entry;
  enter(strings, id);
  return id;
}

td_string td_intern(td_strings *strings, td_bytes text) {
  uint32_t hash = (uint32_t)td_hash_bytes(text);
  for (uint32_t index = hash;; index++) {
    td_string id = strings->slots[index & strings->slot_mask];
    if (TD_UNLIKELY(id == 0)) return insert(strings, text, hash);
    if (strings->entries.at[id].hash == hash && td_bytes_equal(td_strings_get(strings, id), text)) return id;
  }
}

/* An estimate that includes what consumers keep for each string. */
static size_t footprint(const td_strings *strings) {
  return strings->text.size + 48 * (strings->entries.count - strings->free_ids.count);
}

bool td_strings_need_sweep(const td_strings *strings) {
  return footprint(strings) > strings->sweep_at;
}

void td_strings_sweep(td_strings *strings) {
  td_buffer kept = {.heap = strings->text.heap};
  td_buffer_add_byte(&kept, 0);
  for (td_string id = 1; id < strings->entries.count; id++) {
    td_string_entry *entry = &strings->entries.at[id];
    if (entry->offset == FREED) continue;
    if (entry->holds > 0) {
      td_buffer_add(&kept, td_strings_get(strings, id));
      entry->offset = (uint32_t)(kept.size - entry->size);
    } else {
      TD_PUSH(kept.heap, &strings->free_ids, id);
      *entry = (td_string_entry){.offset = FREED};
    }
  }
  td_buffer_release(&strings->text);
  strings->text = kept;
  rebuild_slots(strings, strings->slot_mask + 1);
  memset(strings->recent, 0, sizeof(td_short_string) << TD_SHORT_STRING_BITS);
  strings->generation++;
  strings->sweep_at = FIRST_SWEEP_BYTES + 2 * footprint(strings);
}

bool td_string_cache_sync(td_string_cache *cache, td_heap *heap, const td_strings *strings) {
  bool is_stale = cache->generation != strings->generation;
  if (is_stale) cache->values.count = 0;
  cache->generation = strings->generation;
  TD_COVER(heap, &cache->values, strings->entries.count - 1);
  return is_stale;
}
