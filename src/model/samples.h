/* The samples of a recording, for every format that has them.
 *
 * A format builds stacks from frames that it knows by keys of its own, adds samples with their values, and
 * names the keys once it can, which for most is at the end:
 *
 *   td_samples *samples = td_sink_samples(sink);
 *   uint32_t node = TD_EMPTY_STACK;
 *   for (each frame, outermost first) node = td_samples_child(samples, node, key);
 *   td_samples_weigh(samples, td_samples_add_untimed(samples, thread, node, args), column, amount);
 *   ...
 *   td_samples_name_column(samples, column, name, unit);
 *   td_samples_bind(samples, name_key, reader);      // name_key calls td_samples_name_frame
 *
 * When the recording ends, the samples go out weighed by the chosen value, and with them as slices: each run
 * of a frame is one. Stacks that were never bound are lost, so a format that meets damage warns, binds, and
 * returns TD_STEP_DONE; it does not fail. */
#ifndef TD_MODEL_SAMPLES_H
#define TD_MODEL_SAMPLES_H

#include "model/sink.h"

#define TD_EMPTY_STACK 0

/* In place of a duration: the sample lasts until the next one of its thread. See `period_ns`. */
#define TD_UNTIL_NEXT (-1)
#define TD_MEDIAN_PERIOD (-1)

/* Set these any time before the recording ends. */
typedef struct td_sample_traits {
  /* The usual time between samples, or TD_MEDIAN_PERIOD. A sample that is not followed by another in about
   * that time lasts one period, and the thread is idle after it. With 0 it is never idle. */
  int64_t period_ns;
  const char *default_value;  /* The name of a column, or "time". NULL: "samples". */
  const char *count_value;    /* The name of a column that counts the samples, if that is not "samples". */
  bool offers_time;           /* How long samples last is a value, "time", unless the recording has slices. */
  bool has_threads_to_itself; /* They have no other slices, so samples need no tracks beside them. */
  bool is_uncategorized;      /* The slices do not get the category "sample". */
  int64_t line_unit_ns;       /* If not 0, each slice has "lines": its time on each line, in this unit. */
} td_sample_traits;

/* Those of the current recording. Its parts share them. */
td_samples *td_sink_samples(td_sink *sink);
td_sample_traits *td_samples_traits(td_samples *samples);

/* For a sampling profiler that has slices too, before the first: its samples stay the default value. */
void td_sink_prefer_samples(td_sink *sink);

/* The stack of `parent` and one more frame. Nodes are valid until the next td_samples_bind. */
uint32_t td_samples_child(td_samples *samples, uint32_t parent, uint64_t key);

/* A whole stack at once, from keys that run from the innermost frame outwards. */
uint32_t td_samples_stack(td_samples *samples, const uint64_t *keys, size_t count);

/* As td_samples_child, but without looking for an equal one, for a file that has a tree already. */
uint32_t td_samples_new_child(td_samples *samples, uint32_t parent, uint64_t key);

/* These return the sample's index. `args` are packed, mostly empty, and show on its innermost slice. Times
 * may come in any order. Samples without one are added up as they come, and can share an index. */
uint32_t td_samples_add(td_samples *samples, uint32_t thread, uint32_t node, int64_t ts, int64_t dur,
                        td_bytes args);
uint32_t td_samples_add_untimed(td_samples *samples, uint32_t thread, uint32_t node, td_bytes args);

/* Adds to one of a sample's values. Columns are numbered from 0, and below TD_MAX_COLUMNS. */
#define TD_MAX_COLUMNS 256
void td_samples_weigh(td_samples *samples, uint32_t sample, uint32_t column, double amount);

/* Makes a column a value. Units of time, from "nanoseconds" to "seconds", are scaled to the first. A column
 * called "samples" takes the place of their number. Returns the name, as a text that lasts. */
const char *td_samples_name_column(td_samples *samples, uint32_t column, td_bytes name, td_bytes unit);

/* For a format whose args refer to tables that come later. It adds samples with any bytes of its own as their
 * args, and has each distinct one turned into packed args before it binds them. */
typedef void td_args_translator(void *context, td_bytes own, td_buffer *args);
void td_samples_translate_args(td_samples *samples, td_args_translator *translator, void *context);

typedef struct td_frame_name {
  td_string name;
  uint32_t site;     /* Where the function is defined. */
  int32_t line;      /* The one that ran; 0 where unknown. */
  uint32_t identity; /* See td_path_frame. */
} td_frame_name;

/* Says what a key stands for, by calling td_samples_name_frame: once; or for each inlined call, outermost
 * first; or not at all, which leaves the frame out. */
typedef void td_key_namer(void *context, td_samples *samples, uint64_t key);
void td_samples_name_frame(td_samples *samples, td_frame_name name);

/* Has each key named that was used since the last call. After it, the same keys can mean other frames. */
void td_samples_bind(td_samples *samples, td_key_namer *namer, void *context);

/* For the decoder, at the end of each recording, with samples or not: decides on its value, and gives its
 * samples to the sink. Returns false if the batch filled up first. */
bool td_sink_finish_samples(td_sink *sink);
void td_sink_drop_samples(td_sink *sink);

#endif
