/* Threads with their zones and messages. */
#include "formats/tracy/reader.h"

enum { MESSAGE_SIZE = 32, MESSAGE_TEXT_AT = 16, MESSAGE_COLOR_AT = 25, SAMPLE_SIZE = 11 };
enum { EXTRA_TEXT_AT = 3, EXTRA_NAME_AT = 6, EXTRA_COLOR_AT = 9, EXTRA_SIZE = 12 };
enum { START_AT = 2, EXTRA_AT = 10, CHILDREN_AT = 14, BEGIN_SIZE = 18, END_SIZE = 8 };

#define PLAIN_MESSAGE_COLOR 0xffffff

/* A message's thread is only known once that thread lists it. */
static void read_message(tracy_reader *reader, const uint8_t *record) {
  tracy_message message = {.time = td_tracy_advance_time(reader, record + 8),
                           .color = tracy_load_color(record + MESSAGE_COLOR_AT)};
  memcpy(message.text, record + MESSAGE_TEXT_AT, TRACY_REF_SIZE);
  TD_PUSH(reader->heap, &reader->messages, message);
  td_map_set(&reader->message_by_id, td_load_u64(record), 0, (uint32_t)reader->messages.count);
}

static void read_severity(tracy_reader *reader, const uint8_t *record) {
  TD_LAST(&reader->messages).severity = record[1];
}

const tracy_step td_tracy_messages[] = {
    LIST(READ(MESSAGE_SIZE, read_message), IF(TRACY_SEVERITIES, READ(2, read_severity))), END};

static void add_message(tracy_reader *reader, const uint8_t *id) {
  static const char *const severities[] = {"trace", "debug", "info", "warning", "error", "fatal"};
  td_sink *sink = reader->sink;
  uint32_t number = td_map_get(&reader->message_by_id, td_load_u64(id), 0);
  if (!number) td_tracy_fail(reader, "a thread lists a message that is not there");
  const tracy_message *message = &reader->messages.at[number - 1];
  td_string name = td_sink_string(sink, td_tracy_ref(reader, message->text));
  if (message->color != PLAIN_MESSAGE_COLOR) td_args_color(td_sink_args(sink), message->color);
  if (reader->version >= TRACY_SEVERITIES && message->severity < TD_COUNT(severities))
    td_args_text(td_sink_args(sink), TD_KEY("severity"), td_bytes_of(severities[message->severity]));
  td_sink_add(sink, (td_row){.ph = 'i', .track = reader->track, .name = name, .ts = message->time});
}

static void read_extra(tracy_reader *reader, const uint8_t *record) {
  td_buffer_put(&reader->extras, (td_bytes){record, EXTRA_SIZE});
}

/* Adds a zone's own text and colour to the args. Returns its own name, or else `name`. */
static TD_NOINLINE td_string apply_extra(tracy_reader *reader, uint32_t index, td_string name) {
  td_sink *sink = reader->sink;
  if (index >= reader->extras.size / EXTRA_SIZE)
    td_tracy_fail(reader, "a zone's text is past the end of its table");
  const uint8_t *extra = reader->extras.data + (size_t)index * EXTRA_SIZE;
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
TD_INLINE int64_t advance_zone_time(tracy_reader *reader, const uint8_t *at) {
  const uint64_t limit = UINT64_C(1) << 47;
  uint64_t time = (uint64_t)reader->time + td_load_u64(at);
  if (TD_UNLIKELY(time + limit >= 2 * limit)) td_tracy_fail(reader, "a time is out of range");
  return reader->time = (int64_t)time;
}

/* A zone is its begin, the list of its children, and its end. `count` is what is left of the innermost list.
 */
static bool read_zones(tracy_reader *reader) {
  td_sink *sink = reader->sink;
  td_stack *stack = reader->stack;
  tracy_body *body = &reader->body;
  uint32_t left = (uint32_t)reader->count;
  for (const uint8_t *at = body->at; !td_sink_full(sink); body->at = at) {
    if (left > 0) {
      if (body->end - at < BEGIN_SIZE) break;
      int64_t start = advance_zone_time(reader, at + START_AT);
      td_label label = tracy_label(reader, td_load_u16(at));
      if (td_load_u32(at + EXTRA_AT))
        label.name = apply_extra(reader, td_load_u32(at + EXTRA_AT), label.name);
      td_sink_begin(sink, stack, start, label);
      TD_PUSH(reader->heap, &reader->zones_left, left - 1);
      left = td_load_u32(at + CHILDREN_AT);
      at += BEGIN_SIZE;
    } else {
      if (reader->zones_left.count == 0) return true;
      if (body->end - at < END_SIZE) break;
      td_sink_end(sink, stack, tracy_end_time(reader, advance_zone_time(reader, at)));
      left = reader->zones_left.at[--reader->zones_left.count];
      at += END_SIZE;
    }
  }
  reader->count = left;
  return false;
}

static bool release_tables(tracy_reader *reader) {
  td_buffer_release(&reader->extras);
  td_map_release(&reader->message_by_id);
  TD_RELEASE(reader->heap, &reader->messages);
  return true;
}

const tracy_step td_tracy_threads[] = {
    LIST(READ(EXTRA_SIZE, read_extra)), SKIP(16),
    LIST(READ(25, read_thread), IF(TRACY_THREAD_GROUPS, SKIP(4)), COUNT(4), RUN(read_zones),
         LIST(READ(8, add_message)), TIMES(2, SKIP_LIST(SAMPLE_SIZE))),
    RUN(release_tables), END};
