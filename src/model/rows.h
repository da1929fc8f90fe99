/* Builds a batch row by row. */
#ifndef TD_MODEL_ROWS_H
#define TD_MODEL_ROWS_H

#include "model/tables.h"

/* A batch counts as full here. It still takes more rows, so that one record can always add all of its own. */
#define TD_BATCH_ROWS 8192
#define TD_BATCH_BYTES ((size_t)1 << 20)

/* What an event is, apart from its times and args. */
typedef struct td_label {
  td_string name;
  td_string cat;
  uint32_t site;
} td_label;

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

typedef struct td_rows {
  td_batch batch;
  uint32_t capacity;
  td_buffer args; /* What is appended here belongs to the next row that is added. */
} td_rows;

void td_rows_init(td_rows *rows, td_heap *heap, td_tables *tables);
void td_rows_grow(td_rows *rows);

/* Keeps the first `length` rows, and drops args that have no row yet. */
void td_rows_truncate(td_rows *rows, uint32_t length);

/* The batch as consumers read it. Valid until the rows change. */
const td_batch *td_rows_batch(td_rows *rows);

TD_INLINE bool td_rows_full(const td_rows *rows) {
  return rows->batch.length >= TD_BATCH_ROWS || rows->args.size >= TD_BATCH_BYTES;
}

TD_INLINE void td_rows_add(td_rows *rows, td_row row) {
  if (TD_UNLIKELY(rows->batch.length == rows->capacity)) td_rows_grow(rows);
  /* All loads come first. Between stores, each would have to wait for the address of the store before it. */
  const td_batch columns = rows->batch;
  uint32_t args_end = (uint32_t)rows->args.size;
  uint32_t index = columns.length;
  rows->batch.length = index + 1;
  columns.args_offset[index + 1] = args_end;
  columns.ts[index] = row.ts;
  columns.dur[index] = row.dur;
  columns.track[index] = row.track;
  columns.depth[index] = row.depth;
  columns.name[index] = row.name;
  columns.cat[index] = row.cat;
  columns.site[index] = row.site;
  columns.flags[index] = row.flags;
  columns.ph[index] = row.ph;
}

TD_INLINE td_row td_row_at(const td_batch *batch, uint32_t index) {
  return (td_row){batch->ph[index],    batch->flags[index], batch->track[index],
                  batch->depth[index], batch->name[index],  batch->cat[index],
                  batch->site[index],  batch->ts[index],    batch->dur[index]};
}

/* The inline form of td_batch_args. */
TD_INLINE td_bytes td_row_args(const td_batch *batch, uint32_t index) {
  return td_bytes_between(batch->args + batch->args_offset[index],
                          batch->args + batch->args_offset[index + 1]);
}

/* Appends a row with args that lie elsewhere. */
void td_rows_add_with_args(td_rows *rows, td_row row, td_bytes args);

#endif
