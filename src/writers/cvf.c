/* VizTracer's .cvf. Calls are gathered by thread and name, and counters by their keys too, so that each
 * record has its name once. Whatever those records cannot hold goes into blocks of JSON unchanged. */
#include <stdlib.h>

#include "base/decimal.h"
#include "codecs/deflate.h"
#include "model/args.h"
#include "model/pile.h"
#include "writers/cvf_order.h"
#include "writers/json_event.h"
#include "writers/output_format.h"
#include "writers/track_ids.h"

enum {
  CALLS = 0x01,
  PROCESS_NAME = 0x02,
  THREAD_NAME = 0x03,
  COUNTER = 0x04,
  OTHER_EVENTS = 0x05,
  SOURCES = 0x11
};
enum { INTEGER_CELL = 0x23, FLOAT_CELL = 0x24, DECIMAL_CELL = 0x25 };
enum { VERSION = 1, MAX_NAME = 510 /* VizTracer's reader loses its place after that. */ };

#define GATHERED_BYTES ((size_t)40 << 20)
#define BLOCK_BYTES ((size_t)1 << 20)

/* A block being compressed. Its two sizes precede it, so it waits here until it is whole. */
typedef struct json_block {
  td_deflater *deflater;
  td_buffer text;
  td_buffer stored;
  uint64_t inflated_size;
  bool is_open;
} json_block;

typedef struct record {
  td_buffer head; /* All that precedes the count. */
  uint64_t count;
  uint64_t rank;
  size_t serial;
  td_pile calls; /* With a site as `track`, and an offset into the gathered args as `detail`. */
  td_buffer points;
  bool has_args;
} record;

typedef struct gathering {
  td_heap *heap;
  TD_VECTOR(record) records;
  td_map record_by_key; /* To the index plus 1. */
  td_buffer args;       /* Counted texts. The first is empty. */
  uint32_t generation;
} gathering;

typedef struct cvf_writer {
  td_heap *heap;
  td_output *output;
  td_json_events events;
  gathering gathered;
  TD_VECTOR(td_cvf_thread) threads; /* By track. */
  size_t full_at;                   /* In bytes of the heap. */
  size_t next_record;
  td_buffer keys;
  td_buffer cells;
  json_block args;
  json_block others;
  json_block sources;
} cvf_writer;

static void add_u64(td_buffer *out, uint64_t value) {
  td_buffer_commit(out, td_store_u64(td_buffer_room(out, 8), value));
}

static void add_str(td_buffer *out, td_bytes text) {
  td_buffer_add(out, text);
  td_buffer_add_byte(out, 0);
}

TD_INLINE uint8_t *put_var(uint8_t *to, uint64_t value) {
  unsigned width = (unsigned)(value >= 1U << 6) + (value >= 1U << 14) + (value >= 1U << 30);
  td_store_u64(to, value << 2 | width);
  return to + (1U << width);
}

static void compress_text(cvf_writer *writer, json_block *block, bool is_last) {
  if (block->text.size < TD_PIECE_BYTES && !is_last) return;
  if (!block->deflater) block->deflater = td_deflater_new(writer->heap, TD_DEFLATE_ZLIB);
  td_deflate(block->deflater, td_buffer_bytes(&block->text), is_last, &block->stored);
  block->inflated_size += block->text.size;
  block->text.size = 0;
}

static void write_block(cvf_writer *writer, json_block *block) {
  td_buffer *out = &writer->output->bytes;
  compress_text(writer, block, true);
  add_u64(out, block->inflated_size);
  add_u64(out, block->stored.size);
  td_buffer_add(out, td_buffer_bytes(&block->stored));
  block->inflated_size = block->stored.size = 0;
}

static td_buffer *start_element(cvf_writer *writer, json_block *array) {
  compress_text(writer, array, false);
  td_buffer_add_byte(&array->text, array->is_open ? ',' : '[');
  array->is_open = true;
  return &array->text;
}

static void write_array(cvf_writer *writer, json_block *array) {
  td_buffer_add(&array->text, td_bytes_of(array->is_open ? "]" : "[]"));
  array->is_open = false;
  write_block(writer, array);
}

static void write_other_events(cvf_writer *writer) {
  td_buffer_add_byte(&writer->output->bytes, OTHER_EVENTS);
  write_array(writer, &writer->others);
}

