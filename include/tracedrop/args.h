/* Reads the packed args of an event, and the metadata of a trace. */
#ifndef TRACEDROP_ARGS_H
#define TRACEDROP_ARGS_H

#include <tracedrop/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum td_arg_type {
  TD_ARG_NULL,
  TD_ARG_BOOL,   /* `integer` is 0 or 1. */
  TD_ARG_INT,    /* `integer` */
  TD_ARG_UINT,   /* `natural`, always above INT64_MAX. */
  TD_ARG_DOUBLE, /* `real`, which may be NaN or infinite. */
  TD_ARG_TEXT,   /* `text` */
  TD_ARG_NUMBER, /* `text` is a JSON number, kept as written so that it loses no digit. */
  TD_ARG_OBJECT, /* Its members follow, up to the matching TD_ARG_OBJECT_END. */
  TD_ARG_ARRAY,  /* Its elements follow, up to the matching TD_ARG_ARRAY_END. */
  TD_ARG_OBJECT_END,
  TD_ARG_ARRAY_END
} td_arg_type;

typedef struct td_arg {
  td_arg_type type;
  /* A member of the record itself, such as "id" or "s", and not of its "args". Only at the top level. */
  bool is_field;
  td_bytes key; /* `data` is NULL for array elements and for ends. */
  td_bytes text;
  int64_t integer;
  uint64_t natural;
  double real;
} td_arg;

/* Takes the next entry off the front of `args`. Returns false when there is none. */
bool td_args_next(td_bytes *args, td_arg *arg);

/* Steps over the contents of `arg`, just read, if it is an object or an array. */
void td_args_skip(td_bytes *args, const td_arg *arg);

/* Looks for a top-level member. On success `args` is left behind it, at its contents if it has any. */
bool td_args_find(td_bytes *args, const char *key, td_arg *arg);

/* Gives the value of any numeric type as a double. Returns false for the other types. */
bool td_arg_number(const td_arg *arg, double *value);

#ifdef __cplusplus
}
#endif

#endif
