/* Takes one decoder's batches into the store's own tables, so that the store outlives the decoder, and can
 * take those of several. */
#ifndef TD_STORE_INTAKE_H
#define TD_STORE_INTAKE_H

#include "model/rows.h"

typedef struct td_id_map {
  TD_VECTOR(uint32_t) ids;
  bool differs;
} td_id_map;

/* Set the first two members, and leave the rest zero. */
typedef struct td_intake {
  td_heap *heap;
  td_tables *tables;

  /* From the decoder's ids to the store's. */
  td_string_cache strings;
  td_id_map tracks;
  td_id_map sites;
  TD_VECTOR(uint32_t) paths;
  TD_VECTOR(uint32_t) path_frames;
  uint32_t first_recording;
  size_t recording_count;
  uint32_t track_changes;

  td_batch batch;
  TD_VECTOR(uint32_t) columns;
  TD_VECTOR(td_sample) samples;
} td_intake;

/* The same batch in the store's terms. It shares columns with `batch`, and is valid as long as that is. */
const td_batch *td_intake_translate(td_intake *intake, const td_batch *batch);

#endif
