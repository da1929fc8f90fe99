/* Decompresses the contents of archives for web/lib/archives. It keeps no buffers, since thousands of zip
 * entries can be open at once. */
#include "codecs/codec.h"
#include "wasm/export.h"

#define MAGIC_BYTES 4

typedef struct td_inflater {
  /* What a call of td_inflate has done. */
  uint32_t taken;
  uint32_t given;
  const char *damage;
  uint32_t is_in_frame;

  td_heap *heap;
  td_codec *codec;
  td_bytes input;
  uint8_t *output;
  size_t room;
} td_inflater;

_Static_assert(offsetof(td_inflater, given) == 4 && offsetof(td_inflater, damage) == 8 &&
                   offsetof(td_inflater, is_in_frame) == 12,
               "web/lib/archives/inflate.ts");

static const td_codec_kind *kind_of_frame(td_bytes head) {
  return td_is_skippable_frame(head) ? &td_zstd_codec : td_codec_sniff(head);
}

bool TD_EXPORT(td_is_compressed)(const uint8_t *head, size_t size) {
  return kind_of_frame((td_bytes){head, size}) != NULL;
}

td_inflater *TD_EXPORT(td_create_inflater)(void) {
  td_heap *heap = td_heap_new(NULL);
  td_inflater *inflater = heap ? td_try_alloc(heap, sizeof *inflater) : NULL;
  if (inflater) {
    inflater->heap = heap;
  } else {
    td_heap_destroy(heap);
  }
  return inflater;
}

void TD_EXPORT(td_free_inflater)(td_inflater *inflater) {
  td_heap_destroy(inflater->heap);
}

static void start_frame(td_inflater *inflater) {
  td_bytes *input = &inflater->input;
  while (input->size > 0 && input->data[0] == 0) td_bytes_advance(input, 1);
  if (input->size < MAGIC_BYTES) return;
  const td_codec_kind *kind = kind_of_frame(*input);
  if (!kind) {
    inflater->damage = "bytes follow that are not part of it";
    return;
  }
  td_codec *previous = inflater->codec;
  if (!previous || previous->kind != kind) {
    inflater->codec = td_codec_new(inflater->heap, kind);
    td_codec_free(previous);
  }
  inflater->is_in_frame = true;
}

static void inflate_some(void *context) {
  td_inflater *inflater = context;
  if (!inflater->is_in_frame) start_frame(inflater);
  if (!inflater->is_in_frame) return;
  td_codec *codec = inflater->codec;
  uint8_t *to = inflater->output;
  td_codec_result result = codec->kind->run(codec, &inflater->input, &to, to + inflater->room);
  inflater->given = (uint32_t)(to - inflater->output);
  inflater->is_in_frame = result == TD_CODEC_MORE;
  inflater->damage = codec->error;
}

/* Returns false when out of memory. Having neither taken nor given, it needs more input. */
bool TD_EXPORT(td_inflate)(td_inflater *inflater, const uint8_t *input, size_t size, uint8_t *output,
                           size_t room) {
  inflater->input = (td_bytes){input, size};
  inflater->output = output;
  inflater->room = room;
  inflater->given = 0;
  if (!td_guard(inflater->heap, inflate_some, inflater)) return false;
  inflater->taken = (uint32_t)(size - inflater->input.size);
  return true;
}
