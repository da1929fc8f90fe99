/* Makes a sheet: of a trace that has streamed by, or of a scope. */
#ifndef TD_QUERY_SUMMING_H
#define TD_QUERY_SUMMING_H

#include "query/grouping.h"
#include "query/sheet.h"

/* `names` choose its rows. */
td_sheet *td_sheet_of_totals(td_heap *heap, td_totals *totals, const td_name_rules *names);

typedef struct td_summing td_summing;

td_summing *td_summing_new(td_heap *heap, td_scope *scope, const td_summing_wish *wish);

/* Does a step's work. Returns the sheet once it is complete. */
td_sheet *td_summing_step(td_summing *summing);

#endif
