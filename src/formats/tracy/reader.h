/* What the sections of a .tracy file share. A capture is a dump of the profiler's memory, so events refer to
 * tables that came earlier, and sometimes to ones that come later. */
#ifndef TD_FORMATS_TRACY_READER_H
#define TD_FORMATS_TRACY_READER_H

#include "formats/tracy/body.h"
#include "formats/tracy/pages.h"
#include "formats/tracy/steps.h"
#include "formats/tracy/versions.h"
#include "model/nesting.h"
#include "model/samples.h"

/* The ways to name a string: its number plus 1, and a number or a key with flags that say which. */
enum { TRACY_INDEX_SIZE = 3, TRACY_REF_SIZE = 9 };
enum { TRACY_VERSION_SIZE = 8, TRACY_CRASH_SIZE = 28, TRACY_SAMPLE_SIZE = 11, TRACY_FRAME_SIZE = 12 };

/* What Tracy shows for a name that the program never sent. */
#define TRACY_UNKNOWN TD_LITERAL("???")

typedef struct tracy_alias {
  uint64_t key;
  uint64_t id;
  uint32_t kind;
} tracy_alias;

typedef struct tracy_strings {
  uint64_t id;         /* Of the string that is being read. */
  tracy_pages entries; /* Each a u64 id, a u32 size and the text. */
  const uint8_t **by_number;
  TD_VECTOR(tracy_alias) aliases;
  td_map by_key; /* From a kind and a key to the string's number plus 1. */
} tracy_strings;

typedef struct tracy_locations {
  td_buffer records;
  td_map by_key;               /* To the number of a record plus 1, as the next two. */
  TD_VECTOR(uint32_t) fixed;   /* Those that were compiled into the program. */
  TD_VECTOR(uint32_t) dynamic; /* Those that it made while running. */
  td_label *labels;            /* By the 16 bits that events give. Filled on first use. */
} tracy_locations;

typedef struct tracy_frame_set {
  uint64_t key;
  bool is_continuous;
  size_t end; /* In `times`. */
} tracy_frame_set;

typedef struct tracy_user_section {
  int64_t start;
  int64_t end;
  uint32_t text;
  uint16_t category;
} tracy_user_section;

/* What comes before the strings that name it. */
typedef struct tracy_early {
  uint8_t crash[TRACY_CRASH_SIZE];
  TD_VECTOR(tracy_frame_set) sets;
  TD_VECTOR(int64_t) times; /* One for a continuous frame, and two for another. */
  TD_VECTOR(tracy_user_section) sections;
  td_map category_names;
  uint16_t category;

  /* While they go to the sink. */
  tracy_frame_set set;
  size_t next_set;
  size_t next_time;
  size_t next_section;
} tracy_early;

typedef struct tracy_messages {
  tracy_pages list;
  uint32_t *slots; /* A hash table from the id to the place in the list plus 1. */
  size_t slot_mask;
} tracy_messages;

typedef struct tracy_gpu_zone {
  int64_t start;
  int64_t end; /* Negative until it is known. */
  uint64_t children_left;
  uint32_t parent;
  td_string name;
  uint32_t site;
} tracy_gpu_zone;

typedef struct tracy_gpu {
  uint32_t context_count;
  td_buffer context_name;
  TD_VECTOR(tracy_gpu_zone) tree; /* The list itself, then one top-level zone and all that is in it. */
  uint32_t top;
  uint32_t next_to_add; /* Not 0 while the tree goes to the sink. */
  bool is_cut;
} tracy_gpu;

enum { TRACY_WAIT, TRACY_HOLD, TRACY_SHARED_WAIT, TRACY_SHARED_HOLD, TRACY_LOCK_STATES };

typedef struct tracy_lock_user {
  uint32_t track;
  uint64_t depth[TRACY_LOCK_STATES]; /* Above 1 for a recursive lock. */
  int64_t since[TRACY_LOCK_STATES];
} tracy_lock_user;

typedef struct tracy_lock {
  uint32_t id;
  uint32_t site;
  td_string names[TRACY_LOCK_STATES];
  int64_t end;
  TD_VECTOR(tracy_lock_user) users;
  uint8_t last_holder;
} tracy_lock;

typedef struct tracy_change {
  int64_t time;
  uint64_t size;
} tracy_change;

typedef struct tracy_pool {
  uint64_t in_use;
  uint64_t size; /* Of the allocation that was just read. */
  int64_t lifetime;
  TD_VECTOR(tracy_change) frees; /* Those still to come, as a binary heap by time. */
} tracy_pool;

typedef struct tracy_sampling {
  int64_t period_ns;
  tracy_pages held;
  td_map switch_times; /* Has the time and the track of each sample that was taken at a context switch. */
  TD_VECTOR(uint32_t) nodes; /* By the number of a stack. */
  uint64_t stack_count;
  uint64_t stackless_count;
  uint8_t frame[TRACY_FRAME_SIZE]; /* The one whose calls come next. */
  TD_VECTOR(td_frame_name) calls;  /* Those of each frame, outermost first, and then one without a name. */
  td_map calls_by_id;              /* To the first, plus 1. */
} tracy_sampling;

