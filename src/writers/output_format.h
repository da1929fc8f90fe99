/* What an output format has to provide. It knows only batches, and appends bytes to a buffer. */
#ifndef TD_WRITERS_OUTPUT_FORMAT_H
#define TD_WRITERS_OUTPUT_FORMAT_H

#include <tracedrop/writer.h>

#include "model/rows.h"
#include "writers/losses.h"

#define TD_PIECE_BYTES ((size_t)256 << 10)

typedef struct td_output {
  td_buffer bytes;         /* Emptied between calls. */
  uint64_t offset;         /* Of `bytes` in the file. */
  const td_tables *tables; /* NULL before the first batch. */
  td_omissions losses;
} td_output;

/* When this is true, a format returns before it starts on another row. */
TD_INLINE bool td_output_full(const td_output *output) {
  return output->bytes.size >= TD_PIECE_BYTES;
}

typedef struct td_output_format {
  const char *name;
  td_order order;
  bool weighs_samples; /* Otherwise it writes their slices. */
  void *(*open)(td_heap *heap, td_output *output);
  /* Writes rows from `first` on, and returns the next to be written. It is called until that is the batch's
   * length, and once for an empty batch. */
  uint32_t (*write)(void *state, const td_batch *batch, uint32_t first);
  /* Optional. Called until it returns true. */
  bool (*finish)(void *state, const td_info *info);

  /* Optional. Without `member` it gets all extras as they come, before the rows of their batch. With one it
   * gets the pieces of that member's value. Extras that a format does not get count as lost. */
  void (*add_extras)(void *state, td_bytes piece, bool is_last);
  const char *member;
} td_output_format;

extern const td_output_format td_json_output;
extern const td_output_format td_jsonl_output;
extern const td_output_format td_perfetto_output;
extern const td_output_format td_spall_output;
extern const td_output_format td_spall_v1_output;
extern const td_output_format td_cvf_output;
extern const td_output_format td_folded_output;
extern const td_output_format td_pprof_output;

#endif
