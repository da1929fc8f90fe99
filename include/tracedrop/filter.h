/* Chooses the part of a trace that a decoder gives. An event has to pass every criterion that is set.
 *
 * Most formats tell their start, their frames or their threads' names only at their end. A filter that
 * depends on one of those needs the input twice:
 *
 *   td_decoder_options options = {.filter = &filter, .is_survey = true};
 *   td_decoder *survey = td_decoder_new(&options);
 *   ...                                  // push until TD_DONE; that comes early if nothing is to be learnt
 *   options = (td_decoder_options){.filter = &filter, .survey = survey};
 *   td_decoder *decoder = td_decoder_new(&options);
 *   td_decoder_free(survey);
 *
 * A decoder that needs a survey and has none fails with TD_CODE_ARGUMENT, before it gives any event.
 *
 * A survey also finds where the clocks of several recordings have their zero, and so places them; it needs no
 * filter for that. Without one, a recording that states its zero behind its events keeps its own times. */
#ifndef TRACEDROP_FILTER_H
#define TRACEDROP_FILTER_H

#include <tracedrop/common.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TD_ALL_FRAMES UINT32_MAX

typedef struct td_filter {
  /* The range includes `from_ns` and excludes `until_ns`. Slices that cross its edges are clipped, and each
   * counter's last value before it is moved to its start. Events keep their times. */
  int64_t from_ns;
  int64_t until_ns;
  bool has_from;
  bool has_until;
  bool is_absolute; /* The two are values of `ts`. Otherwise they count from the earliest event. */

  /* Also a range. Frame 0 starts at the first frame mark. A count of 0 sets no criterion. */
  uint32_t first_frame;
  uint32_t frame_count;

  int64_t min_duration_ns; /* Of slices and async spans, before they are clipped. */

  /* Each is a tid in decimal, or a thread's whole name with `*` for any text. Counters and instants that
   * belong to no thread pass too. */
  const char *const *threads;
  uint32_t thread_count;

  /* An event's name has to contain one of these. `*` is any text, a leading `^` the name's start and a
   * trailing `$` its end. */
  const char *const *names;
  uint32_t name_count;

  /* An event's name may contain none of these. They are written likewise. */
  const char *const *excluded_names;
  uint32_t excluded_name_count;
} td_filter;

/* False if the filter needs no survey, whatever the format. */
bool td_filter_may_need_survey(const td_filter *filter);

#ifdef __cplusplus
}
#endif

#endif
