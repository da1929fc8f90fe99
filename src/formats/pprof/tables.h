/* The strings, functions, locations and mappings of a profile. They come in any order, mostly behind the
 * samples, so they are kept as they came and only read at the end. */
#ifndef TD_FORMATS_PPROF_TABLES_H
#define TD_FORMATS_PPROF_TABLES_H

#include "model/samples.h"
#include "syntax/pprof_fields.h"
#include "syntax/protobuf.h"

/* The varints of a message by their field numbers; 0 where it has none. */
typedef struct pprof_numbers {
  uint64_t of[PPROF_FIELD_LIMIT];
  bool is_damaged;
} pprof_numbers;

typedef struct pprof_tables {
  td_heap *heap;
  td_sink *sink;
  td_buffer kept;              /* Each entry as a counted text of args.h. */
  TD_VECTOR(uint32_t) strings; /* Offsets in `kept`. */
  td_map by_id;                /* From a field of the profile and an id to such an offset plus 1. */
  uint64_t missing_count;      /* Of the references that lead nowhere. */
  TD_VECTOR(td_bytes) parts;   /* The lines of one location, or the labels of one sample. */
  td_buffer text;
} pprof_tables;

pprof_numbers td_pprof_numbers(td_bytes message);

void td_pprof_add_string(pprof_tables *tables, td_bytes text);

/* Keeps a mapping, location or function, as `kind` says. Returns its id, or 0 if it is damaged. */
uint64_t td_pprof_add_entry(pprof_tables *tables, unsigned kind, td_bytes message);

/* These count what is missing, and give an empty view for it. Id 0 means "none". */
td_bytes td_pprof_string(pprof_tables *tables, uint64_t index);
td_bytes td_pprof_entry(pprof_tables *tables, unsigned kind, uint64_t id);

td_bytes td_pprof_mapped_file(pprof_tables *tables, uint64_t mapping);

/* A td_key_namer for the ids of locations. */
void td_pprof_name_location(void *context, td_samples *samples, uint64_t id);

/* A td_args_translator for the label fields of a sample. */
void td_pprof_translate_labels(void *context, td_bytes fields, td_buffer *args);

#endif
