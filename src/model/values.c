#include "model/values.h"

#include "base/buffer.h"

static size_t index_of(const td_value *values, size_t count, const char *name) {
  size_t index = 0;
  while (index < count && strcmp(values[index].name, name) != 0) index++;
  return index;
}

void td_values_offer(td_values *values, td_value value) {
  if (index_of(values->list.at, values->list.count, value.name) == values->list.count)
    TD_PUSH(values->heap, &values->list, value);
}

static bool fits(const td_values *values, td_value value) {
  return !values->chosen.name || strcmp(values->chosen.unit, value.unit) == 0;
}

bool td_values_admit_time(const td_values *values) {
  return fits(values, TD_TIME_VALUE) && (!values->wanted || strcmp(values->wanted, TD_TIME_VALUE.name) == 0);
}

size_t td_values_choose(td_values *values, const td_value *offers, size_t count, size_t usual) {
  size_t index = values->wanted ? index_of(offers, count, values->wanted) : usual;
  if (index < count && !fits(values, offers[index])) {
    index = values->wanted ? count : 0;
    while (index < count && !fits(values, offers[index])) index++;
  }
  if (index < count && !values->chosen.name) values->chosen = offers[index];
  return index;
}

void td_values_settle(td_values *values) {
  if (values->list.count == 0) td_values_offer(values, TD_TIME_VALUE);
  size_t index = values->wanted ? index_of(values->list.at, values->list.count, values->wanted) : 0;
  if (index < values->list.count) {
    if (!values->chosen.name) values->chosen = values->list.at[index];
    return;
  }
  td_buffer names = {.heap = values->heap};
  for (size_t i = 0; i < values->list.count; i++) {
    if (i > 0) TD_PUT(&names, ", ");
    td_buffer_add(&names, td_bytes_of(values->list.at[i].name));
  }
  td_fail(values->heap, TD_CODE_ARGUMENT, "the trace has no value called \"%s\"; it has %.*s", values->wanted,
          (int)names.size, (const char *)names.data);
}
