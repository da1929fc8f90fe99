#include "codecs/wrapper.h"

#define MAGIC_BYTES 4
#define SKIPPABLE_HEADER_BYTES 8

static const td_codec_kind *kind_of_frame(td_bytes head) {
  static const td_codec_kind *const kinds[] = {&td_gzip_codec, &td_zstd_codec, &td_lz4_codec};
  for (size_t i = 0; head.size >= MAGIC_BYTES && i < TD_COUNT(kinds); i++) {
    if (kinds[i]->starts_frame(head)) return kinds[i];
  }
  return NULL;
}

/* zstd and LZ4 share this kind of frame. */
static bool is_skippable_frame(td_bytes head) {
  return head.size >= MAGIC_BYTES && (td_load_u32(head.data) & 0xfffffff0U) == 0x184d2a50U;
}

bool td_starts_wrapper(td_bytes head) {
  return kind_of_frame(head) || is_skippable_frame(head);
}

/* Steps over a skippable frame or the zeros that pad a tape or a disk image, or starts the next frame. */
static bool find_frame(td_wrapper *wrapper, td_heap *heap, td_bytes *input) {
  size_t skipped = (size_t)TD_MIN(wrapper->bytes_to_skip, input->size);
  wrapper->bytes_to_skip -= skipped;
  while (skipped < input->size && input->data[skipped] == 0) skipped++;
  if (skipped > 0) {
    td_bytes_advance(input, skipped);
    return true;
  }
  if (is_skippable_frame(*input)) {
    if (input->size < SKIPPABLE_HEADER_BYTES) return false;
    wrapper->bytes_to_skip = SKIPPABLE_HEADER_BYTES + (uint64_t)td_load_u32(input->data + MAGIC_BYTES);
    return true;
  }
  if (input->size < MAGIC_BYTES) return false;
  const td_codec_kind *kind = kind_of_frame(*input);
  if (!kind) {
    wrapper->damage = "bytes follow that are not part of it";
    return true;
  }
  td_codec *previous = wrapper->codec;
  if (!previous || previous->kind != kind) {
    wrapper->codec = td_codec_new(heap, kind);
    td_codec_free(previous);
  }
  wrapper->is_in_frame = true;
  return true;
}

bool td_wrapper_run(td_wrapper *wrapper, td_heap *heap, td_bytes *input, uint8_t **to, uint8_t *limit) {
  if (!wrapper->is_in_frame) return find_frame(wrapper, heap, input);
  size_t offered = input->size;
  const uint8_t *start = *to;
  td_codec *codec = wrapper->codec;
  td_codec_result result = codec->kind->run(codec, input, to, limit);
  wrapper->is_in_frame = result == TD_CODEC_MORE;
  if (result == TD_CODEC_CORRUPT) wrapper->damage = codec->error;
  return !wrapper->is_in_frame || input->size < offered || *to > start;
}
