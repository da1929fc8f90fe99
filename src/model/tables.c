#include "model/tables.h"

#include "model/bounds.h"

/* Above the ids that Linux gives out, and within the 31 bits that every viewer keeps. */
#define FIRST_MADE_UP_ID 5000001

void td_tables_init(td_tables *tables, td_heap *heap) {
  *tables = (td_tables){.heap = heap, .track_by_key = {.heap = heap}, .site_by_key = {.heap = heap}};
  td_strings_init(&tables->strings, heap);
  TD_PUSH(heap, &tables->sites, (td_site){.color = TD_NO_COLOR});
}

static uint32_t add_track(td_tables *tables, td_track track) {
  if (tables->tracks.count >= TD_MAX_TRACKS) {
    td_fail(tables->heap, TD_CODE_LIMIT, "the trace has more than %d tracks", TD_MAX_TRACKS);
  }
  uint32_t index = (uint32_t)tables->tracks.count;
  track.base = index;
  if (track.kind == TD_TRACK_PROCESS) track.process = index;
  TD_PUSH(tables->heap, &tables->tracks, track);
  return index;
}

typedef struct track_key {
  uint64_t scope;
  uint64_t value;
} track_key;

static track_key key_of(td_track_kind kind, uint32_t process, td_id id) {
  uint64_t form = !id.present ? 0 : id.text ? 1 : 2;
  return (track_key){(uint64_t)process << 8 | (uint64_t)kind << 4 | form,
                     id.text ? id.text : (uint64_t)id.number};
}

static uint32_t find(const td_tables *tables, track_key key) {
  return td_map_get(&tables->track_by_key, key.scope, key.value);
}

static uint32_t enter(td_tables *tables, track_key key, td_track track) {
  uint32_t index = add_track(tables, track);
  td_map_set(&tables->track_by_key, key.scope, key.value, index + 1);
  return index;
}

static td_id with_stand_in(td_tables *tables, td_id id) {
  if (!td_strings_pin(&tables->strings, id.text)) return id;
  id.number = FIRST_MADE_UP_ID + (int64_t)tables->made_up_ids++;
  return id;
}

uint32_t td_tables_process(td_tables *tables, td_id pid) {
  track_key key = key_of(TD_TRACK_PROCESS, 0, pid);
  uint32_t found = find(tables, key);
  if (found) return found - 1;
  return enter(tables, key, (td_track){.kind = TD_TRACK_PROCESS, .pid = with_stand_in(tables, pid)});
}

static td_track inside(const td_tables *tables, td_track_kind kind, uint32_t process, td_id tid) {
  return (td_track){.kind = kind, .pid = tables->tracks.at[process].pid, .tid = tid, .process = process};
}

uint32_t td_tables_thread(td_tables *tables, uint32_t process, td_id tid) {
  track_key key = key_of(TD_TRACK_THREAD, process, tid);
  uint32_t found = find(tables, key);
  if (found) return found - 1;
  if (!tid.present) tid.number = FIRST_MADE_UP_ID + (int64_t)tables->made_up_ids++;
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
  td_id tid;
  do {
    tid = td_number_id(FIRST_MADE_UP_ID + (int64_t)tables->made_up_ids++);
  } while (find(tables, key_of(TD_TRACK_THREAD, process, tid)));
  return td_tables_thread(tables, process, tid);
}

bool td_tables_is_made_up(const td_tables *tables, td_id tid) {
  return !tid.text && tid.number >= FIRST_MADE_UP_ID && tid.number - FIRST_MADE_UP_ID < tables->made_up_ids;
}

uint32_t td_tables_new_spill(td_tables *tables, uint32_t base) {
  td_track spill = tables->tracks.at[base];
  uint32_t index = add_track(tables, spill);
  spill.name = 0;
  tables->tracks.at[index] = spill;
  return index;
}

void td_tables_rename(td_tables *tables, uint32_t track, td_string name) {
  td_string *current = &tables->tracks.at[track].name;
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
