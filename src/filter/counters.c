/* A series keeps its value through rows that do not mention it, so the sieve holds each by itself. */
#include "filter/sieve_state.h"
#include "model/ids.h"

static td_held_series *series_of(td_sieve *sieve, uint32_t counter, td_bytes key) {
  uint64_t hash = td_hash_bytes(key);
  uint32_t found = td_map_get(&sieve->series_by_key, counter, hash);
  if (found) return &sieve->series.at[found - 1];
  TD_PUSH(sieve->heap, &sieve->series, (td_held_series){INT64_MIN, .arg.heap = sieve->heap});
  uint32_t added = (uint32_t)sieve->series.count;
  td_map_set(&sieve->series_by_key, counter, hash, added);
  td_held_counter *owner = &sieve->counters.at[counter];
  *(owner->last_series ? &sieve->series.at[owner->last_series - 1].next : &owner->first_series) = added;
  owner->last_series = added;
  return &TD_LAST(&sieve->series);
}

void td_sieve_hold_counter(td_sieve *sieve, const td_row *row, td_bytes args) {
  uint64_t place = (uint64_t)row->track << 32 | row->name;
  uint64_t id = td_hash_id(&sieve->sink->tables, row->track, args);
  uint32_t found = td_map_get(&sieve->counter_by_key, place, id);
  uint32_t index = found ? found - 1 : (uint32_t)sieve->counters.count;
  TD_COVER(sieve->heap, &sieve->counters, index);
  td_map_set(&sieve->counter_by_key, place, id, index + 1);

  td_buffer *fields = &sieve->scratch;
  fields->size = 0;
  const uint8_t *start = args.data;
  for (td_arg arg; td_args_next(&args, &arg); start = args.data) {
    td_args_skip(&args, &arg);
    td_held_series *series = arg.is_field ? NULL : series_of(sieve, index, arg.key);
    if (series && row->ts < series->ts) continue;
    if (series) series->ts = row->ts;
    if (series) series->arg.size = 0;
    td_buffer_add(series ? &series->arg : fields, td_bytes_between(start, args.data));
  }
  td_kept_row *latest = &sieve->counters.at[index].latest;
  if (found && row->ts < latest->row.ts) return;
  if (found) td_sieve_let_go(sieve, latest);
  td_sieve_keep(sieve, latest, row, td_buffer_bytes(fields));
}

void td_sieve_give_counters(td_sieve *sieve) {
  int64_t from = sieve->range.from;
  for (size_t i = 0; from <= sieve->latest && from < sieve->range.until && i < sieve->counters.count; i++) {
    td_kept_row *latest = &sieve->counters.at[i].latest;
    bool is_news = latest->row.ts < from;
    for (uint32_t link = sieve->counters.at[i].first_series; link; link = sieve->series.at[link - 1].next) {
      is_news |= sieve->series.at[link - 1].ts < from;
      td_buffer_add(&latest->args, td_buffer_bytes(&sieve->series.at[link - 1].arg));
    }
    latest->row.ts = from;
    if (is_news) td_sieve_give(sieve, &latest->row, td_buffer_bytes(&latest->args));
  }
  sieve->counters.count = 0;
}
