/* The warnings of one decoder or writer. `{.heap = heap}` has none. */
#ifndef TD_MODEL_WARNINGS_H
#define TD_MODEL_WARNINGS_H

#include "base/vector.h"

typedef struct td_warnings {
  td_heap *heap;
  TD_VECTOR(td_problem) list;
  TD_VECTOR(const void *) kinds; /* Beside `list`. */
} td_warnings;

/* Whether a warning would be added: a file gets one of each `kind`, and the list has a limit. */
bool td_warnings_would_add(const td_warnings *warnings, const void *kind, const char *file);

/* Copies the message. `problem.file` has to outlive the list. */
void td_warnings_add(td_warnings *warnings, const void *kind, td_problem problem);

/* The same with the message still to be worded. The format is the kind. */
void td_warnings_format(td_warnings *warnings, td_problem problem, va_list values);

/* The same for a remark on no file in particular. */
TD_PRINTF(2) void td_warnings_notice(td_warnings *warnings, const char *format, ...);

#endif
