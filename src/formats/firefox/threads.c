/* Gives the sink each thread that can be explained. */
#include "formats/firefox/reader.h"

/* The columns before it are those of firefox_weight. */
#define CPU_COLUMN (FF_WEIGHS_BYTES + 1)

static bool has_table(const firefox_reader *reader, const firefox_thread *thread, firefox_table table) {
  return (thread->tables.whole | reader->shared.whole) >> table & 1;
}

static bool has_stacks(const firefox_reader *reader, const firefox_thread *thread) {
  bool needs_functions =
      td_firefox_home(reader, &thread->tables, FF_FRAMES)->columns[FF_FRAME_FUNCTION].count > 0;
  return has_table(reader, thread, FF_STACKS) && has_table(reader, thread, FF_FRAMES) &&
         has_table(reader, thread, FF_STRINGS) &&
         (!needs_functions || has_table(reader, thread, FF_FUNCTIONS));
}

static bool is_ready(const firefox_reader *reader, const firefox_thread *thread) {
  return thread->is_closed && reader->processes.at[0].has_meta &&
         reader->processes.at[thread->process].has_meta && (reader->has_shared || has_stacks(reader, thread));
}

static void bind_stacks(firefox_reader *reader) {
  if (reader->tree_tables) td_samples_bind(td_sink_samples(reader->sink), td_firefox_name_frame, reader);
  reader->tree_tables = NULL;
}

static void make_tree(firefox_reader *reader, const firefox_tables *stacks) {
  bind_stacks(reader);
  reader->tree_tables = stacks;
  reader->tree_process = reader->thread->process;
  size_t count = stacks->columns[FF_STACK_FRAME].count;
  bool has_offsets = stacks->columns[FF_STACK_PREFIX_OFFSET].count > 0;
  TD_RESERVE(reader->heap, &reader->tree.nodes, count);
  reader->tree.nodes.count = count;
  for (size_t i = 0; i < count; i++) {
    double prefix = td_firefox_cell(stacks, has_offsets ? FF_STACK_PREFIX_OFFSET : FF_STACK_PREFIX, i);
    bool is_root = has_offsets ? prefix == 0 : isnan(prefix) || prefix == -1;
    uint32_t caller = td_index_of(has_offsets ? (double)i - prefix : prefix);
    reader->tree.nodes.at[i] = (td_tree_node){td_index_of(stacks->columns[FF_STACK_FRAME].at[i]),
                                              is_root      ? TD_NO_PARENT
                                              : caller < i ? caller
                                                           : TD_UNKNOWN_NODE,
                                              0};
  }
}

static void weigh(firefox_reader *reader, uint32_t sample, unsigned column, double amount) {
  static const char *const names[][2] = {
      {"samples", "count"}, {"time", "milliseconds"}, {"bytes", "bytes"}, {"cpu", TD_NANOSECONDS}};
  td_samples *samples = td_sink_samples(reader->sink);
  if (!reader->has_named_column[column]) {
    td_sample_traits *traits = td_samples_traits(samples);
    td_samples_name_column(samples, column, td_bytes_of(names[column][0]), td_bytes_of(names[column][1]));
    if (!traits->default_value) traits->default_value = names[column][0];
    reader->has_named_column[column] = true;
  }
  td_samples_weigh(samples, sample, column, amount);
}

static void weigh_sample(firefox_reader *reader, uint32_t sample, size_t row) {
  const firefox_thread *thread = reader->thread;
  double weight = td_firefox_cell(&thread->tables, FF_SAMPLE_WEIGHT, row);
  double cpu = td_firefox_cell(&thread->tables, FF_SAMPLE_CPU, row) * reader->ns_per_cpu_unit;
  weigh(reader, sample, thread->weight, isnan(weight) ? 1 : weight);
  if (thread->weight != FF_WEIGHS_SAMPLES) weigh(reader, sample, FF_WEIGHS_SAMPLES, 1);
  /* That of the first sample is of an unknown stretch before the profile. */
  if (cpu > 0 && row > 0) weigh(reader, sample, CPU_COLUMN, cpu);
}

