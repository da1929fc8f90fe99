/* The lines of a text file, without their LF or CRLF and without a byte-order mark.
 *
 *   for (td_bytes line; td_lines_next(lines, &line);) ...
 *   return td_lines_wait(lines);
 */
#ifndef TD_SYNTAX_LINES_H
#define TD_SYNTAX_LINES_H

#include "formats/format.h"

typedef struct td_lines {
  td_input *input;
  const uint8_t *start; /* Of the last line given. */
  bool lacks_end;       /* That line is the file's last and has no LF, so it may be cut. */
} td_lines;

void td_lines_open(td_lines *lines, const td_format_context *context);

/* Returns false if no whole line is left in the window. The line lasts until the format's `read` returns,
 * and TD_PADDING bytes behind it can be read. */
bool td_lines_next(td_lines *lines, td_bytes *line);

/* What to do once td_lines_next gives no more: TD_STEP_WAIT, or TD_STEP_DONE at the end of the file. A line
 * may be as long as any record. */
td_step td_lines_wait(td_lines *lines);

/* The offset in the file of the last line given, while that lasts. */
int64_t td_lines_offset(const td_lines *lines);

/* For sniffers: takes a line off the front of `text`. One without an LF counts only if `is_last`. */
bool td_take_line(td_bytes *text, bool is_last, td_bytes *line);

TD_INLINE bool td_is_space(uint8_t byte) {
  return byte == ' ' || byte == '\t' || byte == '\r';
}

TD_INLINE td_bytes td_trimmed(td_bytes text) {
  while (text.size > 0 && td_is_space(text.data[text.size - 1])) text.size--;
  while (text.size > 0 && td_is_space(text.data[0])) td_bytes_advance(&text, 1);
  return text;
}

/* Whether it has no control characters but spaces and line ends. */
bool td_is_text(td_bytes bytes);

#endif
