/* What a format has to provide. Each lives in a folder of its own, and defines `td_<folder>_format`.
 *
 * A format never sees chunks. Its input is a window onto the file, already decompressed: it takes whole
 * records off the front, and waits when the next is not all there. The window keeps what was not taken. */
#ifndef TD_FORMATS_FORMAT_H
#define TD_FORMATS_FORMAT_H

#include "model/sink.h"

/* The start of a file. It grows from TD_FIRST_HEAD_BYTES to TD_LAST_HEAD_BYTES in fixed steps, for as long as
 * no format is certain and one needs more. A format that has said no is not asked again. */
#define TD_FIRST_HEAD_BYTES 64
#define TD_LAST_HEAD_BYTES 65536

typedef struct td_head {
  td_bytes bytes;    /* TD_PADDING zeros follow them. */
  bool is_whole;     /* They are all of the file. */
  bool is_last;      /* No longer head follows, so needing more is as good as no. */
  bool is_asked_for; /* The caller has named this format, so it may take what it would not claim. */
  td_heap *heap;     /* For scratch. */
} td_head;

/* Of those that find a file possible, a binary format goes before a text format. */
typedef enum td_sniff { TD_SNIFF_NO, TD_SNIFF_NEED_MORE, TD_SNIFF_POSSIBLE, TD_SNIFF_CERTAIN } td_sniff;

TD_INLINE td_sniff td_certain_if(bool has_signature) {
  return has_signature ? TD_SNIFF_CERTAIN : TD_SNIFF_NO;
}

typedef enum td_step {
  TD_STEP_WAIT,  /* It needs more input. Return this through td_input_wait. */
  TD_STEP_YIELD, /* The sink is full, or it has worked for long. It is called again. */
  TD_STEP_DONE   /* The rest of the input is ignored. Slices that are still open end with the recording. */
} td_step;

typedef struct td_input td_input;

typedef struct td_input_set {
  td_input *inputs;
  uint32_t count;
  td_input *awaited;
  td_sink *sink;
  TD_VECTOR(const char *) recording_paths; /* Those of the current one. */
} td_input_set;

struct td_input {
  /* The window. Advance `at` past what is read. Between two calls of `read` the window may move, so keep
   * offsets and not pointers. TD_PADDING bytes behind `end` can be read, and are 0. */
  const uint8_t *at;
  const uint8_t *end;
  bool is_last; /* Nothing follows the window, and waiting is no longer allowed. */
  /* A wrapper is damaged behind the window, and the next wait warns of that. Read what was put off before
   * then, or the order of the warnings depends on the chunks. */
  bool is_breaking_off;

  const char *path;
  bool is_claimed; /* See td_format.claim. */
  bool is_taken;   /* Its turn has come. */

  td_input_set *set;
  uint64_t end_offset; /* The offset of `end` in the file. */
  size_t wanted_size;
  struct td_feed *feed;
};

TD_INLINE size_t td_input_size(const td_input *input) {
  return (size_t)(input->end - input->at);
}

/* The offset in the file of a position in the window. */
TD_INLINE int64_t td_input_offset(const td_input *input, const uint8_t *at) {
  return (int64_t)(input->end_offset - (uint64_t)(input->end - at));
}

/* Asks to be called again once the window is larger, or is the last. A large window has to grow by a share
 * of its size, so trying a long record again and again is not quadratic. */
td_step td_input_wait(td_input *input);

/* The same, for a format that knows the size that the window needs. */
td_step td_input_wait_for(td_input *input, uint64_t size);

/* For a record of unknown size at `input->at` that is not all there: waits, or fails if the file has ended.
 * `what` completes "the file ends inside ...". */
td_step td_input_wait_inside(td_input *input, const char *what);

/* Frees the window of an input that is no longer needed, and drops bytes that come later. Never wait on it
 * again. */
void td_input_close(td_input *input);

/* Lists a claimed input among the paths of the current recording. */
void td_input_join_recording(const td_input *input);

/* Reports a problem and goes on; repeats of the same `format` in the same file are dropped. Unless the code
 * is TD_CODE_NOTICE, the warning becomes the error of a trace that gives no event. */
TD_PRINTF(4) void td_input_warn(const td_input *input, td_code code, int64_t offset, const char *format, ...);

/* Reports a problem likewise, and gives up on all that the current `open` was for. The events so far are
 * kept. td_fail does the same, at the front of the window. */
TD_PRINTF(4)
_Noreturn void td_input_fail(const td_input *input, td_code code, int64_t offset, const char *format, ...);

typedef struct td_format_context {
  td_heap *heap; /* Destroyed once the format is done, so it needs no clean-up of its own. */
  td_sink *sink;
  td_input *input; /* The file that was sniffed, or the first that was claimed. */
  td_bytes spans;
  bool is_claimed;    /* Opened through `claim`, for all the inputs that it marked. */
  bool is_last_input; /* No other format instance follows. */
} td_format_context;

/* What a filter may assume about the times of one trace. */
typedef enum td_time_order {
  TD_TIMES_UNORDERED,   /* The earliest event can come last. */
  TD_TIMES_START_FIRST, /* The first time given to the sink is the trace's start. */
  TD_TIMES_ASCENDING    /* Also, events reach the sink as they begin, so reading can stop at any time. */
} td_time_order;

/* "run/trace" for "run/trace.12.log" and ".log"; nothing if the path does not end in that way. */
td_bytes td_path_before_number(td_bytes path, td_bytes ending);

/* The only description of a format. Help texts, the landing page and messages are made from these. */
typedef struct td_format {
  const char *name;       /* That of its folder. */
  const char *title;      /* Such as "VizTracer CVF". */
  const char *file_names; /* The usual ones, for people: ".cpuprofile .heapprofile". */
  bool is_text;           /* It has no signature, and is sniffed last. */
  bool is_sampled;        /* It is a sampling profiler's, and not a tracer's. */
  bool has_loose_slices;  /* It does not record nesting, so they show only once all is read. */
  bool states_zero_late;  /* td_sink_state_zero can come behind its events. */
  bool is_tracy_native;   /* Its metadata has the facts of Tracy's handshake. */

  td_sniff (*sniff)(const td_head *head);
  /* Optional. Files whose paths give the same text, if any, are parts of one recording. */
  td_bytes (*part_of)(td_bytes path);
  /* Optional, for formats whose files only make sense together. Sets `is_claimed` on its own, by their
   * paths. It then reads them in any order, as they are and without sniffing. */
  void (*claim)(td_heap *heap, td_input_set *set);
  /* Optional, where the claimed inputs can be several recordings. It has to be right from the first event on.
   * If it is true after TD_STEP_DONE, the next call of `read` is for a new recording. */
  bool (*has_more_recordings)(const void *state);
  /* Optional, for formats that use span rules. Fails if they are not valid. */
  void (*check_spans)(td_heap *heap, td_sink *sink, td_bytes spans);
  void *(*open)(const td_format_context *context);
  td_step (*read)(void *state);
  /* Optional. Comes in place of the next `read` if the caller wants no more, to finish a member of extras or
   * to bind samples. */
  void (*stop)(void *state);
  td_time_order time_order;
  bool names_threads_first; /* A thread has its final name before its first event. */
} td_format;

#endif
