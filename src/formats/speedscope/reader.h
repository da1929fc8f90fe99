/* What the parts of the speedscope decoder share. */
#ifndef TD_FORMATS_SPEEDSCOPE_READER_H
#define TD_FORMATS_SPEEDSCOPE_READER_H

#include "model/nesting.h"
#include "model/samples.h"
#include "syntax/json_document.h"

typedef struct speedscope_frame {
  td_string name;
  td_string file;
  uint32_t line;
} speedscope_frame;

typedef struct speedscope_event {
  double at;
  uint32_t frame;
  uint8_t type;
} speedscope_event;

/* The column of samples that a unit's numbers go to. */
typedef enum speedscope_column { SPEEDSCOPE_TIME, SPEEDSCOPE_BYTES, SPEEDSCOPE_WEIGHT } speedscope_column;

typedef struct speedscope_unit {
  const char *name;
  speedscope_column column;
  double scale;
} speedscope_unit;

typedef struct speedscope_open_frame {
  uint32_t frame;
  uint32_t stack;
} speedscope_open_frame;

/* Its numbers are held as they are, until its unit and the frames are known. */
typedef struct speedscope_profile {
  uint32_t thread;
  const speedscope_unit *unit; /* NULL until it is known. */
  bool is_closed;
  TD_VECTOR(uint32_t) stacks;
  TD_VECTOR(double) weights;
  TD_VECTOR(speedscope_event) events;
} speedscope_profile;

typedef struct speedscope_reader {
  td_json_document document;
  td_heap *heap;
  td_sink *sink;
  int64_t pid;
  TD_VECTOR(speedscope_frame) frames;
  bool has_frames;           /* All of them. */
  bool has_definition_lines; /* Most producers list a function once for each line that ran. */
  TD_VECTOR(speedscope_profile) profiles;
  TD_VECTOR(uint32_t) highest_frames; /* By stack: its highest index, to check against the table of frames. */

  /* What is being read. */
  speedscope_frame frame;
  speedscope_event event;
  uint32_t stack;

  /* What is being given to the sink. */
  size_t given_profiles;
  size_t given_events;
  double last_at;
  TD_VECTOR(speedscope_open_frame) open;
  bool has_named_column[SPEEDSCOPE_WEIGHT + 1];
  uint64_t bad_events;
  uint64_t bad_samples;
  uint64_t unclosed_frames;
} speedscope_reader;

/* The stack of `parent` and one more frame. */
uint32_t td_speedscope_child(speedscope_reader *reader, uint32_t parent, uint32_t frame);

/* See td_json_shape. */
bool td_speedscope_give(void *state);

#endif
