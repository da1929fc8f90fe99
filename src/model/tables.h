/* What the rows of a batch refer to: strings, tracks and sites. Tracks and sites only grow. */
#ifndef TD_MODEL_TABLES_H
#define TD_MODEL_TABLES_H

#include <tracedrop/batch.h>

#include "base/map.h"
#include "base/string_table.h"

struct td_tables {
  td_heap *heap;
  td_strings strings;
  TD_VECTOR(td_track) tracks;
  TD_VECTOR(td_site) sites; /* Site 0 is empty. */
  td_map track_by_key;      /* To the index plus 1. */
  td_map site_by_key;
  uint32_t made_up_ids;
};

#define TD_NO_ID ((td_id){false, 0, 0})

TD_INLINE td_id td_number_id(int64_t number) {
  return (td_id){true, 0, number};
}

TD_INLINE td_id td_text_id(td_string text) {
  return (td_id){true, text, 0};
}

void td_tables_init(td_tables *tables, td_heap *heap);

TD_INLINE td_bytes td_tables_string(const td_tables *tables, td_string string) {
  return td_strings_get(&tables->strings, string);
}

/* These find a track, or add it. */
uint32_t td_tables_process(td_tables *tables, td_id pid);
uint32_t td_tables_thread(td_tables *tables, uint32_t process, td_id tid); /* Also the one with no tid. */
uint32_t td_tables_async(td_tables *tables, uint32_t process, td_string category);

/* A new thread with a small tid that no other thread of the process has. */
uint32_t td_tables_new_thread(td_tables *tables, uint32_t process);

/* Whether a tid is of those that td_tables_new_thread gives. A real one is only by rare chance. */
bool td_tables_is_made_up(const td_tables *tables, td_id tid);

/* A new track for the slices that do not fit on `base`. */
uint32_t td_tables_new_spill(td_tables *tables, uint32_t base);

void td_tables_rename(td_tables *tables, uint32_t track, td_string name);

/* Finds a site, or adds it. */
uint32_t td_tables_site(td_tables *tables, td_site site);

#endif
