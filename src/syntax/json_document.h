/* Reads a file that is one JSON object of a known shape. A format puts a td_json_document first in its state,
 * and has td_json_document_read as its `read`. */
#ifndef TD_SYNTAX_JSON_DOCUMENT_H
#define TD_SYNTAX_JSON_DOCUMENT_H

#include "syntax/json_file.h"
#include "syntax/json_walk.h"

typedef struct td_json_shape {
  const td_json_rule *rules;
  td_json_visitor *visit;
  /* Gives the sink what is ready: after the visitor has paused the walk, and all the rest once `has_ended` is
   * set. Returns false if the sink filled up first. */
  bool (*give)(void *state);
} td_json_shape;

typedef struct td_json_document {
  td_json_file file;
  td_json_walk walk;
  const td_json_shape *shape;
  bool is_giving;
  bool is_whole;  /* The object has been read to its end. */
  bool has_ended; /* No more will be read. If the object is not whole, a warning has said why. */
} td_json_document;

void td_json_document_open(td_json_document *document, const td_format_context *context,
                           const td_json_shape *shape);
td_step td_json_document_read(void *state);

#endif
