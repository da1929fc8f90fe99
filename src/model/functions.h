/* What answers are about. A function is a name with the file and line that define it, and a kind. Function 0
 * is none. */
#ifndef TD_MODEL_FUNCTIONS_H
#define TD_MODEL_FUNCTIONS_H

#include "model/rows.h"

/* In the order in which tables for people show them. */
typedef enum td_kind {
  TD_KIND_SLICE, /* Work on a thread. */
  TD_KIND_SAMPLE,
  TD_KIND_ASYNC,
  TD_KIND_SCHED,   /* What ran on a CPU. */
  TD_KIND_SUMMARY, /* A producer's own totals. */
  TD_KIND_INSTANT,
  TD_KIND_COUNT
} td_kind;

typedef struct td_function {
  td_string name; /* 0 for a missing name, and for an empty one. */
  td_string file;
  uint32_t line;
  td_string group; /* In a table that is grouped otherwise: each key and its value, as a JSON object. */
  td_kind kind;
  /* Its recording plus 1, if that had no part in the chosen value when the function was met. */
  uint32_t doubted_recording;
  uint32_t next_namesake;
} td_function;

/* The function that a name last stood for. */
typedef struct td_name_entry {
  uint32_t site;
  td_string cat;
  uint32_t track_class; /* Never 0 once it is set. */
  uint32_t function;
} td_name_entry;

typedef struct td_functions {
  td_heap *heap;
  td_strings *strings; /* It pins those that it uses. */
  TD_VECTOR(td_function) list;
  TD_VECTOR(uint32_t) first_by_name;
  td_map others; /* Those that are not the first of their name. */
  TD_VECTOR(td_name_entry) recent;
} td_functions;

void td_functions_init(td_functions *functions, td_heap *heap, td_strings *strings);

/* A table with strings of its own. */
td_functions *td_functions_new(td_heap *heap);

/* Finds a function, or adds it. `next_namesake` is ignored. */
uint32_t td_functions_enter(td_functions *functions, td_function function);

/* The same for one whose strings are in another table. */
uint32_t td_functions_copy(td_functions *functions, const td_strings *from, td_function function);

/* A function as bytes, for a table in another module. Unpacking enters it, and moves `at` past it. */
void td_function_pack(const td_functions *functions, uint32_t id, td_buffer *out);
uint32_t td_function_unpack(td_functions *functions, const uint8_t **at);

/* What a track decides about the functions of its slices, or of its instants. */
uint32_t td_track_class(const td_tables *tables, uint32_t track, bool is_of_instants);

uint32_t td_functions_look_up(td_functions *functions, const td_tables *tables, uint32_t track_class,
                              td_label label, td_bytes args);

/* 0 if it has to be looked up. */
TD_INLINE uint32_t td_recent_function(const td_functions *functions, uint32_t track_class, td_label label) {
  if (label.name >= functions->recent.count) return 0;
  const td_name_entry *entry = &functions->recent.at[label.name];
  bool is_same = entry->site == label.site && entry->cat == label.cat && entry->track_class == track_class;
  return is_same ? entry->function : 0;
}

/* The function of a slice or of a sample's frame. `functions` has the strings of `tables`. */
TD_INLINE uint32_t td_function_of(td_functions *functions, const td_tables *tables, uint32_t track_class,
                                  td_label label, td_bytes args) {
  uint32_t function = td_recent_function(functions, track_class, label);
  return function ? function : td_functions_look_up(functions, tables, track_class, label, args);
}

/* Whether its figures are part of the chosen value. */
bool td_function_counts(const td_function *function, const td_tables *tables);

/* Adds "name", "kind", and where it has them "file", "line" and "group", to an open JSON object. A function
 * with namesakes also gets "place": as much of its path as tells it from them. */
void td_json_function(td_buffer *out, const td_functions *functions, uint32_t id);

const char *td_kind_name(td_kind kind);

#endif
