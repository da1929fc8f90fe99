/* .utracy, as byond-tracy writes it: a header, a table of source locations, then records of 24 bytes. */
#include "formats/format.h"
#include "model/nesting.h"

enum { KNOWN_VERSION = 2, VERSION_AT = 8, MULTIPLIER_AT = 16, INIT_BEGIN_AT = 24, PID_AT = 72 };
enum { PROGRAM_AT = 108, PROGRAM_SIZE = 64, HEADER_SIZE = 1200, RECORD_SIZE = 24 };
enum { RUN_BYTES = 128 * RECORD_SIZE }; /* The sink is asked whether it is full once for this many. */
enum { ZONE_BEGIN = 15, ZONE_END = 17, ZONE_COLOR = 62, FRAME_MARK = 64 };

/* Records that are skipped for one cause. */
typedef struct skipped {
  unsigned long long count;
  int64_t first_offset;
  uint8_t first_type;
} skipped;

typedef struct utracy_reader {
  td_heap *heap;
  td_sink *sink;
  td_input *input;
  bool has_header;
  double ns_per_tick;
  uint64_t zero_ticks;
  int64_t pid;

  /* Most locations never appear in a record, so they stay as bytes until one does. */
  uint32_t location_count;
  td_buffer table;
  TD_VECTOR(uint32_t) offsets; /* Into `table`. */
  td_label *labels;            /* NULL until the table is whole. */
  td_label unknown_label;

  uint32_t tid;
  td_stack *stack; /* Of that thread; NULL before the first. */

  skipped unknown;
  skipped without_begin;
} utracy_reader;

/* Replay sends these on to Tracy, so all of them are kept. */
static void keep_header_fields(td_buffer *metadata, const uint8_t *header) {
  static const struct {
    const char *key;
    uint16_t offset;
    uint16_t size;
    bool is_text;
  } fields[] = {{"initBegin", INIT_BEGIN_AT, 8, false},
                {"initEnd", 32, 8, false},
                {"delay", 40, 8, false},
                {"resolution", 48, 8, false},
                {"epoch", 56, 8, false},
                {"execTime", 64, 8, false},
                {"pid", PID_AT, 8, false},
                {"samplingPeriod", 80, 8, false},
                {"flags", 88, 1, false},
                {"cpuArch", 89, 1, false},
                {"cpuManufacturer", 90, 12, true},
                {"cpuId", 104, 4, false},
                {"program", PROGRAM_AT, PROGRAM_SIZE, true},
                {"hostInfo", 172, 1024, true}};
  td_args_double(metadata, TD_KEY("nsPerTick"), td_load_f64(header + MULTIPLIER_AT));
  for (size_t i = 0; i < TD_COUNT(fields); i++) {
    td_key key = td_key_of(td_bytes_of(fields[i].key));
    const uint8_t *at = header + fields[i].offset;
    if (fields[i].is_text) {
      td_args_text(metadata, key, td_bytes_until_nul(at, fields[i].size));
    } else {
      td_args_int(metadata, key, (int64_t)td_low_bits(td_load_u64(at), 8U * fields[i].size));
    }
  }
}

static bool read_header(utracy_reader *reader) {
  td_input *input = reader->input;
  const uint8_t *header = input->at;
  uint32_t version = td_load_u32(header + VERSION_AT);
  if (td_input_size(input) >= VERSION_AT + 4 && version != KNOWN_VERSION) {
    td_input_fail(input, TD_CODE_VERSION, VERSION_AT,
                  "this is a utracy file of version %u; tracedrop reads version %d", version, KNOWN_VERSION);
  }
  if (td_input_size(input) < HEADER_SIZE + 4) return false;

  reader->ns_per_tick = td_load_f64(header + MULTIPLIER_AT);
  if (!(reader->ns_per_tick > 0) || !isfinite(reader->ns_per_tick)) {
    td_input_warn(input, TD_CODE_NOTICE, MULTIPLIER_AT,
                  "the header's length of a tick is not a positive number, so 1 ns is assumed");
    reader->ns_per_tick = 1;
  }
  reader->zero_ticks = td_load_u64(header + INIT_BEGIN_AT);
  reader->pid = td_load_i64(header + PID_AT);
  reader->location_count = td_load_u32(header + HEADER_SIZE);
  td_sink_set_version(reader->sink, "%u", version);
  keep_header_fields(&reader->sink->metadata, header);
  td_bytes program = td_bytes_until_nul(header + PROGRAM_AT, PROGRAM_SIZE);
  if (program.size > 0) td_sink_name_track(reader->sink, td_sink_process(reader->sink, reader->pid), program);
  input->at += HEADER_SIZE + 4;
  reader->has_header = true;
  return true;
}

