#include "syntax/lines.h"

#include "base/simd.h"
#include "base/utf16.h"

bool td_take_line(td_bytes *text, bool is_last, td_bytes *line) {
  size_t size = td_find_byte(*text, '\n');
  if (size == text->size && (!is_last || size == 0)) return false;
  *line = (td_bytes){text->data, size - (size > 0 && text->data[size - 1] == '\r')};
  td_bytes_advance(text, TD_MIN(size + 1, text->size));
  return true;
}

bool td_is_text(td_bytes bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    if (bytes.data[i] < ' ' && bytes.data[i] != '\n' && !td_is_space(bytes.data[i])) return false;
  }
  return true;
}

void td_lines_open(td_lines *lines, const td_format_context *context) {
  td_input *input = context->input;
  *lines = (td_lines){.input = input};
  if (td_starts_with(td_bytes_between(input->at, input->end), TD_UTF8_BOM)) input->at += TD_UTF8_BOM.size;
}

bool td_lines_next(td_lines *lines, td_bytes *line) {
  td_input *input = lines->input;
  td_bytes text = td_bytes_between(input->at, input->end);
  if (!td_take_line(&text, input->is_last, line)) return false;
  lines->start = line->data;
  lines->lacks_end = text.data[-1] != '\n';
  input->at = text.data;
  return true;
}

td_step td_lines_wait(td_lines *lines) {
  return lines->input->is_last ? TD_STEP_DONE : td_input_wait(lines->input);
}

int64_t td_lines_offset(const td_lines *lines) {
  return td_input_offset(lines->input, lines->start);
}
