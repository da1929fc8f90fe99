#include "decoder/recordings.h"

static void drop_last(td_recordings *recordings) {
  recordings->list.count--;
  recordings->clocks.count--;
  recordings->set->sink->tables.recordings.count--;
}

void td_recordings_begin(td_recordings *recordings, const td_format *format) {
  if (recordings->is_last_void) drop_last(recordings);
  size_t index = recordings->list.count;
  TD_COVER(recordings->heap, &recordings->clocks, index);
  td_sink_begin_recording(recordings->set->sink,
                          index < recordings->plan.count ? &recordings->plan.at[index] : NULL);
  recordings->set->recording_paths.count = 0;
  TD_PUSH(recordings->heap, &recordings->list, (td_recording){.format = format->name, .version = ""});
  recordings->is_open = true;
  recordings->is_last_void = false;
}

void td_recordings_refresh(td_recordings *recordings) {
  if (!recordings->is_open) return;
  const td_input_set *set = recordings->set;
  td_recording *current = &TD_LAST(&recordings->list);
  current->paths = set->recording_paths.at;
  current->path_count = (uint32_t)set->recording_paths.count;
  current->version = set->sink->version;
  current->origin_ns = set->sink->clock.origin + set->sink->stated_origin_ns;
  current->metadata = td_buffer_bytes(&set->sink->metadata);
}

static const void *copy_of(td_heap *heap, const void *data, size_t size) {
  return td_duplicate(heap, (td_bytes){data, size});
}

void td_recordings_end(td_recordings *recordings, bool has_failed) {
  td_heap *heap = recordings->heap;
  td_sink *sink = recordings->set->sink;
  td_recordings_refresh(recordings);
  td_recording *ended = &TD_LAST(&recordings->list);
  ended->paths = copy_of(heap, ended->paths, ended->path_count * sizeof *ended->paths);
  ended->version = td_duplicate(heap, td_bytes_of(ended->version));
  ended->metadata.data = copy_of(heap, ended->metadata.data, ended->metadata.size);
  TD_LAST(&recordings->clocks) = sink->clock;
  recordings->is_open = false;
  bool has_track =
      sink->tables.tracks.count > 0 && TD_LAST(&sink->tables.tracks).recording + 1 == recordings->list.count;
  recordings->is_last_void = has_failed && !has_track;
  if (recordings->minds_placing && !sink->plan && !td_placing_holds(&sink->placing, &sink->clock)) {
    td_warnings_notice(
        &sink->warnings,
        "a recording tells when its clock started only behind its events, and a stream is read once, so "
        "it keeps its own times; open it as a file to have it placed");
  }
}

/* Its file's name, with the folder where that does not tell it from its neighbours'. Of several files, their
 * folder or the name of the first. */
static td_bytes title_of(const td_recordings *recordings, size_t index) {
  const td_recording *recording = &recordings->list.at[index];
  const td_recording *other = &recordings->list.at[index > 0 ? index - 1 : 1];
  if (recording->path_count == 0) return td_bytes_of(recording->format);
  td_bytes path = td_bytes_of(recording->paths[0]);
  td_bytes other_path = td_bytes_of(other->path_count > 0 ? other->paths[0] : "");
  size_t start = path.size;
  do {
    start -= start > 0;
    while (start > 0 && path.data[start - 1] != '/') start--;
  } while (start > 0 && td_ends_with(other_path, (td_bytes){path.data + start - 1, path.size - start + 1}));
  td_bytes_advance(&path, start);
  if (td_ends_with(path, TD_LITERAL("/metadata"))) path.size -= strlen("/metadata");
  return path;
}

static void title_process(td_recordings *recordings, uint32_t index, td_buffer *title) {
  td_sink *sink = recordings->set->sink;
  td_tables *tables = &sink->tables;
  const td_track *process = &tables->tracks.at[index];
  td_id pid = tables->traits.at[index].recorded_pid;
  title->size = 0;
  td_buffer_add(title, td_tables_string(tables, process->name ? process->name : pid.text));
  bool is_named = title->size > 0;
  if (is_named) TD_PUT(title, " (");
  td_buffer_add(title, title_of(recordings, process->recording));
  if (is_named) TD_PUT(title, ")");
  td_sink_name_track(sink, index, td_buffer_bytes(title));
  /* In records, this half's pid is still the earlier recording's. */
  uint32_t first_home = tables->traits.at[index].first_home;
  if (first_home) td_tables_rename(tables, first_home - 1, process->name);
}

void td_recordings_finish(td_recordings *recordings) {
  if (recordings->is_last_void && recordings->list.count > 1) drop_last(recordings);
  const td_tables *tables = &recordings->set->sink->tables;
  td_buffer title = {.heap = recordings->heap};
  for (uint32_t i = 0; recordings->list.count > 1 && i < tables->tracks.count; i++) {
    if (tables->tracks.at[i].kind == TD_TRACK_PROCESS && !tables->traits.at[i].moved_half)
      title_process(recordings, i, &title);
  }
  td_buffer_release(&title);
}
