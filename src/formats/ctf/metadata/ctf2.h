/* The parser of CTF 2 metadata, which is a sequence of JSON fragments. */
#ifndef TD_FORMATS_CTF_METADATA_CTF2_H
#define TD_FORMATS_CTF_METADATA_CTF2_H

#include "formats/ctf/json.h"
#include "formats/ctf/metadata/model.h"

typedef struct ctf2_parser {
  ctf_model *model;
  size_t offset;        /* Of the current fragment, which is where errors point. */
  td_map alias_by_name; /* To the index plus 1. */
  TD_VECTOR(const ctf_type *) aliases;
} ctf2_parser;

/* ctf2_properties.c. These check the JSON type of what they give. */

ctf_json td_ctf2_optional(const ctf2_parser *parser, const ctf_json *object, const char *key,
                          td_arg_type type);
ctf_json td_ctf2_required(const ctf2_parser *parser, const ctf_json *object, const char *key,
                          td_arg_type type);
ctf_literal td_ctf2_literal(const ctf2_parser *parser, const ctf_json *value);
uint64_t td_ctf2_natural(const ctf2_parser *parser, const ctf_json *object, const char *key,
                         uint64_t fallback);
td_string td_ctf2_name(const ctf2_parser *parser, const ctf_json *object, const char *key); /* Or 0. */
/* The index of a string in `choices`, which ends with NULL; 0 if it is not present. */
int td_ctf2_choice(const ctf2_parser *parser, const ctf_json *value, const char *const *choices);
/* Fails if a fragment, a field class or a member needs an extension, or is worded as in a draft. */
void td_ctf2_check_dialect(const ctf2_parser *parser, const ctf_json *object);

/* ctf2_types.c. The field class that is a member of `object`. */
const ctf_type *td_ctf2_type(ctf2_parser *parser, const ctf_json *object, const char *key, unsigned depth);

#endif
