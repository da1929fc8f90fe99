/* The text of `perf script`. */
#ifndef TD_FORMATS_PERF_SCRIPT_H
#define TD_FORMATS_PERF_SCRIPT_H

#include "formats/format.h"

typedef struct perf_script perf_script;

td_sniff td_perf_sniff_script(const td_head *head);
perf_script *td_perf_open_script(const td_format_context *context);
td_step td_perf_read_script(perf_script *script);
void td_perf_finish_script(perf_script *script);

#endif
