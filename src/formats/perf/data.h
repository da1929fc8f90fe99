/* perf.data. Its records come a CPU's buffer at a time, so they are held until their turn, and then applied
 * to the processes in the order of their times. The layouts are those of Linux's perf_event.h. */
#ifndef TD_FORMATS_PERF_DATA_H
#define TD_FORMATS_PERF_DATA_H

#include "codecs/codec.h"
#include "formats/perf/profile.h"
#include "formats/perf/spaces.h"
#include "model/pile.h"

enum {
  PERF_MMAP = 1,
  PERF_LOST = 2,
  PERF_COMM = 3,
  PERF_THROTTLE = 5,
  PERF_FORK = 7,
  PERF_SAMPLE = 9,
  PERF_MMAP2 = 10,
  PERF_LOST_SAMPLES = 13,
  PERF_SWITCH = 14,
  PERF_SWITCH_CPU_WIDE = 15,
  PERF_KSYMBOL = 17,
  PERF_DEFERRED_CHAIN = 22,
  /* From here on they are perf's own, and have no time. */
  PERF_ATTR = 64,
  PERF_TRACING_DATA = 66,
  PERF_BUILD_ID = 67,
  PERF_FINISHED_ROUND = 68,
  PERF_AUXTRACE = 71,
  PERF_STAT = 76,
  PERF_EVENT_UPDATE = 78,
  PERF_FEATURE = 80,
  PERF_COMPRESSED = 81,
  PERF_COMPRESSED2 = 83,
  PERF_TYPE_LIMIT
};

enum { PERF_RECORD_HEADER_BYTES = 8 };

/* Whose code a record is about, in its `misc`. */
enum { PERF_MODE_BITS = 7, PERF_MODE_KERNEL = 1, PERF_MODE_USER = 2, PERF_FIRST_GUEST_MODE = 4 };

#define PERF_KERNEL_NAME "[kernel.kallsyms]"

/* Of an attribute's `fields`, which its samples have. */
enum {
  PERF_IP = 1 << 0,
  PERF_TID = 1 << 1,
  PERF_TIME = 1 << 2,
  PERF_ADDR = 1 << 3,
  PERF_READ = 1 << 4,
  PERF_CHAIN = 1 << 5,
  PERF_ID = 1 << 6,
  PERF_CPU = 1 << 7,
  PERF_PERIOD = 1 << 8,
  PERF_STREAM_ID = 1 << 9,
  PERF_RAW = 1 << 10,
  PERF_BRANCHES = 1 << 11,
  PERF_USER_STACK = 1 << 13,
  PERF_IDENTIFIER = 1 << 16
};

/* How an event was recorded. */
typedef struct perf_attribute {
  uint64_t fields;
  uint64_t read_format;
  uint64_t period;
  bool is_inherited;
  bool stamps_all;    /* Other records end with some of the fields of a sample. */
  bool lacks_callers; /* Its chains have no user frames, since perf works those out later. */
} perf_attribute;

typedef struct perf_record {
  uint32_t type;
  uint16_t misc;
  td_bytes body;
} perf_record;

/* The records between two FINISHED_ROUND. */
typedef struct perf_round {
  td_buffer records;
  TD_VECTOR(td_piled) waiting; /* Their times, and their offsets as `detail`. */
} perf_round;

typedef enum perf_stage {
  PERF_AT_HEADER,
  PERF_AT_RECORDS,
  PERF_AT_FEATURE_TABLE,
  PERF_AT_FEATURES
} perf_stage;

typedef struct perf_section {
  uint64_t offset;
  uint64_t size;
} perf_section;

enum { PERF_FEATURE_COUNT = 256 };

/* Most addresses have been seen a moment ago. */
#define PERF_RECENT_BITS 13
typedef struct perf_recent_key {
  uint64_t address;
  uint64_t context; /* The number of changes to the mappings, and what else the key depends on. */
  const perf_space *space;
  uint32_t key;
} perf_recent_key;

