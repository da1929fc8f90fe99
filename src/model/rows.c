#include "model/rows.h"

static void resize_columns(td_rows *rows, uint32_t capacity) {
  td_heap *heap = rows->args.heap;
  td_batch *batch = &rows->batch;
  batch->ph = td_resize(heap, batch->ph, capacity, sizeof *batch->ph);
  batch->flags = td_resize(heap, batch->flags, capacity, sizeof *batch->flags);
  batch->ts = td_resize(heap, batch->ts, capacity, sizeof *batch->ts);
  batch->dur = td_resize(heap, batch->dur, capacity, sizeof *batch->dur);
  batch->track = td_resize(heap, batch->track, capacity, sizeof *batch->track);
  batch->depth = td_resize(heap, batch->depth, capacity, sizeof *batch->depth);
  batch->name = td_resize(heap, batch->name, capacity, sizeof *batch->name);
  batch->cat = td_resize(heap, batch->cat, capacity, sizeof *batch->cat);
  batch->site = td_resize(heap, batch->site, capacity, sizeof *batch->site);
  batch->args_offset = td_resize(heap, batch->args_offset, capacity + 1, sizeof *batch->args_offset);
  rows->capacity = capacity;
}

void td_rows_init(td_rows *rows, td_heap *heap, td_tables *tables) {
  *rows = (td_rows){.batch = {.tables = tables}, .args = {.heap = heap}};
  td_buffer_grow(&rows->args, 1024);
  resize_columns(rows, 520);
  rows->batch.args_offset[0] = 0;
}

void td_rows_grow(td_rows *rows) {
  resize_columns(rows, rows->capacity * 2);
}

void td_rows_truncate(td_rows *rows, uint32_t length) {
  rows->batch.length = length;
  rows->args.size = rows->batch.args_offset[length];
}

const td_batch *td_rows_batch(td_rows *rows) {
  rows->batch.args = rows->args.data;
  return &rows->batch;
}

void td_rows_add_with_args(td_rows *rows, td_row row, td_bytes args) {
  if (args.size > 0) td_buffer_put(&rows->args, args);
  td_rows_add(rows, row);
}

td_bytes td_batch_string(const td_batch *batch, td_string string) {
  return td_tables_string(batch->tables, string);
}

td_bytes td_batch_args(const td_batch *batch, uint32_t row) {
  return td_row_args(batch, row);
}

const td_site *td_batch_site(const td_batch *batch, uint32_t site) {
  return &batch->tables->sites.at[site];
}

const td_track *td_batch_track(const td_batch *batch, uint32_t track) {
  return &batch->tables->tracks.at[track];
}

uint32_t td_batch_track_count(const td_batch *batch) {
  return (uint32_t)batch->tables->tracks.count;
}
