/* The calls of one function on one thread: pairs of a start and a duration, then perhaps a block of args. */
#include "formats/cvf/reader.h"
#include "formats/json/event.h"

#define NS_PER_TICK 10
#define MAX_TICKS (TD_MAX_TIME / NS_PER_TICK)
/* The writer stores a negative duration in two's complement, in the 62 bits that a number has. */
#define NEGATIVE_TICKS (INT64_C(1) << 61)

/* A number's size is in its two lowest bits. */
TD_INLINE size_t number_size(const uint8_t *at) {
  return (size_t)1 << (*at & 3);
}

TD_INLINE int64_t load_number(const uint8_t *at) {
  return (int64_t)(td_low_bits(td_load_u64(at), 8U << (*at & 3)) >> 2);
}

/* The first start of a record is a whole i64, and each other is a number that counts from the one before. */
TD_INLINE const uint8_t *duration_at(const cvf_calls *calls, const uint8_t *pair) {
  return pair + (calls->is_first ? 8 : number_size(pair));
}

/* May lie past the window's end, though within its padding. */
TD_INLINE const uint8_t *pair_end(const cvf_calls *calls, const uint8_t *pair) {
  const uint8_t *duration = duration_at(calls, pair);
  return duration + number_size(duration);
}

static TD_NOINLINE int64_t repair_duration(const cvf_reader *reader, int64_t ticks) {
  if (ticks < NEGATIVE_TICKS) return MAX_TICKS;
  td_input_warn(reader->input, TD_CODE_NOTICE, TD_NO_OFFSET,
                "calls that end before they start last 0 ns here");
  return 0;
}

/* Adds a call, with what is in td_sink_args. */
static void add_call(cvf_reader *reader, td_row row, const uint8_t *pair) {
  cvf_calls *calls = &reader->calls;
  int64_t start = calls->is_first ? TD_MAX(td_load_i64(pair), -MAX_TICKS) : calls->start + load_number(pair);
  int64_t ticks = load_number(duration_at(calls, pair));
  if (TD_UNLIKELY(ticks > MAX_TICKS)) ticks = repair_duration(reader, ticks);
  calls->start = TD_MIN(start, MAX_TICKS);
  calls->is_first = false;
  row.ts = calls->start * NS_PER_TICK;
  row.dur = ticks * NS_PER_TICK;
  td_sink_add(reader->sink, row);
}

/* Gives the rows from `first` on all of the row before them, apart from their times. */
static void repeat_row(td_batch *batch, uint32_t first) {
  const td_batch columns = *batch;
  td_row row = td_row_at(&columns, first - 1);
  uint32_t args_end = columns.args_offset[first];
  memset(columns.ph + first, row.ph, columns.length - first);
  memset(columns.flags + first, row.flags, columns.length - first);
  for (size_t i = first; i < columns.length; i++) {
    columns.track[i] = row.track;
    columns.depth[i] = row.depth;
    columns.name[i] = row.name;
    columns.cat[i] = row.cat;
    columns.site[i] = row.site;
    columns.args_offset[i + 1] = args_end;
  }
}

/* Behind a call that was just added, adds as many ordinary ones as window and batch allow. They start no
 * earlier, so the sink has nothing to learn from them. */
static void add_following_calls(cvf_reader *reader) {
  cvf_calls *calls = &reader->calls;
  td_rows *rows = &reader->sink->rows;
  const uint8_t *pair = reader->input->at;
  const uint8_t *end = reader->input->end;
  int64_t start = calls->start;
  int64_t *starts = rows->batch.ts;
  int64_t *durations = rows->batch.dur;
  uint32_t first = rows->batch.length;
  uint32_t last = first + (uint32_t)TD_MIN(calls->left, TD_BATCH_ROWS - first);
  if (start > MAX_TICKS / 2) last = first;
  uint32_t index = first;
  /* Numbers of up to 4 bytes come in one load, and their sum over a batch cannot overflow. */
  for (; index < last; index++) {
    uint64_t both = td_load_u64(pair);
    unsigned gap_size = 1U << (both & 3);
    uint64_t second = both >> (8 * gap_size & 63);
    unsigned size = gap_size + (1U << (second & 3));
    if (size > 8 || pair + size > end) break;
    start += (int64_t)(td_low_bits(both, 8 * gap_size) >> 2);
    starts[index] = start * NS_PER_TICK;
    durations[index] = (int64_t)(td_low_bits(second, 8 * (size - gap_size)) >> 2) * NS_PER_TICK;
    pair += size;
  }
  rows->batch.length = index;
  repeat_row(&rows->batch, first);
  calls->start = start;
  calls->left -= index - first;
  reader->input->at = pair;
}

