/* One profile of V8: of the CPU or of the heap, in a file of its own or in pieces inside Trace Event JSON.
 * Its members come in any order, so it is collected first and then turned into samples. */
#ifndef TD_FORMATS_V8_PROFILE_H
#define TD_FORMATS_V8_PROFILE_H

#include "formats/json/frame_tree.h"
#include "syntax/json_walk.h"

/* A node's id and that of its parent or child, which need not be known yet. */
typedef struct v8_link {
  uint64_t id;
  uint32_t node;
  bool is_to_parent;
} v8_link;

typedef struct v8_profile {
  td_frame_tree tree;
  TD_VECTOR(double) amounts; /* By node: its hits or its bytes. */
  TD_VECTOR(v8_link) links;
  TD_VECTOR(uint64_t) samples; /* The id of each one's node. */
  TD_VECTOR(int64_t) times;    /* In nanoseconds: each since the one before, until td_v8_settle_times. */
  int64_t start;
  int64_t end;
  bool has_samples; /* Even an empty list. */
  bool is_heap;
  bool is_nested;      /* The old form, whose `start` and `end` are in seconds. */
  bool has_timestamps; /* In place of deltas. */
  bool is_from_inspector;
} v8_profile;

/* A node whose members are being read. */
typedef struct v8_open_node {
  uint32_t index;
  td_string name;
  td_string url;
  double line;
  bool has_call_frame;
} v8_open_node;

/* The state for td_v8_visit, which adds to `profile`. */
typedef struct v8_reader {
  td_heap *heap;
  td_json_walk *walk;
  v8_profile *profile;
  TD_VECTOR(v8_open_node) open;
  td_string anonymous;
  td_string root;
  td_string last_url;
  uint64_t line_counts;
  uint64_t broken_samples;
} v8_reader;

/* For a profile, and for a trace event that holds a piece of one. */
extern const td_json_rule td_v8_rules[];
td_json_visitor td_v8_visit;

void td_v8_reader_init(v8_reader *reader, td_heap *heap, td_json_walk *walk);

/* For a file that ends inside nodes. Those that have no name yet break their stacks. */
void td_v8_close_cut_nodes(v8_reader *reader);

/* Makes `times` the time of each sample, or leaves it empty if they have none. */
void td_v8_settle_times(v8_profile *profile);

/* The times of the first and the last sample of a profile whose times are settled. It has to have some. */
typedef struct v8_extent {
  int64_t first;
  int64_t last;
} v8_extent;

v8_extent td_v8_extent(const v8_profile *profile);

/* Adds the samples of a profile whose times are settled. */
void td_v8_add_samples(v8_reader *reader, v8_profile *profile, uint32_t thread);

/* Names the frames of the samples that were added, and tells what was lost. */
void td_v8_finish(v8_reader *reader);

/* A node's hits are one sample that stands for many. So this column counts samples, also those of other kinds
 * in the same recording. */
#define TD_V8_COUNT_COLUMN 0

#endif
