/* Threads and their zones. */
#include "formats/tracy/reader.h"

enum { EXTRA_TEXT_AT = 3, EXTRA_NAME_AT = 6, EXTRA_COLOR_AT = 9, EXTRA_SIZE = 12 };
enum { START_AT = 2, EXTRA_AT = 10, CHILDREN_AT = 14, BEGIN_SIZE = 18, END_SIZE = 8 };

static void read_extra(tracy_reader *reader, const uint8_t *record) {
  memcpy(td_tracy_pages_add(&reader->extras, reader->heap, EXTRA_SIZE), record, EXTRA_SIZE);
}

/* Adds a zone's own text and colour to the args. Returns its own name, or else `name`. */
static TD_NOINLINE td_string apply_extra(tracy_reader *reader, uint32_t index, td_string name) {
  td_sink *sink = reader->sink;
  if (index >= reader->extras.count) td_tracy_fail(reader, "a zone's text is past the end of its table");
  const uint8_t *extra = tracy_pages_at(&reader->extras, index, EXTRA_SIZE);
  td_bytes text = td_tracy_indexed(reader, tracy_load_u24(extra + EXTRA_TEXT_AT));
  td_bytes own_name = td_tracy_indexed(reader, tracy_load_u24(extra + EXTRA_NAME_AT));
  uint32_t color = tracy_load_color(extra + EXTRA_COLOR_AT);
  if (text.data) td_args_text(td_sink_args(sink), TD_KEY("text"), text);
  if (color) td_args_color(td_sink_args(sink), color);
  return own_name.data ? td_sink_string(sink, own_name) : name;
}

static void read_thread(tracy_reader *reader, const uint8_t *record) {
  reader->track = td_tracy_thread(reader, td_load_u64(record));
  reader->stack = td_sink_stack(reader->sink, reader->track);
  reader->time = 0;
}

/* Tracy keeps a zone's times in 48 bits, so a larger one shows damage. */
#define TIME_LIMIT (UINT64_C(1) << 47)

TD_INLINE int64_t zone_time(tracy_reader *reader, int64_t before, const uint8_t *at) {
  uint64_t time = (uint64_t)before + td_load_u64(at);
  if (TD_UNLIKELY(time + TIME_LIMIT >= 2 * TIME_LIMIT)) td_tracy_fail(reader, "a time is out of range");
  return (int64_t)time;
}

/* A zone is its begin, the list of its children, and its end. `count` is what is left of the current list. */
static bool read_zones(tracy_reader *reader) {
  td_sink *sink = reader->sink;
  td_stack *stack = reader->stack;
  const uint8_t *end = reader->body.end;
  uint32_t left = (uint32_t)reader->count;
  int64_t time = reader->time;
  for (const uint8_t *at = reader->body.at; !td_sink_full(sink); reader->body.at = at, reader->time = time) {
    if (left > 0) {
      if (end - at < BEGIN_SIZE) break;
      time = zone_time(reader, time, at + START_AT);
      td_label label = tracy_label(reader, td_load_u16(at));
      uint32_t extra = td_load_u32(at + EXTRA_AT);
      uint32_t children = td_load_u32(at + CHILDREN_AT);
      at += BEGIN_SIZE;
      left--;
      if (extra) {
        label.name = apply_extra(reader, extra, label.name);
        td_tracy_begin(reader, time, label);
      } else if (children == 0 && end - at >= END_SIZE && (uint64_t)time + td_load_u64(at) < TIME_LIMIT) {
        int64_t start = time;
        time = zone_time(reader, time, at);
        at += END_SIZE;
        td_sink_leaf(sink, stack, start, time, label);
        continue;
      } else {
        td_sink_begin_without_args(sink, stack, time, label);
      }
      TD_PUSH(reader->heap, &reader->zones_left, left);
      left = children;
    } else {
      if (reader->zones_left.count == 0) return true;
      if (end - at < END_SIZE) break;
      time = zone_time(reader, time, at);
      at += END_SIZE;
      td_sink_end_as(sink, stack, tracy_end_time(reader, time), tracy_end_flags(time));
      left = reader->zones_left.at[--reader->zones_left.count];
    }
  }
  reader->count = left;
  return false;
}

static bool restart_time(tracy_reader *reader) {
  reader->time = 0;
  return true;
}

const tracy_step td_tracy_threads[] = {
    LIST(READ(EXTRA_SIZE, read_extra)), SKIP(16),
    LIST(READ(25, read_thread), IF(TRACY_THREAD_GROUPS, SKIP(4)), COUNT(4), RUN(read_zones),
         LIST(READ(8, td_tracy_add_message)), RUN(restart_time),
         LIST(READ(TRACY_SAMPLE_SIZE, td_tracy_read_switch_sample)), RUN(restart_time),
         LIST(READ(TRACY_SAMPLE_SIZE, td_tracy_read_sample))),
    END};
