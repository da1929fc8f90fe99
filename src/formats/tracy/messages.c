/* Messages come in one list, and are held until a thread claims each by its id. */
#include "formats/tracy/reader.h"

enum { TIME_AT = 8, TEXT_AT = 16, COLOR_AT = 25, RECORD_SIZE = 32 };

#define PLAIN_COLOR 0xffffff
#define NO_SEVERITY UINT8_MAX

typedef struct message {
  uint64_t id;
  int64_t time;
  uint32_t color;
  uint8_t text[TRACY_REF_SIZE];
  uint8_t severity;
} message;

/* From 1. */
static message *numbered(const tracy_messages *messages, size_t number) {
  return tracy_pages_at(&messages->list, number - 1, sizeof(message));
}

static void read_message(tracy_reader *reader, const uint8_t *record) {
  message *added = td_tracy_pages_add(&reader->messages.list, reader->heap, sizeof *added);
  *added = (message){.id = td_load_u64(record),
                     .time = td_tracy_advance_time(reader, record + TIME_AT),
                     .color = tracy_load_color(record + COLOR_AT),
                     .severity = NO_SEVERITY};
  memcpy(added->text, record + TEXT_AT, TRACY_REF_SIZE);
}

static void read_severity(tracy_reader *reader, const uint8_t *record) {
  numbered(&reader->messages, reader->messages.list.count)->severity = record[1];
}

/* The slot that has the id, or the free one where it would go. A td_map would take more than the messages. */
static uint32_t *find_slot(const tracy_messages *messages, uint64_t id) {
  for (size_t index = (size_t)td_hash_word(td_hash_word(0, id), 0);; index++) {
    uint32_t *slot = &messages->slots[index & messages->slot_mask];
    if (*slot == 0 || numbered(messages, *slot)->id == id) return slot;
  }
}

static bool index_messages(tracy_reader *reader) {
  tracy_messages *messages = &reader->messages;
  size_t slot_count = (size_t)4 << td_highest_bit(messages->list.count | 1);
  messages->slots = td_alloc(reader->heap, slot_count, sizeof *messages->slots);
  messages->slot_mask = slot_count - 1;
  for (size_t number = 1; number <= messages->list.count; number++)
    *find_slot(messages, numbered(messages, number)->id) = (uint32_t)number;
  return true;
}

const tracy_step td_tracy_messages[] = {
    LIST(READ(RECORD_SIZE, read_message), IF(TRACY_SEVERITIES, READ(2, read_severity))), RUN(index_messages),
    END};

void td_tracy_add_message(tracy_reader *reader, const uint8_t *id) {
  static const char *const severities[] = {"trace", "debug", "info", "warning", "error", "fatal"};
  td_sink *sink = reader->sink;
  uint32_t number = *find_slot(&reader->messages, td_load_u64(id));
  if (!number) td_tracy_fail(reader, "a thread lists a message that is not there");
  const message *found = numbered(&reader->messages, number);
  td_string name = td_sink_string(sink, td_tracy_ref(reader, found->text));
  if (found->color != PLAIN_COLOR) td_args_color(td_sink_args(sink), found->color);
  if (found->severity < TD_COUNT(severities))
    td_args_text(td_sink_args(sink), TD_KEY("severity"), td_bytes_of(severities[found->severity]));
  td_sink_add(sink, (td_row){.ph = 'i', .track = reader->track, .name = name, .ts = found->time});
}
