/* Passes one top-level member of any size on to the sink's extras, as strictly valid JSON. */
#ifndef TD_FORMATS_JSON_EXTRA_H
#define TD_FORMATS_JSON_EXTRA_H

#include "formats/perfetto/systrace.h"
#include "syntax/json_walk.h"

typedef struct td_json_extra {
  td_json_source *source;
  td_buffer quoted; /* Scratch space. */
  uint32_t depth;   /* The reader's, outside the value. */
  /* Set these before each member. */
  td_json_walk *walk;    /* Gets its tokens too; or NULL. */
  td_systrace *systrace; /* Gets the text of a string too; or NULL. */
  bool is_dropped;       /* Only those two get them. */

  bool needs_comma;
  bool is_in_string;
  bool is_open;
} td_json_extra;

/* Starts the member with the first token of its value, which td_json_next_piece read at `depth`.
 * The batch must have no events yet. */
void td_json_extra_start(td_json_extra *extra, td_bytes key, uint32_t depth, td_json_token token);

/* Goes on with it. After TD_JSON_STUCK, `*fault` is the token at fault and the member is closed. */
td_json_pause td_json_extra_copy(td_json_extra *extra, td_json_token *fault);

/* Closes the member where it stands, if it is open. */
void td_json_extra_close(td_json_extra *extra);

#endif
