/* Splits the extras of a trace, which come in pieces, into their members. All zeros is the start. */
#ifndef TD_WRITERS_MEMBERS_H
#define TD_WRITERS_MEMBERS_H

#include "base/bytes.h"

#define TD_MEMBER_NAME_BYTES 60

typedef struct td_members {
  uint8_t name[TD_MEMBER_NAME_BYTES]; /* Its start, as it is spelt in JSON. */
  size_t name_size;
  uint64_t depth;
  bool is_in_value;
  bool is_in_string;
  bool is_escaped;
} td_members;

/* Takes bytes off the front of `extras`, as far as the end of one member, and returns the part of its value
 * among them. The last member of all shows no end, and leaves `is_in_value` set. */
td_bytes td_members_take(td_members *members, td_bytes *extras, bool *has_ended);

#endif
