#include "formats/ctf/derive/threads.h"

#include "base/paths.h"

#include <stdio.h>

#define MAX_THREADS 1000000
#define NO_PLACE (-1)

void td_ctf_threads_init(ctf_threads *threads, td_heap *heap, td_sink *sink) {
  threads->heap = threads->by_ids.heap = threads->by_tid.heap = threads->by_name.heap = heap;
  threads->cpu_by_id.heap = threads->shown_pids.heap = heap;
  threads->sink = sink;
}

static ctf_thread *find(const ctf_threads *threads, const td_map *map, int64_t first, int64_t second) {
  uint32_t found = td_map_get(map, (uint64_t)first, (uint64_t)second);
  return found ? threads->all.at[found - 1] : NULL;
}

static void enter(td_map *map, int64_t first, int64_t second, const ctf_thread *thread) {
  td_map_set(map, (uint64_t)first, (uint64_t)second, thread->index + 1);
}

static ctf_thread *add_thread(ctf_threads *threads, int64_t pid, int64_t tid) {
  if (threads->all.count == MAX_THREADS)
    td_fail(threads->heap, TD_CODE_LIMIT, "the trace has more than %d threads", MAX_THREADS);
  ctf_thread *thread = TD_NEW(threads->heap, ctf_thread);
  *thread = (ctf_thread){.index = (uint32_t)threads->all.count,
                         .pid = pid,
                         .tid = tid,
                         .last_begin = INT64_MIN,
                         .until = INT64_MIN};
  TD_PUSH(threads->heap, &threads->all, thread);
  return thread;
}

static ctf_thread *make_up(ctf_threads *threads, int64_t pid, td_string name, int64_t place) {
  ctf_thread *thread = add_thread(threads, pid, place);
  thread->is_made_up = true;
  thread->name = td_strings_hold(&threads->sink->tables.strings, name);
  return thread;
}

ctf_thread *td_ctf_thread(ctf_threads *threads, const ctf_trace *trace, int64_t pid, int64_t tid) {
  ctf_thread *thread = find(threads, &threads->by_ids, pid, tid);
  ctf_thread *namesake = find(threads, &threads->by_tid, trace->host, tid);
  if (!thread && namesake && namesake->is_pid_guessed) {
    thread = namesake;
    if (thread->pid != pid) thread->track = 0;
    thread->pid = pid;
    thread->is_pid_guessed = false;
    enter(&threads->by_ids, pid, tid, thread);
  } else if (!thread) {
    thread = add_thread(threads, pid, tid);
    enter(&threads->by_ids, pid, tid, thread);
  }
  if (thread != namesake) enter(&threads->by_tid, trace->host, tid, thread);
  return thread;
}

ctf_thread *td_ctf_thread_by_tid(ctf_threads *threads, const ctf_trace *trace, int64_t tid) {
  if (trace->has_pid) return td_ctf_thread(threads, trace, trace->pid, tid);
  ctf_thread *thread = find(threads, &threads->by_tid, trace->host, tid);
  if (thread) return thread;
  thread = add_thread(threads, trace->is_kernel ? tid : 0, tid);
  thread->is_pid_guessed = true;
  enter(&threads->by_tid, trace->host, tid, thread);
  return thread;
}

ctf_thread *td_ctf_named_track(ctf_threads *threads, int64_t pid, td_string name) {
  ctf_thread *thread = find(threads, &threads->by_name, pid, name);
  if (thread) return thread;
  thread = make_up(threads, pid, name, NO_PLACE);
  enter(&threads->by_name, pid, name, thread);
  return thread;
}

static ctf_cpu *find_cpu(const ctf_threads *threads, uint64_t owner, uint64_t id) {
  uint32_t found = td_map_get(&threads->cpu_by_id, owner, id);
  return found ? threads->cpus.at[found - 1] : NULL;
}

static ctf_cpu *add_cpu(ctf_threads *threads, uint64_t owner, uint64_t id, td_string name, int64_t place) {
  td_sink *sink = threads->sink;
  ctf_cpu *cpu = TD_NEW(threads->heap, ctf_cpu);
  cpu->own = make_up(threads, 0, name, place);
  cpu->interrupts = make_up(threads, 0, td_ctf_join(sink, "", td_ctf_text(sink, name), " interrupts"),
                            place == NO_PLACE ? NO_PLACE : place + 1);
  cpu->since = INT64_MAX;
  TD_PUSH(threads->heap, &threads->cpus, cpu);
  td_map_set(&threads->cpu_by_id, owner, id, (uint32_t)threads->cpus.count);
  return cpu;
}

