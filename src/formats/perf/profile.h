/* What perf.data and the text of `perf script` both come down to: events, threads, and frames in files. */
#ifndef TD_FORMATS_PERF_PROFILE_H
#define TD_FORMATS_PERF_PROFILE_H

#include "formats/format.h"
#include "symbols/symbols.h"

typedef struct perf_event {
  td_string name;
  bool is_clock;      /* Its periods are nanoseconds. */
  bool is_dummy;      /* It only brings mappings and names. */
  uint64_t frequency; /* 0 if its period is fixed, or nothing is known. */
  uint32_t column;    /* Plus 1. */
  uint64_t sample_count;
  double period_sum;
} perf_event;

typedef enum perf_code {
  PERF_UNKNOWN,
  PERF_FILE,
  PERF_KERNEL,
  PERF_KERNEL_MODULE,
  PERF_GENERATED, /* By a JIT compiler, which lists it in the map at `path`. */
  PERF_NAMED      /* One function, such as a BPF program, that the kernel calls `path`. */
} perf_code;

/* Where code comes from. Number 0 is PERF_UNKNOWN. */
typedef struct perf_origin {
  perf_code code;
  td_string path;
  td_string build_id; /* In hexadecimal. */
  uint64_t code_offset;
  uint32_t module; /* Once it is needed. */
} perf_origin;

typedef struct perf_frame {
  uint64_t address; /* In a file, the offset. */
  td_string name;   /* Where the input has one. */
  uint32_t origin;
  bool is_return; /* The address is that behind a call. */
} perf_frame;

typedef struct perf_thread {
  int64_t pid;
  uint32_t tid;
  td_string name;
  uint32_t track; /* Plus 1, from its first sample on. */
  bool is_reborn; /* An earlier one with these ids has a track. */
} perf_thread;

/* Its strings are pinned. */
typedef struct perf_profile {
  td_heap *heap;
  td_sink *sink;
  td_input *input;
  td_samples *samples;
  td_buffer scratch;

  TD_VECTOR(perf_event) events;
  uint32_t column_count;
  TD_VECTOR(perf_thread) threads;
  td_map thread_by_tid; /* The latest, plus 1. */
  td_map idle_tracks;   /* By CPU, plus 1. */
  TD_VECTOR(perf_origin) origins;
  td_map origin_by_key;
  td_map build_id_by_path;
  TD_VECTOR(perf_frame) frames;
  td_map frame_by_key; /* Plus 1. */

  td_string kernel_anchor; /* The symbol that was at `kernel_address`; or 0. */
  uint64_t kernel_address;

  uint64_t lost_count; /* Of the records that the kernel had no room for. */
  uint64_t unreadable_count;
  int64_t first_unreadable_offset;
} perf_profile;

#define PERF_NO_CPU UINT32_MAX

void td_perf_profile_init(perf_profile *profile, const td_format_context *context);

/* These two are valid until the next of either. */
perf_thread *td_perf_thread(perf_profile *profile, int64_t pid, uint32_t tid);
perf_thread *td_perf_new_thread(perf_profile *profile, int64_t pid, uint32_t tid);

uint32_t td_perf_track(perf_profile *profile, perf_thread *thread, uint32_t cpu);

/* Finds one, or adds it. */
uint32_t td_perf_origin(perf_profile *profile, perf_code code, td_bytes path, td_string build_id);

/* The origin for the path of a mapping in user space. */
uint32_t td_perf_user_origin(perf_profile *profile, int64_t pid, td_bytes path, td_string build_id);

/* For td_samples_child. */
uint32_t td_perf_frame_key(perf_profile *profile, perf_frame frame);

void td_perf_weigh(perf_profile *profile, uint32_t sample, uint32_t event, uint64_t period);

void td_perf_note_unreadable(perf_profile *profile, int64_t offset);

/* Names all, and warns of what was lost. `parts` are what the input consists of, such as "records". */
void td_perf_finish(perf_profile *profile, const char *parts);

#endif
