/* Appends JSON values to a buffer. */
#ifndef TD_BASE_JSON_TEXT_H
#define TD_BASE_JSON_TEXT_H

#include "base/buffer.h"

/* `text` is valid UTF-8. */
void td_json_string(td_buffer *out, td_bytes text);

/* An integer past 2^53 becomes a decimal string. */
void td_json_int(td_buffer *out, int64_t value);
void td_json_uint(td_buffer *out, uint64_t value);

/* NaN and the infinities become null. */
void td_json_double(td_buffer *out, double value);

/* An integer as a string, whatever its size. */
void td_json_int_string(td_buffer *out, int64_t value);

/* Adds a comma, unless `out` is empty or ends where a first member or element belongs. */
TD_INLINE void td_json_comma(td_buffer *out) {
  uint8_t last = out->size > 0 ? out->data[out->size - 1] : '[';
  if (last != '[' && last != '{' && last != ':') td_buffer_add_byte(out, ',');
}

/* Starts a member: td_json_comma, the key and a colon. */
void td_json_key(td_buffer *out, const char *key);

/* Adds a member whose value is a number, even beyond 2^53. */
void td_json_number_member(td_buffer *out, const char *key, double value);

#endif
