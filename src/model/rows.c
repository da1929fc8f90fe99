#include "model/rows.h"

/* Wider ones come first, so that each is aligned where they lie one behind the other. */
#define EACH_COLUMN(X) X(ts) X(dur) X(track) X(depth) X(name) X(cat) X(site) X(args_offset) X(ph) X(flags)

void td_rows_init(td_rows *rows, td_heap *heap, td_tables *tables) {
  *rows = (td_rows){.batch = {.tables = tables}, .args = {.heap = heap}};
  td_buffer_grow(&rows->args, 1024);
  rows->usual = td_resize(heap, NULL, 1, sizeof *rows->usual);
  rows->usual->args_offset[0] = 0;
  td_rows_clear(rows);
}

void td_rows_clear(td_rows *rows) {
#define POINT_BACK(column) rows->batch.column = rows->usual->column;
  EACH_COLUMN(POINT_BACK)
  td_free(rows->args.heap, rows->longer);
  rows->longer = NULL;
  rows->longer_capacity = TD_USUAL_ROWS;
  rows->full_length = TD_BATCH_ROWS;
  rows->batch.length = 0;
  rows->args.size = 0;
}

void td_rows_follow(td_rows *rows, const td_batch *batch) {
  static const td_batch nothing = {0};
  if (!batch) batch = &nothing;
  td_rows_clear(rows);
  rows->batch.extras = batch->extras;
  rows->batch.events_are_over = false;
  rows->batch.samples = batch->samples;
  rows->batch.sample_count = batch->sample_count;
}

/* Each column has one place more than the capacity, since the offsets of args need it. */
static void double_capacity(td_rows *rows) {
  td_batch *batch = &rows->batch;
  size_t places = (size_t)rows->longer_capacity + 1;
  void *longer = td_resize(rows->args.heap, NULL, 2 * places, sizeof *rows->usual / TD_USUAL_ROWS);
  uint8_t *next = longer;
#define MOVE(column)                                                           \
  batch->column = memcpy(next, batch->column, places * sizeof *batch->column); \
  next += 2 * places * sizeof *batch->column;
  EACH_COLUMN(MOVE)
  td_free(rows->args.heap, rows->longer);
  rows->longer = longer;
  rows->longer_capacity = 2 * rows->longer_capacity + 1;
}

void td_rows_overflow(td_rows *rows) {
  td_batch *batch = &rows->batch;
  if (batch->length == rows->longer_capacity) double_capacity(rows);
  uint32_t args_start = batch->args_offset[batch->length];
#define APPEND(column) batch->column[batch->length] = rows->usual->column[TD_USUAL_ROWS];
  EACH_COLUMN(APPEND)
  batch->args_offset[batch->length] = args_start;
  batch->args_offset[batch->length + 1] = (uint32_t)rows->args.size;
}

const td_batch *td_rows_batch(td_rows *rows) {
  rows->batch.args = rows->args.data;
  return &rows->batch;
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

bool td_is_frame_mark(const td_tables *tables, td_row row) {
  return (row.ph == 'i' || row.ph == 'I') && !(row.flags & TD_ROW_NO_TS) &&
         td_bytes_equal(td_tables_string(tables, row.cat), TD_LITERAL("frame"));
}

bool td_sample_clip(td_sample *sample, int64_t from, int64_t until) {
  bool starts_inside = sample->ts >= from && sample->ts < until;
  int64_t start = TD_MAX(sample->ts, from);
  int64_t end = TD_MIN(sample->ts + sample->dur, until);
  if (!sample->is_divisible || end <= start) return starts_inside;
  sample->ts = start;
  sample->dur = end - start;
  sample->weight = (double)sample->dur;
  if (!starts_inside) sample->count = 0;
  return true;
}
