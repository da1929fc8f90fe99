#include "decoder/reading.h"

#include "decoder/feed.h"
#include "decoder/registry.h"
#include "model/nesting.h"
#include "model/samples.h"
#include "symbols/stage.h"

/* A compression bomb may give no event for a long time. Returning now and then lets the caller cancel. */
#define STEPS_BETWEEN_YIELDS 256
/* A checksum that lies further behind the last event is not worth the wait. */
#define MAX_SKIPPED_BYTES (1 << 20)

static void claim_inputs(td_reading *reading) {
  td_input_set *set = &reading->set;
  for (const td_format *const *format = td_formats; *format && !reading->claimant; format++) {
    if (!(*format)->claim || (reading->only_format && reading->only_format != *format)) continue;
    td_heap *scratch = td_heap_child(reading->heap);
    (*format)->claim(scratch, set);
    td_heap_destroy(scratch);
    for (uint32_t i = 0; i < set->count; i++) {
      set->inputs[i].is_taken = set->inputs[i].is_claimed;
      if (set->inputs[i].is_claimed) reading->claimant = *format;
    }
  }
}

/* A mistake must not wait for a trace of the format that uses them. */
static void check_span_rules(const td_reading *reading) {
  td_heap *scratch = td_heap_child(reading->heap);
  for (const td_format *const *format = td_formats; *format; format++) {
    if ((*format)->check_spans) (*format)->check_spans(scratch, reading->set.sink, reading->spans);
  }
  td_heap_destroy(scratch);
}

void td_reading_init(td_reading *reading, td_heap *heap, td_sink *sink, const td_decoder_options *options) {
  uint32_t count = TD_MAX(options->path_count, 1);
  *reading =
      (td_reading){.heap = heap, .set = {td_alloc(heap, count, sizeof(td_input)), count, .sink = sink}};
  reading->recordings = (td_recordings){.heap = heap, .set = &reading->set};
  for (uint32_t i = 0; i < count; i++) {
    td_input *input = &reading->set.inputs[i];
    input->path = td_duplicate(heap, td_bytes_of(options->path_count ? options->paths[i] : ""));
    input->set = &reading->set;
    td_feed_init(input, heap);
  }
  reading->spans = (td_bytes){(const uint8_t *)td_duplicate(heap, options->spans), options->spans.size};
  if (options->spans.size > 0) check_span_rules(reading);
  if (options->format) reading->only_format = td_format_named(heap, options->format);
  claim_inputs(reading);
}

/* The next input that is still to come, or NULL. */
static td_input *next_input(td_reading *reading) {
  td_input_set *set = &reading->set;
  while (reading->first_untaken < set->count && set->inputs[reading->first_untaken].is_taken)
    reading->first_untaken++;
  return reading->first_untaken < set->count ? &set->inputs[reading->first_untaken] : NULL;
}

static bool is_part(const td_reading *reading, const td_input *input) {
  return reading->part_key.size > 0 &&
         td_bytes_equal(reading->recording_format->part_of(td_bytes_of(input->path)), reading->part_key);
}

/* The next input to come that is a part of the current recording, or that is not; or NULL. */
static td_input *find_input(td_reading *reading, bool as_part) {
  td_input *input = as_part && reading->part_key.size == 0 ? NULL : next_input(reading);
  for (; input && input < reading->set.inputs + reading->set.count; input++) {
    if (!input->is_taken && is_part(reading, input) == as_part) return input;
  }
  return NULL;
}

static void end_recording(td_reading *reading, td_reading_stage then) {
  reading->stage = TD_STAGE_CLOSE_SLICES;
  reading->stage_after_recording = then;
}

static void begin_recording(td_reading *reading) {
  const td_format *format = reading->recording_format = reading->format;
  td_recordings_begin(&reading->recordings, format);
  bool has_parts = format->part_of && !reading->context.is_claimed;
  reading->part_key = has_parts ? format->part_of(td_bytes_of(reading->context.input->path)) : (td_bytes){0};
  reading->kept_metadata_size = 0;
  reading->has_failed = false;
  if (reading->recordings.list.count > 1) return;
  reading->is_first_alone = !find_input(reading, false);
  reading->is_first_whole = !next_input(reading);
}

