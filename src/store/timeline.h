/* The viewer's store. It takes the batches of a decoder in TD_ORDER_NESTED, lives in that decoder's heap and
 * uses its strings, tracks and sites. It can be drawn and queried between any two batches.
 *
 * Events lie on shelves. A shelf of slices has a lane for each depth, and the others have one lane. Within a
 * shelf no slice begins before an earlier one has ended or its parent has begun, so the children of a slice
 * are simply those of the next lane that start from its start until the start of its successor. */
#ifndef TD_STORE_TIMELINE_H
#define TD_STORE_TIMELINE_H

#include "model/sorter.h"
#include "store/lane.h"
#include "store/totals.h"

typedef enum td_shelf_kind {
  TD_SHELF_SLICES,
  TD_SHELF_INSTANTS,
  TD_SHELF_USED_INSTANTS, /* Those that begin or end a derived span. */
  /* One set of frame marks. Once the trace is whole, each lasts until the next and has the phase 'X'; the
   * last stays an 'i'. */
  TD_SHELF_FRAMES,
  TD_SHELF_COUNTER, /* One series. */
  TD_SHELF_FLOWS    /* The points of flows, which are not drawn as a row. */
} td_shelf_kind;

typedef struct td_shelf {
  td_shelf_kind kind;
  uint32_t track;   /* Never a spill track: slices that overlap get further shelves on the base. */
  td_string name;   /* Of a counter or a frame set. */
  td_string series; /* Of a counter. */
  TD_VECTOR(td_lane) lanes;
  uint64_t count; /* Of all that came, thinned or not. */
  double low;     /* The extremes of a counter. */
  double high;

  uint32_t open_count;
  int64_t latest;
  uint32_t next_spare; /* Plus 1: the shelf to try when the track's clock steps back behind `latest`. */
  td_pile late;        /* Points that came out of order. They join the lane when the trace is whole. */
} td_shelf;

typedef struct td_timeline_track {
  uint32_t home;               /* Its first shelf of slices, plus 1. */
  TD_VECTOR(uint32_t) open;    /* The shelf of each open slice. */
  TD_VECTOR(uint32_t) shelves; /* Those of slices, with the ones of its spill tracks. */
  double sort_index;
} td_timeline_track;

/* What is left out to stay within the memory budget. */
typedef struct td_thinning {
  size_t budget;
  size_t next_check;   /* The size at which to thin next. */
  int64_t focus_start; /* A range that is thinned last. Empty if the start lies after the end. */
  int64_t focus_end;
  int64_t min_dur; /* Shorter slices are dropped; 0 while nothing is. */
  int64_t min_dur_in_focus;
  uint64_t dropped;
  /* Slices were dropped before their nesting was known. Counts, sums and maxima are still exact, but a
   * parent's self time includes them, and their own recursion counts more than once. */
  bool has_dropped_loose;
} td_thinning;

typedef struct td_timeline {
  td_heap *heap;
  td_tables *tables;
  td_sorter *sorter;
  td_details details;
  TD_VECTOR(td_shelf) shelves;
  TD_VECTOR(td_timeline_track) tracks; /* By the decoder's index; it can be shorter than that table. */
  td_map shelf_by_key;
  td_totals totals; /* Of the whole trace, thinned or not. */
  td_thinning thinning;
  td_buffer scratch;

  uint64_t slice_count;
  size_t item_count; /* Of those that are stored. */
  int64_t start;     /* After `end` while there is no event. */
  int64_t end;
  bool is_whole;

  /* Where set, items for which this is false are drawn dimmed. */
  bool (*is_highlighted)(void *context, td_detail_ref detail);
  void *highlight_context;
} td_timeline;

/* Where an item is. It stays valid once the trace is whole. */
typedef struct td_place {
  uint32_t shelf;
  uint32_t depth;
  uint32_t index;
} td_place;

td_timeline *td_timeline_new(td_heap *heap, td_tables *tables, td_sorter *sorter, td_thinning thinning);
void td_timeline_add(td_timeline *timeline, const td_batch *batch);
void td_timeline_finish(td_timeline *timeline);

/* NULL if there is no such lane. */
const td_lane *td_timeline_lane(const td_timeline *timeline, uint32_t shelf, uint32_t depth);

/* The children of the slice at `index` are those from this index of the next lane, up to the one that it
 * gives for `index + 1`. */
uint32_t td_shelf_first_child(const td_shelf *shelf, uint32_t depth, uint32_t index);

/* The rest is for the timeline's own files. */

uint32_t td_timeline_new_shelf(td_timeline *timeline, td_shelf_kind kind, uint32_t track);

#endif
