/* Lays samples out on an axis that counts them. */
#include "formats/vmprof/profile.h"

/* In real time the threads' signals come in uneven order, and some are lost. A thread that lags by more
 * periods than this is taken to have paused. */
#define LAG_TOLERANCE 16
#define MAX_SAMPLE_NS 1000000000

/* The kinds of PyPy's entries that are frames. */
enum { INTERPRETED = 1, COMPILED = 3, NATIVE = 7 };

void td_vmprof_init(vmprof_profile *profile, td_heap *heap, td_sink *sink) {
  *profile = (vmprof_profile){.heap = heap,
                              .sink = sink,
                              .samples = td_sink_samples(sink),
                              .pid = td_sink_spare_pid(sink),
                              .function_by_id = {.heap = heap},
                              .thread_by_id = {.heap = heap}};
  *td_samples_traits(profile->samples) = (td_sample_traits){.default_value = TD_TIME_VALUE.name,
                                                            .offers_time = true,
                                                            .has_threads_to_itself = true,
                                                            .is_uncategorized = true};
}

uint32_t td_vmprof_read_frames(vmprof_profile *profile, const vmprof_header *header, const uint8_t *stack,
                               size_t addresses, uint64_t *keys) {
  unsigned size = header->address_size;
  bool is_big_endian = header->is_big_endian;
  uint64_t *key = keys;
  if (!(header->mode & (VMPROF_TAGGED | VMPROF_LINES))) {
    bool has_return_addresses = header->version == 0; /* Its ids start with the bits 0111. */
    if (size == sizeof *keys && !is_big_endian && !has_return_addresses) {
      memcpy(keys, stack, addresses * size);
      return (uint32_t)addresses;
    }
    for (size_t i = 0; i < addresses; i++) {
      *key = td_vmprof_load(stack + i * size, size, is_big_endian);
      key += !has_return_addresses || *key >> (8 * size - 4) == 7;
    }
    return (uint32_t)(key - keys);
  }
  uint64_t inner_kind = 0;
  for (size_t i = 0; i < addresses / 2; i++) {
    uint64_t kind_or_line = td_vmprof_load(stack + 2 * i * size, size, is_big_endian);
    uint64_t id = td_vmprof_load(stack + (2 * i + 1) * size, size, is_big_endian);
    if (profile->has_lines) {
      *key++ = kind_or_line << 32 | td_vmprof_function(profile, id);
      continue;
    }
    /* A function that enters its own compiled loop is still one call. */
    bool is_same_call = kind_or_line == INTERPRETED && inner_kind == COMPILED && key[-1] == id;
    if (!is_same_call && (kind_or_line == INTERPRETED || kind_or_line == COMPILED || kind_or_line == NATIVE))
      *key++ = id;
    inner_kind = kind_or_line;
  }
  return (uint32_t)(key - keys);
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

bool td_vmprof_add_sample(vmprof_profile *profile, const vmprof_sample *sample) {
  uint32_t known = td_map_get(&profile->thread_by_id, 0, sample->thread);
  if (!known) {
    if (profile->threads.count == VMPROF_MAX_THREADS) return false;
    TD_PUSH(profile->heap, &profile->threads,
            (vmprof_thread){.track = td_sink_thread(profile->sink, profile->pid, sample->thread)});
    td_map_set(&profile->thread_by_id, 0, sample->thread, (uint32_t)profile->threads.count);
  }
  size_t index = (known ? known : profile->threads.count) - 1;
  vmprof_thread *thread = &profile->threads.at[index];

  /* One timer counts the CPU time of the whole process; in real time, every thread gets every tick. */
  vmprof_timer *timer = profile->is_real_time ? &thread->timer : &profile->process_timer;
  int64_t start = timer->cursor;
  if (profile->is_real_time && (!known || profile->now - start > LAG_TOLERANCE * profile->period_ns))
    start = profile->now;
  int64_t duration = duration_of(profile, timer, sample);
  timer->cursor = thread->timer.cursor = td_clamp_time(start + duration);
  profile->now = TD_MAX(profile->now, start);
  profile->end = TD_MAX(profile->end, timer->cursor);
  profile->sample_count++;
  td_samples_add(profile->samples, thread->track,
                 td_samples_stack(profile->samples, sample->keys, sample->depth), start, duration,
                 (td_bytes){0});
  return true;
}
