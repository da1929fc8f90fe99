/* Source locations. Events name one in 16 bits: a fixed one from 0 up, or a dynamic one from -1 down. */
#include "formats/tracy/reader.h"

enum { FUNCTION_AT = 9, FILE_AT = 18, LINE_AT = 27, COLOR_AT = 31, LOCATION_SIZE = 35 };

/* Stands for every location that did not fit in the 16 bits. */
#define OVERFLOW_LOCATION INT16_MAX

static uint32_t keep(tracy_reader *reader, const uint8_t *location) {
  td_buffer_add(&reader->locations.records, (td_bytes){location, LOCATION_SIZE});
  return (uint32_t)(reader->locations.records.size / LOCATION_SIZE);
}

static void read_keyed(tracy_reader *reader, const uint8_t *record) {
  td_map_set(&reader->locations.by_key, td_load_u64(record), 0, keep(reader, record + 8));
}

static void read_fixed(tracy_reader *reader, const uint8_t *key) {
  tracy_locations *locations = &reader->locations;
  TD_PUSH(reader->heap, &locations->fixed, td_map_get(&locations->by_key, td_load_u64(key), 0));
}

static void read_dynamic(tracy_reader *reader, const uint8_t *location) {
  TD_PUSH(reader->heap, &reader->locations.dynamic, keep(reader, location));
}

static bool prepare_labels(tracy_reader *reader) {
  reader->locations.labels = td_alloc(reader->heap, UINT16_MAX + 1, sizeof(td_label));
  return true;
}

/* Two tables of thread ids come first, and two of zone counts last. */
const tracy_step td_tracy_locations[] = {TIMES(2, SKIP_LIST(8)),
                                         LIST(READ(8 + LOCATION_SIZE, read_keyed)),
                                         LIST(READ(8, read_fixed)),
                                         LIST(READ(LOCATION_SIZE, read_dynamic)),
                                         TIMES(2, SKIP_LIST(10)),
                                         RUN(prepare_labels),
                                         END};

static const uint8_t *find_record(tracy_reader *reader, uint16_t location) {
  static const uint8_t empty[LOCATION_SIZE] = {0};
  const tracy_locations *locations = &reader->locations;
  if (location == OVERFLOW_LOCATION) return empty;
  bool is_fixed = location < OVERFLOW_LOCATION;
  size_t index = is_fixed ? location : UINT16_MAX - (size_t)location;
  if (index >= (is_fixed ? locations->fixed.count : locations->dynamic.count))
    td_tracy_fail(reader, "a source location is past the end of its table");
  size_t number = is_fixed ? locations->fixed.at[index] : locations->dynamic.at[index];
  return number ? locations->records.data + (number - 1) * LOCATION_SIZE : empty;
}

td_label td_tracy_make_label(tracy_reader *reader, uint16_t location) {
  td_sink *sink = reader->sink;
  const uint8_t *record = find_record(reader, location);
  td_bytes name = td_tracy_ref(reader, record);
  if (!name.data) name = td_tracy_ref(reader, record + FUNCTION_AT);
  td_bytes file = td_tracy_ref(reader, record + FILE_AT);
  uint32_t color = tracy_load_color(record + COLOR_AT);
  td_site site = {.file = file.size > 0 ? td_sink_string(sink, file) : 0,
                  .line = td_load_u32(record + LINE_AT),
                  .color = color ? color : TD_NO_COLOR};
  td_label label = {.name = td_sink_pinned(sink, name.data ? name : TRACY_UNKNOWN),
                    .site = td_tables_site(&sink->tables, site)};
  return reader->locations.labels[location] = label;
}
