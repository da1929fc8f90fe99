#include "writers/members.h"

/* Returns whether the byte is outside strings, and not a quote. */
static bool is_structure(td_members *members, uint8_t byte) {
  bool is_quote = byte == '"' && !members->is_escaped;
  members->is_escaped = byte == '\\' && !members->is_escaped;
  members->is_in_string ^= is_quote;
  return !members->is_in_string && !is_quote;
}

static void take_name(td_members *members, td_bytes *extras) {
  for (; !members->is_in_value && extras->size > 0; td_bytes_advance(extras, 1)) {
    uint8_t byte = extras->data[0];
    bool was_in_string = members->is_in_string;
    members->is_in_value = is_structure(members, byte) && byte == ':';
    if (!members->is_in_string) continue;
    if (!was_in_string) {
      members->name_size = 0;
    } else if (members->name_size < TD_MEMBER_NAME_BYTES) {
      members->name[members->name_size++] = byte;
    }
  }
}

td_bytes td_members_take(td_members *members, td_bytes *extras, bool *has_ended) {
  take_name(members, extras);
  td_bytes value = {extras->data, 0};
  *has_ended = false;
  for (; value.size < extras->size; value.size++) {
    uint8_t byte = value.data[value.size];
    if (!is_structure(members, byte)) continue;
    members->depth += byte == '{' || byte == '[';
    members->depth -= byte == '}' || byte == ']';
    if (byte == ',' && members->depth == 0) {
      members->is_in_value = false;
      *has_ended = true;
      break;
    }
  }
  td_bytes_advance(extras, value.size);
  return value;
}
