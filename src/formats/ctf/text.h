/* Names and other text, as all parts of the CTF decoder need them. */
#ifndef TD_FORMATS_CTF_TEXT_H
#define TD_FORMATS_CTF_TEXT_H

#include "model/sink.h"

/* The two arguments that "%.*s" takes. */
#define CTF_QUOTE(bytes) td_ctf_quoted_size(bytes), (const char *)(bytes).data

int td_ctf_quoted_size(td_bytes text);

bool td_ctf_equals(td_bytes text, const char *other);

/* The index of `text` in `choices`, which ends with NULL; or -1. */
int td_ctf_index_of(td_bytes text, const char *const *choices);

uint64_t td_ctf_hash(uint64_t seed, td_bytes text);

/* The text of a string, until the next one is made. */
td_bytes td_ctf_text(const td_sink *sink, td_string string);

/* Pins the string that the parts make. Unlike td_sink_pinned, it takes text that lies in the table. */
td_string td_ctf_join(td_sink *sink, const char *prefix, td_bytes text, const char *suffix);

/* Likewise for a prefix and a number. */
td_string td_ctf_numbered(td_sink *sink, const char *prefix, uint64_t number);

/* Replaces a held name, or removes it for an empty `text`. Returns false if it stays the same. */
bool td_ctf_keep_name(td_sink *sink, td_string *name, td_bytes text);

/* A remark on the trace as a whole, given once. `message` is a literal. */
void td_ctf_notice(td_sink *sink, const char *message);

/* Appends UTF-16 or UTF-32 as UTF-8. `text` is a whole number of units. */
void td_ctf_add_wide_text(td_buffer *out, td_bytes text, unsigned unit_bytes, bool is_big_endian);

#endif
