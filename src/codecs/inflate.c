/* gzip and zlib streams. */
#include <zlib.h>

#include "codecs/codec.h"

static void *allocate(void *heap, unsigned count, unsigned size) {
  return td_codec_alloc(heap, (size_t)count * size);
}

static void *open_stream(td_heap *heap, int window_bits) {
  z_stream *stream = TD_NEW(heap, z_stream);
  *stream = (z_stream){.zalloc = allocate, .zfree = td_codec_dealloc, .opaque = heap};
  return inflateInit2(stream, window_bits) == Z_OK ? stream : NULL;
}

static void *open_gzip(td_heap *heap) {
  return open_stream(heap, 16 + MAX_WBITS);
}

static void *open_zlib(td_heap *heap) {
  return open_stream(heap, MAX_WBITS);
}

static td_codec_result run(td_codec *codec, td_bytes *input, uint8_t **to, uint8_t *limit) {
  z_stream *stream = codec->state;
  uInt offered = (uInt)TD_MIN(input->size, (size_t)1 << 30);
  stream->next_in = input->data;
  stream->avail_in = offered;
  stream->next_out = *to;
  stream->avail_out = (uInt)(limit - *to);
  int status = inflate(stream, Z_NO_FLUSH);
  td_bytes_advance(input, offered - stream->avail_in);
  *to = stream->next_out;
  if (status == Z_OK || status == Z_BUF_ERROR) return TD_CODEC_MORE;
  if (status == Z_MEM_ERROR) td_fail_out_of_memory(codec->heap);
  if (status == Z_STREAM_END && inflateReset(stream) == Z_OK) return TD_CODEC_FRAME_END;
  codec->error = stream->msg ? stream->msg : "it needs a dictionary";
  if (strcmp(codec->error, "incorrect data check") == 0)
    codec->error = "its checksum is wrong, so what it gave may be damaged";
  return TD_CODEC_CORRUPT;
}

static bool starts_gzip(td_bytes head) {
  return td_starts_with(head, TD_LITERAL("\x1f\x8b\x08"));
}

const td_codec_kind td_gzip_codec = {"gzip", starts_gzip, open_gzip, run};
const td_codec_kind td_zlib_codec = {"zlib", NULL, open_zlib, run};
