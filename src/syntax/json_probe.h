/* Tells the formats apart that are JSON, by the first top-level key that only one of them has. */
#ifndef TD_SYNTAX_JSON_PROBE_H
#define TD_SYNTAX_JSON_PROBE_H

#include "formats/format.h"

typedef enum td_json_dialect {
  TD_TRACE_EVENTS,
  TD_V8_PROFILE,
  TD_SPEEDSCOPE,
  TD_FIREFOX_PROFILE
} td_json_dialect;

/* A format's `sniff`. JSON in which no key tells is possibly Trace Event JSON, whose "traceEvents" can come
 * last. */
td_sniff td_json_sniff(const td_head *head, td_json_dialect dialect);

/* Whether a list of keys has this one. The list has a space before and behind each. */
bool td_is_listed(const char *list, td_bytes word);

#endif
