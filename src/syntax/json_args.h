/* Turns JSON into packed args.
 *
 * Integers of up to 64 bits become TD_ARG_INT or TD_ARG_UINT, and larger ones TD_ARG_TEXT. Other numbers stay
 * as written, as TD_ARG_NUMBER. Only NaN and the infinities become TD_ARG_DOUBLE. */
#ifndef TD_SYNTAX_JSON_ARGS_H
#define TD_SYNTAX_JSON_ARGS_H

#include "model/args.h"
#include "syntax/json_reader.h"

/* Whether a text is a decimal integer that int64_t holds. */
bool td_json_to_int(td_bytes number, int64_t *value);

void td_args_json_number(td_buffer *args, td_key key, td_bytes number);

/* Appends the value that `token`, just read, starts. Returns its last token, or the fault that stopped it. */
td_json_token td_args_json_value(td_buffer *args, td_key key, td_json_reader *reader, td_json_token token);

/* The same for the contents of the object or array that was just opened, without its start and end. */
td_json_token td_args_json_contents(td_buffer *args, td_json_reader *reader);

/* Goes on with the contents of the object or array that was opened at `depth`, as after TD_JSON_MORE. */
td_json_token td_args_json_rest(td_buffer *args, td_json_reader *reader, uint32_t depth);

typedef struct td_json_error {
  const char *cause;
  size_t offset;
  uint32_t line;   /* From 1. */
  uint32_t column; /* From 1, in characters. */
} td_json_error;

/* Works out the line and column of an offset in any text. A byte-order mark takes no column. */
td_json_error td_locate_error(td_bytes text, size_t offset, const char *cause);

/* Appends the one value that all of `text` is; it needs no padding, and may start with a byte-order mark.
 * Otherwise returns false, with `args` as it was. */
bool td_args_json_text(td_buffer *args, td_key key, td_bytes text, td_json_error *error);

#endif
