/* Collects the processes, threads and tables of a profile. */
#include "formats/firefox/reader.h"
#include "syntax/json_args.h"
#include "syntax/json_probe.h"

enum {
  PROCESS = TD_JSON_FIRST_SPOT,
  PROCESSES,
  META,
  LIBRARIES,
  LIBRARY,
  SHARED,
  COUNTERS,
  COUNTER,
  THREADS,
  THREAD,
  THREAD_NAME,
  PROCESS_NAME,
  PID,
  TID,
  STRINGS,
  STRING,
  TABLE,
  WEIGHT_TYPE,
  SCHEMA,
  POSITION,
  COLUMN,
  CELL,
  ROW,
  ROW_CELL
};

static const td_json_rule rules[] = {{TD_JSON_TOP, TD_ANY_KEY, TD_AN_OBJECT, PROCESS},
                                     {PROCESS, TD_MEMBER("meta"), TD_AN_OBJECT, META},
                                     {PROCESS, TD_MEMBER("threads"), TD_AN_ARRAY, THREADS},
                                     {PROCESS, TD_MEMBER("processes"), TD_AN_ARRAY, PROCESSES},
                                     {PROCESS, TD_MEMBER("shared"), TD_AN_OBJECT, SHARED},
                                     {PROCESS, TD_MEMBER("counters"), TD_AN_ARRAY, COUNTERS},
                                     {PROCESS, TD_MEMBER("libs"), TD_AN_ARRAY, LIBRARIES},
                                     {LIBRARIES, TD_ANY_KEY, TD_AN_OBJECT, LIBRARY},
                                     {PROCESSES, TD_ANY_KEY, TD_AN_OBJECT, PROCESS},
                                     {COUNTERS, TD_ANY_KEY, TD_AN_OBJECT, COUNTER},
                                     {SHARED, TD_MEMBER("stringArray"), TD_AN_ARRAY, STRINGS},
                                     {SHARED, TD_ANY_KEY, TD_AN_OBJECT, TABLE},
                                     {THREADS, TD_ANY_KEY, TD_AN_OBJECT, THREAD},
                                     {THREAD, TD_MEMBER("name"), TD_A_STRING, THREAD_NAME},
                                     {THREAD, TD_MEMBER("processName"), TD_A_STRING, PROCESS_NAME},
                                     {THREAD, TD_MEMBER("pid"), TD_AN_ID, PID},
                                     {THREAD, TD_MEMBER("tid"), TD_AN_ID, TID},
                                     {THREAD, TD_MEMBER("stringTable"), TD_AN_ARRAY, STRINGS},
                                     {THREAD, TD_MEMBER("stringArray"), TD_AN_ARRAY, STRINGS},
                                     {THREAD, TD_ANY_KEY, TD_AN_OBJECT, TABLE},
                                     {STRINGS, TD_ANY_KEY, TD_ANY_VALUE, STRING},
                                     {TABLE, TD_MEMBER("schema"), TD_AN_OBJECT, SCHEMA},
                                     {TABLE, TD_MEMBER("weightType"), TD_A_STRING, WEIGHT_TYPE},
                                     {TABLE, TD_ANY_KEY, TD_AN_ARRAY, COLUMN},
                                     {SCHEMA, TD_ANY_KEY, TD_A_NUMBER, POSITION},
                                     {COLUMN, TD_ANY_KEY, TD_AN_ARRAY, ROW},
                                     {COLUMN, TD_ANY_KEY, TD_ANY_VALUE, CELL},
                                     {ROW, TD_ANY_KEY, TD_ANY_VALUE, ROW_CELL},
                                     {0}};

static const char *const table_names[FF_STRINGS] = {"samples",   "markers",       "stackTable", "frameTable",
                                                    "funcTable", "resourceTable", "sources"};

