/* A file that is JSON from start to end, in UTF-8 or UTF-16. */
#ifndef TD_SYNTAX_JSON_FILE_H
#define TD_SYNTAX_JSON_FILE_H

#include "base/utf16.h"
#include "syntax/json_source.h"

typedef struct td_json_file {
  td_json_source source; /* First, so that `offset_of` finds the file. */
  td_encoding encoding;
  uint64_t text_size; /* As UTF-8, up to the reader's end. */
  bool is_used_up;    /* More text was wanted, and the file has no more. */
} td_json_file;

/* Reads on from the reader's place. `state` is the format's. */
typedef td_json_pause td_json_text_reader(void *state);

void td_json_file_open(td_json_file *file, const td_format_context *context);

/* The body of a format's `read`: shows the text that has arrived to `read_text`, and waits if that needs
 * more. Returns TD_STEP_DONE once it is finished or stuck, or the file is used up. */
td_step td_json_file_read(td_json_file *file, td_json_text_reader *read_text, void *state);

/* How much of the text lies before the reader's place, as UTF-8. */
TD_INLINE uint64_t td_json_file_position(const td_json_file *file) {
  return file->text_size - td_json_pending(&file->source);
}

#endif