typedef struct tracy_loop {
  const tracy_step *start;
  uint64_t left;
} tracy_loop;

#define TRACY_MAX_LOOPS 8

struct tracy_reader {
  td_heap *heap;
  td_sink *sink;
  tracy_body body;
  struct tracy_trial *trial; /* Until it is over. */
  bool has_surplus;          /* Bytes follow the last section. */

  size_t section;
  const tracy_step *step;
  uint64_t count; /* See tracy_op. */
  tracy_loop loops[TRACY_MAX_LOOPS];
  size_t loop_count;

  uint32_t version;
  int64_t pid;
  int64_t last_time;
  bool is_on_demand;
  uint64_t span_count;

  /* Of the list that is being read. */
  int64_t time;
  uint32_t track;
  td_stack *stack;
  td_label label;
  uint8_t plot_type;
  td_buffer text; /* For putting names together. */

  tracy_strings strings;
  tracy_locations locations;
  tracy_early early;
  tracy_messages messages;
  tracy_pages extras;
  TD_VECTOR(uint32_t) zones_left; /* For each open zone, those that follow it in its list. */
  tracy_gpu gpu;
  tracy_lock lock;
  tracy_pool pool;
  tracy_sampling sampling;
};

extern const tracy_step td_tracy_header[], td_tracy_crash_and_frames[], td_tracy_strings[],
    td_tracy_early_events[], td_tracy_locations[], td_tracy_locks[], td_tracy_messages[], td_tracy_threads[],
    td_tracy_gpu[], td_tracy_plots[], td_tracy_memory[], td_tracy_call_stacks[];

tracy_reader *td_tracy_reader_new(td_heap *heap, td_sink *sink, td_input *input);
td_step td_tracy_read(tracy_reader *reader);

/* From the first bytes of the body; 0 if they lack the signature. */
uint32_t td_tracy_version(const uint8_t *record);
_Noreturn void td_tracy_refuse_version(const td_input *input, uint32_t version, const char *more);

/* Gives up on the rest of the file: past one wrong value, nothing tells where a record starts. */
_Noreturn void td_tracy_fail(tracy_reader *reader, const char *cause);

/* Adds the difference at `at` to the list's running time, and returns that. */
int64_t td_tracy_advance_time(tracy_reader *reader, const uint8_t *at);

/* A negative end means that the capture stopped first. */
TD_INLINE int64_t tracy_end_time(const tracy_reader *reader, int64_t end) {
  return end < 0 ? reader->last_time : end;
}

TD_INLINE uint8_t tracy_end_flags(int64_t end) {
  return end < 0 ? TD_ROW_UNFINISHED : 0;
}

TD_INLINE uint32_t tracy_load_u24(const uint8_t *at) {
  return td_load_u16(at) | (uint32_t)at[2] << 16;
}

/* Tracy stores red in the lowest byte. */
TD_INLINE uint32_t tracy_load_color(const uint8_t *at) {
  return (uint32_t)at[0] << 16 | (uint32_t)at[1] << 8 | at[2];
}

/* A slice on the reader's `stack`. */
void td_tracy_begin(tracy_reader *reader, int64_t start, td_label label);
void td_tracy_end(tracy_reader *reader, int64_t end);

/* A span that need not nest, as an async pair. What is in td_sink_args goes to its begin. */
void td_tracy_add_span(tracy_reader *reader, td_row row, int64_t end);

/* These two give a NULL view for "none". */
td_bytes td_tracy_indexed(tracy_reader *reader, uint32_t index);
td_bytes td_tracy_ref(tracy_reader *reader, const uint8_t *ref);

td_bytes td_tracy_keyed(tracy_reader *reader, uint64_t key);

/* Adds a message to the reader's `track`. */
void td_tracy_add_message(tracy_reader *reader, const uint8_t *id);

/* These two keep a sample of the reader's `track`. */
void td_tracy_read_switch_sample(tracy_reader *reader, const uint8_t *record);
void td_tracy_read_sample(tracy_reader *reader, const uint8_t *record);

/* Passes on the samples, with the stacks and names that have been read. Always true. */
bool td_tracy_give_samples(tracy_reader *reader);

td_bytes td_tracy_thread_name(tracy_reader *reader, uint64_t tid);

/* The track of a thread or fiber, with its name. */
uint32_t td_tracy_thread(tracy_reader *reader, uint64_t tid);

/* Joins two texts into a string that stays for the whole trace. */
td_string td_tracy_join(tracy_reader *reader, td_bytes first, td_bytes second);

td_label td_tracy_make_label(tracy_reader *reader, uint16_t location);

TD_INLINE td_label tracy_label(tracy_reader *reader, uint16_t location) {
  td_label label = reader->locations.labels[location];
  return TD_UNLIKELY(!label.name) ? td_tracy_make_label(reader, location) : label;
}

#endif
