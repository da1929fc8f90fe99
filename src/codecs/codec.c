#include "codecs/codec.h"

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
