/* Says whether a pattern occurs in a text, whatever the case of its letters.
 *
 * JavaScript's RegExp backtracks: `(a*)*b` on a long name runs for years, and the only way to stop it is to
 * end the worker, which holds the trace. Every text would also have to be copied out to it. This is instead
 * an automaton that is built as it runs, so its time is linear in the text. The price is that there is no
 * lookaround and no backreference. */
#ifndef TD_QUERY_MATCHER_H
#define TD_QUERY_MATCHER_H

#include "query/pattern.h"

typedef struct td_matcher td_matcher;

td_matcher *td_matcher_new(td_heap *heap, td_pattern pattern);

/* `text` is valid UTF-8. Takes what it cost off `work`. Fails with TD_CODE_LIMIT rather than spend more than
 * a fraction of a second on building the automaton for one text. */
bool td_matcher_finds(td_matcher *matcher, td_bytes text, int32_t *work);

#endif
