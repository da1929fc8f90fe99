#include "store/scheduling.h"

#include "model/args.h"

/* In the kernel's `common_flags`: those of a hard and of a soft interrupt. */
#define INTERRUPT_FLAGS 0x18

bool td_is_scheduling_arg(td_bytes key) {
#define IS(literal) td_bytes_equal(key, TD_LITERAL(literal))
  return IS("tid") || IS("pid") || IS("end_state") || IS("in_interrupt") || IS("common_flags") ||
         IS("gap_ns");
#undef IS
}

static bool find_integer(const td_detail *detail, const char *key, int64_t *value) {
  td_bytes args = td_detail_args(detail);
  td_arg arg;
  double real;
  if (!td_args_find(&args, key, &arg)) return false;
  if (arg.type == TD_ARG_INT || arg.type == TD_ARG_BOOL) {
    *value = arg.integer;
    return true;
  }
  if (!td_arg_number(&arg, &real)) return false;
  *value = td_time_from_double(real);
  return true;
}

/* The bits that are left mark a preemption, and differ between kernels. */
static td_ending ending_of(int64_t state) {
  enum { SLEEPS = 1, BLOCKED = 2, STOPPED = 12, DEAD = 48, PARKED = 64, IDLE = 128, NO_LOAD = 1024 };
  if (state & BLOCKED) return state & NO_LOAD ? TD_ENDING_IDLE : TD_ENDING_BLOCKED;
  if (state & SLEEPS) return TD_ENDING_SLEEPING;
  if (state & STOPPED) return TD_ENDING_STOPPED;
  if (state & DEAD) return TD_ENDING_EXITED;
  if (state & PARKED) return TD_ENDING_PARKED_OR_EXITED;
  return state & IDLE ? TD_ENDING_IDLE : TD_ENDING_PREEMPTED;
}

bool td_read_run(const td_timeline *timeline, uint32_t track, const td_detail *detail, td_cpu_run *run) {
  if (!timeline->scheduling || detail->label.cat != timeline->scheduling->sched ||
      !td_id_is_made_up(timeline->tables->tracks.at[track].tid) || !find_integer(detail, "tid", &run->tid))
    return false;
  run->has_pid = find_integer(detail, "pid", &run->pid);
  int64_t state;
  run->ending = find_integer(detail, "end_state", &state) ? ending_of(state) : TD_ENDING_UNTOLD;
  return true;
}

bool td_read_wake_up(const td_timeline *timeline, const td_detail *detail, td_wake_up *wake_up) {
  if (!td_map_get(&timeline->scheduling->wake_up_names, detail->label.name, 0)) return false;
  int64_t flags;
  wake_up->is_in_interrupt = (find_integer(detail, "in_interrupt", &flags) && flags) ||
                             (find_integer(detail, "common_flags", &flags) && flags & INTERRUPT_FLAGS);
  /* The kernel itself calls a tid "pid". */
  return find_integer(detail, "tid", &wake_up->tid) || find_integer(detail, "pid", &wake_up->tid);
}

/* An instant stands at the end of its gap, which without a length has been there from the start. */
bool td_read_gap(const td_timeline *timeline, const td_lane *lane, const td_item *item, int64_t *start,
                 int64_t *end) {
  const td_detail *detail = td_details_get(&timeline->details, item->detail);
  if (detail->label.cat != timeline->scheduling->loss) return false;
  *end = td_item_end(lane, item);
  int64_t length;
  *start = detail->ph == 'X'                         ? item->start
           : find_integer(detail, "gap_ns", &length) ? *end - TD_MIN(TD_MAX(length, 0), TD_MAX_TIME)
                                                     : -TD_MAX_TIME;
  return true;
}

static int64_t pid_of(const td_tables *tables, uint32_t track) {
  return tables->traits.at[td_tables_recorded_process(tables, track)].recorded_pid.number;
}

static uint64_t owner_key(uint32_t recording, int64_t pid) {
  return td_hash_word(recording, (uint64_t)pid);
}

/* Returns false for a track that is no thread of the traced system. */
static bool tid_of(const td_tables *tables, uint32_t index, int64_t *tid) {
  const td_track *track = &tables->tracks.at[index];
  const td_track_traits *traits = &tables->traits.at[index];
  *tid = traits->is_renumbered ? (int64_t)traits->true_id : track->tid.number;
  return track->kind == TD_TRACK_THREAD && track->base == index && track->tid.present && !track->tid.text &&
         (traits->is_renumbered || !td_id_is_made_up(track->tid));
}

static void enter_track(td_scheduling *scheduling, const td_tables *tables, uint32_t index) {
  const td_track *track = &tables->tracks.at[index];
  int64_t pid = pid_of(tables, index);
  int64_t tid;
  if (track->kind == TD_TRACK_PROCESS && track->pid.present)
    td_map_set(&scheduling->process_by_pid, track->recording, (uint64_t)pid, index + 1);
  if (!tid_of(tables, index, &tid)) return;
  td_map_set(&scheduling->thread_by_ids, owner_key(track->recording, pid), (uint64_t)tid, index + 1);
  if (pid != tid || !td_map_get(&scheduling->thread_by_tid, track->recording, (uint64_t)tid))
    td_map_set(&scheduling->thread_by_tid, track->recording, (uint64_t)tid, index + 1);
}

