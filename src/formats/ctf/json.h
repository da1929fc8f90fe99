/* Walks a JSON value that has been turned into packed args: CTF 2 metadata, and span rules. */
#ifndef TD_FORMATS_CTF_JSON_H
#define TD_FORMATS_CTF_JSON_H

#include "syntax/json_args.h"

typedef struct ctf_json {
  bool is_present;
  td_arg arg;
  td_bytes contents; /* What is left of an object's members or of an array's elements. */
} ctf_json;

/* The value that `packed` starts with. */
ctf_json td_ctf_json(td_bytes packed);

/* Takes the next member or element off `parent`. */
bool td_ctf_json_next(ctf_json *parent, ctf_json *child);

/* A member, which may not be present. */
ctf_json td_ctf_json_get(const ctf_json *object, const char *key);

/* Completes "has to be ...". */
const char *td_ctf_json_type_name(td_arg_type type);

#endif
