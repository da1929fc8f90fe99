#include "formats/perf/profile.h"

#include "base/decimal.h"
#include "base/paths.h"
#include "model/clock.h"

void td_perf_profile_init(perf_profile *profile, const td_format_context *context) {
  td_heap *heap = context->heap;
  *profile = (perf_profile){heap, context->sink, context->input, td_sink_samples(context->sink),
                            .scratch.heap = heap};
  profile->thread_by_tid.heap = profile->idle_tracks.heap = profile->origin_by_key.heap = heap;
  profile->build_id_by_path.heap = profile->frame_by_key.heap = heap;
  TD_COVER(heap, &profile->origins, 0);
  td_samples_traits(profile->samples)->has_threads_to_itself = true;
}

static td_bytes text_of(const perf_profile *profile, td_string string) {
  return td_tables_string(&profile->sink->tables, string);
}

/* A copy that stays where it is while other strings are added. */
static td_bytes copy_of(perf_profile *profile, td_string string) {
  profile->scratch.size = 0;
  td_buffer_add(&profile->scratch, text_of(profile, string));
  return td_buffer_bytes(&profile->scratch);
}

static void put_number(td_buffer *out, int64_t number) {
  td_buffer_commit(out, td_format_int(td_buffer_room(out, TD_NUMBER_ROOM), number));
}

perf_thread *td_perf_new_thread(perf_profile *profile, int64_t pid, uint32_t tid) {
  uint32_t earlier = td_map_get(&profile->thread_by_tid, (uint64_t)pid, tid);
  if (earlier && !profile->threads.at[earlier - 1].track) {
    profile->threads.at[earlier - 1].name = 0;
    return &profile->threads.at[earlier - 1];
  }
  TD_PUSH(profile->heap, &profile->threads, (perf_thread){pid, tid, .is_reborn = earlier != 0});
  td_map_set(&profile->thread_by_tid, (uint64_t)pid, tid, (uint32_t)profile->threads.count);
  return &TD_LAST(&profile->threads);
}

perf_thread *td_perf_thread(perf_profile *profile, int64_t pid, uint32_t tid) {
  uint32_t known = td_map_get(&profile->thread_by_tid, (uint64_t)pid, tid);
  return known ? &profile->threads.at[known - 1] : td_perf_new_thread(profile, pid, tid);
}

/* The idle threads of all CPUs have the id 0. */
static uint32_t idle_track(perf_profile *profile, int64_t pid, uint32_t cpu) {
  uint32_t track = td_map_get(&profile->idle_tracks, cpu, 0);
  if (track) return track - 1;
  profile->scratch.size = 0;
  TD_PUT(&profile->scratch, "swapper/");
  put_number(&profile->scratch, cpu);
  track = td_sink_new_thread(profile->sink, pid, td_buffer_bytes(&profile->scratch));
  td_map_set(&profile->idle_tracks, cpu, 0, track + 1);
  return track;
}

uint32_t td_perf_track(perf_profile *profile, perf_thread *thread, uint32_t cpu) {
  td_sink *sink = profile->sink;
  if (thread->tid == 0 && cpu != PERF_NO_CPU) return idle_track(profile, thread->pid, cpu);
  if (!thread->track) {
    thread->track =
        1 + (thread->is_reborn ? td_tables_new_thread(&sink->tables, td_sink_process(sink, thread->pid))
                               : td_sink_thread(sink, thread->pid, thread->tid));
  }
  return thread->track - 1;
}

static void name_tracks(perf_profile *profile) {
  td_sink *sink = profile->sink;
  for (size_t i = 0; i < profile->threads.count; i++) {
    const perf_thread *thread = &profile->threads.at[i];
    if (!thread->track) continue;
    if (thread->name) td_sink_name_track(sink, thread->track - 1, copy_of(profile, thread->name));
    uint32_t main = td_map_get(&profile->thread_by_tid, (uint64_t)thread->pid, (uint64_t)thread->pid);
    if (main && profile->threads.at[main - 1].name) {
      td_sink_name_track(sink, sink->tables.tracks.at[thread->track - 1].process,
                         copy_of(profile, profile->threads.at[main - 1].name));
    }
  }
}