static const struct {
  firefox_table table;
  const char *name;
} columns[FF_COLUMN_COUNT] = {
    [FF_SAMPLE_STACK] = {FF_SAMPLES, "stack"},
    [FF_SAMPLE_TIME] = {FF_SAMPLES, "time"},
    [FF_SAMPLE_DELTA] = {FF_SAMPLES, "timeDeltas"},
    [FF_SAMPLE_WEIGHT] = {FF_SAMPLES, "weight"},
    [FF_SAMPLE_CPU] = {FF_SAMPLES, "threadCPUDelta"},
    [FF_MARKER_NAME] = {FF_MARKERS, "name"},
    [FF_MARKER_START] = {FF_MARKERS, "startTime"},
    [FF_MARKER_END] = {FF_MARKERS, "endTime"},
    [FF_MARKER_PHASE] = {FF_MARKERS, "phase"},
    [FF_MARKER_CATEGORY] = {FF_MARKERS, "category"},
    [FF_MARKER_DATA] = {FF_MARKERS, "data"},
    [FF_STACK_PREFIX] = {FF_STACKS, "prefix"},
    [FF_STACK_PREFIX_OFFSET] = {FF_STACKS, "prefixOffset"},
    [FF_STACK_FRAME] = {FF_STACKS, "frame"},
    [FF_FRAME_LOCATION] = {FF_FRAMES, "location"},
    [FF_FRAME_FUNCTION] = {FF_FRAMES, "func"},
    [FF_FRAME_LINE] = {FF_FRAMES, "line"},
    [FF_FRAME_ADDRESS] = {FF_FRAMES, "address"},
    [FF_FRAME_LIBRARY] = {FF_FRAMES, "lib"},
    [FF_FUNCTION_NAME] = {FF_FUNCTIONS, "name"},
    [FF_FUNCTION_FILE] = {FF_FUNCTIONS, "fileName"},
    [FF_FUNCTION_SOURCE] = {FF_FUNCTIONS, "source"},
    [FF_FUNCTION_LINE] = {FF_FUNCTIONS, "lineNumber"},
    [FF_FUNCTION_RESOURCE] = {FF_FUNCTIONS, "resource"},
    [FF_RESOURCE_NAME] = {FF_RESOURCES, "name"},
    [FF_RESOURCE_LIBRARY] = {FF_RESOURCES, "lib"},
    [FF_SOURCE_FILE] = {FF_SOURCES, "filename"},
};

/* FF_COLUMN_COUNT for one that is not needed. */
static firefox_column column_named(firefox_table table, td_bytes name) {
  firefox_column column = 0;
  while (column < FF_COLUMN_COUNT &&
         (columns[column].table != table || !td_bytes_equal(name, td_bytes_of(columns[column].name))))
    column++;
  return column;
}

static void init_tables(firefox_tables *tables, td_heap *heap) {
  tables->heap = tables->strings.bytes.heap = tables->payloads.bytes.heap = heap;
  /* So that an empty text is not taken for none. */
  td_buffer_room(&tables->strings.bytes, 1);
}

static void end_text(firefox_tables *tables, firefox_texts *texts) {
  TD_PUSH(tables->heap, &texts->ends, texts->bytes.size);
}

static void open_table(firefox_reader *reader, td_bytes name) {
  firefox_table table = 0;
  while (table < FF_STRINGS && !td_bytes_equal(name, td_bytes_of(table_names[table]))) table++;
  if (td_ends_with(name, TD_LITERAL("Allocations")))
    td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "tables of allocations", 1);
  if (table == FF_STRINGS || reader->cursor.tables->whole >> table & 1) {
    td_json_walk_skip(&reader->document.walk, TD_JSON_OBJECT);
  } else {
    reader->cursor = (firefox_cursor){.tables = reader->cursor.tables, .table = table};
  }
}

static void close_table(firefox_cursor *cursor) {
  firefox_tables *tables = cursor->tables;
  for (size_t i = 0; i < FF_MAX_ROW_CELLS; i++) {
    if (cursor->column_at[i]) tables->columns[cursor->column_at[i] - 1] = cursor->by_position[i];
  }
  tables->whole |= 1U << cursor->table;
}

static void open_column(firefox_reader *reader, td_bytes name) {
  firefox_cursor *cursor = &reader->cursor;
  firefox_column column = column_named(cursor->table, name);
  cursor->column = column < FF_COLUMN_COUNT ? &cursor->tables->columns[column] : NULL;
  if (!cursor->column && !td_bytes_equal(name, TD_LITERAL("data")))
    td_json_walk_skip(&reader->document.walk, TD_JSON_ARRAY);
}

/* The value of the cell that `token` starts. An object among markers is packed as it is read. */
TD_INLINE double read_cell(firefox_reader *reader, td_json_token token) {
  firefox_texts *payloads = &reader->cursor.tables->payloads;
  if (token == TD_JSON_NUMBER) return td_json_real(reader->document.file.source.reader.text);
  if (token == TD_JSON_OBJECT && reader->cursor.table == FF_MARKERS) {
    td_json_walk_pack(&reader->document.walk, &payloads->bytes);
    return (double)payloads->ends.count;
  }
  td_json_walk_skip(&reader->document.walk, token);
  return NAN;
}

