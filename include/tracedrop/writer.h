/* Turns batches into the bytes of a file, a bounded piece at a time.
 *
 *   td_writer_give(writer, td_decoder_batch(decoder));   // for each batch
 *   while (td_writer_next(writer, &piece) == TD_OUTPUT) fwrite(piece.data, 1, piece.size, file);
 *   ...
 *   td_writer_end(writer, td_decoder_info(decoder));     // once the decoder is done
 *   while (td_writer_next(writer, &piece) == TD_OUTPUT) fwrite(piece.data, 1, piece.size, file);
 *
 * All batches come from one decoder, which is set to td_writer_order and lives until the writer is done. */
#ifndef TRACEDROP_WRITER_H
#define TRACEDROP_WRITER_H

#include <tracedrop/decoder.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct td_writer_options {
  /* "json" (also for NULL), "jsonl", "perfetto", "spall", "spall-v1", "cvf", "folded" or "pprof". */
  const char *format;
  td_allocator allocator;
  bool gzip;
} td_writer_options;

typedef struct td_writer td_writer;

/* `options` may be NULL. Returns NULL only when out of memory; wrong options show in td_writer_error. */
td_writer *td_writer_new(const td_writer_options *options);
void td_writer_free(td_writer *writer);

/* The order in which this writer needs its events. */
td_order td_writer_order(const td_writer *writer);

/* The batch has to stay valid until td_writer_next gives TD_NEED_INPUT. */
void td_writer_give(td_writer *writer, const td_batch *batch);

/* Says that no batch follows. `info` has to stay valid until td_writer_next gives TD_DONE. */
void td_writer_end(td_writer *writer, const td_info *info);

/* On TD_OUTPUT, `piece` holds the next bytes of the file until the next call. */
td_status td_writer_next(td_writer *writer, td_bytes *piece);

/* After TD_DONE: what the format could not hold, and how much of it. NULL if nothing was left out. */
const td_problem *td_writer_warning(const td_writer *writer);

/* NULL unless the writer has failed. */
const td_problem *td_writer_error(const td_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
