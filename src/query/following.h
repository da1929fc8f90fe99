/* Finds the functions of one run among those of others, although their code has moved.
 *
 * A place that is part of a name, as in "parse (/ci/app.py:4)", counts as the function's file and line. Two
 * files are one if each has more of the end of its path in common with the other than with any third, and at
 * least the file's name. Namesakes in one file pair in order if all that have moved did so by the same number
 * of lines. Otherwise those on the same line pair, and the rest in order if as many are left on both sides. A
 * function with no file pairs with the only one of its name. */
#ifndef TD_QUERY_FOLLOWING_H
#define TD_QUERY_FOLLOWING_H

#include "model/functions.h"

/* For each of `run`, its function in `known`; it adds those that are not there. */
const uint32_t *td_follow_functions(td_heap *scratch, const td_functions *run, td_functions *known);

#endif