/* Steps to the next cell of a row. Returns where it goes, or NULL if it is not wanted. */
TD_INLINE double *next_row_cell(firefox_cursor *cursor) {
  uint32_t position = cursor->position++;
  if (position >= FF_MAX_ROW_CELLS || (cursor->has_schema && !cursor->column_at[position])) return NULL;
  firefox_cells *cells = &cursor->by_position[position];
  TD_RESERVE(cursor->tables->heap, cells, cursor->row_count);
  /* Rows can be short, and what they lack is null. */
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room has just been reserved. */
  while (cells->count + 1 < cursor->row_count) cells->at[cells->count++] = NAN;
  return &cells->at[cells->count++];
}

TD_INLINE void open_row(firefox_cursor *cursor) {
  cursor->row_count++;
  cursor->position = 0;
}

/* A number, null or false, up to the comma or bracket behind it; or NULL. */
TD_INLINE const uint8_t *quick_cell(const uint8_t *at, double *cell) {
  *cell = NAN;
  at = *at == 'n'   ? td_quick_text(at, TD_LITERAL("null"))
       : *at == 'f' ? td_quick_text(at, TD_LITERAL("false"))
                    : td_quick_real(at, cell);
  return at && (*at == ',' || *at == ']') ? at : NULL;
}

/* Most of a profile is such cells with no space between them. These two read as many as follow without the
 * tokenizer, from the start of a value. */

static void quick_column(firefox_cursor *cursor, td_json_place *place) {
  double cell;
  for (const uint8_t *end; (end = quick_cell(place->at, &cell));) {
    TD_PUSH(cursor->tables->heap, cursor->column, cell);
    place->is_after_value = *end == ']';
    place->at = end + (*end == ',');
  }
}

static void quick_rows(firefox_cursor *cursor, td_json_place *place) {
  const uint8_t *at = place->at;
  bool is_after_value = false;
  double value;
  for (const uint8_t *end; (end = quick_cell(at, &value));) {
    double *cell = next_row_cell(cursor);
    if (cell) *cell = value;
    at = end + 1;
    if (*end == ',') continue;
    is_after_value = end[1] != ',' || end[2] != '[';
    at = is_after_value ? end : end + 3;
    if (!is_after_value) open_row(cursor);
  }
  place->at = at;
  place->is_after_value = is_after_value;
}

static void open_thread(firefox_reader *reader) {
  td_heap *heap = td_heap_child(reader->heap);
  firefox_thread *thread = TD_NEW(heap, firefox_thread);
  init_tables(&thread->tables, heap);
  thread->process = reader->process;
  reader->cursor.tables = &thread->tables;
  TD_PUSH(reader->heap, &reader->threads, thread);
}

/* Processed profiles have numbers in quotes, and after an exec ids such as "21257.1". */
static td_id id_of(td_sink *sink, td_bytes text) {
  int64_t number;
  return td_json_to_int(text, &number) && number >= 0 && number <= UINT32_MAX
             ? td_number_id(number)
             : td_text_id(td_sink_pinned(sink, text));
}

static void visit_thread(firefox_reader *reader, unsigned spot, td_bytes text) {
  firefox_thread *thread = TD_LAST(&reader->threads);
  if (spot == THREAD_NAME && text.size > 0) thread->name = td_sink_pinned(reader->sink, text);
  if (spot == PROCESS_NAME && text.size > 0) thread->process_name = td_sink_pinned(reader->sink, text);
  if (spot == PID) thread->pid = id_of(reader->sink, text);
  if (spot == TID) thread->tid = id_of(reader->sink, text);
  if (spot == THREAD + TD_JSON_END) thread->is_closed = reader->document.walk.should_pause = true;
  if (spot == WEIGHT_TYPE) {
    thread->weight = td_bytes_equal(text, TD_LITERAL("tracing-ms")) ? FF_WEIGHS_TIME
                     : td_bytes_equal(text, TD_LITERAL("bytes"))    ? FF_WEIGHS_BYTES
                                                                    : FF_WEIGHS_SAMPLES;
  }
}

