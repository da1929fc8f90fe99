#include "decoder/pipeline.h"

#include "decoder/verdict.h"

void td_pipeline_init(td_pipeline *pipeline, td_heap *heap, const td_decoder_options *options,
                      const td_decoder_tuning *tuning, const td_pipeline *surveyed) {
  static const td_filter no_filter = {0};
  const td_filter *filter = options->filter ? options->filter : &no_filter;
  td_sink *sink = &pipeline->sink;
  bool is_nested = options->order == TD_ORDER_NESTED;
  pipeline->heap = heap;
  td_sink_init(sink, heap, options->is_survey ? TD_ORDER_WHOLE : options->order);
  sink->wants_samples = is_nested || options->value;
  if (options->value) sink->values.wanted = td_duplicate(heap, td_bytes_of(options->value));
  td_symbols_init(sink, options->symbols, options->is_survey ? 0 : options->symbol_count,
                  tuning->symbol_access);
  td_reading_init(&pipeline->reading, heap, sink, options);

  td_recordings *recordings = &pipeline->reading.recordings;
  recordings->minds_placing = !tuning->ignores_placing && !options->is_survey;
  const td_survey *findings = surveyed && surveyed->survey->is_complete ? surveyed->survey : NULL;
  for (size_t i = 0; findings && i < surveyed->reading.recordings.clocks.count; i++)
    TD_PUSH(heap, &recordings->plan, surveyed->reading.recordings.clocks.at[i]);
  if (!findings) pipeline->needs = td_needs_of(filter);
  pipeline->aligns_starts = !findings && options->aligns_starts;

  if (options->is_survey) {
    pipeline->survey = td_survey_new(heap, sink, filter);
    return;
  }
  if (tuning->trims_args)
    pipeline->kept_args = td_arg_keys_new(heap, tuning->kept_args, tuning->kept_arg_count);
  if (is_nested || options->filter || tuning->counts_strays)
    pipeline->pairer = td_pairer_new(heap, sink,
                                     is_nested         ? TD_PAIRS_JOINED
                                     : options->filter ? TD_PAIRS_APART
                                                       : TD_PAIRS_COUNTED);
  if (options->filter) pipeline->sieve = td_sieve_new(heap, sink, filter, findings);
  if (is_nested && !tuning->leaves_sorting) pipeline->sorter = td_sorter_new(heap, &sink->tables);
}

static void count_events(td_pipeline *pipeline, const td_batch *batch) {
  uint32_t ends = 0;
  for (uint32_t i = 0; pipeline->sink.order == TD_ORDER_NESTED && i < batch->length; i++)
    ends += (batch->ph[i] == 'E') & (batch->depth[i] >= 0);
  pipeline->event_count += batch->length - ends;
  for (uint32_t i = 0; !pipeline->has_timed_event && i < batch->length; i++)
    pipeline->has_timed_event = batch->ph[i] != 'M';
}

/* What only a survey can find out, in words; NULL if there is nothing, or it is too early to say. */
static const char *survey_reason(const td_pipeline *pipeline) {
  const td_reading *reading = &pipeline->reading;
  if (!td_reading_knows_extent(reading)) return NULL;
  if (pipeline->aligns_starts && !td_reading_is_one_recording(reading)) return "where its recordings start";
  const td_format *sole = td_reading_sole_format(reading);
  return td_survey_reason(pipeline->needs, sole && sole->time_order != TD_TIMES_UNORDERED,
                          sole && sole->names_threads_first);
}

static const td_batch *take_for_survey(td_pipeline *pipeline, const td_batch *batch) {
  td_reading *reading = &pipeline->reading;
  if (td_reading_knows_extent(reading) && !survey_reason(pipeline)) {
    pipeline->is_done = td_reading_is_one_recording(reading);
    if (pipeline->is_done) return NULL;
    td_reading_skip_if_placed(reading);
  }
  td_survey_take(pipeline->survey, batch);
  td_rows_follow(&pipeline->sink.rows, NULL);
  return batch;
}

static void require_no_survey(const td_pipeline *pipeline) {
  const char *reason = survey_reason(pipeline);
  if (!reason) return;
  td_fail(pipeline->heap, TD_CODE_ARGUMENT,
          "%s needs a first pass over this %s trace to find %s, but standard input and other streams can be "
          "read only once",
          pipeline->aligns_starts ? "aligning" : "the filter", pipeline->reading.recordings.list.at->format,
          reason);
}

/* Takes a batch from the pairer onwards; or NULL, to empty the sieve. */
static const td_batch *pass_on(td_pipeline *pipeline, const td_batch *batch) {
  if (pipeline->sieve) {
    batch = td_sieve_take(pipeline->sieve, batch);
    const td_format *sole = td_reading_sole_format(&pipeline->reading);
    if (sole && sole->time_order == TD_TIMES_ASCENDING && td_sieve_is_past_range(pipeline->sieve))
      td_reading_stop(&pipeline->reading);
  }
  return batch && pipeline->sorter ? td_sorter_take(pipeline->sorter, batch) : batch;
}

/* The store, which sorts for itself, holds all rows. Otherwise only loose ones are held. */
static bool may_be_held(const td_pipeline *pipeline) {
  const td_batch *batch = &pipeline->sink.rows.batch;
  return !pipeline->sorter || td_next_loose_row(batch, 0) < batch->length;
}

static const td_batch *read_on(td_pipeline *pipeline) {
  td_sink *sink = &pipeline->sink;
  td_sink_start_batch(sink);
  td_step step = td_reading_advance(&pipeline->reading);
  if (pipeline->kept_args && may_be_held(pipeline)) td_rows_trim_args(&sink->rows, pipeline->kept_args);
  const td_batch *batch = td_sink_seal(sink);
  if (step == TD_STEP_WAIT && batch->length == 0 && batch->extras.size == 0) return NULL;
  count_events(pipeline, batch);
  if (pipeline->survey) return take_for_survey(pipeline, batch);
  require_no_survey(pipeline);
  if (pipeline->pairer)
    batch = td_pairer_take(pipeline->pairer, batch, pipeline->reading.stage == TD_STAGE_RECORDING_ENDED);
  return pass_on(pipeline, batch);
}

static const td_batch *flush(td_pipeline *pipeline) {
  pipeline->is_flushed = true;
  td_judge_trace(&pipeline->sink, pipeline->has_timed_event);
  if (pipeline->survey) {
    td_recordings *recordings = &pipeline->reading.recordings;
    td_place_all(recordings->clocks.at, recordings->clocks.count, pipeline->aligns_starts);
    td_survey_finish(pipeline->survey, recordings->clocks.at, recordings->clocks.count);
    return NULL;
  }
  td_values_settle(&pipeline->sink.values);
  const td_batch *batch = pass_on(pipeline, NULL);
  if (pipeline->sieve) td_sieve_judge(pipeline->sieve);
  return batch;
}

const td_batch *td_pipeline_next(td_pipeline *pipeline) {
  const td_batch *batch = pipeline->pairer ? td_pairer_drain(pipeline->pairer) : NULL;
  if (batch) return pass_on(pipeline, batch);
  if (pipeline->reading.stage != TD_STAGE_DONE) return read_on(pipeline);
  if (!pipeline->is_flushed) batch = flush(pipeline);
  if (!batch && pipeline->sorter) batch = td_sorter_drain(pipeline->sorter);
  pipeline->is_done = !batch;
  return batch;
}
