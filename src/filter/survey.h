/* The first of two passes over a trace. It finds what a filter needs to know beforehand, and
 * where the recordings lie. */
#ifndef TD_FILTER_SURVEY_H
#define TD_FILTER_SURVEY_H

#include "filter/range.h"
#include "model/pile.h"
#include "model/sink.h"

typedef struct td_survey {
  td_sink *sink; /* It keeps the threads' names. */
  td_range range;
  td_pile marks;       /* On the clocks of their recordings, which are their `track`. */
  td_string mark_name; /* Of the set of frames in `marks`. */
  bool is_complete;    /* False where the pass was cut short as needless. */
} td_survey;

/* What a filter depends on. */
typedef struct td_needs {
  bool start;
  bool frames;
  bool thread_names;
} td_needs;

td_needs td_needs_of(const td_filter *filter);

/* What only a survey can find out, in words; NULL if one pass will do. */
const char *td_survey_reason(td_needs needs, bool is_in_order, bool names_threads_first);

td_survey *td_survey_new(td_heap *heap, td_sink *sink, const td_filter *filter);
void td_survey_take(td_survey *survey, const td_batch *batch);

/* `clocks` are those of the recordings, once they are placed. */
void td_survey_finish(td_survey *survey, const td_recording_clock *clocks, size_t count);

#endif
