#include "syntax/json_file.h"

#define UTF16_STEP_BYTES ((size_t)256 << 10)

static int64_t offset_of(const td_json_source *source, const uint8_t *at) {
  const td_input *input = source->input;
  if (!((const td_json_file *)source)->encoding.is_utf16) return td_input_offset(input, at);
  return td_input_offset(input, input->at) - (int64_t)td_utf16_size(td_bytes_between(at, source->reader.end));
}

void td_json_file_open(td_json_file *file, const td_format_context *context) {
  td_input *input = context->input;
  td_json_source_init(&file->source, context, offset_of);
  file->encoding = td_detect_encoding(td_bytes_between(input->at, input->end));
  input->at += file->encoding.mark_size;
}

/* Converts some more of the file. Returns false if that has to wait for the file. */
static bool spool_utf16(td_json_file *file, bool *is_last) {
  td_json_source *source = &file->source;
  td_input *input = source->input;
  td_json_spool_compact(source);
  size_t size = TD_MIN(td_input_size(input), TD_MAX(UTF16_STEP_BYTES, source->wanted_size));
  *is_last = input->is_last && size == td_input_size(input);
  uint8_t *to = td_buffer_room(&source->spool, size / 2 * 3);
  input->at += td_utf16_convert(&to, (td_bytes){input->at, size}, file->encoding.is_big_endian);
  file->text_size += (size_t)(to - source->spool.data) - source->spool.size;
  td_buffer_commit(&source->spool, to);
  td_json_spool_show(source);
  return *is_last || td_json_spool_is_due(source);
}

static td_step wait_for_utf16(td_input *input) {
  return input->is_last || td_input_size(input) >= TD_JSON_LONGEST_CHARACTER ? TD_STEP_YIELD
                                                                             : td_input_wait(input);
}

td_step td_json_file_read(td_json_file *file, td_json_text_reader *read_text, void *state) {
  td_json_source *source = &file->source;
  td_input *input = source->input;
  bool is_utf16 = file->encoding.is_utf16;
  bool is_last = input->is_last;
  if (!is_utf16) {
    source->reader.place.at = input->at;
    source->reader.end = input->end;
    file->text_size = input->end_offset;
  } else if (source->wanted_size == 0) {
    is_last &= td_input_size(input) == 0;
  } else if (!spool_utf16(file, &is_last)) {
    return wait_for_utf16(input);
  }
  source->wanted_size = 0;
  td_json_pause pause = read_text(state);
  if (!is_utf16) input->at = source->reader.place.at;
  if (pause == TD_JSON_SINK_FULL) return TD_STEP_YIELD;
  if (pause != TD_JSON_NEEDS_TEXT) return TD_STEP_DONE;
  file->is_used_up = is_last;
  if (is_last || !td_json_want_more(source)) return TD_STEP_DONE;
  return is_utf16 ? wait_for_utf16(input) : td_input_wait(input);
}
