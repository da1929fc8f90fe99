/* The threads and CPUs of a trace. Each gets a track only once something is on it. */
#ifndef TD_FORMATS_CTF_DERIVE_THREADS_H
#define TD_FORMATS_CTF_DERIVE_THREADS_H

#include "formats/ctf/streams/lanes.h"

/* A thread of the traced system, or a track that stands in for one. */
typedef struct ctf_thread {
  uint32_t index;
  uint32_t track; /* Plus 1. */
  int64_t pid;
  int64_t tid; /* For a made-up one, its place among its like. */
  bool is_made_up;
  bool is_pid_guessed;
  td_string name;     /* Held. */
  uint32_t innermost; /* The top of its stack of spans, plus 1. */
  int64_t last_begin; /* Of the spans on its track. */
  int64_t until;      /* When it was last known to end; or INT64_MIN. */
} ctf_thread;

/* A stream that names no CPU counts as one. */
typedef struct ctf_cpu {
  ctf_thread *own; /* For what runs on it, and for events whose thread is not known. */
  ctf_thread *interrupts;
  ctf_thread *current;       /* NULL while it is idle, or not known. */
  td_string running;         /* The name of its slice. Held. */
  int64_t since;             /* INT64_MAX until its next event. */
  const ctf_lane *scheduler; /* Where its switches are; NULL before the first, and after a gap. */
} ctf_cpu;

typedef struct ctf_threads {
  td_heap *heap;
  td_sink *sink;
  TD_VECTOR(ctf_thread *) all;
  TD_VECTOR(ctf_cpu *) cpus;
  /* These lead to an index plus 1. */
  td_map by_ids;
  td_map by_tid; /* With the host. */
  td_map by_name;
  td_map cpu_by_id;
  td_map shown_pids;
  size_t next_to_sort;
  td_string title; /* Of process 0, which has the CPUs, and the threads whose process is not known. */
  td_string first_host;
  td_string stream_cpu_name; /* For a stream that names no CPU; 0 for the name of its file. */
} ctf_threads;

void td_ctf_threads_init(ctf_threads *threads, td_heap *heap, td_sink *sink);

ctf_thread *td_ctf_thread(ctf_threads *threads, const ctf_trace *trace, int64_t pid, int64_t tid);

/* For an event that gives no pid. Until one does, a kernel's thread counts as a process of its own. */
ctf_thread *td_ctf_thread_by_tid(ctf_threads *threads, const ctf_trace *trace, int64_t tid);

/* The made-up thread of that name in a process. */
ctf_thread *td_ctf_named_track(ctf_threads *threads, int64_t pid, td_string name);

ctf_cpu *td_ctf_cpu(ctf_threads *threads, const ctf_trace *trace, uint64_t number);
ctf_cpu *td_ctf_cpu_of_stream(ctf_threads *threads, const ctf_stream *stream);

void td_ctf_rename(ctf_threads *threads, ctf_thread *thread, td_bytes name);

void td_ctf_add_track(ctf_threads *threads, ctf_thread *thread);

/* Adds the records that put CPUs in order. Returns false if the batch filled up first. */
bool td_ctf_add_sort_records(ctf_threads *threads);

TD_INLINE uint32_t ctf_track_of(ctf_threads *threads, ctf_thread *thread) {
  if (TD_UNLIKELY(!thread->track)) td_ctf_add_track(threads, thread);
  return thread->track - 1;
}

#endif
