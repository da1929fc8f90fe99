#include "formats/ctf/text.h"

#include "base/decimal.h"
#include "base/utf16.h"

#define MAX_QUOTED_BYTES 100

int td_ctf_quoted_size(td_bytes text) {
  return (int)TD_MIN(text.size, MAX_QUOTED_BYTES);
}

TD_NOINLINE bool td_ctf_equals(td_bytes text, const char *other) {
  return td_bytes_equal(text, td_bytes_of(other));
}

int td_ctf_index_of(td_bytes text, const char *const *choices) {
  for (int i = 0; choices[i]; i++) {
    if (td_ctf_equals(text, choices[i])) return i;
  }
  return -1;
}

uint64_t td_ctf_hash(uint64_t seed, td_bytes text) {
  return td_hash_word(td_hash_word(seed, 0), td_hash_bytes(text));
}

td_bytes td_ctf_text(const td_sink *sink, td_string string) {
  return td_tables_string(&sink->tables, string);
}

td_string td_ctf_join(td_sink *sink, const char *prefix, td_bytes text, const char *suffix) {
  td_buffer joined = {.heap = sink->tables.heap};
  td_buffer_add(&joined, td_bytes_of(prefix));
  td_buffer_add(&joined, text);
  td_buffer_add(&joined, td_bytes_of(suffix));
  td_string string = td_sink_pinned(sink, td_buffer_bytes(&joined));
  td_buffer_release(&joined);
  return string;
}

td_string td_ctf_numbered(td_sink *sink, const char *prefix, uint64_t number) {
  uint8_t digits[TD_NUMBER_ROOM];
  return td_ctf_join(sink, prefix, td_bytes_between(digits, td_format_uint(digits, number)), "");
}

bool td_ctf_keep_name(td_sink *sink, td_string *name, td_bytes text) {
  if (td_bytes_equal(td_ctf_text(sink, *name), text)) return false;
  if (*name) td_strings_release(&sink->tables.strings, *name);
  *name = text.size > 0 ? td_strings_hold(&sink->tables.strings, td_sink_string(sink, text)) : 0;
  return true;
}

void td_ctf_notice(td_sink *sink, const char *message) {
  static const char no_file[] = "";
  td_warnings_add(&sink->warnings, message, (td_problem){TD_CODE_NOTICE, no_file, TD_NO_OFFSET, message});
}

void td_ctf_add_wide_text(td_buffer *out, td_bytes text, unsigned unit_bytes, bool is_big_endian) {
  uint8_t *to = td_buffer_room(out, 2 * text.size);
  if (unit_bytes == 2 && td_utf16_convert(&to, text, is_big_endian) < text.size)
    to = td_utf8_encode(to, 0xfffd);
  for (size_t at = 0; unit_bytes == 4 && at < text.size; at += 4) {
    uint32_t point = td_load_u32(text.data + at);
    to = td_utf8_encode(to, is_big_endian ? (uint32_t)td_swap_bytes(point, 4) : point);
  }
  td_buffer_commit(out, to);
}
