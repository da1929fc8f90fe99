/* The state of a sequence: its defaults, its interned data and its counters' sums. */
#include "formats/perfetto/reader.h"

enum { DEFAULT_EVENT = 11, DEFAULT_SAMPLE = 12, DEFAULT_CLOCK = 58 };
enum { DEFAULT_TRACK = 11, DEFAULT_INTEGER_TRACKS = 31, DEFAULT_DOUBLE_TRACKS = 45 };
enum { ENTRY_ID = 1, ENTRY_TEXT, ENTRY_FIELDS };

#define MAX_SEQUENCES 250000
/* How far beyond the dense entries an id may lie, to become one. */
#define MAX_ID_GAP 16

pf_sequence *td_pf_sequence(pf_reader *reader, uint32_t id) {
  uint32_t found = td_map_get(&reader->sequence_by_id, 0, id);
  if (found) return reader->sequences.at[found - 1];
  td_heap *heap = reader->heap;
  if (reader->sequences.count == MAX_SEQUENCES)
    td_fail(heap, TD_CODE_LIMIT, "the trace has more than %d sequences of packets", MAX_SEQUENCES);
  pf_sequence *sequence = TD_NEW(heap, pf_sequence);
  *sequence =
      (pf_sequence){.id = id, .sparse_by_id.heap = heap, .messages.heap = heap, .sum_by_track.heap = heap};
  TD_PUSH(heap, &reader->sequences, sequence);
  td_map_set(&reader->sequence_by_id, 0, id, (uint32_t)reader->sequences.count);
  return sequence;
}

static void release_texts(pf_reader *reader, pf_entry *entries, size_t count) {
  for (size_t i = 0; i < count; i++) {
    td_pf_keep(reader->trace, &entries[i].text, 0);
    td_pf_keep(reader->trace, &entries[i].function, 0);
  }
}

void td_pf_clear_sequence(pf_reader *reader, pf_sequence *sequence) {
  for (pf_table *table = sequence->tables; table < sequence->tables + PF_TABLE_COUNT; table++) {
    release_texts(reader, table->dense.at, table->dense.count);
    release_texts(reader, table->sparse.at, table->sparse.count);
    TD_RELEASE(reader->heap, &table->dense);
    TD_RELEASE(reader->heap, &table->sparse);
  }
  td_map_release(&sequence->sparse_by_id);
  td_map_release(&sequence->sum_by_track);
  td_buffer_release(&sequence->messages);
  sequence->sums.count = 0;
  sequence->defaults = (pf_defaults){0};
  sequence->thread = NULL;
  sequence->reference_us = 0;
}

void td_pf_mind_gaps(pf_reader *reader) {
  pf_sequence *sequence = reader->sequence;
  const pf_clock *clock = sequence->defaults.clock;
  if (sequence->gap_count != reader->gap_count &&
      (sequence->has_legacy_deltas || (clock && clock->is_incremental)))
    sequence->is_valid = false;
  sequence->gap_count = reader->gap_count;
}

void td_pf_add_to_list(pf_list *list, const td_pb_field *field, bool is_fixed) {
  td_pb_reader numbers = td_pb_read(field->bytes);
  for (uint64_t number;
       list->count < PF_MAX_EXTRAS && (is_fixed ? td_pb_next_fixed64 : td_pb_next_varint)(&numbers, &number);)
    list->at[list->count++] = number;
}

static bool read_event_defaults(pf_defaults *defaults, td_bytes message) {
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_VARINT(DEFAULT_TRACK)) defaults->track = field.value;
    if (td_pb_has_varints(&field, DEFAULT_INTEGER_TRACKS))
      td_pf_add_to_list(&defaults->extra_tracks[PF_INTEGERS], &field, false);
    if (td_pb_has_varints(&field, DEFAULT_DOUBLE_TRACKS))
      td_pf_add_to_list(&defaults->extra_tracks[PF_DOUBLES], &field, false);
  }
  return !fields.fault;
}

