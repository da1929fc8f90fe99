/* The two kinds of line in the text of `perf script`:
 *
 *   io pool 1 27876/27886 [001]  1772.222188:    2004008 cpu-clock:u:
 *   <tab>  112b mix_bits+0x15 (/srv/bin/libgeom.so)
 */
#ifndef TD_FORMATS_PERF_SCRIPT_LINES_H
#define TD_FORMATS_PERF_SCRIPT_LINES_H

#include "formats/perf/profile.h"

typedef struct perf_sample_line {
  td_bytes thread_name;
  bool has_pid;
  int64_t pid;
  uint32_t tid;
  uint32_t cpu;
  int64_t time;
  bool has_period;
  uint64_t period;
  td_bytes event; /* Empty if it was not printed. */
  td_bytes rest;  /* A frame, the fields of a tracepoint, or nothing. */
} perf_sample_line;

typedef struct perf_frame_line {
  uint64_t address;
  td_bytes symbol; /* Empty if unknown, as is the next. */
  td_bytes file;
} perf_frame_line;

/* These take a trimmed line, and return false if it is not of their kind. */
bool td_perf_parse_sample_line(td_bytes line, perf_sample_line *sample);
bool td_perf_parse_frame_line(td_bytes line, perf_frame_line *frame);

/* A whole text of up to 19 digits. */
bool td_perf_parse_number(td_bytes digits, uint64_t *number);

#endif
