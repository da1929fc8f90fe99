#include "formats/format.h"

#include <stdio.h>

/* Below this, every new byte is worth another try. */
#define SMALL_WINDOW 4096
#define MAX_RECORD_BYTES ((size_t)TD_MAX_RECORD_MIB << 20)

td_step td_input_wait_for(td_input *input, uint64_t size) {
  if (size > MAX_RECORD_BYTES) {
    td_input_fail(input, TD_CODE_LIMIT, td_input_offset(input, input->at), "a record is larger than %d MiB",
                  TD_MAX_RECORD_MIB);
  }
  input->wanted_size = TD_MAX((size_t)size, td_input_size(input) + 1);
  input->set->awaited = input;
  return TD_STEP_WAIT;
}

td_step td_input_wait(td_input *input) {
  size_t size = td_input_size(input);
  size_t grown = size < SMALL_WINDOW ? 0 : TD_MIN(size + size / 2, MAX_RECORD_BYTES);
  return td_input_wait_for(input, TD_MAX(size + 1, grown));
}

td_step td_input_wait_inside(td_input *input, const char *what) {
  if (!input->is_last) return td_input_wait(input);
  td_input_fail(input, TD_CODE_DAMAGED, td_input_offset(input, input->at),
                "the file is cut short: it ends inside %s", what);
}

void td_input_warn(const td_input *input, td_code code, int64_t offset, const char *format, ...) {
  va_list values;
  va_start(values, format);
  td_warnings_format(&input->set->sink->warnings, (td_problem){code, input->path, offset, format}, values);
  va_end(values);
}

void td_input_fail(const td_input *input, td_code code, int64_t offset, const char *format, ...) {
  char message[TD_MESSAGE_SIZE];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  td_raise(input->set->sink->tables.heap, (td_problem){code, input->path, offset, message});
}

void td_input_join_recording(const td_input *input) {
  TD_PUSH(input->set->sink->tables.heap, &input->set->recording_paths, input->path);
}

td_bytes td_path_before_number(td_bytes path, td_bytes ending) {
  if (!td_ends_with(path, ending)) return (td_bytes){0};
  path.size -= ending.size;
  size_t size = path.size;
  while (size > 0 && path.data[size - 1] >= '0' && path.data[size - 1] <= '9') size--;
  bool fits = size > 0 && size < path.size && path.data[size - 1] == '.';
  return (td_bytes){path.data, fits ? size - 1 : 0};
}