typedef struct location {
  td_bytes name;
  td_bytes function;
  td_bytes file;
  uint32_t line;
  uint32_t color;
} location;

TD_INLINE bool take_string(td_bytes *rest, td_bytes *text) {
  if (rest->size < 4 || rest->size - 4 < td_load_u32(rest->data)) return false;
  *text = (td_bytes){rest->data + 4, td_load_u32(rest->data)};
  td_bytes_advance(rest, 4 + text->size);
  return true;
}

TD_INLINE bool take_location(td_bytes *rest, location *taken) {
  if (!take_string(rest, &taken->name) || !take_string(rest, &taken->function) ||
      !take_string(rest, &taken->file) || rest->size < 8) {
    return false;
  }
  taken->line = td_load_u32(rest->data);
  taken->color = td_load_u32(rest->data + 4);
  td_bytes_advance(rest, 8);
  return true;
}

static bool read_table(utracy_reader *reader) {
  td_input *input = reader->input;
  const uint8_t *start = input->at;
  td_bytes rest = td_bytes_between(start, input->end);
  for (location taken; reader->offsets.count < reader->location_count && take_location(&rest, &taken);
       input->at = rest.data) {
    TD_PUSH(reader->heap, &reader->offsets, (uint32_t)(reader->table.size + (size_t)(input->at - start)));
  }
  td_buffer_add(&reader->table, td_bytes_between(start, input->at));
  if (reader->table.size > (size_t)TD_MAX_RECORD_MIB << 20) {
    td_input_fail(input, TD_CODE_LIMIT, HEADER_SIZE, "the table of source locations is larger than %d MiB",
                  TD_MAX_RECORD_MIB);
  }
  if (reader->offsets.count < reader->location_count) return false;
  reader->labels = td_alloc(reader->heap, reader->location_count, sizeof *reader->labels);
  return true;
}

static TD_NOINLINE const td_label *make_label(utracy_reader *reader, uint32_t index) {
  td_sink *sink = reader->sink;
  td_bytes entry = index < reader->location_count ? td_buffer_from(&reader->table, reader->offsets.at[index])
                                                  : (td_bytes){0};
  location found;
  if (!take_location(&entry, &found)) {
    td_input_warn(reader->input, TD_CODE_DAMAGED, td_input_offset(reader->input, reader->input->at),
                  "a zone refers to source location %u, past the end of the table", index);
    reader->unknown_label.name = td_sink_string(sink, TD_LITERAL("<?>"));
    return &reader->unknown_label;
  }
  bool has_file = found.file.size > 0 && !td_bytes_equal(found.file, TD_LITERAL("<?.dm>"));
  td_site site = {.file = has_file ? td_sink_string(sink, found.file) : 0,
                  .line = found.line == UINT32_MAX ? 0 : found.line,
                  .color = found.color & 0xffffff,
                  .has_stock_color = true};
  reader->labels[index] =
      (td_label){.name = td_sink_pinned(sink, found.name.size > 0 ? found.name : found.function),
                 .site = td_tables_site(&sink->tables, site)};
  return &reader->labels[index];
}

static TD_NOINLINE void select_thread(utracy_reader *reader, uint32_t tid) {
  uint32_t track = td_sink_thread(reader->sink, reader->pid, tid);
  /* The file stores no names. This is what byond-tracy's own replay answers. */
  if (!reader->sink->tables.tracks.at[track].name)
    td_sink_name_track(reader->sink, track, TD_LITERAL("main"));
  reader->stack = td_sink_stack(reader->sink, track);
  reader->tid = tid;
}

TD_INLINE td_stack *stack_of(utracy_reader *reader, const uint8_t *record) {
  uint32_t tid = td_load_u32(record + 8);
  if (TD_UNLIKELY(tid != reader->tid || !reader->stack)) select_thread(reader, tid);
  return reader->stack;
}

TD_INLINE int64_t time_of(const utracy_reader *reader, const uint8_t *record) {
  return td_time_from_double((double)(int64_t)(td_load_u64(record + 16) - reader->zero_ticks) *
                             reader->ns_per_tick);
}

static TD_NOINLINE void skip_record(const td_input *input, skipped *records) {
  if (records->count == 0) *records = (skipped){0, td_input_offset(input, input->at), input->at[0]};
  records->count++;
}

static void warn_of_skipped(void *state) {
  const utracy_reader *reader = state;
  if (reader->without_begin.count > 0) {
    td_input_warn(
        reader->input, TD_CODE_DAMAGED, reader->without_begin.first_offset,
        "records of zones that never began are skipped (%llu); the start of the capture seems to be missing",
        reader->without_begin.count);
  }
  if (reader->unknown.count > 0) {
    td_input_warn(reader->input, TD_CODE_DAMAGED, reader->unknown.first_offset,
                  "records of unknown type are skipped (%llu); the first has type %u", reader->unknown.count,
                  reader->unknown.first_type);
  }
}

