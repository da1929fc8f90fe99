/* Lays samples out on an axis that counts them, and later joins the frames that they share into slices. */
#include "base/decimal.h"
#include "base/varint.h"
#include "formats/vmprof/profile.h"

/* In real time the threads' signals come in uneven order, and some are lost. A thread that lags by more
 * periods than this is taken to have paused. */
#define LAG_TOLERANCE 16
#define MAX_SAMPLE_NS 1000000000
#define NUMBERS_IN_HEAD 5

/* The kinds of PyPy's entries that are frames. */
enum { INTERPRETED = 1, COMPILED = 3, NATIVE = 7 };

void td_vmprof_init(vmprof_profile *profile, td_heap *heap, td_sink *sink) {
  *profile = (vmprof_profile){.heap = heap,
                              .sink = sink,
                              /* The file has none. Each profile starts at 0, so two must not share tracks. */
                              .pid = (int64_t)sink->tables.tracks.count + 1,
                              .function_by_id = {.heap = heap},
                              .thread_by_id = {.heap = heap},
                              .log = {.heap = heap},
                              .line_slots = {.heap = heap}};
}

uint32_t td_vmprof_read_frames(const vmprof_header *header, const uint8_t *stack, size_t addresses,
                               vmprof_entry *frames) {
  unsigned size = header->address_size;
  bool is_big_endian = header->is_big_endian;
  vmprof_entry *frame = frames;
  if (!(header->mode & (VMPROF_TAGGED | VMPROF_LINES))) {
    bool has_return_addresses = header->version == 0; /* Its ids start with the bits 0111. */
    for (size_t i = addresses; i-- > 0;) {
      frame->id = td_vmprof_load(stack + i * size, size, is_big_endian);
      frame += !has_return_addresses || frame->id >> (8 * size - 4) == 7;
    }
    return (uint32_t)(frame - frames);
  }
  uint64_t outer_kind = 0;
  for (size_t i = addresses / 2; i-- > 0;) {
    uint64_t kind_or_line = td_vmprof_load(stack + 2 * i * size, size, is_big_endian);
    *frame = (vmprof_entry){td_vmprof_load(stack + (2 * i + 1) * size, size, is_big_endian),
                            (int32_t)kind_or_line};
    /* A function that enters its own compiled loop is still one call. */
    bool is_same_call = outer_kind == INTERPRETED && frame[-1].id == frame->id;
    frame += header->mode & VMPROF_LINES || kind_or_line == INTERPRETED || kind_or_line == NATIVE ||
             (kind_or_line == COMPILED && !is_same_call);
    outer_kind = kind_or_line;
  }
  return (uint32_t)(frame - frames);
}

/* A stamped sample stands for the time since the one before, as in vmprof's reader. */
static int64_t duration_of(const vmprof_profile *profile, vmprof_timer *timer, const vmprof_sample *sample) {
  if (!sample->has_stamp) return profile->period_ns;
  int64_t stamp = td_clamp_time(sample->stamp);
  int64_t gap = timer->has_stamp ? stamp - timer->stamp : 0;
  if (gap >= 0) timer->stamp = stamp;
  timer->has_stamp = true;
  return TD_MAX(TD_MIN(gap, MAX_SAMPLE_NS), profile->period_ns);
}

static uint8_t *store_frames(vmprof_profile *profile, vmprof_thread *thread, const vmprof_sample *sample,
                             uint8_t *to) {
  size_t kept = 0;
  size_t comparable = TD_MIN(thread->open_ids.count, sample->depth);
  while (kept < comparable && thread->open_ids.at[kept] == sample->frames[kept].id) kept++;
  to = td_store_varint(td_store_varint(to, kept), sample->depth - kept);
  TD_RESERVE(profile->heap, &thread->open_ids, sample->depth);
  thread->open_ids.count = sample->depth;
  uint64_t *open_ids = thread->open_ids.at;
  const vmprof_entry *frames = sample->frames;
  for (size_t i = kept, depth = sample->depth; i < depth; i++) {
    uint64_t id = open_ids[i] = frames[i].id;
    uint32_t known = td_map_get(&profile->function_by_id, 0, id);
    to = td_store_varint(to, known ? known - 1 : td_vmprof_function(profile, id));
  }
  for (size_t i = 0; profile->has_lines && i < sample->depth; i++)
    to = td_store_varint(to, (uint32_t)sample->frames[i].line);
  return to;
}

