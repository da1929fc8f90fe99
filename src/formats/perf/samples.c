/* The records of samples. */
#include "formats/perf/data.h"
#include "model/bounds.h"

enum { READS_TIMES = 3, READS_ID = 4, READS_GROUP = 8, READS_LOST = 16 };

/* In a chain, the values from the first of these up say whose addresses follow. */
#define FIRST_MARK (UINT64_MAX - 4094)
#define KERNEL_MARK (UINT64_MAX - 127)
#define USER_MARK (UINT64_MAX - 511)
#define DEFERRED_MARK (UINT64_MAX - 639)

/* Returns false if the id is unknown. All events have it in the same place. */
static bool find_event(const perf_data *data, td_bytes body, uint32_t *event) {
  *event = 0;
  if (data->attributes.count <= 1) return data->attributes.count == 1;
  uint64_t has = data->attributes.at[0].fields;
  if (!(has & (PERF_IDENTIFIER | PERF_ID))) return true;
  perf_fields fields = {.rest = body};
  if (!(has & PERF_IDENTIFIER))
    perf_take(&fields, perf_size_of_fields(has & (PERF_IP | PERF_TID | PERF_TIME | PERF_ADDR)));
  uint64_t id = perf_take_u64(&fields);
  if (id == 0) return true;
  *event = td_map_get(&data->event_by_id, id, 0) - 1;
  return *event != UINT32_MAX;
}

static uint64_t take_if(perf_fields *fields, uint64_t is_there, uint64_t otherwise) {
  return is_there ? perf_take_u64(fields) : otherwise;
}

static td_bytes take_list(perf_fields *fields, uint64_t count, uint64_t item_size) {
  return perf_take(fields, TD_MIN(count, UINT32_MAX) * item_size);
}

static void take_readings(perf_fields *fields, uint64_t format, perf_sample *sample) {
  uint64_t count = take_if(fields, format & READS_GROUP, 1);
  size_t times = (size_t)perf_size_of_fields(format & READS_TIMES);
  if (format & READS_GROUP) perf_take(fields, times);
  sample->id_at = format & READS_GROUP ? 8 : 8 + times;
  sample->reading_size = sample->id_at + (size_t)perf_size_of_fields(format & (READS_ID | READS_LOST));
  sample->readings = take_list(fields, count, sample->reading_size);
  if (!(format & READS_ID)) sample->readings.size = 0;
}

bool td_perf_parse_sample(const perf_data *data, td_bytes body, perf_sample *sample) {
  if (!find_event(data, body, &sample->event)) return false;
  const perf_attribute *attribute = &data->attributes.at[sample->event];
  uint64_t has = attribute->fields;
  perf_fields fields = {.rest = body};
  take_if(&fields, has & PERF_IDENTIFIER, 0);
  sample->ip = take_if(&fields, has & PERF_IP, 0);
  uint64_t ids = take_if(&fields, has & PERF_TID, UINT64_MAX);
  sample->pid = (uint32_t)ids;
  sample->tid = (uint32_t)(ids >> 32);
  sample->time = take_if(&fields, has & PERF_TIME, 0);
  perf_take(&fields, perf_size_of_fields(has & (PERF_ADDR | PERF_ID | PERF_STREAM_ID)));
  sample->cpu = (uint32_t)take_if(&fields, has & PERF_CPU, PERF_NO_CPU);
  sample->period = take_if(&fields, has & PERF_PERIOD, attribute->period);
  sample->readings = sample->chain = (td_bytes){0};
  if (has & PERF_READ) take_readings(&fields, attribute->read_format, sample);
  if (has & PERF_CHAIN) sample->chain = take_list(&fields, perf_take_u64(&fields), 8);
  sample->size = body.size - fields.rest.size;
  return !fields.is_short && sample->time <= TD_MAX_TIME;
}

static TD_NOINLINE uint32_t key_of(perf_data *data, perf_space *space, bool is_kernel, perf_frame frame) {
  perf_profile *profile = &data->profile;
  const perf_mapping *mapping = td_perf_mapping_at(space, frame.address);
  if (mapping) {
    frame.origin = mapping->origin;
    frame.address += mapping->shift;
  } else if (is_kernel) {
    frame.origin = profile->kernel_anchor
                       ? td_perf_origin(profile, PERF_KERNEL_MODULE, TD_LITERAL("[kernel.modules]"), 0)
                       : td_perf_origin(profile, PERF_KERNEL, TD_LITERAL(PERF_KERNEL_NAME), 0);
  }
  return td_perf_frame_key(profile, frame);
}

