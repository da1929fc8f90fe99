/* The packed form of args. It refers to nothing outside itself, so it can be copied or joined as bytes.
 *
 * An entry is a tag byte, a key if the tag says so, and a value. Keys and texts are a length and UTF-8. A
 * length is one byte, or 255 and then a u32. web/lib/bindings/args.ts reads the same form. */
#ifndef TD_MODEL_ARGS_H
#define TD_MODEL_ARGS_H

#include <tracedrop/args.h>

#include "base/buffer.h"
#include "base/utf8.h"

enum {
  /* The low bits are a td_arg_type, or this short form of TD_ARG_INT. */
  TD_TAG_INT32 = 15,
  TD_TAG_TYPE = 15,
  TD_TAG_KEYED = 0x40,
  TD_TAG_FIELD = 0x80,
  TD_LONG_LENGTH = 255
};

/* Where a value goes. `text` has to be valid UTF-8. */
typedef struct td_key {
  td_bytes text;
  uint8_t tag_bits;
} td_key;

#define TD_KEY(literal) ((td_key){TD_LITERAL(literal), TD_TAG_KEYED})
#define TD_FIELD(literal) ((td_key){TD_LITERAL(literal), TD_TAG_KEYED | TD_TAG_FIELD})
#define TD_NO_KEY ((td_key){{NULL, 0}, 0})

TD_INLINE td_key td_key_of(td_bytes text) {
  return (td_key){text, TD_TAG_KEYED};
}

TD_INLINE uint8_t *td_store_counted(uint8_t *to, td_bytes text) {
  if (TD_UNLIKELY(text.size >= TD_LONG_LENGTH)) {
    *to = TD_LONG_LENGTH;
    return td_copy(td_store_u32(to + 1, (uint32_t)text.size), text);
  }
  *to = (uint8_t)text.size;
  return td_copy(to + 1, text);
}

TD_INLINE td_bytes td_load_counted(const uint8_t **at) {
  size_t size = *(*at)++;
  if (TD_UNLIKELY(size == TD_LONG_LENGTH)) {
    size = td_load_u32(*at);
    *at += 4;
  }
  *at += size;
  return (td_bytes){*at - size, size};
}

/* Writes the tag and key, and returns where up to `value_size` bytes of value go. Commit after them. */
TD_INLINE uint8_t *td_args_start(td_buffer *args, td_key key, uint8_t type, size_t value_size) {
  uint8_t *to = td_buffer_room(args, 6 + key.text.size + value_size);
  *to++ = type | key.tag_bits;
  return key.tag_bits ? td_store_counted(to, key.text) : to;
}

/* An entry with no value: a null, or the start or end of an object or array. Ends take TD_NO_KEY. */
TD_INLINE void td_args_mark(td_buffer *args, td_key key, td_arg_type type) {
  td_buffer_commit(args, td_args_start(args, key, (uint8_t)type, 0));
}

/* TD_ARG_TEXT that is known to be valid, or TD_ARG_NUMBER. */
TD_INLINE void td_args_counted(td_buffer *args, td_key key, td_arg_type type, td_bytes text) {
  td_buffer_commit(args, td_store_counted(td_args_start(args, key, (uint8_t)type, 5 + text.size), text));
}

void td_args_bool(td_buffer *args, td_key key, bool value);
void td_args_int(td_buffer *args, td_key key, int64_t value);
void td_args_uint(td_buffer *args, td_key key, uint64_t value);
void td_args_double(td_buffer *args, td_key key, double value);

/* Invalid UTF-8 is repaired. */
void td_args_text(td_buffer *args, td_key key, td_bytes text);

TD_INLINE void td_args_text_inline(td_buffer *args, td_key key, td_bytes text) {
  if (td_is_ascii(text)) {
    td_args_counted(args, key, TD_ARG_TEXT, text);
  } else {
    td_args_text(args, key, text);
  }
}

/* The "color" arg, as "#rrggbb". */
void td_args_color(td_buffer *args, uint32_t rgb);

/* The value of the "color" arg, or TD_NO_COLOR. */
uint32_t td_args_find_color(td_bytes args);

/* The value of one series of a counter: a number, one in quotes, or a truth value. */
bool td_counter_value(const td_arg *arg, double *value);

/* Whether the record has a member of that name that is `true`. */
bool td_args_has_true_field(td_bytes args, const char *key);

/* Like td_args_find, for a member of the record itself, such as "id". */
bool td_args_find_field(td_bytes *args, const char *key, td_arg *arg);

/* Fills `out` with the earlier args, less those that the later give again, and then the later. */
td_bytes td_join_args(td_buffer *out, td_bytes earlier, td_bytes later);

#endif
