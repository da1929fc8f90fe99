#include "formats/pprof/tables.h"

pprof_numbers td_pprof_numbers(td_bytes message) {
  pprof_numbers numbers = {.is_damaged = false};
  td_pb_reader reader = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&reader, &field);) {
    if (TD_PB_WIRE_TYPE(field.tag) == TD_PB_VARINT && TD_PB_NUMBER(field.tag) < PPROF_FIELD_LIMIT)
      numbers.of[TD_PB_NUMBER(field.tag)] = field.value;
  }
  numbers.is_damaged = reader.fault;
  return numbers;
}

static uint32_t keep(pprof_tables *tables, td_bytes bytes) {
  td_buffer *kept = &tables->kept;
  size_t offset = kept->size;
  if (offset >= UINT32_MAX) td_fail_out_of_memory(tables->heap);
  td_buffer_commit(kept, td_store_counted(td_buffer_room(kept, 1 + sizeof(uint32_t) + bytes.size), bytes));
  return (uint32_t)offset;
}

static td_bytes kept_at(const pprof_tables *tables, uint32_t offset) {
  const uint8_t *at = tables->kept.data + offset;
  return td_load_counted(&at);
}

void td_pprof_add_string(pprof_tables *tables, td_bytes text) {
  TD_PUSH(tables->heap, &tables->strings, keep(tables, text));
}

uint64_t td_pprof_add_entry(pprof_tables *tables, unsigned kind, td_bytes message) {
  pprof_numbers numbers = td_pprof_numbers(message);
  if (numbers.is_damaged) return 0;
  td_map_set(&tables->by_id, kind, numbers.of[PPROF_ID], keep(tables, message) + 1);
  return numbers.of[PPROF_ID];
}

td_bytes td_pprof_string(pprof_tables *tables, uint64_t index) {
  if (index == 0) return (td_bytes){0};
  if (index < tables->strings.count) return kept_at(tables, tables->strings.at[index]);
  tables->missing_count++;
  return (td_bytes){0};
}

td_bytes td_pprof_entry(pprof_tables *tables, unsigned kind, uint64_t id) {
  if (id == 0) return (td_bytes){0};
  uint32_t found = td_map_get(&tables->by_id, kind, id);
  if (found) return kept_at(tables, found - 1);
  tables->missing_count++;
  return (td_bytes){0};
}

td_bytes td_pprof_mapped_file(pprof_tables *tables, uint64_t mapping) {
  pprof_numbers numbers = td_pprof_numbers(td_pprof_entry(tables, PPROF_MAPPING, mapping));
  return td_pprof_string(tables, numbers.of[PPROF_MAPPING_FILE]);
}