typedef struct perf_data {
  perf_profile profile;
  TD_VECTOR(perf_attribute) attributes; /* Beside the profile's events. */
  td_map event_by_id;                   /* Plus 1. */

  perf_stage stage;
  uint64_t resume_at; /* What lies before this offset is skipped. */
  uint64_t data_end;  /* UINT64_MAX where the records go on to the end of the input. */
  bool was_killed;
  uint8_t feature_bits[PERF_FEATURE_COUNT / 8];
  perf_section features[PERF_FEATURE_COUNT];
  uint32_t next_feature;

  td_codec *codec;
  td_buffer unpacked;
  size_t packed_done; /* Of the compressed record at the front of the input. */

  perf_round rounds[2]; /* The last and the current. */
  int64_t latest;
  int64_t latest_of_last_round;

  perf_spaces spaces;
  td_map reading_by_id; /* Plus 1. */
  TD_VECTOR(uint64_t) readings;
  TD_VECTOR(uint64_t) keys; /* Of one sample's frames. */
  perf_recent_key recent_keys[1 << PERF_RECENT_BITS];
  uint64_t lost_sample_count;
  uint64_t counts[PERF_TYPE_LIMIT + 1]; /* By type of record. The last is of all unknown ones. */
  uint64_t raw_count;                   /* Of the samples with such a field, as is the next. */
  uint64_t branches_count;
  bool lacks_callers;
} perf_data;

/* The reading of a record's fields in turn. Once one is not there, all give 0 or nothing. */
typedef struct perf_fields {
  td_bytes rest;
  bool is_short;
} perf_fields;

TD_INLINE td_bytes perf_take(perf_fields *fields, uint64_t size) {
  fields->is_short |= size > fields->rest.size;
  if (fields->is_short) return (td_bytes){0};
  td_bytes taken = {fields->rest.data, (size_t)size};
  td_bytes_advance(&fields->rest, taken.size);
  return taken;
}

TD_INLINE uint32_t perf_take_u32(perf_fields *fields) {
  td_bytes taken = perf_take(fields, 4);
  return fields->is_short ? 0 : td_load_u32(taken.data);
}

TD_INLINE uint64_t perf_take_u64(perf_fields *fields) {
  td_bytes taken = perf_take(fields, 8);
  return fields->is_short ? 0 : td_load_u64(taken.data);
}

/* A text that runs to a NUL, or to the end. */
TD_INLINE td_bytes perf_rest_as_text(const perf_fields *fields) {
  if (fields->is_short || fields->rest.size == 0) return (td_bytes){0};
  return td_bytes_until_nul(fields->rest.data, fields->rest.size);
}

/* How many bytes these of a sample's fixed fields take. */
TD_INLINE uint64_t perf_size_of_fields(uint64_t fields) {
  uint64_t size = 0;
  for (; fields; fields &= fields - 1) size += 8;
  return size;
}

/* `at` has a header, and as many bytes as that says. */
TD_INLINE size_t perf_record_size(const uint8_t *at) {
  return td_load_u16(at + 6);
}

TD_INLINE perf_record perf_record_at(const uint8_t *at) {
  return (perf_record){td_load_u32(at),
                       td_load_u16(at + 4),
                       {at + PERF_RECORD_HEADER_BYTES, perf_record_size(at) - PERF_RECORD_HEADER_BYTES}};
}

/* data.c */
perf_data *td_perf_open_data(const td_format_context *context);
td_step td_perf_read_data(perf_data *data);
void td_perf_finish_data(perf_data *data);

/* descriptions.c. These return false if what they read is damaged. */
bool td_perf_add_event(perf_data *data, td_bytes attribute, td_bytes ids);
bool td_perf_read_feature(perf_data *data, uint64_t bit, td_bytes contents);
bool td_perf_wants_feature(uint64_t bit);
bool td_perf_read_description(perf_data *data, perf_record record);
td_string td_perf_build_id(perf_data *data, td_bytes id);

/* order.c */
/* Takes any record but a compressed one. `offset` is for messages. */
void td_perf_take_record(perf_data *data, const uint8_t *at, int64_t offset);
void td_perf_apply_all(perf_data *data);

/* samples.c */
typedef struct perf_sample {
  uint32_t event;
  uint32_t pid;
  uint32_t tid;
  uint32_t cpu;
  uint64_t ip;
  uint64_t time;
  uint64_t period;
  td_bytes readings; /* Of counters: for each, its value and the words of `read_format`. */
  size_t reading_size;
  size_t id_at; /* In a reading. */
  td_bytes chain;
  size_t size; /* Of the fields up to here. */
} perf_sample;

bool td_perf_parse_sample(const perf_data *data, td_bytes body, perf_sample *sample);
void td_perf_apply_sample(perf_data *data, perf_record record);

/* tasks.c */
/* Whether it is long enough for its type. */
bool td_perf_is_sound_change(perf_record record);
void td_perf_apply_change(perf_data *data, perf_record record);

#endif
