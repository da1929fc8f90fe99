#include "codecs/deflate.h"

#include <zlib.h>

#include "codecs/codec.h"

/* On trace JSON, zlib's default of 6 takes three times as long for a file that is a fifth smaller. */
#define LEVEL 3
#define STEP_BYTES ((size_t)64 << 10)

struct td_deflater {
  z_stream stream;
};

static void *allocate(void *heap, unsigned count, unsigned size) {
  return td_codec_alloc(heap, (size_t)count * size);
}

td_deflater *td_deflater_new(td_heap *heap, td_deflate_kind kind) {
  td_deflater *deflater = TD_NEW(heap, td_deflater);
  deflater->stream = (z_stream){.zalloc = allocate, .zfree = td_codec_dealloc, .opaque = heap};
  int window_bits = kind == TD_DEFLATE_GZIP ? 16 + MAX_WBITS : MAX_WBITS;
  int memory_level =
      kind == TD_DEFLATE_GZIP ? 8 : 5; /* Each stream starts by clearing a table of this size. */
  if (deflateInit2(&deflater->stream, LEVEL, Z_DEFLATED, window_bits, memory_level, Z_DEFAULT_STRATEGY) !=
      Z_OK)
    td_fail_out_of_memory(heap);
  return deflater;
}

void td_deflate(td_deflater *deflater, td_bytes input, bool is_last, td_buffer *out) {
  z_stream *stream = &deflater->stream;
  for (int status = Z_OK; is_last ? status != Z_STREAM_END : input.size > 0;) {
    uInt offered = (uInt)TD_MIN(input.size, (size_t)1 << 30);
    stream->next_in = input.data;
    stream->avail_in = offered;
    stream->next_out = td_buffer_room(out, STEP_BYTES);
    stream->avail_out = STEP_BYTES;
    status = deflate(stream, is_last && offered == input.size ? Z_FINISH : Z_NO_FLUSH);
    td_bytes_advance(&input, offered - stream->avail_in);
    td_buffer_commit(out, stream->next_out);
  }
  if (is_last) deflateReset(stream);
}
