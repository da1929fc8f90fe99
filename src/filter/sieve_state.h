/* What the parts of the sieve share. */
#ifndef TD_FILTER_SIEVE_STATE_H
#define TD_FILTER_SIEVE_STATE_H

#include "filter/choice.h"
#include "filter/sieve.h"

/* A row that outlives its batch. The buffer is used again by the next row in its place. */
typedef struct td_kept_row {
  td_row row;
  td_buffer args;
} td_kept_row;

typedef struct td_open_begin {
  td_kept_row kept;
  bool is_chosen; /* It passes if its times do. */
} td_open_begin;

typedef struct td_sieve_track {
  /* The open 'B' rows of a format that records nesting. */
  TD_VECTOR(td_open_begin) begins;
  uint32_t count;
  uint32_t settled; /* Each of this many has been given, or never will be. */
  int32_t given;    /* How many of them have been. */
  bool has_edge_slices;
} td_sieve_track;

/* The last value of a counter's series before the range. */
typedef struct td_held_series {
  int64_t ts;
  td_buffer arg;
  uint32_t next; /* Of the same counter, plus 1. */
} td_held_series;

typedef struct td_held_counter {
  td_kept_row latest;    /* With its fields, and no series. */
  uint32_t first_series; /* Plus 1, as is the next. */
  uint32_t last_series;
} td_held_counter;

struct td_sieve {
  td_heap *heap;
  td_sink *sink;
  td_rows out;
  td_range range;
  int64_t min_dur;
  td_choice choice;
  bool is_surveyed;
  int64_t latest;
  uint32_t rows_past_range;
  td_buffer scratch;
  /* Whether any of these has come in, and gone out. */
  struct {
    bool event;
    bool slice;
  } taken, given;

  TD_VECTOR(td_sieve_track) tracks;
  TD_VECTOR(td_kept_row) edge_slices;
  td_pile edge_order;
  TD_VECTOR(uint32_t) pair_fates; /* By number. */

  TD_VECTOR(td_held_counter) counters;
  TD_VECTOR(td_held_series) series;
  td_map counter_by_key;
  td_map series_by_key;

  TD_VECTOR(td_sample) samples;
  TD_VECTOR(uint32_t) chosen_paths; /* By path: the one with only its frames whose names pass. */
};

void td_sieve_keep(td_sieve *sieve, td_kept_row *kept, const td_row *row, td_bytes args);

/* The row's strings still last until the next batch. */
void td_sieve_let_go(td_sieve *sieve, const td_kept_row *kept);

void td_sieve_give(td_sieve *sieve, const td_row *row, td_bytes args);

/* slices.c: rows with a time and the phase of a slice, of its begin or of its end. */
void td_sieve_take_slice(td_sieve *sieve, td_row *row, td_bytes args);
void td_sieve_give_edge_slices(td_sieve *sieve);

/* counters.c: a value from before the range is moved to its start. */
void td_sieve_hold_counter(td_sieve *sieve, const td_row *row, td_bytes args);
void td_sieve_give_counters(td_sieve *sieve);

/* samples.c */
void td_sieve_take_samples(td_sieve *sieve, const td_batch *batch);

#endif
