/* zstd and LZ4 frames. Both libraries decode whole blocks, hint at the input that they want next, and
 * forget a call's output if that call fails. */
#include <lz4frame.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "codecs/codec.h"

/* Allows `zstd --long=30`. The window's memory is only touched as it fills. */
#define MAX_WINDOW_LOG 30
#define BLOCK_HEADER_BYTES 4

typedef struct block_stream {
  void *context;
  size_t hint;
  bool has_more_output;
} block_stream;

/* One call of the library. Returns its hint, which is 0 at the end of a frame; or sets `codec->error`. */
typedef size_t block_step(td_codec *codec, const uint8_t *from, size_t *size, uint8_t *to, size_t *room);

/* No call both gives output and reads the next block's header, so damage there costs no earlier block. */
static td_codec_result run_blocks(td_codec *codec, block_step *step, td_bytes *input, uint8_t **to,
                                  uint8_t *limit) {
  block_stream *stream = codec->state;
  while (*to < limit && (input->size > 0 || stream->has_more_output)) {
    size_t wanted = stream->hint > BLOCK_HEADER_BYTES ? stream->hint - BLOCK_HEADER_BYTES : 1;
    size_t size = stream->has_more_output ? 0 : TD_MIN(input->size, wanted);
    size_t room = (size_t)(limit - *to);
    stream->hint = step(codec, input->data, &size, *to, &room);
    if (codec->error) return TD_CODEC_CORRUPT;
    td_bytes_advance(input, size);
    *to += room;
    stream->has_more_output = *to == limit && stream->hint != 0;
    if (stream->hint == 0) return TD_CODEC_FRAME_END;
  }
  return TD_CODEC_MORE;
}

static void *open_blocks(td_heap *heap, void *context) {
  if (!context) return NULL;
  block_stream *stream = TD_NEW(heap, block_stream);
  stream->context = context;
  return stream;
}

static size_t step_zstd(td_codec *codec, const uint8_t *from, size_t *size, uint8_t *to, size_t *room) {
  ZSTD_inBuffer in = {from, *size, 0};
  ZSTD_outBuffer out = {to, *room, 0};
  size_t hint = ZSTD_decompressStream(((block_stream *)codec->state)->context, &out, &in);
  *size = in.pos;
  *room = out.pos;
  if (ZSTD_getErrorCode(hint) == ZSTD_error_memory_allocation) td_fail_out_of_memory(codec->heap);
  if (ZSTD_isError(hint)) codec->error = ZSTD_getErrorName(hint);
  return hint;
}

static void *open_zstd(td_heap *heap) {
  ZSTD_DCtx *context = ZSTD_createDCtx_advanced((ZSTD_customMem){td_codec_alloc, td_codec_dealloc, heap});
  if (context) ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
  return open_blocks(heap, context);
}

static td_codec_result run_zstd(td_codec *codec, td_bytes *input, uint8_t **to, uint8_t *limit) {
  return run_blocks(codec, step_zstd, input, to, limit);
}

static bool starts_zstd(td_bytes head) {
  return td_load_u32(head.data) == ZSTD_MAGICNUMBER;
}

static size_t step_lz4(td_codec *codec, const uint8_t *from, size_t *size, uint8_t *to, size_t *room) {
  size_t hint = LZ4F_decompress(((block_stream *)codec->state)->context, to, room, from, size, NULL);
  if (LZ4F_getErrorCode(hint) == LZ4F_ERROR_allocation_failed) td_fail_out_of_memory(codec->heap);
  if (LZ4F_isError(hint)) codec->error = LZ4F_getErrorName(hint);
  return hint;
}

static void *open_lz4(td_heap *heap) {
  LZ4F_CustomMem memory = {td_codec_alloc, NULL, td_codec_dealloc, heap};
  return open_blocks(heap, LZ4F_createDecompressionContext_advanced(memory, LZ4F_VERSION));
}

static td_codec_result run_lz4(td_codec *codec, td_bytes *input, uint8_t **to, uint8_t *limit) {
  return run_blocks(codec, step_lz4, input, to, limit);
}

static bool starts_lz4(td_bytes head) {
  return td_load_u32(head.data) == LZ4F_MAGICNUMBER;
}

const td_codec_kind td_zstd_codec = {"zstd", starts_zstd, open_zstd, run_zstd};
const td_codec_kind td_lz4_codec = {"LZ4", starts_lz4, open_lz4, run_lz4};
