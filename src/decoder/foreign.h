/* Recognises files that people mistake for a trace of ours, to tell them what they have. */
#ifndef TD_DECODER_FOREIGN_H
#define TD_DECODER_FOREIGN_H

#include "base/bytes.h"

#define TD_FOREIGN_BYTES 512

/* A sentence that says what the file is and what opens it, or NULL. `head` is the file's first
 * TD_FOREIGN_BYTES bytes, or all of it. */
const char *td_describe_foreign(td_bytes head);

/* Whether a file that starts like a JSON object is Python's marshalled dictionary instead. */
bool td_is_cprofile(td_bytes head);

#endif