static void open_format(td_reading *reading) {
  td_format_context *context = &reading->context;
  if (reading->recordings.is_open && reading->format != reading->recording_format) {
    end_recording(reading, TD_STAGE_OPEN);
    return;
  }
  if (!reading->recordings.is_open) begin_recording(reading);
  reading->stage = TD_STAGE_READ;
  if (reading->state) return;
  if (!context->is_claimed) td_input_join_recording(context->input);
  context->is_last_input = !next_input(reading);
  reading->state = reading->format->open(context);
}

static void choose(td_reading *reading) {
  td_input *input = reading->recordings.is_open ? find_input(reading, true) : next_input(reading);
  if (reading->claimant) {
    input = reading->set.inputs;
    while (!input->is_claimed) input++;
  }
  if (input) {
    reading->context = (td_format_context){td_heap_child(reading->heap), reading->set.sink, input,
                                           reading->spans, .is_claimed = input->is_claimed};
    input->is_taken = true;
    reading->sniffing = (td_sniffing){0};
    reading->format = reading->claimant;
    reading->stage = reading->claimant ? TD_STAGE_OPEN : TD_STAGE_SNIFF;
  } else if (reading->recordings.is_open) {
    end_recording(reading, TD_STAGE_CHOOSE);
  } else {
    td_recordings_finish(&reading->recordings);
    reading->stage = TD_STAGE_NAME_TRACKS;
  }
}

static void close_format(td_reading *reading) {
  td_input_set *set = &reading->set;
  if (reading->context.input) td_input_close(reading->context.input);
  for (uint32_t i = 0; reading->claimant && i < set->count; i++) {
    if (set->inputs[i].is_claimed) td_input_close(&set->inputs[i]);
  }
  if (reading->kept_metadata_size == 0) reading->kept_metadata_size = set->sink->metadata.size;
  set->sink->metadata.size = reading->kept_metadata_size;
  td_sink_drop_args(set->sink);
  td_heap_destroy(reading->context.heap);
  reading->context = (td_format_context){0};
  reading->claimant = NULL;
  reading->state = NULL;
  reading->stage = TD_STAGE_CHOOSE;
  set->awaited = NULL;
}

static bool has_more_recordings(const td_reading *reading) {
  return reading->state && reading->format->has_more_recordings &&
         reading->format->has_more_recordings(reading->state);
}

/* A format can end before its file does, and the checksum of a wrapper comes last. */
static void end_format(td_reading *reading) {
  const td_input *input = reading->context.input;
  if (has_more_recordings(reading)) {
    end_recording(reading, TD_STAGE_OPEN);
  } else if (reading->context.is_claimed || !td_feed_is_wrapped(input)) {
    close_format(reading);
  } else {
    reading->last_to_skip = (uint64_t)td_input_offset(input, input->at) + MAX_SKIPPED_BYTES;
    reading->stage = TD_STAGE_SKIP_REST;
  }
}

static void skip_rest(td_reading *reading) {
  td_input *input = reading->context.input;
  if (input->is_last || input->end_offset > reading->last_to_skip) {
    close_format(reading);
    return;
  }
  input->at = input->end;
  td_input_wait(input);
}

/* Returns false if the batch has to go out first. */
static bool run_stage(td_reading *reading) {
  td_sink *sink = reading->set.sink;
  td_step step = TD_STEP_WAIT;
  switch (reading->stage) {
    case TD_STAGE_CHOOSE:
      choose(reading);
      break;
    case TD_STAGE_SNIFF:
      reading->format = td_sniff_input(&reading->sniffing, reading->context.input, reading->only_format,
                                       reading->context.heap);
      if (reading->format) reading->stage = TD_STAGE_OPEN;
      break;
    case TD_STAGE_OPEN:
      open_format(reading);
      break;
    case TD_STAGE_READ:
      step = reading->format->read(reading->state);
      if (step == TD_STEP_DONE) end_format(reading);
      break;
    case TD_STAGE_SKIP_REST:
      skip_rest(reading);
      break;
    case TD_STAGE_STOP:
      reading->format->stop(reading->state);
      close_format(reading);
      break;
    case TD_STAGE_CLOSE_SLICES:
      if (td_nesting_close_all(sink)) reading->stage = TD_STAGE_NAME_FRAMES;
      break;
    case TD_STAGE_NAME_FRAMES:
      if (td_symbols_name_frames(sink->symbols)) reading->stage = TD_STAGE_GIVE_SAMPLES;
      break;
    case TD_STAGE_GIVE_SAMPLES:
      if (td_sink_finish_samples(sink) && td_nesting_close_all(sink))
        reading->stage = TD_STAGE_RECORDING_ENDED;
      return false;
    case TD_STAGE_RECORDING_ENDED:
      td_symbols_end_recording(sink->symbols);
      td_sink_drop_samples(sink);
      td_recordings_end(&reading->recordings, reading->has_failed);
      reading->stage = reading->stage_after_recording;
      break;
    default:
      if (td_sink_add_name_records(sink)) reading->stage = TD_STAGE_DONE;
      break;
  }
  return step != TD_STEP_YIELD;
}

