/* The string table, the keys that lead into it, and the names of threads. */
#include "base/decimal.h"
#include "formats/tracy/reader.h"

enum { STRING_KEY, THREAD_NAME, SYSTEM_THREAD_NAME };
enum { ID_SIZE = 8, ENTRY_HEAD_SIZE = 12 };
enum { REF_IS_NUMBER = 1, REF_IS_SET = 2 };

#define NEVER_SENT UINT32_MAX

static void read_id(tracy_reader *reader, const uint8_t *id) {
  reader->strings.id = td_load_u64(id);
}

static void read_text(tracy_reader *reader, const uint8_t *text) {
  size_t size = (size_t)reader->count;
  uint8_t *entry = td_tracy_pages_add(&reader->strings.entries, reader->heap, ENTRY_HEAD_SIZE + size);
  memcpy(td_store_u32(td_store_u64(entry, reader->strings.id), (uint32_t)size), text, size);
}

static td_bytes text_of(const uint8_t *entry) {
  return (td_bytes){entry + ENTRY_HEAD_SIZE, td_load_u32(entry + ID_SIZE)};
}

static void add_alias(tracy_reader *reader, uint32_t kind, const uint8_t *key, const uint8_t *id) {
  TD_PUSH(reader->heap, &reader->strings.aliases, (tracy_alias){td_load_u64(key), td_load_u64(id), kind});
}

static void read_key(tracy_reader *reader, const uint8_t *record) {
  add_alias(reader, STRING_KEY, record, record + 8);
}

static void read_thread_name(tracy_reader *reader, const uint8_t *record) {
  add_alias(reader, THREAD_NAME, record, record + 8);
}

static void read_system_names(tracy_reader *reader, const uint8_t *record) {
  add_alias(reader, SYSTEM_THREAD_NAME, record, record + 16);
}

/* There can be millions of strings, and few have a key. So only the ids that keys name go into a map. */
static bool index_strings(tracy_reader *reader) {
  tracy_strings *strings = &reader->strings;
  td_map by_id = {.heap = reader->heap};
  for (size_t i = 0; i < strings->aliases.count; i++)
    td_map_set(&by_id, strings->aliases.at[i].id, 0, NEVER_SENT);

  strings->by_number = td_alloc(reader->heap, strings->entries.count, sizeof *strings->by_number);
  uint32_t count = 0;
  for (size_t i = 0; i < strings->entries.pages.count; i++) {
    tracy_page page = strings->entries.pages.at[i];
    for (const uint8_t *entry = page.data; entry < page.data + page.size;
         entry += ENTRY_HEAD_SIZE + text_of(entry).size) {
      strings->by_number[count++] = entry;
      if (td_map_get(&by_id, td_load_u64(entry), 0)) td_map_set(&by_id, td_load_u64(entry), 0, count);
    }
  }

  for (size_t i = 0; i < strings->aliases.count; i++) {
    tracy_alias alias = strings->aliases.at[i];
    uint32_t index = td_map_get(&by_id, alias.id, 0);
    if (index != NEVER_SENT) td_map_set(&strings->by_key, alias.kind, alias.key, index);
  }
  td_map_release(&by_id);
  TD_RELEASE(reader->heap, &strings->aliases);
  return true;
}

const tracy_step td_tracy_strings[] = {LIST(READ(ID_SIZE, read_id), TEXT(read_text)),
                                       LIST(READ(16, read_key)),
                                       LIST(READ(16, read_thread_name)),
                                       LIST(READ(24, read_system_names)),
                                       RUN(index_strings),
                                       END};

static td_bytes numbered(tracy_reader *reader, uint64_t number) {
  const tracy_strings *strings = &reader->strings;
  if (number >= strings->entries.count) td_tracy_fail(reader, "a string is past the end of its table");
  return text_of(strings->by_number[number]);
}

td_bytes td_tracy_indexed(tracy_reader *reader, uint32_t index) {
  return index ? numbered(reader, index - 1) : (td_bytes){0};
}

static td_bytes find(tracy_reader *reader, uint32_t kind, uint64_t key, td_bytes otherwise) {
  uint32_t index = td_map_get(&reader->strings.by_key, kind, key);
  return index ? numbered(reader, index - 1) : otherwise;
}

td_bytes td_tracy_keyed(tracy_reader *reader, uint64_t key) {
  return find(reader, STRING_KEY, key, TRACY_UNKNOWN);
}

td_bytes td_tracy_ref(tracy_reader *reader, const uint8_t *ref) {
  if (!(ref[8] & REF_IS_SET)) return (td_bytes){0};
  return (ref[8] & REF_IS_NUMBER ? numbered : td_tracy_keyed)(reader, td_load_u64(ref));
}

/* A thread that the program did not name is called by its id, and the system may know better. */
td_bytes td_tracy_thread_name(tracy_reader *reader, uint64_t tid) {
  td_bytes from_system = find(reader, SYSTEM_THREAD_NAME, tid, TRACY_UNKNOWN);
  td_bytes name = find(reader, THREAD_NAME, tid, from_system);
  uint8_t digits[TD_NUMBER_ROOM];
  bool is_id = td_bytes_equal(name, td_bytes_between(digits, td_format_uint(digits, tid)));
  bool is_no_better =
      td_bytes_equal(from_system, TRACY_UNKNOWN) || td_bytes_equal(from_system, TD_LITERAL("ntdll.dll"));
  return is_id && !is_no_better ? from_system : name;
}

uint32_t td_tracy_thread(tracy_reader *reader, uint64_t tid) {
  uint32_t track = td_sink_thread(reader->sink, reader->pid, tid);
  td_sink_name_track(reader->sink, track, td_tracy_thread_name(reader, tid));
  return track;
}

td_string td_tracy_join(tracy_reader *reader, td_bytes first, td_bytes second) {
  reader->text.size = 0;
  td_buffer_add(&reader->text, first);
  td_buffer_add(&reader->text, second);
  return td_sink_pinned(reader->sink, td_buffer_bytes(&reader->text));
}
