/* Span rules, as docs/span-rules.md describes them. The built-in ones are written in the same JSON. */
#ifndef TD_FORMATS_CTF_DERIVE_RULES_H
#define TD_FORMATS_CTF_DERIVE_RULES_H

#include "formats/ctf/text.h"

typedef enum ctf_side { CTF_BEGIN, CTF_END } ctf_side;

/* An event that begins a span of one tier begins none of a later tier. */
typedef enum ctf_tier { CTF_TIER_USER, CTF_TIER_SPECIFIC, CTF_TIER_CONVENTION } ctf_tier;

/* What a begin and its end have in common. */
typedef enum ctf_reach { CTF_IN_THREAD, CTF_IN_CPU, CTF_IN_PROCESS, CTF_IN_TRACE } ctf_reach;

/* The name of an event, perhaps with a star between two parts. */
typedef struct ctf_pattern {
  td_bytes prefix;
  td_bytes suffix;
  bool has_star;
} ctf_pattern;

typedef struct ctf_rule {
  ctf_tier tier;
  td_bytes name; /* These two are templates. */
  td_bytes track;
  td_string category;
  ctf_reach reach;
  bool is_async;
  bool nests;
  bool is_stacked;    /* Its spans are expected to nest with the others of their thread or CPU. */
  bool pairs_by_star; /* Every pattern has a star. */
  struct {
    TD_VECTOR(ctf_pattern) patterns;
    TD_VECTOR(td_string) match;
    bool occurs; /* The metadata has such an event. */
  } sides[2];
} ctf_rule;

typedef TD_VECTOR(ctf_rule) ctf_rules;

/* Appends the rules of a JSON text. Fails with TD_CODE_SPAN_RULES. */
void td_ctf_parse_rules(td_heap *heap, td_sink *sink, td_bytes text, ctf_tier tier, ctf_rules *rules);

extern const char td_ctf_specific_rules[];
extern const char td_ctf_conventions[];

typedef enum ctf_piece_kind {
  CTF_PIECE_PLAIN, /* A field, as a number, a text or a label. */
  CTF_PIECE_HEX,
  CTF_PIECE_SYMBOL,
  CTF_PIECE_SOFTIRQ,
  CTF_PIECE_STAR,
  CTF_PIECE_LITERAL,
  CTF_PIECE_INVALID
} ctf_piece_kind;

/* Takes the next piece off a template that is not empty. `text` gets the literal, or the field's name. */
ctf_piece_kind td_ctf_take_piece(td_bytes *template, td_bytes *text);

#endif
