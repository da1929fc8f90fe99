/* What an output format has to provide. It knows only batches, and appends bytes to a buffer. */
#ifndef TD_WRITERS_OUTPUT_FORMAT_H
#define TD_WRITERS_OUTPUT_FORMAT_H

#include <tracedrop/writer.h>

#include "model/rows.h"

#define TD_PIECE_BYTES ((size_t)256 << 10)

/* When this is true, a format returns before it starts on another row. */
TD_INLINE bool td_output_full(const td_buffer *out) {
  return out->size >= TD_PIECE_BYTES;
}

typedef struct td_output_format {
  const char *name;
  td_order order;
  /* `out` is the same for the whole file, and is emptied between calls. */
  void *(*open)(td_heap *heap, td_buffer *out);
  /* Writes rows from `first` on, and returns the next to be written. It is called until that is the batch's
   * length, and once for an empty batch. */
  uint32_t (*write)(void *state, const td_batch *batch, uint32_t first);
  /* Called until it returns true. */
  bool (*finish)(void *state, const td_info *info);
} td_output_format;

extern const td_output_format td_json_output;

#endif