static void start_gathering(cvf_writer *writer) {
  td_heap_destroy(writer->gathered.heap);
  td_heap *heap = td_heap_child(writer->heap);
  writer->gathered = (gathering){.heap = heap, .record_by_key = {.heap = heap}, .args = {.heap = heap}};
  td_buffer_add_byte(&writer->gathered.args, 0);
  writer->full_at = td_heap_used(heap) + GATHERED_BYTES;
  writer->next_record = 0;
}

static void *open_cvf(td_heap *heap, td_output *output) {
  cvf_writer *writer = TD_NEW(heap, cvf_writer);
  writer->heap = writer->events.texts.heap = writer->keys.heap = writer->cells.heap = heap;
  writer->output = output;
  writer->args = writer->others = writer->sources =
      (json_block){.text = {.heap = heap}, .stored = {.heap = heap}};
  start_gathering(writer);
  add_u64(&output->bytes, VERSION);
  return writer;
}

static void write_calls(cvf_writer *writer, record *of) {
  gathering *gathered = &writer->gathered;
  td_buffer *out = &writer->output->bytes;
  size_t args_offset_at = out->size;
  add_u64(out, 0);
  int64_t previous = INT64_MIN;
  for (td_piled call; td_pile_take(&of->calls, gathered->heap, &call); previous = call.ts) {
    uint8_t *to = td_buffer_room(out, 16);
    to = previous == INT64_MIN ? td_store_i64(to, call.ts) : put_var(to, (uint64_t)(call.ts - previous));
    td_buffer_commit(out, put_var(to, (uint64_t)call.dur));
    if (!of->has_args) continue;
    const uint8_t *args = gathered->args.data + call.detail;
    td_json_args(&writer->events, start_element(writer, &writer->args), call.track, td_load_counted(&args));
  }
  if (!of->has_args) return;
  td_store_u64(out->data + args_offset_at, writer->output->offset + out->size);
  write_array(writer, &writer->args);
}

static int compare_records(const void *first, const void *second) {
  const record *a = first;
  const record *b = second;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (a->serial > b->serial) - (a->serial < b->serial);
}

/* Returns false if the output filled up first. */
static bool write_gathered(cvf_writer *writer) {
  td_buffer *out = &writer->output->bytes;
  if (writer->next_record == 0 && writer->gathered.records.count > 1)
    qsort(writer->gathered.records.at, writer->gathered.records.count, sizeof(record), compare_records);
  for (; writer->next_record < writer->gathered.records.count; writer->next_record++) {
    if (td_output_full(writer->output)) return false;
    record *next = &writer->gathered.records.at[writer->next_record];
    td_buffer_add(out, td_buffer_bytes(&next->head));
    add_u64(out, next->count);
    td_buffer_add(out, td_buffer_bytes(&next->points));
    if (next->head.data[0] == CALLS) write_calls(writer, next);
  }
  return true;
}

static bool fits_str(td_bytes text) {
  return text.size <= MAX_NAME && td_bytes_until_nul(text.data, text.size).size == text.size;
}

static bool fits_id(td_id id) {
  return !id.text && id.number >= 0;
}

/* Returns false, with nothing added, if VizTracer could not read it back. */
static bool add_head(td_buffer *out, uint8_t tag, const td_track *track, td_bytes name) {
  if (!fits_id(track->pid) || !fits_id(track->tid) || !fits_str(name)) return false;
  td_buffer_add_byte(out, tag);
  add_u64(out, (uint64_t)track->pid.number);
  add_u64(out, (uint64_t)track->tid.number);
  add_str(out, name);
  return true;
}

/* Returns its index plus 1, or 0 if the row cannot have a record. */
static TD_NOINLINE uint32_t add_record(gathering *gathered, const td_batch *batch, uint32_t index,
                                       uint8_t tag, uint64_t kind) {
  record added = {.head = {.heap = gathered->heap},
                  .rank = tag == CALLS ? kind >> 2 : TD_CVF_USUAL_RANK,
                  .serial = gathered->records.count,
                  .points = {.heap = gathered->heap}};
  const td_track *track = td_batch_track(batch, batch->track[index]);
  if (!add_head(&added.head, tag, track, td_batch_string(batch, batch->name[index]))) return 0;
  TD_PUSH(gathered->heap, &gathered->records, added);
  return (uint32_t)gathered->records.count;
}