uint32_t td_perf_origin(perf_profile *profile, perf_code code, td_bytes path, td_string build_id) {
  perf_origin origin = {code, td_sink_pinned(profile->sink, path), build_id, TD_UNKNOWN_OFFSET, TD_NO_MODULE};
  uint64_t texts = (uint64_t)origin.path << 32 | build_id;
  uint32_t known = td_map_get(&profile->origin_by_key, texts, code);
  if (known) return known;
  TD_PUSH(profile->heap, &profile->origins, origin);
  td_map_set(&profile->origin_by_key, texts, code, (uint32_t)profile->origins.count - 1);
  return (uint32_t)profile->origins.count - 1;
}

static bool is_anonymous(td_bytes path) {
  static const char *const starts[] = {"//anon", "/dev/zero", "/anon_hugepage", "/memfd:", "[anon"};
  for (size_t i = 0; i < TD_COUNT(starts); i++) {
    if (td_starts_with(path, td_bytes_of(starts[i]))) return true;
  }
  return false;
}

uint32_t td_perf_user_origin(perf_profile *profile, int64_t pid, td_bytes path, td_string build_id) {
  if (is_anonymous(path)) {
    profile->scratch.size = 0;
    TD_PUT(&profile->scratch, "/tmp/perf-");
    put_number(&profile->scratch, pid);
    TD_PUT(&profile->scratch, ".map");
    return td_perf_origin(profile, PERF_GENERATED, td_buffer_bytes(&profile->scratch), 0);
  }
  if (td_starts_with(td_base_name(path), TD_LITERAL("perf-")) && td_ends_with(path, TD_LITERAL(".map")))
    return td_perf_origin(profile, PERF_GENERATED, path, 0);
  bool is_file = td_starts_with(path, TD_LITERAL("/")) || td_starts_with(path, TD_LITERAL("[vdso"));
  return is_file ? td_perf_origin(profile, PERF_FILE, path, build_id) : PERF_UNKNOWN;
}

uint32_t td_perf_frame_key(perf_profile *profile, perf_frame frame) {
  uint64_t place = (uint64_t)frame.origin << 32 | (uint64_t)frame.name << 1 | frame.is_return;
  uint32_t known = td_map_get(&profile->frame_by_key, place, frame.address);
  if (known) return known - 1;
  TD_PUSH(profile->heap, &profile->frames, frame);
  td_map_set(&profile->frame_by_key, place, frame.address, (uint32_t)profile->frames.count);
  return (uint32_t)profile->frames.count - 1;
}

static uint32_t module_of(perf_profile *profile, perf_origin *origin) {
  if (origin->module || origin->code == PERF_UNKNOWN) return origin->module;
  static const td_addressing addressings[] = {[PERF_FILE] = TD_BY_FILE_OFFSET,
                                              [PERF_KERNEL] = TD_BY_KERNEL,
                                              [PERF_KERNEL_MODULE] = TD_BY_KERNEL_MODULES,
                                              [PERF_GENERATED] = TD_BY_JIT_MAP};
  td_string build_id =
      origin->build_id ? origin->build_id : td_map_get(&profile->build_id_by_path, origin->path, 0);
  td_module module = {addressings[origin->code], text_of(profile, origin->path), text_of(profile, build_id),
                      .is_id_in_hex = true, .code_offset = origin->code_offset};
  if (profile->kernel_anchor && (origin->code == PERF_KERNEL || origin->code == PERF_KERNEL_MODULE)) {
    copy_of(profile, profile->kernel_anchor);
    td_buffer_add_byte(&profile->scratch, 0);
    module.anchor = (const char *)profile->scratch.data;
    module.anchor_address = profile->kernel_address;
  }
  return origin->module = td_symbols_module(profile->sink, &module);
}

static void name_frame(void *context, td_samples *samples, uint64_t key) {
  perf_profile *profile = context;
  td_sink *sink = profile->sink;
  const perf_frame *frame = &profile->frames.at[key];
  perf_origin *origin = &profile->origins.at[frame->origin];
  td_frame_name name = {.name = origin->code == PERF_NAMED ? origin->path : frame->name};
  /* The name of a map changes with each run, and would keep `diff` from following its functions. */
  if (origin->code != PERF_UNKNOWN && origin->code != PERF_GENERATED && origin->code != PERF_NAMED)
    name.site = td_tables_site(&sink->tables, (td_site){origin->path, 0, TD_NO_COLOR, false});
  if (name.name) {
    td_samples_name_frame(samples, name);
    return;
  }
  profile->scratch.size = 0;
  td_put_address(&profile->scratch, text_of(profile, origin->code == PERF_FILE ? origin->path : 0),
                 frame->address);
  name.name = td_sink_string(sink, td_buffer_bytes(&profile->scratch));
  /* Behind a call that never returns, the next function may start. */
  uint64_t address = frame->address - frame->is_return;
  if (origin->code == PERF_KERNEL) address -= profile->kernel_address;
  td_symbols_name_frame(sink, name, module_of(profile, origin), address);
}

