#include "formats/tracy/trial.h"

#include "formats/tracy/reader.h"

/* The file is held during the trial. Of a larger one, this much has to fit. */
#define TRIED_BYTES ((size_t)64 << 20)

struct tracy_trial {
  td_heap *heap;
  td_input *real;
  uint32_t version; /* 0 until it is known. */
  td_input input;   /* A second window onto the real one's bytes. */
  td_input_set set;
  td_sink sink;
  tracy_reader *reader;
  td_step step;
};

tracy_trial *td_tracy_trial_new(td_heap *heap, td_input *input) {
  td_heap *own = td_heap_child(heap);
  tracy_trial *trial = TD_NEW(own, tracy_trial);
  *trial = (tracy_trial){.heap = own, .real = input, .set = {.sink = input->set->sink}};
  return trial;
}

static void show_window(tracy_trial *trial, size_t offset) {
  const td_input *real = trial->real;
  size_t size = TD_MIN(td_input_size(real), TRIED_BYTES);
  trial->input = (td_input){.at = real->at + offset,
                            .end = real->at + size,
                            .is_last = real->is_last && size < TRIED_BYTES,
                            .path = real->path,
                            .set = &trial->set,
                            .end_offset = size};
}

/* Returns false if the first block is not all there. */
static bool peek_at_version(tracy_trial *trial) {
  td_heap *scratch = td_heap_child(trial->heap);
  tracy_body body = {.input = &trial->input, .window.heap = scratch};
  show_window(trial, 0);
  bool has_grown = td_tracy_body_grow(&body);
  if (tracy_body_size(&body) >= TRACY_VERSION_SIZE) trial->version = td_tracy_version(body.at);
  td_heap_destroy(scratch);
  return has_grown;
}

static void read_for_nothing(void *context) {
  tracy_trial *trial = context;
  td_sink_start_batch(&trial->sink);
  trial->step = td_tracy_read(trial->reader);
}

static td_step run_trial(tracy_trial *trial) {
  if (!trial->real->is_last && td_input_size(trial->real) < TRIED_BYTES)
    return td_input_wait_for(trial->real, TRIED_BYTES);
  if (!trial->reader) {
    td_sink_init(&trial->sink, trial->heap, TD_ORDER_NESTED);
    trial->set.sink = &trial->sink;
    trial->reader = td_tracy_reader_new(trial->heap, &trial->sink, &trial->input);
  }
  show_window(trial,
              trial->step == TD_STEP_YIELD ? (size_t)td_input_offset(&trial->input, trial->input.at) : 0);
  bool fits = td_guard(trial->heap, read_for_nothing, trial);
  if (!fits && td_heap_failure(trial->heap)->code == TD_CODE_OUT_OF_MEMORY)
    td_fail_out_of_memory(trial->heap);
  if (!fits || trial->reader->has_surplus)
    td_tracy_refuse_version(trial->real, trial->version,
                            ", and this one is laid out otherwise or is damaged");
  if (trial->step == TD_STEP_YIELD) return TD_STEP_YIELD;
  td_input_warn(
      trial->real, TD_CODE_NOTICE, TD_NO_OFFSET,
      "this capture of Tracy %u.%u.%u is newer than tracedrop knows; it fits the layout of 0.%d, and is "
      "read as that",
      TRACY_VERSION_PARTS(trial->version), TRACY_NEWEST >> 8);
  return TD_STEP_DONE;
}

td_step td_tracy_try(tracy_trial *trial) {
  if (!trial->version && !peek_at_version(trial))
    return td_input_wait_for(trial->real, trial->input.wanted_size);
  bool is_new = trial->version > TRACY_NEWEST && trial->version <= TRACY_NEWEST_TRIED;
  td_step step = is_new ? run_trial(trial) : TD_STEP_DONE;
  if (step == TD_STEP_DONE) td_heap_destroy(trial->heap);
  return step;
}
