/* Streaming decompression of gzip, zlib, zstd and LZ4 frames, behind one interface. */
#ifndef TD_CODECS_CODEC_H
#define TD_CODECS_CODEC_H

#include "base/buffer.h"

typedef enum td_codec_result {
  TD_CODEC_MORE,      /* It needs more input, or more room. */
  TD_CODEC_FRAME_END, /* A frame or gzip member has ended, and the next call starts another. */
  TD_CODEC_CORRUPT
} td_codec_result;

typedef struct td_codec td_codec;

typedef struct td_codec_kind {
  const char *name;
  /* Whether the first 4 bytes of `head` can start a frame. NULL for zlib, which is never a wrapper. */
  bool (*starts_frame)(td_bytes head);
  void *(*open)(td_heap *heap);
  /* Advances `input`, and `*to` as far as `limit`. What it gives before an error never depends on how the
   * input was split. */
  td_codec_result (*run)(td_codec *codec, td_bytes *input, uint8_t **to, uint8_t *limit);
} td_codec_kind;

struct td_codec {
  const td_codec_kind *kind;
  td_heap *heap;
  void *state;
  const char *error; /* The cause, after TD_CODEC_CORRUPT. */
};

extern const td_codec_kind td_gzip_codec;
extern const td_codec_kind td_zlib_codec;
extern const td_codec_kind td_zstd_codec;
extern const td_codec_kind td_lz4_codec;

td_codec *td_codec_new(td_heap *heap, const td_codec_kind *kind);
void td_codec_free(td_codec *codec);

/* Advances `input`, and appends up to `room` bytes to `out`. */
td_codec_result td_codec_run(td_codec *codec, td_bytes *input, td_buffer *out, size_t room);

/* In the form that zstd and LZ4 take a custom allocator. `heap` is a td_heap. */
void *td_codec_alloc(void *heap, size_t size);
void td_codec_dealloc(void *heap, void *memory);

#endif