/* Where there are columns enough for all events, they are in the order of the file. */
static void give_columns(perf_profile *profile) {
  for (size_t i = 0; profile->events.count <= TD_MAX_COLUMNS && i < profile->events.count; i++) {
    perf_event *event = &profile->events.at[i];
    if (!event->column && !event->is_dummy) event->column = ++profile->column_count;
  }
}

void td_perf_weigh(perf_profile *profile, uint32_t sample, uint32_t event, uint64_t period) {
  perf_event *own = &profile->events.at[event];
  if (!own->column) give_columns(profile);
  if (!own->column && profile->column_count == TD_MAX_COLUMNS) {
    td_input_warn(profile->input, TD_CODE_LIMIT, TD_NO_OFFSET,
                  "more than %d events have samples; those of the others count only as \"samples\"",
                  TD_MAX_COLUMNS);
    return;
  }
  if (!own->column) own->column = ++profile->column_count;
  own->sample_count++;
  own->period_sum += (double)period;
  td_samples_weigh(profile->samples, sample, own->column - 1, (double)period);
}

static int64_t usual_period(const perf_event *event) {
  double ns = event->frequency  ? 1e9 / (double)event->frequency
              : event->is_clock ? event->period_sum / (double)event->sample_count
                                : 0;
  return ns >= 1 ? td_time_from_double(ns) : TD_MEDIAN_PERIOD;
}

static void name_values(perf_profile *profile) {
  td_sample_traits *traits = td_samples_traits(profile->samples);
  const char *wanted = profile->sink->values.wanted;
  td_map uses = {.heap = profile->heap};
  give_columns(profile);
  for (size_t i = 0; i < profile->events.count; i++) {
    const perf_event *event = &profile->events.at[i];
    if (!event->column) continue;
    uint32_t use = td_map_get(&uses, event->name, 0) + 1;
    td_map_set(&uses, event->name, 0, use);
    copy_of(profile, event->name);
    if (use > 1) {
      TD_PUT(&profile->scratch, "#");
      put_number(&profile->scratch, use);
    }
    const char *name =
        td_samples_name_column(profile->samples, event->column - 1, td_buffer_bytes(&profile->scratch),
                               event->is_clock ? TD_LITERAL(TD_NANOSECONDS) : (td_bytes){0});
    if (event->sample_count == 0) continue;
    if (!traits->default_value || (wanted && strcmp(wanted, name) == 0))
      traits->period_ns = usual_period(event);
    if (!traits->default_value) traits->default_value = name;
  }
}

void td_perf_note_unreadable(perf_profile *profile, int64_t offset) {
  if (profile->unreadable_count++ == 0) profile->first_unreadable_offset = offset;
}

void td_perf_finish(perf_profile *profile, const char *parts) {
  name_tracks(profile);
  name_values(profile);
  td_samples_bind(profile->samples, name_frame, profile);
  td_sink_lose(profile->sink, TD_LOSS_UNREADABLE, parts, profile->unreadable_count);
  if (profile->unreadable_count > 0) {
    td_input_warn(profile->input, TD_CODE_DAMAGED, profile->first_unreadable_offset,
                  "%s that cannot be read are left out: %llu, the first of them here", parts,
                  (unsigned long long)profile->unreadable_count);
  }
  td_sink_lose(profile->sink, TD_LOSS_UNREADABLE, "records lost while recording", profile->lost_count);
  if (profile->lost_count > 0) {
    td_input_warn(
        profile->input, TD_CODE_NOTICE, TD_NO_OFFSET,
        "perf lost %llu of its records, so totals are too low; record with a lower -F or a larger -m",
        (unsigned long long)profile->lost_count);
  }
}
