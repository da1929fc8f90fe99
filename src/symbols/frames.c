/* Names the frames of samples at the end of their recording, and lists the modules that still lack names. */
#include <stdlib.h>

#include "model/samples_state.h"
#include "symbols/state.h"

void td_symbols_name_frame(td_sink *sink, td_frame_name fallback, uint32_t module, uint64_t address) {
  td_samples_name_frame(sink->samples, fallback);
  if (module == TD_NO_MODULE) return;
  TD_PUSH(sink->symbols->heap, &sink->symbols->frames, (td_module_address){address, module, 0});
  TD_LAST(&sink->tables.path_frames).address = (uint32_t)sink->symbols->frames.count;
}

bool td_symbols_name_frames(td_symbols *symbols) {
  td_sink *sink = symbols->sink;
  td_module_address *frames = symbols->frames.at;
  if (symbols->frames.count == 0 || !sink->samples) return true;
  bool *is_prepared = td_alloc(symbols->heap, symbols->modules.count, sizeof *is_prepared);
  for (size_t i = 0; i < symbols->frames.count; i++) {
    if (!is_prepared[frames[i].module]) td_symbols_prepare(sink, frames[i].module);
    is_prepared[frames[i].module] = true;
  }
  td_free(symbols->heap, is_prepared);
  if (symbols->queue.count > 0) return false;

  for (size_t i = 0; i < symbols->frames.count; i++) {
    frames[i].name = td_symbols_name_of(symbols, frames[i].module, frames[i].address);
    symbols->modules.at[frames[i].module].has_unnamed |= !frames[i].name;
  }
  for (size_t i = sink->samples->first_frame; i < sink->tables.path_frames.count; i++) {
    td_path_frame *frame = &sink->tables.path_frames.at[i];
    if (frame->address && frames[frame->address - 1].name)
      frame->label.name = frames[frame->address - 1].name;
  }
  return true;
}

/* Returns the weight of all samples, and adds that of each to the module that it was taken in, if it has no
 * name. */
static double weigh_samples(td_symbols *symbols, const td_samples *samples) {
  double total = 0;
  for (uint32_t i = 0; i < samples->bound_count; i++) {
    uint32_t path = samples->held.at[i].path;
    if (!path) continue;
    double weight = fabs(td_sample_amount(samples, i, samples->source));
    uint32_t address = td_tables_frame_of(&symbols->sink->tables, path)->address;
    total += weight;
    if (address && !symbols->frames.at[address - 1].name)
      symbols->modules.at[symbols->frames.at[address - 1].module].unnamed_weight += weight;
  }
  return total;
}

static const char *advice_for(const td_known_module *module) {
  td_addressing addressing = module->facts.addressing;
  if (addressing == TD_BY_JIT_MAP) return "the map that the runtime writes to /tmp on request";
  if (addressing == TD_BY_KERNEL_MODULES) return "a copy of /proc/kallsyms, made as root since the same boot";
  if (addressing == TD_BY_KERNEL) return "a copy of /proc/kallsyms, made as root";
  if (module->has_wrong_build) return "the build that was recorded";
  if (td_starts_with(module->facts.path, TD_LITERAL("[vdso")) && !module->file)
    return "the copy that perf keeps in ~/.debug";
  return module->file ? "its debug file, since it is stripped" : "this file or its debug file";
}

static const char *lasting_text(td_symbols *symbols) {
  const char *text = td_duplicate(symbols->missing_texts, td_buffer_bytes(&symbols->scratch));
  symbols->scratch.size = 0;
  return text;
}

static int by_share(const void *one, const void *other) {
  const td_missing_symbols *a = one;
  const td_missing_symbols *b = other;
  if (a->share != b->share) return a->share > b->share ? -1 : 1;
  int by_path = strcmp(a->path, b->path);
  return by_path ? by_path : strcmp(a->build_id, b->build_id);
}

static void list_missing(td_symbols *symbols) {
  symbols->missing.count = symbols->scratch.size = 0;
  td_heap *outdated = symbols->missing_texts;
  symbols->missing_texts = td_heap_child(symbols->heap);
  td_heap_destroy(outdated);
  for (size_t i = 0; i < symbols->modules.count; i++) {
    const td_known_module *module = &symbols->modules.at[i];
    if (!module->has_unnamed || td_module_is_complete(module)) continue;
    td_missing_symbols missing = {.share = module->share_sum / symbols->weighed_recordings,
                                  .needs = advice_for(module)};
    td_utf8_repair(&symbols->scratch, module->facts.path);
    missing.path = lasting_text(symbols);
    td_put_build_id(&symbols->scratch, &module->build_id);
    missing.build_id = lasting_text(symbols);
    TD_PUSH(symbols->heap, &symbols->missing, missing);
  }
  if (symbols->missing.count > 1)
    qsort(symbols->missing.at, symbols->missing.count, sizeof *symbols->missing.at, by_share);
}

void td_symbols_end_recording(td_symbols *symbols) {
  const td_samples *samples = symbols->frames.count > 0 ? symbols->sink->samples : NULL;
  if (!samples && symbols->call_count == 0) return;
  double total = (double)symbols->call_count + (samples ? weigh_samples(symbols, samples) : 0);
  symbols->weighed_recordings++;
  for (size_t i = 0; i < symbols->modules.count; i++) {
    td_known_module *module = &symbols->modules.at[i];
    if (total > 0 && isfinite(total)) module->share_sum += module->unnamed_weight / total;
    module->unnamed_weight = 0;
  }
  symbols->frames.count = symbols->call_count = 0;
  list_missing(symbols);
}

const td_missing_symbols *td_symbols_missing(const td_symbols *symbols, uint32_t *count) {
  *count = (uint32_t)symbols->missing.count;
  return symbols->missing.at;
}