static TD_NOINLINE void read_rare_record(utracy_reader *reader, const uint8_t *record) {
  td_sink *sink = reader->sink;
  if (record[0] == FRAME_MARK) {
    td_row mark = {.ph = 'i', .track = td_sink_process(sink, reader->pid), .ts = time_of(reader, record)};
    mark.name = td_sink_string(sink, TD_LITERAL("Frame"));
    mark.cat = td_sink_string(sink, TD_LITERAL("frame"));
    sink->latest = TD_MAX(sink->latest, mark.ts);
    td_args_text(td_sink_args(sink), TD_FIELD("s"), TD_LITERAL("p"));
    td_sink_add(sink, mark);
  } else if (record[0] != ZONE_COLOR) {
    td_sink_lose(sink, TD_LOSS_UNREADABLE, "records of unknown type", 1);
    skip_record(reader->input, &reader->unknown);
  } else if (td_stack_depth(stack_of(reader, record)) == 0) {
    td_sink_lose(sink, TD_LOSS_UNPAIRED, "colours with no zone", 1);
    skip_record(reader->input, &reader->without_begin);
  } else {
    /* A colour is a zone's only arg, and the last one wins. */
    td_stack_clear_args(reader->stack);
    td_args_color(td_sink_args(sink), td_load_u32(record + 12));
    td_sink_amend(sink, reader->stack);
  }
}

/* Returns the next record. */
TD_INLINE const uint8_t *read_record(utracy_reader *reader, td_sink *sink, const uint8_t *record,
                                     const uint8_t *end) {
  const uint8_t *next = record + RECORD_SIZE;
  if (record[0] == ZONE_BEGIN) {
    uint32_t index = td_load_u32(record + 12);
    bool is_known = index < reader->location_count && reader->labels[index].name;
    const td_label *label = is_known ? &reader->labels[index] : make_label(reader, index);
    td_stack *stack = stack_of(reader, record);
    if (next < end && next[0] == ZONE_END && td_load_u32(next + 8) == reader->tid) {
      td_sink_leaf(sink, stack, time_of(reader, record), time_of(reader, next), *label);
      return next + RECORD_SIZE;
    }
    td_sink_begin_without_args(sink, stack, time_of(reader, record), *label);
  } else if (record[0] == ZONE_END) {
    if (!td_sink_end(sink, stack_of(reader, record), time_of(reader, record)))
      skip_record(reader->input, &reader->without_begin);
  } else {
    read_rare_record(reader, record);
  }
  return next;
}

static td_step read_records(utracy_reader *reader) {
  td_input *input = reader->input;
  td_sink *sink = reader->sink;
  const uint8_t *end = input->end - td_input_size(input) % RECORD_SIZE;
  for (const uint8_t *record = input->at; record < end;) {
    if (td_sink_full(sink)) return TD_STEP_YIELD;
    for (const uint8_t *stop = record + TD_MIN(end - record, RUN_BYTES); record < stop; input->at = record)
      record = read_record(reader, sink, record, end);
  }
  if (input->is_last || input->is_breaking_off) warn_of_skipped(reader);
  return input->is_last && end == input->end ? TD_STEP_DONE : td_input_wait_inside(input, "a record");
}

static td_step read_utracy(void *state) {
  utracy_reader *reader = state;
  if (!reader->has_header && !read_header(reader)) return td_input_wait_inside(reader->input, "the header");
  if (!reader->labels && !read_table(reader))
    return td_input_wait_inside(reader->input, "the table of source locations");
  return read_records(reader);
}

static void *open_utracy(const td_format_context *context) {
  utracy_reader *reader = TD_NEW(context->heap, utracy_reader);
  *reader = (utracy_reader){.heap = context->heap,
                            .sink = context->sink,
                            .input = context->input,
                            .table = {.heap = context->heap}};
  return reader;
}

static td_sniff sniff_utracy(const td_head *head) {
  return td_certain_if(td_starts_with(head->bytes, TD_LITERAL("utracydm")));
}

const td_format td_utracy_format = {.name = "utracy",
                                    .title = "utracy",
                                    .file_names = ".utracy",
                                    .is_tracy_native = true,
                                    .sniff = sniff_utracy,
                                    .open = open_utracy,
                                    .read = read_utracy,
                                    .stop = warn_of_skipped,
                                    .time_order = TD_TIMES_ASCENDING,
                                    .names_threads_first = true};
