#include "model/tables.h"

#include <tracedrop/args.h>

#include "model/bounds.h"

/* Above the ids that Linux gives out, and within the 31 bits that every viewer keeps. */
#define FIRST_MADE_UP_ID 5000001

void td_tables_init(td_tables *tables, td_heap *heap) {
  *tables = (td_tables){.heap = heap,
                        .track_by_key = {.heap = heap},
                        .first_users = {.heap = heap},
                        .site_by_key = {.heap = heap}};
  tables->window_start = INT64_MIN;
  tables->window_end = INT64_MAX;
  td_strings_init(&tables->strings, heap);
  TD_PUSH(heap, &tables->sites, (td_site){.color = TD_NO_COLOR});
  TD_COVER(heap, &tables->paths, 0);
  TD_COVER(heap, &tables->path_frames, 0);
}

uint32_t td_tables_add_track(td_tables *tables, td_track track) {
  if (tables->tracks.count >= TD_MAX_TRACKS) {
    td_fail(tables->heap, TD_CODE_LIMIT,
            "the trace has more than %d processes and threads; open its files one by one", TD_MAX_TRACKS);
  }
  TD_COVER(tables->heap, &tables->traits, tables->tracks.count);
  TD_PUSH(tables->heap, &tables->tracks, track);
  return (uint32_t)tables->tracks.count - 1;
}

static uint32_t add_base_track(td_tables *tables, td_track track) {
  track.base = (uint32_t)tables->tracks.count;
  if (track.kind == TD_TRACK_PROCESS) track.process = track.base;
  return td_tables_add_track(tables, track);
}

td_track_traits *td_tables_traits(td_tables *tables, uint32_t track) {
  tables->track_changes++;
  return &tables->traits.at[track];
}

typedef struct track_key {
  uint64_t scope;
  uint64_t value;
} track_key;

/* `owner` is a process, or for a process its recording. */
static track_key key_of(td_track_kind kind, uint32_t owner, td_id id) {
  uint64_t form = !id.present ? 0 : id.text ? 1 : 2;
  return (track_key){(uint64_t)owner << 8 | (uint64_t)kind << 4 | form,
                     id.text ? id.text : (uint64_t)id.number};
}

static uint32_t find(const td_tables *tables, track_key key) {
  return td_map_get(&tables->track_by_key, key.scope, key.value);
}

static uint32_t enter(td_tables *tables, track_key key, td_track track) {
  uint32_t index = add_base_track(tables, track);
  td_map_set(&tables->track_by_key, key.scope, key.value, index + 1);
  return index;
}

static td_id made_up_id(td_tables *tables) {
  return td_number_id(FIRST_MADE_UP_ID + (int64_t)tables->made_up_ids++);
}

static td_id with_stand_in(td_tables *tables, td_id id) {
  if (td_strings_pin(&tables->strings, id.text)) id.number = made_up_id(tables).number;
  return id;
}

static uint64_t hash_of(td_id id) {
  track_key key = key_of(TD_TRACK_PROCESS, 0, id);
  return td_hash_word(td_hash_word(0, key.scope), key.value);
}

/* Notes that the current recording has these ids. Returns false if an earlier one had them. */
static bool claim(td_tables *tables, td_id pid, td_id tid) {
  uint32_t current = (uint32_t)tables->recordings.count;
  uint32_t first = td_map_get(&tables->first_users, hash_of(pid), hash_of(tid));
  if (!first) td_map_set(&tables->first_users, hash_of(pid), hash_of(tid), current);
  return !first || first == current;
}

uint32_t td_tables_process(td_tables *tables, td_id pid) {
  uint32_t recording = (uint32_t)tables->recordings.count - 1;
  track_key key = key_of(TD_TRACK_PROCESS, recording, pid);
  uint32_t found = find(tables, key);
  if (found) return found - 1;
  td_track process = {.kind = TD_TRACK_PROCESS, .pid = with_stand_in(tables, pid), .recording = recording};
  td_track_traits traits = {.recorded_pid = process.pid};
  for (; !claim(tables, process.pid, TD_NO_ID); traits.has_moved = true) process.pid = made_up_id(tables);
  uint32_t index = enter(tables, key, process);
  tables->traits.at[index] = traits;
  return index;
}

static td_track inside(const td_tables *tables, td_track_kind kind, uint32_t process, td_id tid) {
  const td_track *owner = &tables->tracks.at[process];
  return (td_track){
      .kind = kind, .pid = owner->pid, .tid = tid, .process = process, .recording = owner->recording};
}

