#include "model/details.h"

#define CHUNK_WORDS ((size_t)1 << TD_DETAIL_OFFSET_BITS)
#define MAX_CHUNKS ((size_t)1 << (32 - TD_DETAIL_OFFSET_BITS))

static TD_NOINLINE void add_chunk(td_details *details, size_t words) {
  if (details->chunks.count == MAX_CHUNKS) td_fail_out_of_memory(details->heap);
  TD_PUSH(details->heap, &details->chunks, td_resize(details->heap, NULL, TD_MAX(words, CHUNK_WORDS), 4));
  details->words_used = 0;
}

void td_details_init(td_details *details, td_heap *heap, td_strings *strings) {
  *details = (td_details){.heap = heap, .strings = strings};
  details->cache = td_alloc(heap, (size_t)1 << TD_DETAIL_CACHE_BITS, sizeof *details->cache);
  details->plain = td_alloc(heap, TD_PLAIN_DETAILS, sizeof *details->plain);
  add_chunk(details, 0);
  details->words_used = 1; /* So that no ref is 0. */
}

void td_details_release(td_details *details) {
  for (size_t i = 0; i < details->chunks.count; i++) td_free(details->heap, details->chunks.at[i]);
  TD_RELEASE(details->heap, &details->chunks);
  td_free(details->heap, details->cache);
  td_free(details->heap, details->plain);
  details->cache = NULL;
  details->plain = NULL;
  details->bytes = details->arg_bytes = 0;
}

static TD_NOINLINE td_detail_ref append(td_details *details, const td_detail *head, td_bytes args) {
  size_t words = (sizeof(td_detail) + args.size + 3) / 4;
  if (details->words_used + words > CHUNK_WORDS) add_chunk(details, words);
  td_detail *detail = (td_detail *)(TD_LAST(&details->chunks) + details->words_used);
  td_strings_pin(details->strings, head->label.name);
  td_strings_pin(details->strings, head->label.cat);
  *detail = *head;
  td_copy((uint8_t *)(detail + 1), args);
  size_t ref = (details->chunks.count - 1) << TD_DETAIL_OFFSET_BITS | details->words_used;
  details->words_used += words;
  details->bytes += 4 * words;
  details->arg_bytes += args.size;
  return (td_detail_ref)ref;
}

TD_INLINE bool matches(const td_details *details, td_detail_ref ref, const td_detail *head, td_bytes args) {
  if (ref == 0) return false;
  const td_detail *detail = td_details_get(details, ref);
  return detail->label.name == head->label.name && detail->label.site == head->label.site &&
         detail->label.cat == head->label.cat && detail->ph == head->ph && detail->flags == head->flags &&
         detail->args_size == args.size && (args.size == 0 || td_bytes_equal(td_detail_args(detail), args));
}

td_detail_ref td_details_look_up(td_details *details, const td_detail *head, const uint8_t *arg_bytes) {
  td_bytes args = {arg_bytes, head->args_size};
  uint64_t hash = td_hash_word(head->label.name | (uint64_t)head->label.site << 32,
                               (uint64_t)head->label.cat << 16 ^ (uint64_t)head->ph << 56);
  if (args.size > 0) hash ^= td_hash_bytes(args);
  /* Four ways, so that a few thousand regulars do not keep pushing each other out. */
  td_cached_detail *ways = &details->cache[hash >> (64 - TD_DETAIL_CACHE_BITS) & ~(uint64_t)3];
  uint32_t tag = (uint32_t)(hash >> 16);
  for (int way = 0; way < 4; way++) {
    td_cached_detail found = ways[way];
    if (found.hash != tag || !matches(details, found.ref, head, args)) continue;
    ways[way] = ways[way / 2];
    ways[way / 2] = found;
    return found.ref;
  }
  td_detail_ref ref = append(details, head, args);
  ways[3] = ways[2];
  ways[2] = ways[1];
  ways[1] = ways[0];
  ways[0] = (td_cached_detail){ref, tag};
  return ref;
}
