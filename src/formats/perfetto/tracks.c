/* The tracks that descriptors tell of, and the rows that they become. */
#include "base/decimal.h"
#include "formats/perfetto/trace.h"
#include "syntax/perfetto_fields.h"

#define MAX_DESCRIBED_TRACKS 8000000
/* Also what ends a cycle of parents. */
#define MAX_ANCESTORS 64
#define MAX_TITLE_PARTS 4
#define MAX_PART_BYTES 200

static pf_track *new_track(pf_trace *trace, td_map *map, uint64_t first, uint64_t second) {
  if (trace->tracks.count == MAX_DESCRIBED_TRACKS)
    td_fail(trace->heap, TD_CODE_LIMIT, "the trace has more than %d tracks", MAX_DESCRIBED_TRACKS);
  pf_track *track = TD_NEW(trace->heap, pf_track);
  *track = (pf_track){.number = (uint32_t)trace->tracks.count + 1, .latest = INT64_MIN, .multiplier = 1};
  TD_PUSH(trace->heap, &trace->tracks, track);
  td_map_set(map, first, second, track->number);
  return track;
}

pf_track *td_pf_add_track(pf_trace *trace, uint64_t uuid) {
  pf_track *track = new_track(trace, &trace->track_by_uuid, 0, uuid);
  if (uuid == 0) track->kind = PF_PROCESS;
  return track;
}

pf_track *td_pf_named_track(pf_trace *trace, pf_process *process, td_bytes name) {
  td_string text = td_intern(trace->strings, name);
  uint32_t found = td_map_get(&trace->track_by_name, (uint64_t)process->pid, text);
  if (found) return trace->tracks.at[found - 1];
  pf_track *track = new_track(trace, &trace->track_by_name, (uint64_t)process->pid, text);
  track->kind = PF_PLAIN;
  track->process = process;
  td_pf_keep(trace, &track->name, text);
  return track;
}

static bool continues_thread(const pf_trace *trace, const pf_track *track) {
  td_bytes name = td_strings_get(trace->strings, track->name);
  return track->kind == PF_PLAIN && track->parent && track->parent->kind == PF_THREAD &&
         (td_ends_with(name, TD_LITERAL(TD_OVERLAPPING_SUFFIX)) ||
          td_bytes_equal(name, TD_LITERAL(TD_STEPPED_BACK_NAME)));
}

void td_pf_describe(pf_trace *trace, uint64_t uuid, const pf_track *description) {
  pf_track told = *description;
  trace->descriptor_count++;
  if (continues_thread(trace, &told)) {
    told.kind = PF_THREAD;
    told.thread = told.parent->thread;
    told.has_own_stack = true;
  }
  pf_track *track = pf_track_of(trace, uuid);
  bool is_same = track->kind == told.kind && track->process == told.process && track->thread == told.thread &&
                 (told.kind == PF_THREAD || track->parent == told.parent);
  /* Recordings that were joined use their uuids again. */
  if (!is_same && track->kind != PF_UNDESCRIBED) track = td_pf_add_track(trace, uuid);
  track->kind = told.kind;
  track->parent = told.parent;
  track->process = told.process;
  track->thread = told.thread;
  track->has_own_stack |= told.has_own_stack;
  track->is_built_in = told.is_built_in;
  track->is_incremental = told.is_incremental;
  track->multiplier = told.multiplier;
  if (told.name) td_pf_keep(trace, &track->name, told.name);
}

/* The track itself, or the nearest above it, that has a process or no parent. */
static const pf_track *top_of(const pf_track *track) {
  for (int i = 0; i < MAX_ANCESTORS && track->parent && !track->process && !track->thread; i++)
    track = track->parent;
  return track;
}

bool td_pf_is_settled(const pf_track *track) {
  return top_of(track)->kind != PF_UNDESCRIBED;
}

static void add_part(pf_trace *trace, td_string name) {
  if (!name) return;
  if (trace->text.size > 0) TD_PUT(&trace->text, " \xe2\x80\xba ");
  td_buffer_add(&trace->text, td_utf8_truncate(td_strings_get(trace->strings, name), MAX_PART_BYTES));
}

/* Its thread, the tracks between, and its own name. Tracks of one title share their rows. */
static td_string title_of(pf_trace *trace, const pf_track *track, const pf_track *top, td_string first_name) {
  td_buffer *text = &trace->text;
  text->size = 0;
  if (top->thread) {
    td_buffer_add(text, top->thread->name.text ? td_strings_get(trace->strings, top->thread->name.text)
                                               : TD_LITERAL("Thread"));
    TD_PUT(text, " ");
    td_buffer_commit(text, td_format_int(td_buffer_room(text, TD_NUMBER_ROOM), top->thread->tid));
  }
  td_string parts[MAX_TITLE_PARTS] = {track->name ? track->name : first_name};
  size_t count = 1;
  for (; track != top && count < MAX_TITLE_PARTS; track = track->parent) {
    if (track->parent->kind == PF_PLAIN) parts[count++] = track->parent->name;
    if (track->parent == top || track->parent->kind != PF_PLAIN) break;
  }
  while (count > 0) add_part(trace, parts[--count]);
  return text->size > 0 ? td_intern(trace->strings, td_buffer_bytes(text)) : 0;
}

static void tell_from_namesakes(pf_trace *trace, pf_track *counter, const pf_track *top, uint32_t process) {
  uint64_t owner = top->thread ? td_hash_word(process, (uint64_t)top->thread->tid) : process;
  uint32_t earlier = td_map_get(&trace->counter_namesakes, owner, counter->name);
  td_map_set(&trace->counter_namesakes, owner, counter->name, earlier + 1);
  counter->namesake_id = earlier ? -(int64_t)earlier - 1 : top->thread ? top->thread->tid : 0;
}

uint32_t td_pf_show_track(pf_trace *trace, pf_track *track, td_string first_name) {
  if (track->shown) return track->shown - 1;
  const pf_track *top = top_of(track);
  uint32_t shown = td_pf_show_process(trace, top->thread ? top->thread->process : top->process);
  if (track->kind == PF_COUNTER) {
    tell_from_namesakes(trace, track, top, shown);
  } else {
    td_string title = td_strings_pin(trace->strings, title_of(trace, track, top, first_name));
    uint32_t parent = top->thread ? td_pf_show_thread(trace, top->thread) : shown;
    shown = td_tables_async(&trace->sink->tables, shown, title);
    td_tables_traits(&trace->sink->tables, shown)->parent = parent + 1;
  }
  track->shown = shown + 1;
  return shown;
}
