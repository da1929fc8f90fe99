/* What a recording says of itself: its events, its files' build ids and its machine. In a file that is in
 * sections, and in a pipe in records. */
#include <stdio.h>

#include "base/decimal.h"
#include "formats/perf/data.h"

enum { ATTRIBUTE_SIZE_AT = 4, LEAST_ATTRIBUTE_BYTES = 48 };
enum { TYPE_HARDWARE, TYPE_SOFTWARE, TYPE_TRACEPOINT };
enum { SOFTWARE_TASK_CLOCK = 1, SOFTWARE_DUMMY = 9 };
enum { INHERITS = 1 << 1, HAS_FREQUENCY = 1 << 10, STAMPS_ALL = 1 << 18, OMITS_USER_CHAIN = 1 << 22 };
enum {
  BUILD_IDS = 2,
  HOST_NAME,
  KERNEL_RELEASE,
  PERF_VERSION,
  ARCHITECTURE,
  CPU = 8,
  COMMAND = 11,
  EVENT_NAMES
};
enum { BUILD_ID_FIELD_BYTES = 24, BUILD_ID_BYTES = 20, BUILD_ID_HAS_SIZE = 0x8000 };
enum { UPDATES_NAME = 2 };

static const char *const metadata_keys[] = {[HOST_NAME] = "hostname",
                                            [KERNEL_RELEASE] = "kernel",
                                            [PERF_VERSION] = "perfVersion",
                                            [ARCHITECTURE] = "arch",
                                            [CPU] = "cpu",
                                            [COMMAND] = "command"};

/* For a recording that lacks the names of its events. */
static td_string usual_name(td_sink *sink, uint32_t type, uint64_t config) {
  static const char *const names[][7] = {{"cycles", "instructions", "cache-references", "cache-misses",
                                          "branches", "branch-misses", "bus-cycles"},
                                         {"cpu-clock", "task-clock", "page-faults", "context-switches",
                                          "cpu-migrations", "minor-faults", "major-faults"}};
  if (type < TD_COUNT(names) && config < TD_COUNT(names[0]))
    return td_sink_pinned(sink, td_bytes_of(names[type][config]));
  char name[2 * TD_NUMBER_ROOM];
  if (type == TYPE_TRACEPOINT) {
    snprintf(name, sizeof name, "tracepoint-%llu", (unsigned long long)config);
  } else {
    snprintf(name, sizeof name, "event-%u-0x%llx", (unsigned)type, (unsigned long long)config);
  }
  return td_sink_pinned(sink, td_bytes_of(name));
}

bool td_perf_add_event(perf_data *data, td_bytes attribute, td_bytes ids) {
  perf_profile *profile = &data->profile;
  if (attribute.size < LEAST_ATTRIBUTE_BYTES) return false;
  perf_fields fields = {.rest = attribute};
  uint32_t type = (uint32_t)perf_take_u64(&fields);
  uint64_t config = perf_take_u64(&fields);
  uint64_t rate = perf_take_u64(&fields);
  perf_attribute added = {.fields = perf_take_u64(&fields)};
  added.read_format = perf_take_u64(&fields);
  uint64_t flags = perf_take_u64(&fields);
  bool knows_period = added.fields & PERF_PERIOD || !(flags & HAS_FREQUENCY);
  added.period = flags & HAS_FREQUENCY ? 1 : rate;
  added.is_inherited = flags & INHERITS;
  added.stamps_all = flags & STAMPS_ALL;
  added.lacks_callers = flags & OMITS_USER_CHAIN && added.fields & (PERF_USER_STACK | PERF_BRANCHES);
  TD_PUSH(profile->heap, &data->attributes, added);
  TD_PUSH(profile->heap, &profile->events,
          (perf_event){.name = usual_name(profile->sink, type, config),
                       .is_clock = type == TYPE_SOFTWARE && config <= SOFTWARE_TASK_CLOCK && knows_period,
                       .is_dummy = type == TYPE_SOFTWARE && config == SOFTWARE_DUMMY,
                       .frequency = flags & HAS_FREQUENCY ? rate : 0});
  for (size_t at = 0; at + 8 <= ids.size; at += 8)
    td_map_set(&data->event_by_id, td_load_u64(ids.data + at), 0, (uint32_t)data->attributes.count);
  return true;
}

td_string td_perf_build_id(perf_data *data, td_bytes id) {
  uint8_t digits[2 * BUILD_ID_BYTES + TD_NUMBER_ROOM];
  uint8_t *end = digits;
  for (size_t i = 0; i < TD_MIN(id.size, BUILD_ID_BYTES); i++) end = td_format_hex(end, id.data[i], 2);
  return id.size > 0 ? td_sink_pinned(data->profile.sink, td_bytes_between(digits, end)) : 0;
}

