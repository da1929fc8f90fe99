#include "codecs/codec.h"

const td_codec_kind *td_codec_sniff(td_bytes head) {
  static const td_codec_kind *const wrappers[] = {&td_gzip_codec, &td_zstd_codec, &td_lz4_codec};
  for (size_t i = 0; head.size >= 4 && i < TD_COUNT(wrappers); i++) {
    if (wrappers[i]->starts_frame(head)) return wrappers[i];
  }
  return NULL;
}

bool td_is_skippable_frame(td_bytes head) {
  return head.size >= 4 && (td_load_u32(head.data) & 0xfffffff0U) == 0x184d2a50U;
}

td_codec *td_codec_new(td_heap *heap, const td_codec_kind *kind) {
  td_heap *own = td_heap_child(heap);
  td_codec *codec = TD_NEW(own, td_codec);
  *codec = (td_codec){kind, own, kind->open(own), NULL};
  if (!codec->state) td_fail_out_of_memory(heap);
  return codec;
}

void td_codec_free(td_codec *codec) {
  if (codec) td_heap_destroy(codec->heap);
}

td_codec_result td_codec_run(td_codec *codec, td_bytes *input, td_buffer *out, size_t room) {
  uint8_t *to = td_buffer_room(out, room);
  td_codec_result result = codec->kind->run(codec, input, &to, to + room);
  td_buffer_commit(out, to);
  return result;
}

void *td_codec_alloc(void *heap, size_t size) {
  return td_try_resize(heap, NULL, size);
}

void td_codec_dealloc(void *heap, void *memory) {
  td_free(heap, memory);
}
