/* The parser of TSDL, the metadata language of CTF 1.8: tokens, then types, then the top-level blocks. */
#ifndef TD_FORMATS_CTF_METADATA_TSDL_H
#define TD_FORMATS_CTF_METADATA_TSDL_H

#include "formats/ctf/metadata/model.h"

typedef enum tsdl_token_kind { TSDL_END, TSDL_WORD, TSDL_MARK, TSDL_NUMBER, TSDL_QUOTED } tsdl_token_kind;

typedef struct tsdl_token {
  tsdl_token_kind kind;
  size_t offset;
  td_bytes text; /* As written. */
  uint64_t number;
} tsdl_token;

typedef struct tsdl_parser {
  ctf_model *model;
  tsdl_token token; /* The next one that is not yet taken. */
  td_buffer scratch;

  /* Named types, by the scope that declares them and their name. */
  td_map type_by_name; /* To the index plus 1. */
  TD_VECTOR(const ctf_type *) named_types;
  uint32_t scopes[CTF_MAX_TYPE_DEPTH + 1];
  uint32_t depth;
  uint32_t scope_count;
} tsdl_parser;

/* A number, a text, or a type. Words count as text. */
typedef struct tsdl_value {
  size_t offset;
  ctf_literal number;
  td_string text;
  const ctf_type *type;
} tsdl_value;

typedef struct tsdl_attribute {
  td_string name;
  tsdl_value value;
} tsdl_attribute;

typedef struct tsdl_attributes {
  size_t offset;
  TD_VECTOR(tsdl_attribute) list;
} tsdl_attributes;

/* tsdl_tokens.c */

tsdl_token td_tsdl_peek(const tsdl_parser *parser); /* The token behind `token`. */
void td_tsdl_advance(tsdl_parser *parser);
bool td_tsdl_is(const tsdl_token *token, const char *text);
bool td_tsdl_accept(tsdl_parser *parser, const char *text);
void td_tsdl_expect(tsdl_parser *parser, const char *text);
_Noreturn void td_tsdl_expected(const tsdl_parser *parser, const char *what);
td_string td_tsdl_word(tsdl_parser *parser);
td_string td_tsdl_path(tsdl_parser *parser); /* Words with dots between them. It stays in `scratch`. */
tsdl_value td_tsdl_value(tsdl_parser *parser);

/* tsdl_attributes.c */

tsdl_attributes td_tsdl_attributes(tsdl_parser *parser);
const tsdl_value *td_tsdl_find(const tsdl_parser *parser, const tsdl_attributes *from, const char *name);
ctf_literal td_tsdl_number(const tsdl_parser *parser, const tsdl_value *value);
uint64_t td_tsdl_natural(const tsdl_parser *parser, const tsdl_attributes *from, const char *name,
                         uint64_t fallback);
td_string td_tsdl_text(const tsdl_parser *parser, const tsdl_attributes *from, const char *name);
/* The index of the attribute's value in `choices`, which ends with NULL; 0 if the attribute is missing. */
size_t td_tsdl_choice(const tsdl_parser *parser, const tsdl_attributes *from, const char *name,
                      const char *const *choices);
ctf_byte_order td_tsdl_byte_order(const tsdl_parser *parser, const tsdl_attributes *from);

/* tsdl_types.c */

void td_tsdl_open_scope(tsdl_parser *parser); /* These two take the braces. */
bool td_tsdl_close_scope(tsdl_parser *parser);
const ctf_type *td_tsdl_type(tsdl_parser *parser, bool precedes_name);
bool td_tsdl_alias(tsdl_parser *parser); /* Returns false if none follows. */
/* Adds the fields that it declares to `parent`, unless that is NULL. */
void td_tsdl_declaration(tsdl_parser *parser, ctf_type *parent);

#endif
