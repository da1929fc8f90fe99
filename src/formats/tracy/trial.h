/* A capture of a release that came after this code may well have the newest known layout. If it has not, it
 * gives wrong events before anything shows that. So it is first read for nothing, to see whether it fits. */
#ifndef TD_FORMATS_TRACY_TRIAL_H
#define TD_FORMATS_TRACY_TRIAL_H

#include "formats/format.h"

typedef struct tracy_trial tracy_trial;

tracy_trial *td_tracy_trial_new(td_heap *heap, td_input *input);

/* Takes nothing off the input. Gives TD_STEP_DONE, and frees the trial, if the capture needs none or has
 * passed it. Fails if it does not fit. */
td_step td_tracy_try(tracy_trial *trial);

#endif
