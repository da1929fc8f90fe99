/* Streaming compression to gzip or zlib. */
#ifndef TD_CODECS_DEFLATE_H
#define TD_CODECS_DEFLATE_H

#include "base/buffer.h"

typedef struct td_deflater td_deflater;

typedef enum td_deflate_kind {
  TD_DEFLATE_GZIP,
  TD_DEFLATE_ZLIB /* Tuned for many short streams. */
} td_deflate_kind;

td_deflater *td_deflater_new(td_heap *heap, td_deflate_kind kind);

/* Takes all of `input`, and appends what is ready to `out`. After the last, another stream can follow. */
void td_deflate(td_deflater *deflater, td_bytes input, bool is_last, td_buffer *out);

#endif