ctf_cpu *td_ctf_cpu(ctf_threads *threads, const ctf_trace *trace, uint64_t number) {
  ctf_cpu *cpu = find_cpu(threads, trace->host, number);
  if (cpu) return cpu;
  td_sink *sink = threads->sink;
  if (!threads->first_host) threads->first_host = trace->host;
  td_bytes host = td_ctf_text(sink, trace->host);
  char prefix[TD_MESSAGE_SIZE] = "CPU ";
  if (trace->host != threads->first_host && host.size > 0)
    snprintf(prefix, sizeof prefix, "%.*s: CPU ", CTF_QUOTE(host));
  td_string name = td_ctf_numbered(sink, prefix, number);
  return add_cpu(threads, trace->host, number, name, number <= UINT16_MAX ? 2 * (int64_t)number : NO_PLACE);
}

ctf_cpu *td_ctf_cpu_of_stream(ctf_threads *threads, const ctf_stream *stream) {
  td_string name = stream->packet.name;
  if (!name && stream->class->cpu)
    return td_ctf_cpu(threads, stream->trace, stream->machine.slots[stream->class->cpu]);
  /* DPDK has a named stream for each thread, and several of them can give the same CPU. */
  uint64_t id = name ? (uintptr_t)stream : (uintptr_t)stream->lane;
  ctf_cpu *cpu = find_cpu(threads, 0, id);
  if (cpu) return cpu;
  if (!name) name = threads->stream_cpu_name;
  if (!name) name = td_sink_string(threads->sink, td_base_name(td_bytes_of(stream->input->path)));
  return add_cpu(threads, 0, id, name, NO_PLACE);
}

static void name_track(ctf_threads *threads, uint32_t track, td_string name) {
  td_sink *sink = threads->sink;
  td_bytes text = td_ctf_text(sink, name);
  char *copy = td_duplicate(threads->heap, text);
  td_sink_name_track(sink, track, (td_bytes){(const uint8_t *)copy, text.size});
  td_free(threads->heap, copy);
}

/* A process is named after its main thread, and until that is known after any other. */
static void show_name(ctf_threads *threads, const ctf_thread *thread) {
  if (!thread->name) return;
  if (thread->track) name_track(threads, thread->track - 1, thread->name);
  if (thread->pid == 0 || thread->is_made_up || !td_map_get(&threads->shown_pids, (uint64_t)thread->pid, 0))
    return;
  uint32_t process = td_sink_process(threads->sink, thread->pid);
  if (thread->tid == thread->pid || !threads->sink->tables.tracks.at[process].name)
    name_track(threads, process, thread->name);
}

void td_ctf_rename(ctf_threads *threads, ctf_thread *thread, td_bytes name) {
  if (name.size > 0 && td_ctf_keep_name(threads->sink, &thread->name, name)) show_name(threads, thread);
}

void td_ctf_add_track(ctf_threads *threads, ctf_thread *thread) {
  td_sink *sink = threads->sink;
  td_map_set(&threads->shown_pids, (uint64_t)thread->pid, 0, 1);
  if (thread->is_made_up) {
    thread->track = td_sink_new_thread(sink, thread->pid, TD_LITERAL("")) + 1;
  } else if (thread->tid < 0 && thread->tid >= INT32_MIN) {
    thread->track =
        td_tables_thread(&sink->tables, td_sink_process(sink, thread->pid), td_number_id(thread->tid)) + 1;
  } else {
    thread->track = td_sink_thread(sink, thread->pid, (uint64_t)thread->tid) + 1;
  }
  if (thread->pid == 0) name_track(threads, td_sink_process(sink, 0), threads->title);
  const ctf_thread *main = find(threads, &threads->by_ids, thread->pid, thread->pid);
  if (main) show_name(threads, main);
  show_name(threads, thread);
}

bool td_ctf_add_sort_records(ctf_threads *threads) {
  td_sink *sink = threads->sink;
  for (; threads->next_to_sort < threads->all.count; threads->next_to_sort++) {
    if (td_sink_full(sink)) return false;
    const ctf_thread *thread = threads->all.at[threads->next_to_sort];
    if (!thread->is_made_up || !thread->track || thread->tid == NO_PLACE) continue;
    td_args_int(td_sink_args(sink), TD_KEY("sort_index"), thread->tid);
    td_string name = td_sink_string(sink, TD_LITERAL("thread_sort_index"));
    td_sink_add(sink, (td_row){.ph = 'M', .flags = TD_ROW_NO_TS, .track = thread->track - 1, .name = name});
  }
  return true;
}
