/* A batch is some thousands of Trace Event records, stored as columns. */
#ifndef TRACEDROP_BATCH_H
#define TRACEDROP_BATCH_H

#include <tracedrop/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Stands for a text within one batch. 0 means absent, which is not the same as empty. */
typedef uint32_t td_string;

typedef enum td_track_kind {
  TD_TRACK_PROCESS, /* Events with no thread: counters, frame marks. */
  TD_TRACK_THREAD,
  /* Async spans of one process: those of a track that the file names, or under TD_ORDER_NESTED of a category.
   */
  TD_TRACK_ASYNC
} td_track_kind;

/* A pid or tid. Trace Event JSON may give it as text, or leave it out. */
typedef struct td_id {
  bool present;
  td_string text; /* Where not 0, this is the id, and `number` is a stand-in. */
  int64_t number;
} td_id;

/* Where events happen. A track keeps its index for the whole trace; its name can come or change late. */
typedef struct td_track {
  td_track_kind kind;
  td_id pid;
  td_id tid;
  td_string name;
  uint32_t process; /* The TD_TRACK_PROCESS track of the same pid. */
  /* This track's own index; or, for slices that overlap those of another track without nesting, that
   * track's. Such a spill track has the same kind, pid and tid, and no name of its own. */
  uint32_t base;
  uint32_t recording; /* An index into td_info's `recordings`. */
} td_track;

#define TD_NO_COLOR UINT32_MAX

/* A place in the traced program's source. Records show it as `args.file` and `args.line`. */
typedef struct td_site {
  td_string file;
  uint32_t line;        /* 0 when unknown. */
  uint32_t color;       /* 0xRRGGBB, or TD_NO_COLOR. */
  bool has_stock_color; /* The producer gives this colour to everything, so it tells nothing. */
} td_site;

enum {
  TD_ROW_NO_TS = 1,       /* The record has no time, and its `ts` is 0. */
  TD_ROW_NO_DUR = 2,      /* An 'X' record that came without a duration. Its `dur` is 0. */
  TD_ROW_EMPTY_ARGS = 4,  /* The record has an "args" object even if nothing is in it. */
  TD_ROW_IN_SPAN = 8,     /* An instant that begins or ends a derived span. */
  TD_ROW_UNFINISHED = 16, /* A slice whose end was not recorded. It lasts as long as it can have. */
  TD_ROW_STEPS_BACK = 32  /* An 'X' whose `depth` its times belie, since the clock has stepped back. */
};

typedef struct td_tables td_tables;

/* Each column has `length` entries. Times are nanoseconds from td_info's `origin_ns`. */
typedef struct td_batch {
  uint32_t length;
  uint8_t *ph;    /* The Trace Event phase, such as 'X' or 'i'; 0 where the input gave none. */
  uint8_t *flags; /* TD_ROW_ values. */
  int64_t *ts;
  int64_t *dur;
  uint32_t *track;
  int32_t *depth; /* The number of slices around this one, or -1 where unknown. */
  td_string *name;
  td_string *cat;
  uint32_t *site;        /* 0 for none. */
  uint32_t *args_offset; /* `length` + 1 offsets into `args`. Use td_batch_args. */
  const uint8_t *args;

  /* The next piece of the input's other top-level JSON members, such as "file_info". Joined, the pieces
   * of all batches read `,"key":value,"key":value`. */
  td_bytes extras;
  bool events_are_over; /* Later batches hold nothing but extras. */

  const td_tables *tables;
  /* For the library's own writers: the samples behind the slices of sample tracks. */
  const struct td_sample *samples;
  uint32_t sample_count;
} td_batch;

td_bytes td_batch_string(const td_batch *batch, td_string string);
td_bytes td_batch_args(const td_batch *batch, uint32_t row); /* Read them with args.h. */
const td_site *td_batch_site(const td_batch *batch, uint32_t site);
const td_track *td_batch_track(const td_batch *batch, uint32_t track);
uint32_t td_batch_track_count(const td_batch *batch);

#ifdef __cplusplus
}
#endif

#endif
