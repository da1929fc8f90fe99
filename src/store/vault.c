#include "store/vault.h"

#define LZ4_STATIC_LINKING_ONLY
#include <lz4.h>

#include "base/map.h"
#include "base/vector.h"

/* A ref is a chunk's index and an offset in it, in units of 4 bytes. */
#define OFFSET_BITS 16
#define CHUNK_WORDS ((size_t)1 << OFFSET_BITS)

/* LZ4 looks back 64 KiB. A full dictionary stays as it is, and the next one starts. */
#define DICTIONARY_BITS 16
#define DICTIONARY_BYTES ((size_t)1 << DICTIONARY_BITS)
/* A dictionary takes every entry until it has this much, and then one byte for every so many that are stored.
 * That favours the entries that it has served worst. */
#define YOUNG_DICTIONARY_BYTES 2048
#define STORED_PER_DICTIONARY_BYTE 8

#define CACHE_BITS 16

/* The compressed bytes follow it. */
typedef struct entry {
  uint32_t size;
  uint32_t packed_size;
  uint32_t dictionary_end; /* Its index and, in the low bits, its size at the time. */
} entry;

typedef struct cached {
  uint32_t hash; /* Odd once it is set. */
  td_vault_ref ref;
} cached;

struct td_vault {
  td_heap *heap;
  size_t bytes;
  TD_VECTOR(uint32_t *) chunks;
  size_t words_used; /* In the last chunk. */
  TD_VECTOR(char *) dictionaries;
  size_t dictionary_size; /* Of the last. */
  size_t stored_since_learning;
  LZ4_stream_t dictionary_index;
  LZ4_stream_t compressor;
  td_buffer scratch;
  cached cache[1 << CACHE_BITS];
};

static void start_dictionary(td_vault *vault) {
  TD_PUSH(vault->heap, &vault->dictionaries, td_resize(vault->heap, NULL, DICTIONARY_BYTES, 1));
  vault->dictionary_size = 0;
  LZ4_initStream(&vault->dictionary_index, sizeof vault->dictionary_index);
}

td_vault *td_vault_new(td_heap *parent) {
  td_heap *heap = td_heap_child(parent);
  td_vault *vault = TD_NEW(heap, td_vault);
  vault->heap = vault->scratch.heap = heap;
  vault->words_used = CHUNK_WORDS;
  LZ4_initStream(&vault->compressor, sizeof vault->compressor);
  start_dictionary(vault);
  return vault;
}

void td_vault_free(td_vault *vault) {
  if (vault) td_heap_destroy(vault->heap);
}

size_t td_vault_bytes(const td_vault *vault) {
  return vault ? vault->bytes : 0;
}

void td_vault_get(const td_vault *vault, td_vault_ref ref, td_buffer *out) {
  const entry *found = (const entry *)(vault->chunks.at[ref >> OFFSET_BITS] + td_low_bits(ref, OFFSET_BITS));
  LZ4_decompress_safe_usingDict((const char *)(found + 1), (char *)td_buffer_room(out, found->size),
                                (int)found->packed_size, (int)found->size,
                                vault->dictionaries.at[found->dictionary_end >> DICTIONARY_BITS],
                                (int)td_low_bits(found->dictionary_end, DICTIONARY_BITS));
  out->size += found->size;
}

/* The result lies in the scratch buffer. */
static td_bytes compress(td_vault *vault, LZ4_stream_t *stream, const void *data, size_t size) {
  int room = LZ4_compressBound((int)size);
  if (size > LZ4_MAX_INPUT_SIZE) td_fail_out_of_memory(vault->heap);
  vault->scratch.size = 0;
  uint8_t *to = td_buffer_room(&vault->scratch, (size_t)room);
  return (td_bytes){to, (size_t)LZ4_compress_fast_continue(stream, data, (char *)to, (int)size, room, 1)};
}

static void learn(td_vault *vault, td_bytes bytes) {
  bytes.size = TD_MIN(bytes.size, DICTIONARY_BYTES / 4);
  if (vault->dictionary_size >= YOUNG_DICTIONARY_BYTES &&
      vault->stored_since_learning < STORED_PER_DICTIONARY_BYTE * bytes.size)
    return;
  if (vault->dictionary_size + bytes.size >= DICTIONARY_BYTES) start_dictionary(vault);
  char *end = TD_LAST(&vault->dictionaries) + vault->dictionary_size;
  /* Compressing is how a stream comes to know more of its dictionary. */
  compress(vault, &vault->dictionary_index, memcpy(end, bytes.data, bytes.size), bytes.size);
  vault->dictionary_size += bytes.size;
  vault->bytes += bytes.size;
  vault->stored_since_learning = 0;
}

static td_vault_ref append(td_vault *vault, size_t size, td_bytes packed) {
  size_t words = (sizeof(entry) + packed.size + 3) / 4;
  if (vault->words_used + words > CHUNK_WORDS) {
    if (vault->chunks.count >> (32 - OFFSET_BITS)) td_fail_out_of_memory(vault->heap);
    TD_PUSH(vault->heap, &vault->chunks, td_resize(vault->heap, NULL, TD_MAX(words, CHUNK_WORDS), 4));
    vault->words_used = 0;
  }
  entry *added = (entry *)(TD_LAST(&vault->chunks) + vault->words_used);
  *added = (entry){(uint32_t)size, (uint32_t)packed.size,
                   (uint32_t)((vault->dictionaries.count - 1) << DICTIONARY_BITS | vault->dictionary_size)};
  memcpy(added + 1, packed.data, packed.size);
  size_t ref = (vault->chunks.count - 1) << OFFSET_BITS | vault->words_used;
  vault->words_used += words;
  vault->bytes += 4 * words;
  vault->stored_since_learning += packed.size;
  return (td_vault_ref)ref;
}

static bool holds(td_vault *vault, td_vault_ref ref, td_bytes bytes) {
  vault->scratch.size = 0;
  td_vault_get(vault, ref, &vault->scratch);
  return td_bytes_equal(td_buffer_bytes(&vault->scratch), bytes);
}

td_vault_ref td_vault_put(td_vault *vault, td_bytes bytes) {
  uint64_t hash = td_hash_bytes(bytes);
  cached *recent = &vault->cache[hash >> (64 - CACHE_BITS)];
  uint32_t check = (uint32_t)(hash >> CACHE_BITS) | 1;
  if (recent->hash == check && holds(vault, recent->ref, bytes)) return recent->ref;

  LZ4_resetStream_fast(&vault->compressor);
  LZ4_attach_dictionary(&vault->compressor, &vault->dictionary_index);
  td_bytes packed = compress(vault, &vault->compressor, bytes.data, bytes.size);
  *recent = (cached){check, append(vault, bytes.size, packed)};
  learn(vault, bytes);
  return recent->ref;
}