TD_INLINE void add_key(perf_data *data, perf_space *space, bool is_kernel, perf_frame frame) {
  uint64_t context = (data->spaces.changes + 1) << 3 | (data->profile.kernel_anchor ? 4U : 0) |
                     (is_kernel ? 2U : 0) | frame.is_return;
  perf_recent_key *recent = &data->recent_keys[td_hash_word(0, frame.address) >> (64 - PERF_RECENT_BITS)];
  if (recent->address != frame.address || recent->context != context || recent->space != space)
    *recent = (perf_recent_key){frame.address, context, space, key_of(data, space, is_kernel, frame)};
  TD_PUSH(data->profile.heap, &data->keys, recent->key);
}

static perf_space *space_for(const perf_data *data, const perf_sample *sample, unsigned mode) {
  if (mode == PERF_MODE_KERNEL) return td_perf_space(&data->spaces, PERF_KERNEL_PID);
  return mode == PERF_MODE_USER && sample->pid != PERF_KERNEL_PID ? td_perf_space(&data->spaces, sample->pid)
                                                                  : NULL;
}

static uint32_t stack_of(perf_data *data, const perf_sample *sample, unsigned first_mode) {
  unsigned mode = first_mode;
  perf_space *space = space_for(data, sample, mode);
  bool is_return = false;
  data->keys.count = 0;
  for (size_t at = 0; at < sample->chain.size; at += 8) {
    uint64_t address = td_load_u64(sample->chain.data + at);
    if (address == DEFERRED_MARK) break;
    if (address >= FIRST_MARK) {
      mode = address == KERNEL_MARK ? PERF_MODE_KERNEL : address == USER_MARK ? PERF_MODE_USER : 0;
      space = space_for(data, sample, mode);
    } else {
      add_key(data, space, mode == PERF_MODE_KERNEL, (perf_frame){address, .is_return = is_return});
    }
    is_return = address < FIRST_MARK;
  }
  if (data->keys.count == 0 && data->attributes.at[sample->event].fields & PERF_IP)
    add_key(data, space_for(data, sample, first_mode), first_mode == PERF_MODE_KERNEL,
            (perf_frame){.address = sample->ip});
  return td_samples_stack(data->profile.samples, data->keys.at, data->keys.count);
}

/* A sample that reads counters weighs, for each, what it has gained since its last reading. */
static void weigh_by_readings(perf_data *data, const perf_sample *sample, uint32_t index) {
  uint32_t counted_thread = data->attributes.at[sample->event].is_inherited ? sample->tid : 0;
  for (size_t at = 0; at < sample->readings.size; at += sample->reading_size) {
    uint64_t value = td_load_u64(sample->readings.data + at);
    uint64_t id = td_load_u64(sample->readings.data + at + sample->id_at);
    uint32_t event = td_map_get(&data->event_by_id, id, 0);
    if (!event) continue;
    if (!td_map_get(&data->reading_by_id, id, counted_thread)) {
      TD_PUSH(data->profile.heap, &data->readings, 0);
      td_map_set(&data->reading_by_id, id, counted_thread, (uint32_t)data->readings.count);
    }
    uint64_t *last = &data->readings.at[td_map_get(&data->reading_by_id, id, counted_thread) - 1];
    if (value > *last) td_perf_weigh(&data->profile, index, event - 1, value - *last);
    *last = value;
  }
}

void td_perf_apply_sample(perf_data *data, perf_record record) {
  perf_profile *profile = &data->profile;
  perf_sample sample;
  if (!td_perf_parse_sample(data, record.body, &sample)) return;
  const perf_attribute *attribute = &data->attributes.at[sample.event];
  data->raw_count += (attribute->fields & PERF_RAW) != 0;
  data->branches_count += (attribute->fields & PERF_BRANCHES) != 0;
  data->lacks_callers |= attribute->lacks_callers;
  uint32_t track =
      td_perf_track(profile, td_perf_thread(profile, (int32_t)sample.pid, sample.tid), sample.cpu);
  uint32_t node = stack_of(data, &sample, record.misc & PERF_MODE_BITS);
  uint32_t index =
      attribute->fields & PERF_TIME
          ? td_samples_add(profile->samples, track, node, (int64_t)sample.time, TD_UNTIL_NEXT, (td_bytes){0})
          : td_samples_add_untimed(profile->samples, track, node, (td_bytes){0});
  if (sample.readings.size > 0) {
    weigh_by_readings(data, &sample, index);
  } else {
    td_perf_weigh(profile, index, sample.event, sample.period);
  }
}
