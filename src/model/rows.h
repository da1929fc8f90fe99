/* Builds a batch row by row. */
#ifndef TD_MODEL_ROWS_H
#define TD_MODEL_ROWS_H

#include "model/bounds.h"
#include "model/tables.h"

/* A batch counts as full here. It still takes more rows, so that one record can always add all of its own. */
#define TD_BATCH_ROWS 8192
#define TD_BATCH_BYTES ((size_t)1 << 20)

typedef struct td_row {
  uint8_t ph;
  uint8_t flags;
  uint32_t track;
  int32_t depth;
  td_string name;
  td_string cat;
  uint32_t site;
  int64_t ts;
  int64_t dur;
} td_row;

/* A sample as consumers get it, weighed by the chosen value. */
typedef struct td_sample {
  int64_t ts;
  int64_t dur;
  double weight;
  double count;
  uint32_t track;
  uint32_t path;
  td_bytes args;
  bool is_divisible; /* The weight is the time that it lasts, so a range can take a part of it. */
} td_sample;

/* Leaves what of a sample lies from `from` up to `until`. Returns false if nothing does. */
bool td_sample_clip(td_sample *sample, int64_t from, int64_t until);

/* Nearly every batch fits this many rows. The odd size keeps the columns out of each other's cache sets. */
#define TD_USUAL_ROWS (TD_BATCH_ROWS + 1104)

/* Columns at fixed distances, so that adding a row loads one pointer instead of ten. The rows of a longer
 * batch pass through the last place. */
typedef struct td_usual_columns {
  int64_t ts[TD_USUAL_ROWS + 1];
  int64_t dur[TD_USUAL_ROWS + 1];
  uint32_t track[TD_USUAL_ROWS + 1];
  int32_t depth[TD_USUAL_ROWS + 1];
  td_string name[TD_USUAL_ROWS + 1];
  td_string cat[TD_USUAL_ROWS + 1];
  uint32_t site[TD_USUAL_ROWS + 1];
  uint32_t args_offset[TD_USUAL_ROWS + 2];
  uint8_t ph[TD_USUAL_ROWS + 1];
  uint8_t flags[TD_USUAL_ROWS + 1];
} td_usual_columns;

typedef struct td_rows {
  td_batch batch;
  td_usual_columns *usual;
  td_buffer args; /* What is appended here belongs to the next row that is added. */
  void *longer;   /* The columns of a batch that has outgrown the usual ones. */
  uint32_t longer_capacity;
  uint32_t full_length;
} td_rows;

void td_rows_init(td_rows *rows, td_heap *heap, td_tables *tables);
void td_rows_clear(td_rows *rows);

/* Empties the rows of a stage, and passes on all of `batch` that is not a row. With NULL, nothing. */
void td_rows_follow(td_rows *rows, const td_batch *batch);

/* For td_rows_add: appends the row in the last of the usual places to the longer columns. */
void td_rows_overflow(td_rows *rows);

/* The batch as consumers read it. Valid until the rows change. */
const td_batch *td_rows_batch(td_rows *rows);

TD_INLINE bool td_rows_full(const td_rows *rows) {
  return rows->batch.length >= rows->full_length || rows->args.size >= TD_BATCH_BYTES;
}

/* Makes the batch count as full. */
TD_INLINE void td_rows_cut(td_rows *rows) {
  rows->full_length = 0;
}

/* Where the args that have no row yet start. */
TD_INLINE size_t td_rows_next_args(const td_rows *rows) {
  return rows->batch.args_offset[rows->batch.length];
}

TD_INLINE void td_usual_store(td_usual_columns *columns, uint32_t index, td_row row, uint32_t args_end) {
  columns->args_offset[index + 1] = args_end;
  columns->ts[index] = row.ts;
  columns->dur[index] = row.dur;
  columns->track[index] = row.track;
  columns->depth[index] = row.depth;
  columns->name[index] = row.name;
  columns->cat[index] = row.cat;
  columns->site[index] = row.site;
  columns->flags[index] = row.flags;
  columns->ph[index] = row.ph;
}

TD_INLINE void td_rows_add(td_rows *rows, td_row row) {
  uint32_t length = rows->batch.length;
  td_usual_store(rows->usual, TD_MIN(length, TD_USUAL_ROWS), row, (uint32_t)rows->args.size);
  if (TD_UNLIKELY(length >= TD_USUAL_ROWS)) td_rows_overflow(rows);
  rows->batch.length = length + 1;
}

TD_INLINE td_row td_row_at(const td_batch *batch, uint32_t index) {
  return (td_row){batch->ph[index],    batch->flags[index], batch->track[index],
                  batch->depth[index], batch->name[index],  batch->cat[index],
                  batch->site[index],  batch->ts[index],    batch->dur[index]};
}

/* The duration as consumers take it: never negative, and with an end within TD_MAX_TIME. */
TD_INLINE int64_t td_row_length(const td_row *row) {
  return TD_MIN(TD_MAX(row->dur, 0), TD_MAX_TIME - row->ts);
}

/* The inline form of td_batch_args. */
TD_INLINE td_bytes td_row_args(const td_batch *batch, uint32_t index) {
  return td_bytes_between(batch->args + batch->args_offset[index],
                          batch->args + batch->args_offset[index + 1]);
}

TD_INLINE bool td_is_async_phase(uint8_t ph) {
  return ph == 'b' || ph == 'e' || ph == 'S' || ph == 'F';
}

/* A slice or an async span, or the begin or end of one. */
TD_INLINE bool td_is_slice_phase(uint8_t ph) {
  return ph == 'X' || ph == 'B' || ph == 'E' || td_is_async_phase(ph);
}

/* The first row from `index` on whose place in the nesting is unknown, or the batch's length. */
TD_INLINE uint32_t td_next_loose_row(const td_batch *batch, uint32_t index) {
  const int32_t *depth = batch->depth;
  while (index < batch->length && depth[index] >= 0) {
    index++;
    while (index + 4 <= batch->length &&
           (depth[index] | depth[index + 1] | depth[index + 2] | depth[index + 3]) >= 0)
      index += 4;
  }
  return index;
}

/* An instant of the category "frame". */
bool td_is_frame_mark(const td_tables *tables, td_row row);

TD_INLINE bool td_batch_has_frame_mark(const td_batch *batch, uint32_t index) {
  return batch->cat[index] && td_is_frame_mark(batch->tables, td_row_at(batch, index));
}

/* Appends a row with args that lie elsewhere. */
TD_INLINE void td_rows_add_with_args(td_rows *rows, td_row row, td_bytes args) {
  if (args.size > 0) td_buffer_put(&rows->args, args);
  td_rows_add(rows, row);
}

#endif