bool td_pf_read_defaults(pf_reader *reader, td_bytes message) {
  pf_sequence *sequence = reader->sequence;
  sequence->defaults = (pf_defaults){0};
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_VARINT(DEFAULT_CLOCK) && field.value)
      sequence->defaults.clock = td_pf_clock(&reader->clocks, sequence->id, (uint32_t)field.value);
    if (field.tag == PF_COUNTED(DEFAULT_EVENT) && !read_event_defaults(&sequence->defaults, field.bytes))
      return false;
    if (field.tag == PF_COUNTED(DEFAULT_SAMPLE) && !td_pf_read_sample_defaults(reader, field.bytes))
      return false;
  }
  return !fields.fault;
}

pf_entry *td_pf_find_sparse(const pf_sequence *sequence, pf_table_kind kind, uint64_t id) {
  uint32_t found = td_map_get(&sequence->sparse_by_id, kind, id);
  return found ? &sequence->tables[kind].sparse.at[found - 1] : NULL;
}

static pf_entry *place_for(pf_reader *reader, pf_table_kind kind, uint64_t id) {
  pf_sequence *sequence = reader->sequence;
  pf_table *table = &sequence->tables[kind];
  pf_entry *known = pf_find(sequence, kind, id);
  if (known) return known;
  if (id < table->dense.count + MAX_ID_GAP) {
    TD_COVER(reader->heap, &table->dense, (size_t)id);
    return &table->dense.at[id];
  }
  /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it takes an item's address for null. */
  TD_PUSH(reader->heap, &table->sparse, (pf_entry){0});
  td_map_set(&sequence->sparse_by_id, kind, id, (uint32_t)table->sparse.count);
  return &TD_LAST(&table->sparse);
}

static bool intern(pf_reader *reader, pf_table_kind kind, td_bytes message) {
  td_pb_field fields[ENTRY_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  pf_entry told = {0};
  if (kind > PF_LOCATIONS) {
    td_buffer *messages = &reader->sequence->messages;
    told.offset = (uint32_t)messages->size;
    told.size = (uint32_t)message.size;
    td_buffer_add(messages, message);
  } else if (kind == PF_LOCATIONS) {
    td_pf_read_location(reader, message, &told);
  } else {
    told.text = td_sink_string(reader->sink, fields[ENTRY_TEXT].bytes);
  }
  pf_entry *entry = place_for(reader, kind, fields[ENTRY_ID].value);
  td_pf_keep(reader->trace, &entry->text, told.text);
  td_pf_keep(reader->trace, &entry->function, told.function);
  told.is_present = true;
  *entry = told;
  return true;
}

bool td_pf_read_interned(pf_reader *reader, td_bytes message) {
  /* By field, plus 1. */
  static const uint8_t kinds[] = {
      [1] = PF_CATEGORIES + 1, [2] = PF_EVENT_NAMES + 1,    [3] = PF_ARG_NAMES + 1,
      [4] = PF_LOCATIONS + 1,  [5] = PF_FUNCTION_NAMES + 1, [6] = PF_FRAMES + 1,
      [7] = PF_STACKS + 1,     [16] = PF_BUILD_IDS + 1,     [17] = PF_PATH_PARTS + 1,
      [19] = PF_MAPPINGS + 1,  [20] = PF_LOG_BODIES + 1,    [29] = PF_ARG_VALUES + 1};
  bool is_sound = true;
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    uint32_t number = TD_PB_NUMBER(field.tag);
    if (number < TD_COUNT(kinds) && kinds[number] && field.tag == PF_COUNTED(number))
      is_sound &= intern(reader, (pf_table_kind)(kinds[number] - 1), field.bytes);
  }
  return is_sound && !fields.fault;
}

pf_sum *td_pf_sum(pf_reader *reader, const pf_track *counter) {
  pf_sequence *sequence = reader->sequence;
  uint32_t found = td_map_get(&sequence->sum_by_track, 0, counter->number);
  if (found) return &sequence->sums.at[found - 1];
  TD_PUSH(reader->heap, &sequence->sums, (pf_sum){0});
  td_map_set(&sequence->sum_by_track, 0, counter->number, (uint32_t)sequence->sums.count);
  return &TD_LAST(&sequence->sums);
}