static bool batch_is_due(const td_sink *sink) {
  return td_sink_full(sink) || sink->extras.size >= TD_BATCH_BYTES ||
         td_strings_need_sweep(&sink->tables.strings);
}

static void advance(void *context) {
  td_reading *reading = context;
  td_input_set *set = &reading->set;
  reading->step = TD_STEP_YIELD;
  for (int i = 0; i < STEPS_BETWEEN_YIELDS && reading->stage != TD_STAGE_DONE && !batch_is_due(set->sink);
       i++) {
    if (!td_symbols_read(set->sink->symbols)) {
      reading->step = TD_STEP_WAIT;
      return;
    }
    if (set->awaited) {
      td_refill refill = td_feed_refill(set->awaited);
      if (refill == TD_REFILL_BUSY) continue;
      if (refill == TD_REFILL_STARVED) {
        reading->step = TD_STEP_WAIT;
        return;
      }
      set->awaited = NULL;
    }
    if (!run_stage(reading)) return;
  }
  if (reading->stage == TD_STAGE_DONE) reading->step = TD_STEP_DONE;
}

td_step td_reading_advance(td_reading *reading) {
  if (td_guard(reading->heap, advance, reading)) return reading->step;
  td_problem problem = *td_heap_failure(reading->heap);
  const td_input *input = reading->context.input;
  bool is_of_input = input && reading->stage < TD_STAGE_CLOSE_SLICES;
  if (problem.code == TD_CODE_OUT_OF_MEMORY || problem.code == TD_CODE_ARGUMENT || !is_of_input)
    td_raise(reading->heap, problem);
  if (problem.offset == TD_NO_OFFSET && !problem.file[0] && reading->stage == TD_STAGE_READ &&
      !reading->context.is_claimed) {
    problem.file = input->path;
    problem.offset = td_input_offset(input, input->at);
  }
  td_warnings_add(&reading->set.sink->warnings, NULL, problem);
  reading->has_failed = true;
  close_format(reading);
  return TD_STEP_YIELD;
}

bool td_reading_knows_extent(const td_reading *reading) {
  if (reading->recordings.list.count == 0) return false;
  return !reading->recording_format->has_more_recordings || reading->set.sink->clock.has_origin ||
         !reading->state;
}

bool td_reading_is_one_recording(const td_reading *reading) {
  return reading->recordings.list.count == 1 && reading->is_first_alone && !has_more_recordings(reading);
}

bool td_reading_inputs_are_apart(const td_reading *reading) {
  for (const td_input *input = reading->set.inputs; input < reading->set.inputs + reading->set.count;
       input++) {
    if (input->is_claimed) return false;
    for (const td_format *const *format = td_formats; *format; format++) {
      if ((*format)->part_of && (*format)->part_of(td_bytes_of(input->path)).size > 0) return false;
    }
  }
  return true;
}

const td_format *td_reading_sole_format(const td_reading *reading) {
  return td_reading_is_one_recording(reading) && reading->is_first_whole ? reading->recording_format : NULL;
}

/* The caller still has the current batch, so what the format adds has to go into the next. */
static void leave_input(td_reading *reading) {
  if (reading->stage == TD_STAGE_READ && reading->format->stop) {
    reading->stage = TD_STAGE_STOP;
    reading->set.awaited = NULL;
  } else if (reading->stage != TD_STAGE_STOP) {
    close_format(reading);
  }
}

void td_reading_skip_if_placed(td_reading *reading) {
  const td_recording_clock *clock = &reading->set.sink->clock;
  if (reading->stage != TD_STAGE_READ || !clock->has_origin || has_more_recordings(reading)) return;
  if (clock->has_zero || !reading->format->states_zero_late) leave_input(reading);
}

void td_reading_stop(td_reading *reading) {
  reading->first_untaken = reading->set.count;
  if (reading->stage < TD_STAGE_CLOSE_SLICES) {
    leave_input(reading);
  } else {
    reading->claimant = NULL;
    reading->stage_after_recording = TD_STAGE_CHOOSE;
  }
}