/* Counts one more in the record for this row, or returns NULL if it cannot have one. */
TD_INLINE record *record_for(cvf_writer *writer, const td_batch *batch, uint32_t index, uint8_t tag,
                             uint64_t kind) {
  gathering *gathered = &writer->gathered;
  uint64_t place = (uint64_t)batch->track[index] << 32 | batch->name[index];
  uint32_t entry = td_map_get(&gathered->record_by_key, place, kind);
  if (TD_UNLIKELY(!entry)) {
    entry = add_record(gathered, batch, index, tag, kind);
    if (!entry) return NULL;
    td_map_set(&gathered->record_by_key, place, kind, entry);
  }
  gathered->records.at[entry - 1].count++;
  return &gathered->records.at[entry - 1];
}

static bool has_fields(td_bytes args) {
  for (td_arg arg; td_args_next(&args, &arg); td_args_skip(&args, &arg)) {
    if (arg.is_field) return true;
  }
  return false;
}

static bool gather_call(cvf_writer *writer, const td_batch *batch, uint32_t index,
                        const td_cvf_thread *thread) {
  td_bytes cat = td_tables_string(batch->tables, batch->cat[index]);
  td_bytes args = td_row_args(batch, index);
  const td_site *site = &batch->tables->sites.at[batch->site[index]];
  /* VizTracer's reader gives every call the category of its own calls. */
  if (cat.size > 0 && !td_bytes_equal(cat, TD_LITERAL("FEE")) && !td_bytes_equal(cat, TD_LITERAL("fee")))
    return false;
  if (batch->dur[index] < 0 || !batch->tables->tracks.at[batch->track[index]].tid.present) return false;
  if (args.size > 0 && has_fields(args)) return false;
  bool has_args = args.size > 0 || site->file || site->line || batch->flags[index] & TD_ROW_EMPTY_ARGS;
  record *calls = record_for(writer, batch, index, CALLS, td_cvf_rank(thread) << 2 | has_args);
  if (!calls) return false;

  calls->has_args = has_args;
  td_piled call = {td_cvf_units(batch->ts[index]), 0, 0, batch->site[index]};
  call.dur = td_cvf_units(batch->ts[index] + batch->dur[index]) - call.ts;
  if (args.size > 0) {
    td_buffer *all = &writer->gathered.args;
    call.detail = (uint32_t)all->size;
    td_buffer_commit(all, td_store_counted(td_buffer_room(all, 5 + args.size), args));
  }
  td_pile_add(&calls->calls, writer->gathered.heap, call);
  return true;
}

static bool take_slice(cvf_writer *writer, const td_batch *batch, uint32_t index) {
  TD_COVER(writer->heap, &writer->threads, batch->track[index]);
  td_cvf_thread *thread = &writer->threads.at[batch->track[index]];
  td_cvf_place(thread, batch->ts[index], batch->dur[index], batch->depth[index] >= 0);
  /* Blocks follow the records, so what lies inside a slice of a block has to go there too. */
  bool is_inside_block = thread->depth > 0 && thread->is_last_in_block;
  thread->is_last_in_block =
      is_inside_block || !batch->name[index] || !gather_call(writer, batch, index, thread);
  return !thread->is_last_in_block;
}

static bool is_integer(td_bytes number) {
  for (size_t i = 0; i < number.size; i++) {
    if (number.data[i] == '.' || number.data[i] > '9') return false;
  }
  return true;
}

static bool add_cell(td_buffer *cells, const td_arg *arg) {
  double real;
  if (arg->is_field || !td_arg_number(arg, &real) || !fits_str(arg->key)) return false;
  uint8_t *to = td_buffer_room(cells, 1 + TD_NUMBER_ROOM);
  if (arg->type == TD_ARG_INT) {
    *to = INTEGER_CELL;
    td_buffer_commit(cells, td_store_i64(to + 1, arg->integer));
  } else if (arg->type == TD_ARG_UINT || (arg->type == TD_ARG_NUMBER && is_integer(arg->text))) {
    uint8_t digits[TD_NUMBER_ROOM];
    td_bytes text =
        arg->type == TD_ARG_UINT ? td_bytes_between(digits, td_format_uint(digits, arg->natural)) : arg->text;
    td_buffer_add_byte(cells, DECIMAL_CELL);
    add_str(cells, text);
    return fits_str(text);
  } else {
    *to = FLOAT_CELL;
    td_buffer_commit(cells, td_store_f64(to + 1, real));
  }
  return true;
}

