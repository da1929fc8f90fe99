/* Reads a compressed file: frames of gzip, zstd or LZ4 one after another, and the padding between them. */
#ifndef TD_CODECS_WRAPPER_H
#define TD_CODECS_WRAPPER_H

#include "codecs/codec.h"

/* Starts as zeros. */
typedef struct td_wrapper {
  td_codec *codec; /* NULL before the first frame. */
  bool is_in_frame;
  uint64_t bytes_to_skip;
  const char *damage; /* Why it cannot be read further. */
} td_wrapper;

/* Takes the first 4 bytes of a file. */
bool td_starts_wrapper(td_bytes head);

/* Advances `input`, and `*to` as far as `limit`. Returns false if it needs more input to go on. */
bool td_wrapper_run(td_wrapper *wrapper, td_heap *heap, td_bytes *input, uint8_t **to, uint8_t *limit);

static inline const char *td_wrapper_name(const td_wrapper *wrapper) {
  return wrapper->codec ? wrapper->codec->kind->name : "compressed";
}

/* Whether a file may end after the bytes taken so far. */
static inline bool td_wrapper_may_end(const td_wrapper *wrapper) {
  return !wrapper->is_in_frame && wrapper->bytes_to_skip == 0;
}

#endif