static td_step read_pairs(cvf_reader *reader) {
  cvf_calls *calls = &reader->calls;
  td_input *input = reader->input;
  while (calls->left > 0) {
    if (td_sink_full(reader->sink)) return TD_STEP_YIELD;
    const uint8_t *end = pair_end(calls, input->at);
    if (end > input->end) return td_input_wait_inside(input, "a list of calls");
    add_call(reader, reader->row, input->at);
    input->at = end;
    calls->left--;
    if (calls->left > 0) add_following_calls(reader);
  }
  reader->part = NULL;
  return TD_STEP_DONE;
}

static bool has_held_call(const cvf_calls *calls) {
  return calls->held_taken < calls->held.size;
}

static void add_held_call(cvf_reader *reader, uint8_t flags) {
  cvf_calls *calls = &reader->calls;
  const uint8_t *pair = calls->held.data + calls->held_taken;
  calls->held_taken += (size_t)(pair_end(calls, pair) - pair);
  td_row row = reader->row;
  row.flags = flags;
  add_call(reader, row, pair);
}

static td_step add_calls_left_without_args(cvf_reader *reader) {
  while (has_held_call(&reader->calls)) {
    if (td_sink_full(reader->sink)) return TD_STEP_YIELD;
    add_held_call(reader, 0);
  }
  reader->part = NULL;
  return TD_STEP_DONE;
}

static td_json_pause read_args_text(cvf_reader *reader) {
  td_json_source *source = &reader->source;
  td_json_pause pause = td_cvf_enter_array(reader);
  if (pause != TD_JSON_FINISHED) return pause;
  while (!td_sink_full(reader->sink)) {
    td_json_place before = source->reader.place;
    td_json_token token = td_json_next(&source->reader);
    bool is_end = token == TD_JSON_ARRAY_END;
    if (!td_json_is_fault(token) && is_end == has_held_call(&reader->calls)) {
      td_json_warn(source, TD_CODE_DAMAGED, NULL, "a list of calls has %s args than calls",
                   is_end ? "fewer" : "more");
      return TD_JSON_STUCK;
    }
    if (is_end) return TD_JSON_FINISHED;
    uint8_t flags = 0;
    token = td_json_read_args(source, token, &flags);
    if (td_json_is_fault(token)) {
      td_sink_drop_args(reader->sink);
      source->reader.place = before;
      if (token == TD_JSON_MORE) return TD_JSON_NEEDS_TEXT;
      td_json_warn_of_fault(source, token);
      return TD_JSON_STUCK;
    }
    add_held_call(reader, flags);
  }
  return TD_JSON_SINK_FULL;
}

static td_step hold_pairs(cvf_reader *reader) {
  cvf_calls *calls = &reader->calls;
  td_input *input = reader->input;
  const uint8_t *start = input->at;
  for (; calls->left > 0 && pair_end(calls, input->at) <= input->end; calls->left--) {
    input->at = pair_end(calls, input->at);
    calls->is_first = false;
  }
  td_buffer_add(&calls->held, td_bytes_between(start, input->at));
  if (calls->left > 0 && !input->is_last) return td_input_wait(input);
  calls->is_first = true;
  if (calls->left > 0) {
    td_cvf_warn_of_cut(reader, "a list of calls");
    reader->part = add_calls_left_without_args;
  } else {
    td_cvf_expect_block(reader, (cvf_block){.read_text = read_args_text,
                                            .next = add_calls_left_without_args,
                                            .what = "a block of args"});
  }
  return TD_STEP_DONE;
}

td_step td_cvf_read_calls(cvf_reader *reader) {
  cvf_calls *calls = &reader->calls;
  td_bytes rest;
  cvf_head head;
  uint64_t args_offset; /* Only a flag, since the args lie right behind the pairs. */
  if (!td_cvf_take_head(reader, &rest, &head) || !td_cvf_take_u64(&rest, &calls->left) ||
      !td_cvf_take_u64(&rest, &args_offset)) {
    return td_input_wait_inside(reader->input, "a list of calls");
  }
  td_cvf_start_record(reader, &head, 'X', rest.data);
  reader->row.cat = reader->call_category;
  calls->is_first = true;
  calls->held.size = calls->held_taken = 0;
  reader->part = args_offset ? hold_pairs : read_pairs;
  return TD_STEP_DONE;
}
