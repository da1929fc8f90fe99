/* The store behind the viewer and analyze(). It owns its tables, takes batches in nested order, and can be
 * drawn between any two of them.
 *
 * A batch is first put into the store's own terms (intake.h). Slices with no recorded nesting wait in the
 * sorter until the trace is whole. Every other begin and end goes through the totals, whose call stacks say
 * where it belongs, and a slice that has ended is added to its lane: 16 bytes for its start, its duration and
 * a reference to a detail, which has the rest and is mostly shared. If that outgrows the budget, args go
 * (stowing.h), and then the shortest are thinned out; the totals have counted them by then.
 *
 * Events lie on shelves. A shelf of slices is one call stack, with a lane for each depth; the others have one
 * lane. Within a shelf no slice begins before an earlier one has ended or its parent has begun, so the
 * children of a slice are simply those of the next lane that start from its start until the start of its
 * successor. */
#ifndef TD_STORE_TIMELINE_H
#define TD_STORE_TIMELINE_H

#include "model/sorter.h"
#include "store/intake.h"
#include "store/lane.h"
#include "store/stowing.h"
#include "store/totals.h"

typedef enum td_shelf_kind {
  TD_SHELF_SLICES,
  TD_SHELF_INSTANTS,
  TD_SHELF_USED_INSTANTS, /* Those that begin or end a derived span. */
  /* One set of frame marks. Once the trace is whole, each lasts until the next and has the phase 'X'; the
   * last stays an 'i'. */
  TD_SHELF_FRAMES,
  TD_SHELF_COUNTER, /* One series. */
  TD_SHELF_FLOWS,   /* The points of flows, which are not drawn as a row. */
  TD_SHELF_STATES   /* Of a thread; see states.h. */
} td_shelf_kind;

typedef struct td_shelf {
  td_shelf_kind kind;
  uint32_t track;   /* Never a spill track: slices that overlap get further shelves on the base. */
  td_string name;   /* Of a counter or a frame set. */
  td_string series; /* Of a counter. */
  TD_VECTOR(td_lane) lanes;
  td_lane *overlay; /* Painted over its one lane; or NULL. */
  uint64_t count;   /* Of all that came, thinned or not. */
  double low;       /* The extremes of a counter. */
  double high;

  uint32_t open_count;
  int64_t latest;
  td_pile late; /* Points that came out of order. They join the lane when the trace is whole. */
} td_shelf;

typedef struct td_timeline_track {
  TD_VECTOR(td_sample) samples; /* In the order of time. Their args lie in `sample_args`. */
  TD_VECTOR(uint32_t) shelves;  /* Those of slices, with the ones of its spill tracks. */
  double sort_index;

  /* What the scheduler's records tell. The first three are an index plus 1. */
  uint32_t states;     /* The shelf of a thread. */
  uint32_t same_as;    /* The track of the same thread in its true process. */
  uint32_t interrupts; /* The track of a CPU's. */
  bool is_cpu;
  bool is_pid_told;
} td_timeline_track;

typedef struct td_scheduling td_scheduling;
typedef struct td_states td_states;

/* What is left out to stay within the memory budget. */
typedef struct td_thinning {
  size_t budget;
  size_t next_check;   /* The size at which to thin next. */
  int64_t focus_start; /* A range that is thinned last. Empty if the start lies after the end. */
  int64_t focus_end;
  int64_t min_dur; /* Shorter slices are dropped; 0 while nothing is. */
  int64_t min_dur_in_focus;
  uint64_t dropped;
  uint64_t unshelved; /* Events for which no shelf was left. They are in the totals, and nowhere else. */
  /* Slices were dropped before their nesting was known. Counts, sums and maxima are still exact, but a
   * parent's self time includes them, and their own recursion counts more than once. */
  bool has_dropped_loose;
} td_thinning;

struct td_timeline {
  td_heap *heap;
  td_tables *tables;
  td_sorter *sorter;
  td_details details; /* Their args are whole only through td_timeline_args. */
  td_stowage *stowage;
  td_details sample_args;
  TD_VECTOR(uint32_t) shelf_of_stack; /* Plus 1. */
  TD_VECTOR(td_shelf) shelves;
  TD_VECTOR(td_timeline_track) tracks; /* It can be shorter than the table of tracks. */
  td_map shelf_by_key;
  td_totals totals; /* Of the whole trace, thinned or not. */
  td_thinning thinning;
  td_buffer scratch;
  td_scheduling *scheduling; /* These two are NULL until the trace is whole, and where it has none. */
  td_states *states;

  uint64_t slice_count;
  size_t item_count; /* Of those that are stored. */
  int64_t start;     /* After `end` while there is no event. */
  int64_t end;
  bool is_whole;

  /* Where set, items for which this is false are drawn dimmed. */
  bool (*is_highlighted)(void *context, td_detail_ref detail);
  void *highlight_context;
};

/* Where an item is. It stays valid once the trace is whole. */
typedef struct td_place {
  uint32_t shelf;
  uint32_t depth;
  uint32_t index;
} td_place;

td_timeline *td_timeline_new(td_heap *heap, td_thinning thinning);

/* `intake` is that of the batch's decoder, which has to leave the sorting. */
void td_timeline_add(td_timeline *timeline, td_intake *intake, const td_batch *batch);

/* After the last batch: does a bounded amount of work, and returns true once the timeline is whole. */
bool td_timeline_finish(td_timeline *timeline);

/* NULL if there is no such lane. */
const td_lane *td_timeline_lane(const td_timeline *timeline, uint32_t shelf, uint32_t depth);

/* The children of the slice at `index` are those from this index of the next lane, up to the one that it
 * gives for `index + 1`. */
uint32_t td_shelf_first_child(const td_shelf *shelf, uint32_t depth, uint32_t index);

int64_t td_shelf_self_time(const td_shelf *shelf, uint32_t depth, uint32_t index);

void td_timeline_note_function(td_timeline *timeline, uint32_t track_class, const td_detail *detail);

TD_INLINE uint32_t td_timeline_function_in(td_timeline *timeline, uint32_t track_class,
                                           const td_detail *detail) {
  if (TD_UNLIKELY(detail->track_class != track_class))
    td_timeline_note_function(timeline, track_class, detail);
  return detail->function;
}

TD_INLINE uint32_t td_timeline_function(td_timeline *timeline, const td_shelf *shelf,
                                        const td_detail *detail) {
  uint32_t track_class = td_track_class(timeline->tables, shelf->track, shelf->kind != TD_SHELF_SLICES);
  return td_timeline_function_in(timeline, track_class, detail);
}

/* The rest is for the timeline's own files. */

/* A string that stays. */
TD_INLINE td_string td_timeline_string(td_timeline *timeline, td_bytes text) {
  return td_strings_pin(&timeline->tables->strings, td_intern(&timeline->tables->strings, text));
}

/* The one track that stands for a thread that has two. */
TD_INLINE uint32_t td_timeline_thread(const td_timeline *timeline, uint32_t track) {
  return timeline->tracks.at[track].same_as ? timeline->tracks.at[track].same_as - 1 : track;
}

uint32_t td_timeline_new_shelf(td_timeline *timeline, td_shelf_kind kind, uint32_t track);

#endif