/* CTF has the interrupts of "CPU 1" on the track "CPU 1 interrupts". */
static void find_interrupts(td_timeline *timeline) {
  const td_tables *tables = timeline->tables;
  td_bytes suffix = TD_LITERAL(" interrupts");
  td_map by_cpu = {.heap = timeline->heap};
  for (int pass = 0; pass < 2; pass++) {
    for (uint32_t i = 0; i < tables->tracks.count; i++) {
      const td_track *track = &tables->tracks.at[i];
      if (!track->name || !td_id_is_made_up(track->tid)) continue;
      td_bytes name = td_tables_string(tables, track->name);
      if (pass == 1) {
        timeline->tracks.at[i].interrupts = td_map_get(&by_cpu, track->recording, td_hash_bytes(name));
      } else if (td_ends_with(name, suffix)) {
        td_map_set(&by_cpu, track->recording, td_hash_bytes((td_bytes){name.data, name.size - suffix.size}),
                   i + 1);
      }
    }
  }
  td_map_release(&by_cpu);
}

static bool has_runs(const td_timeline *timeline) {
  const td_functions *functions = &timeline->totals.functions;
  for (size_t i = 1; i < functions->list.count; i++) {
    if (functions->list.at[i].kind == TD_KIND_SCHED) return true;
  }
  return false;
}

td_scheduling *td_scheduling_new(td_timeline *timeline) {
  static const char *const wake_up_names[] = {
      "sched_waking",       "sched_wakeup",       "sched_wakeup_new",      "task_newtask",
      "sched:sched_waking", "sched:sched_wakeup", "sched:sched_wakeup_new"};
  if (!has_runs(timeline)) return NULL;
  td_heap *heap = timeline->heap;
  td_scheduling *scheduling = TD_NEW(heap, td_scheduling);
  *scheduling = (td_scheduling){td_timeline_string(timeline, TD_LITERAL("sched")),
                                td_timeline_string(timeline, TD_LITERAL("loss")),
                                {.heap = heap},
                                {.heap = heap},
                                {.heap = heap},
                                {.heap = heap}};
  for (size_t i = 0; i < TD_COUNT(wake_up_names); i++)
    td_map_set(&scheduling->wake_up_names, td_timeline_string(timeline, td_bytes_of(wake_up_names[i])), 0, 1);
  for (uint32_t i = 0; i < timeline->tables->tracks.count; i++) enter_track(scheduling, timeline->tables, i);
  TD_COVER(heap, &timeline->tracks, timeline->tables->tracks.count);
  find_interrupts(timeline);
  return scheduling;
}

uint32_t td_thread_of_run(const td_timeline *timeline, uint32_t cpu, const td_cpu_run *run) {
  const td_scheduling *scheduling = timeline->scheduling;
  uint32_t recording = timeline->tables->tracks.at[cpu].recording;
  uint32_t link = run->has_pid ? td_map_get(&scheduling->thread_by_ids, owner_key(recording, run->pid),
                                            (uint64_t)run->tid)
                               : 0;
  return link ? link : td_map_get(&scheduling->thread_by_tid, recording, (uint64_t)run->tid);
}

static uint32_t add_track(td_timeline *timeline, td_track track) {
  td_tables *tables = timeline->tables;
  track.base = (uint32_t)tables->tracks.count;
  if (track.kind == TD_TRACK_PROCESS) track.process = track.base;
  td_tables_add_track(tables, track);
  td_tables_traits(tables, track.base)->recorded_pid = track.pid;
  TD_COVER(timeline->heap, &timeline->tracks, tables->tracks.count);
  enter_track(timeline->scheduling, tables, track.base);
  return track.base + 1;
}

uint32_t td_add_thread_of_run(td_timeline *timeline, uint32_t cpu, const td_cpu_run *run, td_string name) {
  const td_tables *tables = timeline->tables;
  uint32_t link = td_thread_of_run(timeline, cpu, run);
  if (!link && tables->tracks.count + 2 <= TD_MAX_TRACKS && !td_id_is_made_up(td_number_id(run->tid))) {
    int64_t pid = run->has_pid ? run->pid : run->tid;
    td_track track = {TD_TRACK_PROCESS, td_number_id(pid), .name = name,
                      .recording = tables->tracks.at[cpu].recording};
    uint32_t process = td_map_get(&timeline->scheduling->process_by_pid, track.recording, (uint64_t)pid);
    track.process = (process ? process : add_track(timeline, track)) - 1;
    track.kind = TD_TRACK_THREAD;
    track.pid = tables->tracks.at[track.process].pid;
    track.tid = td_number_id(run->tid);
    link = add_track(timeline, track);
  }
  if (link && run->has_pid && run->pid == pid_of(tables, link - 1))
    timeline->tracks.at[link - 1].is_pid_told = true;
  return link;
}

void td_join_split_threads(td_timeline *timeline) {
  const td_tables *tables = timeline->tables;
  for (uint32_t i = 0; i < tables->tracks.count; i++) {
    int64_t tid;
    if (!tid_of(tables, i, &tid) || pid_of(tables, i) != tid || timeline->tracks.at[i].is_pid_told) continue;
    uint32_t link =
        td_map_get(&timeline->scheduling->thread_by_tid, tables->tracks.at[i].recording, (uint64_t)tid);
    if (link != i + 1) timeline->tracks.at[i].same_as = link;
  }
}
