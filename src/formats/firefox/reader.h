/* What the parts of the Firefox decoder share.
 *
 * A Gecko profile has its tables as rows, and a processed one as columns. Both are collected as columns of
 * numbers. A thread's samples and markers come before the tables and strings that explain them, so it is held
 * until those are whole, and then given to the sink and freed. */
#ifndef TD_FORMATS_FIREFOX_READER_H
#define TD_FORMATS_FIREFOX_READER_H

#include "formats/json/frame_tree.h"
#include "model/clock.h"
#include "syntax/json_document.h"
#include "syntax/json_number.h"

typedef enum firefox_table {
  FF_SAMPLES,
  FF_MARKERS,
  FF_STACKS,
  FF_FRAMES,
  FF_FUNCTIONS,
  FF_RESOURCES,
  FF_SOURCES,
  FF_STRINGS
} firefox_table;

typedef enum firefox_column {
  FF_SAMPLE_STACK,
  FF_SAMPLE_TIME,
  FF_SAMPLE_DELTA,
  FF_SAMPLE_WEIGHT,
  FF_SAMPLE_CPU,
  FF_MARKER_NAME,
  FF_MARKER_START,
  FF_MARKER_END,
  FF_MARKER_PHASE,
  FF_MARKER_CATEGORY,
  FF_MARKER_DATA,
  FF_STACK_PREFIX,
  FF_STACK_PREFIX_OFFSET,
  FF_STACK_FRAME,
  FF_FRAME_LOCATION,
  FF_FRAME_FUNCTION,
  FF_FRAME_LINE,
  FF_FRAME_ADDRESS,
  FF_FRAME_LIBRARY,
  FF_FUNCTION_NAME,
  FF_FUNCTION_FILE,
  FF_FUNCTION_SOURCE,
  FF_FUNCTION_LINE,
  FF_FUNCTION_RESOURCE,
  FF_RESOURCE_NAME,
  FF_RESOURCE_LIBRARY,
  FF_SOURCE_FILE,
  FF_COLUMN_COUNT
} firefox_column;

/* NaN stands for null. A marker's data is the index of its packed args. */
typedef TD_VECTOR(double) firefox_cells;

/* Texts, or packed args, one behind the other. */
typedef struct firefox_texts {
  td_buffer bytes;
  TD_VECTOR(size_t) ends;
} firefox_texts;

/* Those of a thread, or those that all threads share. */
typedef struct firefox_tables {
  td_heap *heap;
  firefox_cells columns[FF_COLUMN_COUNT];
  firefox_texts strings;
  firefox_texts payloads;
  unsigned whole; /* A bit for each firefox_table that has been read to its end. */
} firefox_tables;

typedef enum firefox_weight { FF_WEIGHS_SAMPLES, FF_WEIGHS_TIME, FF_WEIGHS_BYTES } firefox_weight;

typedef struct firefox_thread {
  firefox_tables tables;
  uint32_t process; /* An index into `processes`. */
  td_id pid;
  td_id tid;
  td_string name;
  td_string process_name;
  firefox_weight weight;
  bool is_closed;
} firefox_thread;

/* Only a Gecko profile says where it was mapped. */
typedef struct firefox_library {
  uint32_t module;
  uint64_t start;
  uint64_t end;
  uint64_t offset;
} firefox_library;

/* The profile itself is the first. Only Gecko profiles have more. */
typedef struct firefox_process {
  uint32_t parent;
  bool has_meta;
  int64_t start; /* In nanoseconds since 1970. */
  TD_VECTOR(firefox_library) libraries;
} firefox_process;

#define FF_MAX_ROW_CELLS 16

/* The table that is being read. */
typedef struct firefox_cursor {
  firefox_tables *tables;
  firefox_table table;
  firefox_cells *column; /* NULL if its cells are not wanted. */
  /* For rows, whose schema can come behind them. */
  firefox_cells by_position[FF_MAX_ROW_CELLS];
  uint8_t column_at[FF_MAX_ROW_CELLS]; /* Plus 1. */
  bool has_schema;
  size_t row_count;
  uint32_t position;
} firefox_cursor;

/* The markers of the thread that is being given. */
typedef struct firefox_markers {
  uint32_t next;
  uint32_t next_unended;
  td_map open_by_name; /* To the latest start that is open, plus 1. */
  uint32_t *below; /* By marker: for an open start, the one of its name that was open before it, plus 1. */
  td_buffer args[2];
} firefox_markers;

typedef struct firefox_reader {
  td_json_document document;
  td_heap *heap;
  td_sink *sink;
  firefox_cursor cursor;
  firefox_tables shared;
  bool has_shared;
  TD_VECTOR(firefox_process) processes;
  uint32_t process; /* The one that is being read. */
  TD_VECTOR(firefox_thread *) threads;

  td_buffer scratch;
  td_buffer meta;         /* Or a library. */
  double ns_per_cpu_unit; /* 0 if the unit is no time. */
  TD_VECTOR(td_string) categories;
  /* Has the hashes of a marker type and of each key whose value is an index into the strings; and then the
   * type with 0. */
  td_map string_fields;

  size_t given_threads;
  firefox_thread *thread; /* The one that is being given. */
  uint32_t track;
  int64_t offset; /* Of its process's clock. */
  int64_t thread_end;
  firefox_markers markers;
  td_frame_tree tree;
  const firefox_tables *tree_tables; /* Those that `tree` is made from, while it has stacks to bind. */
  uint32_t tree_process;
  bool has_named_column[FF_WEIGHS_BYTES + 2];
  bool has_interval;
  uint64_t broken_samples;
  uint64_t broken_markers;
  uint64_t marker_stacks;
} firefox_reader;

TD_INLINE double td_firefox_cell(const firefox_tables *tables, firefox_column column, size_t row) {
  return row < tables->columns[column].count ? tables->columns[column].at[row] : NAN;
}

/* `data` is NULL if there is no such text. */
TD_INLINE td_bytes td_firefox_text(const firefox_texts *texts, uint32_t index) {
  if (index >= texts->ends.count) return (td_bytes){0};
  size_t start = index > 0 ? texts->ends.at[index - 1] : 0;
  return (td_bytes){texts->bytes.data + start, texts->ends.at[index] - start};
}

/* The thread's own tables if they have this one, and otherwise the shared ones. */
TD_INLINE const firefox_tables *td_firefox_home(const firefox_reader *reader, const firefox_tables *own,
                                                firefox_table table) {
  return own->whole >> table & 1 ? own : &reader->shared;
}

TD_INLINE td_bytes td_firefox_string(const firefox_reader *reader, const firefox_tables *own, double index) {
  return td_firefox_text(&td_firefox_home(reader, own, FF_STRINGS)->strings, td_index_of(index));
}

/* A time of the thread that is being given. */
TD_INLINE int64_t td_firefox_time(const firefox_reader *reader, double milliseconds) {
  return td_clamp_time(reader->offset + td_time_from_double(nearbyint(milliseconds * 1e6)));
}

/* Takes in `meta`, which is that of the process being read. */
void td_firefox_take_meta(firefox_reader *reader);

/* Likewise, where `meta` holds one of its libraries. */
void td_firefox_take_library(firefox_reader *reader);

/* The name and the site of a frame, as a td_key_namer for the rows of `tree_tables`. */
td_key_namer td_firefox_name_frame;

/* Returns false if the sink filled up first. */
bool td_firefox_give_markers(firefox_reader *reader);

/* See td_json_shape. */
bool td_firefox_give(void *state);

#endif