bool td_vmprof_add_sample(vmprof_profile *profile, const vmprof_sample *sample) {
  uint32_t known = td_map_get(&profile->thread_by_id, 0, sample->thread);
  if (!known) {
    if (profile->threads.count == VMPROF_MAX_THREADS) return false;
    TD_PUSH(profile->heap, &profile->threads, (vmprof_thread){.id = sample->thread});
    td_map_set(&profile->thread_by_id, 0, sample->thread, (uint32_t)profile->threads.count);
  }
  size_t index = (known ? known : profile->threads.count) - 1;
  vmprof_thread *thread = &profile->threads.at[index];

  /* One timer counts the CPU time of the whole process; in real time, every thread gets every tick. */
  vmprof_timer *timer = profile->is_real_time ? &thread->timer : &profile->process_timer;
  int64_t start = timer->cursor;
  if (profile->is_real_time && (!known || profile->now - start > LAG_TOLERANCE * profile->period_ns))
    start = profile->now;
  int64_t gap = start - thread->timer.cursor;
  int64_t duration = duration_of(profile, timer, sample);
  timer->cursor = thread->timer.cursor = td_clamp_time(start + duration);
  profile->now = TD_MAX(profile->now, start);
  profile->end = TD_MAX(profile->end, timer->cursor);
  profile->sample_count++;
  if (gap > 0) thread->open_ids.count = 0;

  uint8_t *to =
      td_buffer_room(&profile->log, TD_MAX_VARINT_BYTES * (NUMBERS_IN_HEAD + (size_t)sample->depth));
  to = td_store_varint(to, index);
  to = td_store_varint(to, (uint64_t)gap);
  to = td_store_varint(to, (uint64_t)(duration - profile->period_ns));
  td_buffer_commit(&profile->log, store_frames(profile, thread, sample, to));
  return true;
}

static uint64_t frame_key(const vmprof_thread *thread, uint32_t depth) {
  return (uint64_t)thread->stack->track << 32 | depth;
}

static void count_line(vmprof_profile *profile, vmprof_thread *thread, uint32_t depth,
                       vmprof_line_time spent) {
  TD_COVER(profile->heap, &thread->lines, depth);
  vmprof_line_times *times = &thread->lines.at[depth];
  uint32_t slot = td_map_get(&profile->line_slots, frame_key(thread, depth), (uint32_t)spent.line);
  if (slot) {
    times->at[slot - 1].ns = td_clamp_time(times->at[slot - 1].ns + spent.ns);
  } else {
    TD_PUSH(profile->heap, times, spent);
    td_map_set(&profile->line_slots, frame_key(thread, depth), (uint32_t)spent.line, (uint32_t)times->count);
  }
}

/* Gives the innermost slice its "lines": the samples that it spent on each. */
static TD_NOINLINE void add_lines(vmprof_profile *profile, vmprof_thread *thread, uint32_t depth) {
  td_buffer *args = td_sink_args(profile->sink);
  vmprof_line_times *times = &thread->lines.at[depth];
  td_args_mark(args, TD_KEY("lines"), TD_ARG_OBJECT);
  for (const vmprof_line_time *spent = times->at; spent < times->at + times->count; spent++) {
    uint8_t line[TD_NUMBER_ROOM];
    td_key key = td_key_of(td_bytes_between(line, td_format_int(line, spent->line)));
    if (spent->ns % profile->period_ns == 0) {
      td_args_int(args, key, spent->ns / profile->period_ns);
    } else {
      td_args_double(args, key, (double)spent->ns / (double)profile->period_ns);
    }
    td_map_set(&profile->line_slots, frame_key(thread, depth), (uint32_t)spent->line, 0);
  }
  td_args_mark(args, TD_NO_KEY, TD_ARG_OBJECT_END);
  times->count = 0;
  td_sink_amend(profile->sink, thread->stack);
}

static void close_frames(vmprof_profile *profile, vmprof_thread *thread, uint32_t kept) {
  for (uint32_t depth = td_stack_depth(thread->stack); depth > kept; depth--) {
    if (profile->has_lines) add_lines(profile, thread, depth - 1);
    td_sink_end(profile->sink, thread->stack, thread->end);
  }
}

static const uint8_t *expand_sample(vmprof_profile *profile, const uint8_t *at) {
  td_sink *sink = profile->sink;
  vmprof_thread *thread = &profile->threads.at[td_load_varint(&at)];
  int64_t start = thread->end + (int64_t)td_load_varint(&at);
  int64_t duration = profile->period_ns + (int64_t)td_load_varint(&at);
  uint32_t kept = (uint32_t)td_load_varint(&at);
  uint32_t depth = kept + (uint32_t)td_load_varint(&at);
  if (!thread->stack) thread->stack = td_sink_stack(sink, td_sink_thread(sink, profile->pid, thread->id));

  close_frames(profile, thread, kept);
  for (uint32_t i = kept; i < depth; i++) {
    vmprof_function *function = &profile->functions.at[td_load_varint(&at)];
    if (TD_UNLIKELY(!function->label.name)) function->label = td_vmprof_make_label(sink, function);
    td_sink_begin_without_args(sink, thread->stack, start, function->label);
  }
  for (uint32_t i = 0; profile->has_lines && i < depth; i++)
    count_line(profile, thread, i, (vmprof_line_time){(int32_t)td_load_varint(&at), duration});
  thread->end = td_clamp_time(start + duration);
  return at;
}

bool td_vmprof_expand(vmprof_profile *profile) {
  while (profile->log_taken < profile->log.size) {
    if (td_sink_full(profile->sink)) return false;
    profile->log_taken =
        (size_t)(expand_sample(profile, profile->log.data + profile->log_taken) - profile->log.data);
  }
  for (; profile->closed_threads < profile->threads.count; profile->closed_threads++) {
    if (td_sink_full(profile->sink)) return false;
    close_frames(profile, &profile->threads.at[profile->closed_threads], 0);
  }
  return true;
}
