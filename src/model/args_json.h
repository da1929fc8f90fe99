/* Writes packed args as JSON text. */
#ifndef TD_MODEL_ARGS_JSON_H
#define TD_MODEL_ARGS_JSON_H

#include "model/args.h"
#include "model/tables.h"

/* Appends the value of `arg`, just read from `args`, with all that it contains. */
void td_json_arg(td_buffer *out, td_bytes *args, const td_arg *arg);

/* Appends the top-level entries as members of an object that is open: either the record's own fields, or
 * the others. Returns whether there are entries of the other kind. */
bool td_json_members(td_buffer *out, td_bytes args, bool fields);

/* Appends the "args" object of an event: its site, then its entries. Returns whether it has fields too. */
bool td_json_event_args(td_buffer *out, const td_tables *tables, uint32_t site, td_bytes args);

/* Appends a pid or tid that is present. */
void td_json_id(td_buffer *out, const td_tables *tables, td_id id);

#endif
