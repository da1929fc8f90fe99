#include "decoder/reading.h"

#include "decoder/feed.h"
#include "decoder/foreign.h"
#include "decoder/registry.h"
#include "model/nesting.h"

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
  *reading = (td_reading){.heap = heap, .set = {td_alloc(heap, count, sizeof(td_input)), count, NULL, sink}};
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

static bool has_unclaimed_input(const td_reading *reading) {
  for (uint32_t i = reading->next_input; i < reading->set.count; i++) {
    if (!reading->set.inputs[i].is_claimed) return true;
  }
  return false;
}

static void open_format(td_reading *reading, const td_format *format) {
  td_format_context *context = &reading->context;
  context->heap = td_heap_child(reading->heap);
  context->is_last_input = !has_unclaimed_input(reading);
  if (!reading->first_format) {
    reading->first_format = format;
    reading->sole_format = context->is_last_input ? format : NULL;
  }
  reading->format = format;
  reading->stage = TD_STAGE_READ;
  reading->state = format->open(context);
}

static void sniff(td_reading *reading) {
  td_input *input = reading->context.input;
  td_bytes head = {input->at, TD_MIN(td_input_size(input), TD_FOREIGN_BYTES)};
  if ((head.size < TD_SNIFF_BYTES && !input->is_last) || td_feed_unwrap(input)) {
    td_input_wait_for(input, TD_SNIFF_BYTES);
    return;
  }
  if (head.size == 0) td_input_fail(input, TD_CODE_EMPTY, TD_NO_OFFSET, "the file is empty");

  const td_format *format = td_is_cprofile(head) ? NULL : td_format_sniff(head);
  if (reading->only_format && format != reading->only_format) {
    td_input_fail(input, TD_CODE_UNKNOWN_FORMAT, TD_NO_OFFSET, "this is not a %s trace",
                  reading->only_format->name);
  }
  if (format) {
    open_format(reading, format);
  } else if (head.size < TD_FOREIGN_BYTES && !input->is_last) {
    td_input_wait_for(input, TD_FOREIGN_BYTES);
  } else {
    const char *foreign = td_describe_foreign(head);
    td_input_fail(input, TD_CODE_UNKNOWN_FORMAT, TD_NO_OFFSET, "%s",
                  foreign ? foreign
                          : "this is not a trace that tracedrop reads (Spall, utracy, Tracy, CVF, vmprof, "
                            "CTF or Trace Event JSON)");
  }
}

static void choose(td_reading *reading) {
  td_input_set *set = &reading->set;
  reading->context = (td_format_context){.sink = set->sink, .spans = reading->spans};
  if (reading->claimant) {
    reading->context.is_claimed = true;
    reading->context.input = set->inputs;
    while (!reading->context.input->is_claimed) reading->context.input++;
    open_format(reading, reading->claimant);
  } else if (has_unclaimed_input(reading)) {
    while (set->inputs[reading->next_input].is_claimed) reading->next_input++;
    reading->context.input = &set->inputs[reading->next_input++];
    reading->stage = TD_STAGE_SNIFF;
  } else {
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
  reading->stage = TD_STAGE_CLOSE;
  set->awaited = NULL;
}

/* A format can end before its file does, and the checksum of a wrapper comes last. */
static void end_format(td_reading *reading) {
  const td_input *input = reading->context.input;
  if (reading->context.is_claimed || !td_feed_is_wrapped(input)) {
    close_format(reading);
    return;
  }
  reading->last_to_skip = (uint64_t)td_input_offset(input, input->at) + MAX_SKIPPED_BYTES;
  reading->stage = TD_STAGE_SKIP_REST;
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

/* Returns false if the format asks for a pause. */
static bool run_stage(td_reading *reading) {
  td_sink *sink = reading->set.sink;
  td_step step = TD_STEP_WAIT;
  switch (reading->stage) {
    case TD_STAGE_CHOOSE:
      choose(reading);
      break;
    case TD_STAGE_SNIFF:
      sniff(reading);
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
    case TD_STAGE_CLOSE:
      if (td_nesting_close_all(sink)) reading->stage = TD_STAGE_CHOOSE;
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
  if (problem.code == TD_CODE_OUT_OF_MEMORY || problem.code == TD_CODE_ARGUMENT || !input)
    td_raise(reading->heap, problem);
  if (problem.offset == TD_NO_OFFSET && !problem.file[0] && reading->stage == TD_STAGE_READ &&
      !reading->context.is_claimed) {
    problem.file = input->path;
    problem.offset = td_input_offset(input, input->at);
  }
  td_warnings_add(&reading->set.sink->warnings, NULL, problem);
  close_format(reading);
  return TD_STEP_YIELD;
}

void td_reading_stop(td_reading *reading) {
  if (reading->stage == TD_STAGE_STOP || reading->stage >= TD_STAGE_NAME_TRACKS) return;
  reading->next_input = reading->set.count;
  if (reading->stage == TD_STAGE_READ && reading->format->stop) {
    /* The caller still has the current batch, so what the format adds has to go into the next. */
    reading->stage = TD_STAGE_STOP;
    reading->set.awaited = NULL;
  } else {
    close_format(reading);
  }
}
