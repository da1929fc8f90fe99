#include "syntax/json_document.h"

void td_json_document_open(td_json_document *document, const td_format_context *context,
                           const td_json_shape *shape) {
  td_json_file_open(&document->file, context);
  td_json_walk_init(&document->walk, &document->file.source, shape->rules, shape->visit, document);
  document->shape = shape;
}

static td_json_pause read_text(void *state) {
  td_json_document *document = state;
  td_json_source *source = &document->file.source;
  if (!document->is_whole) {
    td_json_pause pause = td_json_walk_on(&document->walk);
    document->is_giving = pause == TD_JSON_SINK_FULL;
    if (pause != TD_JSON_FINISHED) return pause;
    document->is_whole = true;
  }
  source->reader.place.at = td_json_skip_space(source->reader.place.at);
  if (td_json_pending(source) == 0) return TD_JSON_NEEDS_TEXT;
  td_json_warn(source, TD_CODE_DAMAGED, source->reader.place.at,
               "what follows the end of the profile is skipped", "");
  return TD_JSON_FINISHED;
}

td_step td_json_document_read(void *state) {
  td_json_document *document = state;
  const td_json_source *source = &document->file.source;
  for (;;) {
    if (document->is_giving && !document->shape->give(document)) return TD_STEP_YIELD;
    if (document->has_ended) return TD_STEP_DONE;
    document->is_giving = false;
    td_step step = td_json_file_read(&document->file, read_text, document);
    if (step == TD_STEP_DONE) {
      if (document->file.is_used_up && !document->is_whole)
        td_json_warn(source, TD_CODE_DAMAGED, source->reader.end,
                     "the file is cut short: it ends inside the profile", "");
      unsigned long long texts = document->walk.texts_for_numbers;
      if (texts > 0)
        td_input_warn(source->input, TD_CODE_DAMAGED, TD_NO_OFFSET,
                      "texts in lists of numbers are left out: %llu", texts);
      document->has_ended = document->is_giving = true;
    }
    if (!document->is_giving) return step;
  }
}
