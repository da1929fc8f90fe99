/* Holds records until their turn. perf writes FINISHED_ROUND whenever it has emptied each CPU's buffer once.
 * Nothing after that can be older than the latest record of the round before. */
#include "formats/perf/data.h"
#include "model/bounds.h"

/* Rounds are far smaller, but a file need not end any. */
#define MAX_ROUND_BYTES (128 << 20)

static void apply(perf_data *data, const uint8_t *at) {
  perf_record record = perf_record_at(at);
  if (record.type == PERF_SAMPLE) {
    td_perf_apply_sample(data, record);
  } else {
    td_perf_apply_change(data, record);
  }
}

static void end_round(perf_data *data) {
  td_heap *heap = data->profile.heap;
  td_pile due = {0};
  for (uint32_t which = 0; which < TD_COUNT(data->rounds); which++) {
    perf_round *round = &data->rounds[which];
    size_t kept = 0;
    for (size_t i = 0; i < round->waiting.count; i++) {
      td_piled item = round->waiting.at[i];
      item.track = which;
      if (item.ts <= data->latest_of_last_round) {
        td_pile_add(&due, heap, item);
      } else {
        round->waiting.at[kept++] = item;
      }
    }
    round->waiting.count = kept;
  }
  for (td_piled next; td_pile_take(&due, heap, &next);)
    apply(data, data->rounds[next.track].records.data + next.detail);
  perf_round emptied = data->rounds[0];
  emptied.records.size = 0;
  data->rounds[0] = data->rounds[1];
  data->rounds[1] = emptied;
  data->latest_of_last_round = data->latest;
}

void td_perf_apply_all(perf_data *data) {
  data->latest_of_last_round = data->latest;
  end_round(data);
}

/* Keeps the header and the first `size` bytes behind it. */
static void hold(perf_data *data, const uint8_t *at, size_t size, uint64_t time) {
  /* What perf makes up itself has no time. Nor can samples be ordered among records that have none. */
  if (time == 0 || !data->attributes.at[0].stamps_all) {
    apply(data, at);
    return;
  }
  perf_round *round = &data->rounds[1];
  size_t start = round->records.size;
  td_buffer_put(&round->records, (td_bytes){at, PERF_RECORD_HEADER_BYTES + size});
  td_store_u16(round->records.data + start + 6, (uint16_t)(PERF_RECORD_HEADER_BYTES + size));
  TD_PUSH(data->profile.heap, &round->waiting, (td_piled){.ts = (int64_t)time, .detail = (uint32_t)start});
  data->latest = TD_MAX(data->latest, (int64_t)time);
  if (round->records.size >= MAX_ROUND_BYTES) end_round(data);
}

/* It is among the fields of a sample that the record ends with. 0 if it is not. */
static uint64_t time_of_change(const perf_data *data, td_bytes body) {
  if (data->attributes.count == 0) return 0;
  const perf_attribute *attribute = data->attributes.at;
  const uint8_t *end = body.data + body.size;
  uint32_t event =
      attribute->fields & PERF_IDENTIFIER ? td_map_get(&data->event_by_id, td_load_u64(end - 8), 0) : 0;
  if (event) attribute += event - 1;
  uint64_t size = perf_size_of_fields(attribute->fields &
                                      (PERF_TIME | PERF_ID | PERF_STREAM_ID | PERF_CPU | PERF_IDENTIFIER));
  bool has_time = attribute->stamps_all && attribute->fields & PERF_TIME && size <= body.size;
  uint64_t time = has_time ? td_load_u64(end - size) : 0;
  return time <= TD_MAX_TIME ? time : 0;
}

/* Returns false if it is damaged. */
static bool take(perf_data *data, const uint8_t *at) {
  perf_record record = perf_record_at(at);
  perf_fields fields = {.rest = record.body};
  perf_sample sample;
  switch (record.type) {
    case PERF_SAMPLE:
      if (!td_perf_parse_sample(data, record.body, &sample)) return false;
      hold(data, at, sample.size, sample.time);
      return true;
    case PERF_MMAP:
    case PERF_MMAP2:
    case PERF_COMM:
    case PERF_FORK:
    case PERF_KSYMBOL:
      if (!td_perf_is_sound_change(record)) return false;
      hold(data, at, record.body.size, time_of_change(data, record.body));
      return true;
    case PERF_LOST:
      perf_take_u64(&fields);
      data->profile.lost_count += perf_take_u64(&fields);
      return !fields.is_short;
    case PERF_LOST_SAMPLES:
      data->lost_sample_count += perf_take_u64(&fields);
      return !fields.is_short;
    case PERF_FINISHED_ROUND:
      end_round(data);
      return true;
    default:
      data->counts[record.type > PERF_DEFERRED_CHAIN && record.type < PERF_ATTR
                       ? PERF_TYPE_LIMIT
                       : TD_MIN(record.type, PERF_TYPE_LIMIT)]++;
      return td_perf_read_description(data, record);
  }
}

void td_perf_take_record(perf_data *data, const uint8_t *at, int64_t offset) {
  if (!take(data, at)) td_perf_note_unreadable(&data->profile, offset);
}
