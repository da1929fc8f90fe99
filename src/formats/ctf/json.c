#include "formats/ctf/json.h"

#include "formats/ctf/text.h"

bool td_ctf_json_next(ctf_json *parent, ctf_json *child) {
  *child = (ctf_json){0};
  if (!td_args_next(&parent->contents, &child->arg)) return false;
  const uint8_t *start = parent->contents.data;
  td_args_skip(&parent->contents, &child->arg);
  /* The last byte of a container is the mark of its end. */
  if (parent->contents.data != start) child->contents = td_bytes_between(start, parent->contents.data - 1);
  child->is_present = true;
  return true;
}

ctf_json td_ctf_json(td_bytes packed) {
  ctf_json value;
  td_ctf_json_next(&(ctf_json){.contents = packed}, &value);
  return value;
}

ctf_json td_ctf_json_get(const ctf_json *object, const char *key) {
  ctf_json rest = *object;
  ctf_json member;
  while (td_ctf_json_next(&rest, &member) && !td_ctf_equals(member.arg.key, key)) continue;
  return member;
}

const char *td_ctf_json_type_name(td_arg_type type) {
  switch (type) {
    case TD_ARG_BOOL:
      return "true or false";
    case TD_ARG_TEXT:
      return "a string";
    case TD_ARG_OBJECT:
      return "an object";
    case TD_ARG_ARRAY:
      return "an array";
    default:
      return "an integer";
  }
}