static uint32_t first_home_of(td_tables *tables, uint32_t moved) {
  if (!tables->traits.at[moved].first_home) {
    td_track home = {.kind = TD_TRACK_PROCESS,
                     .pid = tables->traits.at[moved].recorded_pid,
                     .recording = tables->tracks.at[moved].recording};
    uint32_t index = add_base_track(tables, home);
    tables->traits.at[moved].first_home = index + 1;
    tables->traits.at[index].moved_half = moved + 1;
  }
  return tables->traits.at[moved].first_home - 1;
}

uint32_t td_tables_thread(td_tables *tables, uint32_t process, td_id tid) {
  process = td_tables_recorded_process(tables, process);
  track_key key = key_of(TD_TRACK_THREAD, process, tid);
  uint32_t found = find(tables, key);
  if (found) return found - 1;
  td_track_traits owner = tables->traits.at[process];
  /* The thread with no tid shares its ids with the process itself. */
  bool is_first = claim(tables, owner.recorded_pid, tid);
  if (is_first && owner.has_moved) process = first_home_of(tables, process);
  if (!tid.present) tid.number = made_up_id(tables).number;
  return enter(tables, key, inside(tables, TD_TRACK_THREAD, process, with_stand_in(tables, tid)));
}

uint32_t td_tables_async(td_tables *tables, uint32_t process, td_string category) {
  track_key key = key_of(TD_TRACK_ASYNC, process, td_text_id(category));
  uint32_t found = find(tables, key);
  if (found) return found - 1;
  uint32_t track = enter(tables, key, inside(tables, TD_TRACK_ASYNC, process, TD_NO_ID));
  td_tables_rename(tables, track, category);
  return track;
}

uint32_t td_tables_new_thread(td_tables *tables, uint32_t process) {
  process = td_tables_recorded_process(tables, process);
  td_id tid;
  do {
    tid = made_up_id(tables);
  } while (find(tables, key_of(TD_TRACK_THREAD, process, tid)));
  return td_tables_thread(tables, process, tid);
}

bool td_id_is_made_up(td_id tid) {
  return tid.present && !tid.text && tid.number >= FIRST_MADE_UP_ID &&
         tid.number < FIRST_MADE_UP_ID + 2 * TD_MAX_TRACKS;
}

uint32_t td_tables_new_spill(td_tables *tables, uint32_t base) {
  td_track spill = tables->tracks.at[base];
  spill.name = 0;
  uint32_t index = td_tables_add_track(tables, spill);
  tables->traits.at[index] = tables->traits.at[base];
  return index;
}

void td_tables_rename(td_tables *tables, uint32_t track, td_string name) {
  td_string *current = &tables->tracks.at[track].name;
  tables->track_changes++;
  if (*current) td_strings_release(&tables->strings, *current);
  *current = name ? td_strings_hold(&tables->strings, name) : 0;
}

uint32_t td_tables_site(td_tables *tables, td_site site) {
  if (!site.file && !site.line && site.color == TD_NO_COLOR) return 0;
  uint64_t place = (uint64_t)site.file << 32 | site.line;
  uint64_t look = (uint64_t)site.color << 1 | site.has_stock_color;
  uint32_t index = td_map_get(&tables->site_by_key, place, look);
  if (index) return index;
  index = (uint32_t)tables->sites.count;
  td_strings_pin(&tables->strings, site.file);
  TD_PUSH(tables->heap, &tables->sites, site);
  td_map_set(&tables->site_by_key, place, look, index);
  return index;
}

static bool take_arg(td_bytes *args, td_bytes key, td_arg_type type, td_arg *arg) {
  td_bytes rest = *args;
  if (!td_args_next(&rest, arg) || arg->is_field || arg->type != type || !td_bytes_equal(arg->key, key))
    return false;
  *args = rest;
  return true;
}

uint32_t td_tables_site_in_args(td_tables *tables, td_bytes *args) {
  td_site site = {.color = TD_NO_COLOR};
  td_arg arg;
  if (take_arg(args, TD_LITERAL("file"), TD_ARG_TEXT, &arg))
    site.file = td_intern(&tables->strings, arg.text);
  td_bytes rest = *args;
  if (take_arg(&rest, TD_LITERAL("line"), TD_ARG_INT, &arg) && arg.integer > 0 && arg.integer <= UINT32_MAX) {
    site.line = (uint32_t)arg.integer;
    *args = rest;
  }
  return td_tables_site(tables, site);
}
