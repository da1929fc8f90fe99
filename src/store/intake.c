#include "store/intake.h"

static TD_NOINLINE td_string add_string(td_intake *intake, const td_tables *from, td_string id) {
  td_strings *own = &intake->tables->strings;
  return intake->strings.values.at[id] = td_strings_pin(own, td_intern(own, td_tables_string(from, id)));
}

TD_INLINE td_string string_of(td_intake *intake, const td_tables *from, td_string id) {
  td_string known = intake->strings.values.at[id];
  return TD_UNLIKELY(!known && id) ? add_string(intake, from, id) : known;
}

static void map_next(td_intake *intake, td_id_map *map, uint32_t id) {
  map->differs |= id != map->ids.count;
  TD_PUSH(intake->heap, &map->ids, id);
}

static uint32_t link_of(const td_intake *intake, uint32_t track_plus_one) {
  return track_plus_one ? intake->tracks.ids.at[track_plus_one - 1] + 1 : 0;
}

/* Only the last one known can have changed. */
static void take_recordings(td_intake *intake, const td_tables *from) {
  td_tables *tables = intake->tables;
  if (intake->recording_count == 0) intake->first_recording = (uint32_t)tables->recordings.count;
  for (size_t i = TD_MAX(intake->recording_count, 1) - 1; i < from->recordings.count; i++) {
    TD_COVER(tables->heap, &tables->recordings, intake->first_recording + i);
    tables->recordings.at[intake->first_recording + i] = from->recordings.at[i];
  }
  intake->recording_count = from->recordings.count;
}

static void take_tracks(td_intake *intake, const td_tables *from) {
  td_tables *tables = intake->tables;
  size_t first = intake->track_changes == from->track_changes ? intake->tracks.ids.count : 0;
  intake->track_changes = from->track_changes;
  while (intake->tracks.ids.count < from->tracks.count) {
    map_next(intake, &intake->tracks, td_tables_add_track(tables, (td_track){0}));
  }
  for (size_t i = first; i < from->tracks.count; i++) {
    td_track track = from->tracks.at[i];
    track.pid.text = string_of(intake, from, track.pid.text);
    track.tid.text = string_of(intake, from, track.tid.text);
    track.name = string_of(intake, from, track.name);
    track.process = intake->tracks.ids.at[track.process];
    track.base = intake->tracks.ids.at[track.base];
    track.recording += intake->first_recording;
    td_track_traits traits = from->traits.at[i];
    traits.sampled = link_of(intake, traits.sampled);
    traits.parent = link_of(intake, traits.parent);
    traits.first_home = link_of(intake, traits.first_home);
    traits.moved_half = link_of(intake, traits.moved_half);
    traits.recorded_pid.text = string_of(intake, from, traits.recorded_pid.text);
    tables->tracks.at[intake->tracks.ids.at[i]] = track;
    *td_tables_traits(tables, intake->tracks.ids.at[i]) = traits;
  }
}

static void take_sites(td_intake *intake, const td_tables *from) {
  td_tables *tables = intake->tables;
  while (intake->sites.ids.count < from->sites.count) {
    td_site site = from->sites.at[intake->sites.ids.count];
    site.file = string_of(intake, from, site.file);
    map_next(intake, &intake->sites, td_tables_site(tables, site));
  }
}

/* Symbols change the names of frames until their samples go out. */
static void take_paths(td_intake *intake, const td_tables *from) {
  td_tables *tables = intake->tables;
  TD_COVER(intake->heap, &intake->path_frames, 0);
  while (intake->path_frames.count < from->path_frames.count) {
    td_path_frame frame = from->path_frames.at[intake->path_frames.count];
    frame.label =
        (td_label){string_of(intake, from, frame.label.name), string_of(intake, from, frame.label.cat),
                   intake->sites.ids.at[frame.label.site]};
    TD_PUSH(intake->heap, &intake->path_frames, (uint32_t)tables->path_frames.count);
    TD_PUSH(tables->heap, &tables->path_frames, frame);
  }
  TD_COVER(intake->heap, &intake->paths, 0);
  while (intake->paths.count < from->paths.count) {
    td_path path = from->paths.at[intake->paths.count];
    TD_PUSH(intake->heap, &intake->paths, (uint32_t)tables->paths.count);
    TD_PUSH(tables->heap, &tables->paths,
            (td_path){intake->paths.at[path.parent], intake->path_frames.at[path.frame]});
  }
}

/* Sites and tracks mostly get the ids that they had, and their column can then stay. */
static uint32_t *translated(const td_id_map *map, uint32_t *column, uint32_t *room, size_t length) {
  if (!map->differs) return column;
  for (size_t i = 0; i < length; i++) room[i] = map->ids.at[column[i]];
  return room;
}

static td_string *translated_strings(td_intake *intake, const td_batch *batch, const td_string *column,
                                     td_string *room) {
  const uint32_t *known = intake->strings.values.at;
  bool has_new = false;
  for (size_t i = 0, length = batch->length; i < length; i++) {
    room[i] = known[column[i]];
    has_new |= !room[i] & (column[i] != 0);
  }
  for (size_t i = 0; has_new && i < batch->length; i++) room[i] = string_of(intake, batch->tables, column[i]);
  return room;
}

static void take_rows(td_intake *intake, const td_batch *batch) {
  size_t length = batch->length;
  TD_RESERVE(intake->heap, &intake->columns, 4 * length + 1);
  td_batch *out = &intake->batch;
  uint32_t *room = intake->columns.at;
  out->name = translated_strings(intake, batch, batch->name, room);
  out->cat = translated_strings(intake, batch, batch->cat, room + length);
  out->site = translated(&intake->sites, batch->site, room + 2 * length, length);
  out->track = translated(&intake->tracks, batch->track, room + 3 * length, length);
}

const td_batch *td_intake_translate(td_intake *intake, const td_batch *batch) {
  const td_tables *from = batch->tables;
  td_string_cache_sync(&intake->strings, intake->heap, &from->strings);
  take_recordings(intake, from);
  take_tracks(intake, from);
  take_sites(intake, from);
  if (batch->sample_count > 0) take_paths(intake, from);
  intake->tables->window_start = from->window_start;
  intake->tables->window_end = from->window_end;

  intake->batch = *batch;
  intake->batch.tables = intake->tables;
  take_rows(intake, batch);
  intake->samples.count = 0;
  for (uint32_t i = 0; i < batch->sample_count; i++) {
    td_sample sample = batch->samples[i];
    sample.track = intake->tracks.ids.at[sample.track];
    sample.path = intake->paths.at[sample.path];
    TD_PUSH(intake->heap, &intake->samples, sample);
  }
  intake->batch.samples = intake->samples.at;
  return &intake->batch;
}