static bool gather_point(cvf_writer *writer, const td_batch *batch, uint32_t index) {
  td_bytes args = td_row_args(batch, index);
  if (batch->cat[index] || batch->site[index] || args.size == 0) return false;
  uint64_t key_count = writer->keys.size = writer->cells.size = 0;
  add_u64(&writer->cells, (uint64_t)batch->ts[index]);
  for (td_arg arg; td_args_next(&args, &arg); key_count++) {
    if (!add_cell(&writer->cells, &arg)) return false;
    add_str(&writer->keys, arg.key);
  }
  uint64_t kind = td_hash_bytes(td_buffer_bytes(&writer->keys)) | 2; /* That bit is 0 for calls. */
  record *counter = record_for(writer, batch, index, COUNTER, kind);
  if (!counter) return false;
  if (counter->count == 1) {
    add_u64(&counter->head, key_count);
    td_buffer_add(&counter->head, td_buffer_bytes(&writer->keys));
  }
  /* Two lists of keys can have one hash. */
  if (!td_ends_with(td_buffer_bytes(&counter->head), td_buffer_bytes(&writer->keys))) {
    counter->count--;
    return false;
  }
  td_buffer_add(&counter->points, td_buffer_bytes(&writer->cells));
  return true;
}

static bool write_track_name(cvf_writer *writer, const td_batch *batch, uint32_t index) {
  td_bytes args = td_row_args(batch, index);
  td_arg name;
  td_named named = td_named_by(batch, index);
  if (named == TD_NAMES_NOTHING || !td_args_next(&args, &name) || args.size > 0) return false;
  if (name.type != TD_ARG_TEXT || !td_bytes_equal(name.key, TD_LITERAL("name"))) return false;
  uint8_t tag = named == TD_NAMES_PROCESS ? PROCESS_NAME : THREAD_NAME;
  return add_head(&writer->output->bytes, tag, td_batch_track(batch, batch->track[index]), name.text);
}

static bool take_compactly(cvf_writer *writer, const td_batch *batch, uint32_t index) {
  if (batch->ph[index] == 'M') return write_track_name(writer, batch, index);
  if (batch->flags[index] & (TD_ROW_NO_TS | TD_ROW_NO_DUR)) return false;
  if (batch->ph[index] == 'X') return take_slice(writer, batch, index);
  return batch->ph[index] == 'C' && batch->name[index] && gather_point(writer, batch, index);
}

/* Writes all that is held, the records first. Returns false if the output filled up first. */
static bool write_held(cvf_writer *writer) {
  if (!write_gathered(writer)) return false;
  if (writer->others.is_open) write_other_events(writer);
  start_gathering(writer);
  return true;
}

static uint32_t write_cvf(void *state, const td_batch *batch, uint32_t index) {
  cvf_writer *writer = state;
  td_json_events_sync(&writer->events, batch->tables);
  bool is_due = writer->next_record > 0 || td_heap_used(writer->heap) > writer->full_at;
  if (batch->length > 0 && is_due && !write_held(writer)) return index;
  gathering *gathered = &writer->gathered;
  if (gathered->generation != batch->tables->strings.generation) td_map_release(&gathered->record_by_key);
  gathered->generation = batch->tables->strings.generation;

  for (; index < batch->length && !td_output_full(writer->output); index++) {
    if (writer->others.stored.size >= BLOCK_BYTES && !write_held(writer)) break;
    if (take_compactly(writer, batch, index)) continue;
    td_json_event(&writer->events, start_element(writer, &writer->others), batch, index);
  }
  return index;
}

static void add_sources(void *state, td_bytes piece, bool is_last) {
  cvf_writer *writer = state;
  td_buffer_add(&writer->sources.text, piece);
  compress_text(writer, &writer->sources, false);
  if (!is_last) return;
  td_buffer_add_byte(&writer->output->bytes, SOURCES);
  write_block(writer, &writer->sources);
}

static bool finish_cvf(void *state, const td_info *info) {
  (void)info;
  cvf_writer *writer = state;
  if (writer->output->tables) td_json_events_sync(&writer->events, writer->output->tables);
  if (!write_gathered(writer)) return false;
  write_other_events(writer); /* Even if empty: readers take a file without one to be cut short. */
  return true;
}

const td_output_format td_cvf_output = {.name = "cvf",
                                        .order = TD_ORDER_WHOLE,
                                        .open = open_cvf,
                                        .write = write_cvf,
                                        .finish = finish_cvf,
                                        .add_extras = add_sources,
                                        .member = "file_info"};