static bool read_build_id(perf_data *data, perf_record record) {
  perf_fields fields = {.rest = record.body};
  perf_take_u32(&fields);
  td_bytes id = perf_take(&fields, BUILD_ID_FIELD_BYTES);
  if (fields.is_short) return false;
  if ((record.misc & PERF_MODE_BITS) >= PERF_FIRST_GUEST_MODE) return true;
  id.size = record.misc & BUILD_ID_HAS_SIZE ? id.data[BUILD_ID_BYTES] : BUILD_ID_BYTES;
  td_string path = td_sink_pinned(data->profile.sink, perf_rest_as_text(&fields));
  td_map_set(&data->profile.build_id_by_path, path, 0, td_perf_build_id(data, id));
  return true;
}

static bool read_build_ids(perf_data *data, td_bytes records) {
  while (records.size >= PERF_RECORD_HEADER_BYTES) {
    size_t size = perf_record_size(records.data);
    if (size < PERF_RECORD_HEADER_BYTES || size > records.size ||
        !read_build_id(data, perf_record_at(records.data)))
      return false;
    td_bytes_advance(&records, size);
  }
  return true;
}

static td_bytes take_string(perf_fields *fields) {
  return perf_rest_as_text(&(perf_fields){.rest = perf_take(fields, perf_take_u32(fields))});
}

static void name_event(perf_data *data, size_t event, td_bytes name) {
  if (event < data->profile.events.count && name.size > 0)
    data->profile.events.at[event].name = td_sink_pinned(data->profile.sink, name);
}

static bool read_event_names(perf_data *data, td_bytes contents) {
  perf_fields fields = {.rest = contents};
  uint32_t count = perf_take_u32(&fields);
  uint32_t attribute_size = perf_take_u32(&fields);
  for (uint32_t i = 0; i < count && !fields.is_short; i++) {
    perf_take(&fields, attribute_size);
    uint64_t id_count = perf_take_u32(&fields);
    name_event(data, i, take_string(&fields));
    perf_take(&fields, 8 * id_count);
  }
  return !fields.is_short;
}

static bool read_fact(perf_data *data, uint64_t bit, td_bytes contents) {
  td_buffer *metadata = &data->profile.sink->metadata;
  td_buffer *text = &data->profile.scratch;
  perf_fields fields = {.rest = contents};
  text->size = 0;
  for (uint32_t left = bit == COMMAND ? perf_take_u32(&fields) : 1; left > 0 && !fields.is_short; left--) {
    td_buffer_add(text, take_string(&fields));
    if (left > 1) TD_PUT(text, " ");
  }
  td_bytes known = td_buffer_bytes(metadata);
  if (text->size > 0 && !fields.is_short && !td_args_find(&known, metadata_keys[bit], &(td_arg){0}))
    td_args_text(metadata, td_key_of(td_bytes_of(metadata_keys[bit])), td_buffer_bytes(text));
  return contents.size == 0 || !fields.is_short;
}

bool td_perf_wants_feature(uint64_t bit) {
  return bit == BUILD_IDS || bit == EVENT_NAMES || (bit < TD_COUNT(metadata_keys) && metadata_keys[bit]);
}

bool td_perf_read_feature(perf_data *data, uint64_t bit, td_bytes contents) {
  if (bit == BUILD_IDS) return read_build_ids(data, contents);
  if (bit == EVENT_NAMES) return read_event_names(data, contents);
  return !td_perf_wants_feature(bit) || read_fact(data, bit, contents);
}

bool td_perf_read_description(perf_data *data, perf_record record) {
  perf_fields fields = {.rest = record.body};
  if (record.type == PERF_BUILD_ID) return read_build_id(data, record);
  if (record.type == PERF_ATTR) {
    if (record.body.size < LEAST_ATTRIBUTE_BYTES) return false;
    td_bytes attribute = perf_take(&fields, td_load_u32(record.body.data + ATTRIBUTE_SIZE_AT));
    return td_perf_add_event(data, attribute, fields.rest);
  }
  if (record.type == PERF_FEATURE) {
    uint64_t bit = perf_take_u64(&fields);
    return !fields.is_short && td_perf_read_feature(data, bit, fields.rest);
  }
  if (record.type == PERF_EVENT_UPDATE && perf_take_u64(&fields) == UPDATES_NAME) {
    size_t event = td_map_get(&data->event_by_id, perf_take_u64(&fields), 0);
    name_event(data, event - 1, perf_rest_as_text(&fields));
  }
  return !fields.is_short;
}
