/* The container: compressed blocks that take turns among several streams. Inflated and joined, they are the
 * body, which the rest of the format reads through a window. */
#ifndef TD_FORMATS_TRACY_BODY_H
#define TD_FORMATS_TRACY_BODY_H

#include "formats/format.h"

typedef struct tracy_body {
  /* The window. Advance `at` past what is read. Growing moves it. */
  const uint8_t *at;
  const uint8_t *end;
  bool has_ended;     /* Nothing follows the window. */
  const char *damage; /* Why, if the container is at fault. */

  td_input *input;
  td_buffer window;
  uint64_t end_offset;
  bool is_zstd;
  bool had_short_block;
  struct tracy_stream *streams; /* NULL until the container's header is read. */
  uint32_t stream_count;
  uint32_t next_stream;
} tracy_body;

bool td_tracy_sniff(td_bytes head);

/* Adds a block to the window, or sets `has_ended`. Returns false if it needs more input for that. */
bool td_tracy_body_grow(tracy_body *body);

TD_INLINE size_t tracy_body_size(const tracy_body *body) {
  return (size_t)(body->end - body->at);
}

/* The offset of `at` in the body. */
TD_INLINE int64_t tracy_body_offset(const tracy_body *body) {
  return (int64_t)(body->end_offset - tracy_body_size(body));
}

#endif
