/* One counter on one thread: its keys, then points that have a time and a cell for each key. */
#include "base/utf8.h"
#include "formats/cvf/reader.h"

#define MAX_COUNTER_KEYS 100000

enum { ABSENT = 0x21, UNCHANGED, INTEGER, FLOAT, LONG_INTEGER };

typedef struct cell {
  uint8_t tag;
  td_bytes value;
} cell;

static bool take_cell(const td_input *input, td_bytes *rest, cell *taken) {
  if (rest->size == 0) return false;
  taken->tag = rest->data[0];
  if (taken->tag < ABSENT || taken->tag > LONG_INTEGER) {
    td_input_fail(input, TD_CODE_DAMAGED, td_input_offset(input, rest->data),
                  "a counter's value has the unknown tag 0x%02x, so the rest cannot be read", taken->tag);
  }
  td_bytes_advance(rest, 1);
  if (taken->tag == LONG_INTEGER) return td_cvf_take_string(rest, &taken->value);
  taken->value = (td_bytes){rest->data, taken->tag == INTEGER || taken->tag == FLOAT ? 8 : 0};
  if (rest->size < taken->value.size) return false;
  td_bytes_advance(rest, taken->value.size);
  return true;
}

static void set_value(cvf_series *series, cell value) {
  td_key key = td_key_of(series->key);
  if (value.tag != UNCHANGED) series->last.size = 0;
  if (value.tag == INTEGER) td_args_int(&series->last, key, td_load_i64(value.value.data));
  /* As in JSON, a series has no point where it is NaN or infinite. */
  if (value.tag == FLOAT && isfinite(td_load_f64(value.value.data)))
    td_args_double(&series->last, key, td_load_f64(value.value.data));
  if (value.tag == LONG_INTEGER) td_args_text(&series->last, key, value.value);
}

/* A point that is not all there is read again later. That does no harm, as each cell sets the same value. */
static bool read_point(cvf_reader *reader) {
  cvf_counter *counter = &reader->counter;
  td_bytes rest = td_bytes_between(reader->input->at, reader->input->end);
  uint64_t ns;
  if (!td_cvf_take_u64(&rest, &ns)) return false;
  for (size_t i = 0; i < counter->key_count; i++) {
    cell value;
    if (!take_cell(reader->input, &rest, &value)) return false;
    set_value(&counter->series.at[i], value);
  }
  for (size_t i = 0; i < counter->key_count; i++)
    td_buffer_add(td_sink_args(reader->sink), td_buffer_bytes(&counter->series.at[i].last));
  td_row row = reader->row;
  row.ts = td_clamp_time((int64_t)ns);
  row.flags = TD_ROW_EMPTY_ARGS;
  td_sink_add(reader->sink, row);
  reader->input->at = rest.data;
  return true;
}

static td_step read_points(cvf_reader *reader) {
  for (; reader->counter.points_left > 0; reader->counter.points_left--) {
    if (td_sink_full(reader->sink)) return TD_STEP_YIELD;
    if (!read_point(reader)) return td_input_wait_inside(reader->input, "a counter");
  }
  reader->part = NULL;
  return TD_STEP_DONE;
}

static void keep_keys(cvf_reader *reader, td_bytes stored, size_t count) {
  cvf_counter *counter = &reader->counter;
  counter->keys.size = 0;
  td_utf8_repair(&counter->keys, stored);
  counter->key_count = count;
  td_bytes rest = td_buffer_bytes(&counter->keys);
  for (size_t i = 0; i < count; i++) {
    TD_COVER(reader->heap, &counter->series, i);
    cvf_series *series = &counter->series.at[i];
    td_cvf_take_string(&rest, &series->key);
    series->last.heap = reader->heap;
    series->last.size = 0;
  }
}

td_step td_cvf_read_counter(cvf_reader *reader) {
  td_input *input = reader->input;
  td_bytes rest;
  cvf_head head;
  uint64_t key_count;
  if (!td_cvf_take_head(reader, &rest, &head) || !td_cvf_take_u64(&rest, &key_count))
    return td_input_wait_inside(input, "a counter");
  if (key_count > MAX_COUNTER_KEYS) {
    td_input_fail(input, TD_CODE_LIMIT, td_input_offset(input, input->at), "a counter has more than %d keys",
                  MAX_COUNTER_KEYS);
  }
  const uint8_t *keys_start = rest.data;
  size_t found = 0;
  for (td_bytes key; found < key_count && td_cvf_take_string(&rest, &key);) found++;
  td_bytes keys = td_bytes_between(keys_start, rest.data);
  if (found < key_count || !td_cvf_take_u64(&rest, &reader->counter.points_left))
    return td_input_wait_inside(input, "a counter");
  keep_keys(reader, keys, found);
  td_cvf_start_record(reader, &head, 'C', rest.data);
  reader->part = read_points;
  return TD_STEP_DONE;
}