static void give_samples(firefox_reader *reader) {
  const firefox_tables *own = &reader->thread->tables;
  td_samples *samples = td_sink_samples(reader->sink);
  size_t count = own->columns[FF_SAMPLE_STACK].count;
  if (count == 0 || !(own->whole >> FF_SAMPLES & 1) || !has_stacks(reader, reader->thread)) {
    reader->broken_samples += count;
    return;
  }
  const firefox_tables *stacks = td_firefox_home(reader, own, FF_STACKS);
  if (stacks != reader->tree_tables) make_tree(reader, stacks);
  bool has_deltas = own->columns[FF_SAMPLE_DELTA].count > 0;
  double time = 0;
  for (size_t i = 0; i < count; i++) {
    time = has_deltas ? time + td_firefox_cell(own, FF_SAMPLE_DELTA, i)
                      : td_firefox_cell(own, FF_SAMPLE_TIME, i);
    double row = own->columns[FF_SAMPLE_STACK].at[i];
    uint32_t stack =
        isnan(row) ? TD_EMPTY_STACK : td_frame_tree_stack(&reader->tree, samples, td_index_of(row));
    if (stack == TD_BROKEN_STACK) {
      reader->broken_samples++;
    } else if (isnan(time)) {
      td_samples_traits(samples)->offers_time = false;
      weigh_sample(reader, td_samples_add_untimed(samples, reader->track, stack, (td_bytes){0}), i);
    } else {
      int64_t ts = td_firefox_time(reader, time);
      reader->thread_end = TD_MAX(reader->thread_end, ts);
      weigh_sample(reader, td_samples_add(samples, reader->track, stack, ts, TD_UNTIL_NEXT, (td_bytes){0}),
                   i);
    }
  }
  if (stacks == own) bind_stacks(reader);
}

static void name_track(firefox_reader *reader, uint32_t track, td_string name) {
  if (!name) return;
  reader->scratch.size = 0;
  td_buffer_add(&reader->scratch, td_tables_string(&reader->sink->tables, name));
  td_sink_name_track(reader->sink, track, td_buffer_bytes(&reader->scratch));
}

static void start_thread(firefox_reader *reader, firefox_thread *thread) {
  td_tables *tables = &reader->sink->tables;
  uint32_t process =
      td_tables_process(tables, thread->pid.present ? thread->pid : td_number_id(thread->process + 1));
  size_t known_tracks = tables->tracks.count;
  reader->track = thread->tid.present ? td_tables_thread(tables, process, thread->tid) : 0;
  /* A later thread can get the id of one that has ended. */
  if (reader->track < known_tracks) reader->track = td_tables_new_thread(tables, process);
  name_track(reader, reader->track, thread->name);
  name_track(reader, process, thread->process_name);
  const firefox_process *own = &reader->processes.at[thread->process];
  const firefox_process *first = reader->processes.at;
  reader->offset = own->start && first->start ? td_clamp_time(own->start - first->start) : 0;
  reader->thread = thread;
  reader->thread_end = -TD_MAX_TIME;
  reader->markers = (firefox_markers){0};
  give_samples(reader);
}

static void finish(firefox_reader *reader) {
  const td_json_source *source = &reader->document.file.source;
  if (reader->document.is_whole && reader->threads.count == 0)
    td_input_warn(source->input, TD_CODE_DAMAGED, TD_NO_OFFSET, "this Firefox profile has no threads");
  bind_stacks(reader);
  td_samples_traits(td_sink_samples(reader->sink))->has_threads_to_itself = !reader->has_interval;
  td_lose_broken_samples(source, reader->broken_samples);
  td_json_lose(source, reader->broken_markers, "marker", "no name, phase or time");
  td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "call stacks of markers", reader->marker_stacks);
}

bool td_firefox_give(void *state) {
  firefox_reader *reader = state;
  for (; reader->given_threads < reader->threads.count; reader->given_threads++) {
    firefox_thread *thread = reader->threads.at[reader->given_threads];
    if (!reader->document.has_ended && !is_ready(reader, thread)) return true;
    if (reader->document.is_whole || is_ready(reader, thread) || has_stacks(reader, thread)) {
      if (!reader->thread) start_thread(reader, thread);
      if (!td_firefox_give_markers(reader)) return false;
    } else {
      td_sink_lose(reader->sink, TD_LOSS_UNREADABLE, "threads", 1);
    }
    reader->thread = NULL;
    td_heap_destroy(thread->tables.heap);
  }
  if (reader->document.has_ended) finish(reader);
  return true;
}