static TD_NOINLINE void visit_structure(firefox_reader *reader, unsigned spot) {
  const td_json_reader *json = &reader->document.file.source.reader;
  firefox_cursor *cursor = &reader->cursor;
  switch (spot) {
    case PROCESS:
      TD_PUSH(reader->heap, &reader->processes, (firefox_process){.parent = reader->process});
      reader->process = (uint32_t)reader->processes.count - 1;
      break;
    case PROCESS + TD_JSON_END:
      reader->process = reader->processes.at[reader->process].parent;
      break;
    case META:
    case LIBRARY:
      reader->meta.size = 0;
      td_json_walk_pack(&reader->document.walk, &reader->meta);
      break;
    case META + TD_JSON_END:
      td_firefox_take_meta(reader);
      break;
    case LIBRARY + TD_JSON_END:
      td_firefox_take_library(reader);
      break;
    case SHARED:
      cursor->tables = &reader->shared;
      break;
    case SHARED + TD_JSON_END:
      reader->has_shared = true;
      break;
    case COUNTER:
      td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "counters", 1);
      break;
    case THREAD:
      open_thread(reader);
      break;
    case WEIGHT_TYPE:
      if (cursor->table == FF_SAMPLES && cursor->tables != &reader->shared)
        visit_thread(reader, spot, json->text);
      break;
    case THREAD_NAME:
    case PROCESS_NAME:
    case PID:
    case TID:
    case THREAD + TD_JSON_END:
      visit_thread(reader, spot, json->text);
      break;
    case STRINGS + TD_JSON_END:
      cursor->tables->whole |= 1U << FF_STRINGS;
      break;
    case TABLE:
      open_table(reader, json->key);
      break;
    case TABLE + TD_JSON_END:
      close_table(cursor);
      break;
    case POSITION: {
      uint32_t position = td_index_of(td_json_real(json->text));
      firefox_column column = column_named(cursor->table, json->key);
      if (position < FF_MAX_ROW_CELLS && column < FF_COLUMN_COUNT)
        cursor->column_at[position] = (uint8_t)(column + 1);
      break;
    }
    case SCHEMA + TD_JSON_END:
      cursor->has_schema = true;
      break;
    case COLUMN:
      open_column(reader, json->key);
      if (cursor->column) quick_column(cursor, &reader->document.file.source.reader.place);
      break;
    default:
      break;
  }
}

static void visit(void *state, unsigned spot, td_json_token token) {
  firefox_reader *reader = state;
  firefox_cursor *cursor = &reader->cursor;
  switch (spot) {
    case ROW:
      open_row(cursor);
      quick_rows(cursor, &reader->document.file.source.reader.place);
      break;
    case ROW + TD_JSON_END:
      break;
    case ROW_CELL: {
      double *cell = next_row_cell(cursor);
      if (cell) *cell = read_cell(reader, token);
      if (!cell) td_json_walk_skip(&reader->document.walk, token);
      break;
    }
    case CELL: {
      double cell = read_cell(reader, token);
      if (cursor->column) TD_PUSH(cursor->tables->heap, cursor->column, cell);
      break;
    }
    case ROW_CELL + TD_JSON_END:
    case CELL + TD_JSON_END:
      end_text(cursor->tables, &cursor->tables->payloads);
      break;
    case STRING:
      if (token == TD_JSON_STRING)
        td_buffer_put(&cursor->tables->strings.bytes, reader->document.file.source.reader.text);
      end_text(cursor->tables, &cursor->tables->strings);
      break;
    default:
      visit_structure(reader, spot);
      break;
  }
}

static void *open_firefox(const td_format_context *context) {
  static const td_json_shape shape = {rules, visit, td_firefox_give};
  td_heap *heap = context->heap;
  firefox_reader *reader = TD_NEW(heap, firefox_reader);
  td_json_document_open(&reader->document, context, &shape);
  reader->heap = reader->scratch.heap = reader->meta.heap = reader->string_fields.heap = reader->tree.heap =
      heap;
  reader->sink = context->sink;
  init_tables(&reader->shared, heap);
  td_sink_prefer_samples(reader->sink);
  *td_samples_traits(td_sink_samples(reader->sink)) =
      (td_sample_traits){.period_ns = TD_MEDIAN_PERIOD, .offers_time = true};
  return reader;
}

static td_sniff sniff_firefox(const td_head *head) {
  return td_json_sniff(head, TD_FIREFOX_PROFILE);
}

const td_format td_firefox_format = {.name = "firefox",
                                     .title = "Firefox Profiler",
                                     .file_names = ".json .json.gz",
                                     .is_sampled = true,
                                     .has_loose_slices = true,
                                     .sniff = sniff_firefox,
                                     .open = open_firefox,
                                     .read = td_json_document_read};
