/* Which of the given files belongs to a module. */
#include "base/paths.h"
#include "symbols/state.h"

/* perf cuts longer ids to this, and pads shorter ones with zeros. */
#define PERF_ID_BYTES 20

typedef enum fit { UNRELATED, WRONG_BUILD, SAME_NAME, SAME_BUILD } fit;

static bool is_same_build(const td_build_id *recorded, const td_build_id *own) {
  if (recorded->size != own->size && recorded->size != PERF_ID_BYTES) return false;
  return memcmp(recorded->bytes, own->bytes, recorded->size) == 0;
}

static td_bytes without_ending(td_bytes text, const char *ending) {
  if (td_ends_with(text, td_bytes_of(ending))) text.size -= strlen(ending);
  return text;
}

static td_bytes recorded_path(const td_known_module *module) {
  return without_ending(module->facts.path, " (deleted)");
}

/* What the file would be called if it were the module itself. */
static td_bytes plain_path(const td_given_file *file) {
  static const char *const endings[] = {".gz", ".zst", ".lz4", ".debug"};
  td_bytes path = td_bytes_of(file->path);
  for (size_t i = 0; i < TD_COUNT(endings); i++) path = without_ending(path, endings[i]);
  return path;
}

static bool has_name_of(const td_given_file *file, const td_known_module *module) {
  td_bytes name = td_base_name(plain_path(file));
  td_bytes wanted = td_base_name(recorded_path(module));
  if (module->facts.addressing == TD_BY_KERNEL) return td_starts_with(name, TD_LITERAL("vmlinux"));
  return wanted.size > 0 &&
         (td_bytes_equal(name, wanted) || td_bytes_equal(td_base_name(td_bytes_of(file->path)), wanted));
}

static fit fit_of(const td_given_file *file, const td_known_module *module) {
  td_addressing addressing = module->facts.addressing;
  if (file->kind == TD_SYMBOLS_KALLSYMS)
    return addressing == TD_BY_KERNEL || addressing == TD_BY_KERNEL_MODULES ? SAME_NAME : UNRELATED;
  if (addressing == TD_BY_JIT_MAP)
    return file->kind == TD_SYMBOLS_JIT_MAP && has_name_of(file, module) ? SAME_NAME : UNRELATED;
  if (file->kind != TD_SYMBOLS_ELF || addressing == TD_BY_KERNEL_MODULES) return UNRELATED;
  bool have_ids = module->build_id.size > 0 && file->build_id.size > 0;
  if (have_ids && is_same_build(&module->build_id, &file->build_id)) return SAME_BUILD;
  if (!has_name_of(file, module)) return UNRELATED;
  return have_ids ? WRONG_BUILD : SAME_NAME;
}

/* How many folders, counted from the file, its path has in common with the recorded one. */
static uint32_t shared_folders(const td_given_file *file, const td_known_module *module) {
  td_bytes one = plain_path(file);
  td_bytes other = recorded_path(module);
  uint32_t count = 0;
  for (; one.size > 0 && other.size > 0 && one.data[one.size - 1] == other.data[other.size - 1];
       one.size--, other.size--)
    count += one.data[one.size - 1] == '/';
  return count + (one.size == 0 && (other.size == 0 || other.data[other.size - 1] == '/'));
}

/* 0 if the file is of no use. */
static uint64_t likeness(const td_given_file *file, const td_known_module *module) {
  fit how = fit_of(file, module);
  return how == SAME_BUILD ? UINT32_MAX : how == SAME_NAME ? 1 + shared_folders(file, module) : 0;
}

static bool are_one_build(const td_given_file *one, const td_given_file *other) {
  return one->kind == TD_SYMBOLS_ELF && other->kind == TD_SYMBOLS_ELF && one->build_id.size > 0 &&
         memcmp(&one->build_id, &other->build_id, sizeof one->build_id) == 0;
}

static bool has_symbols(const td_given_file *file) {
  return file->kind != TD_SYMBOLS_ELF || td_elf_has_symbols(file);
}

static td_given_file *choose(td_symbols *symbols, const td_known_module *module) {
  td_given_file *best = NULL;
  uint64_t best_rank = 0;
  for (td_given_file *file = symbols->files; file < symbols->files + symbols->file_count; file++) {
    uint64_t alike = likeness(file, module);
    uint64_t rank = alike ? alike << 2 | (uint64_t)file->has_full_table << 1 | has_symbols(file) : 0;
    if (rank <= best_rank) continue;
    best = file;
    best_rank = rank;
  }
  /* A stripped program leads to its debug file, even where the trace has no build id. */
  for (uint32_t i = 0; best && !best->has_full_table && i < symbols->file_count; i++) {
    if (symbols->files[i].has_full_table && are_one_build(best, &symbols->files[i]))
      best = &symbols->files[i];
  }
  return best;
}

void td_symbols_prepare(td_sink *sink, uint32_t module) {
  td_known_module *known = &sink->symbols->modules.at[module];
  td_given_file *file = known->is_bound || module == TD_NO_MODULE ? NULL : choose(sink->symbols, known);
  if (file) td_given_file_need_symbols(file);
}

static void warn_of_wrong_build(const td_given_file *file, const td_known_module *module) {
  td_buffer *ids = &file->owner->scratch;
  ids->size = 0;
  td_put_build_id(ids, &file->build_id);
  TD_PUT(ids, ", and the trace has ");
  td_put_build_id(ids, &module->build_id);
  td_given_file_warn(file, TD_NO_OFFSET, "this is the wrong build, and is not used: its build id is %.*s",
                     (int)ids->size, (const char *)ids->data);
}

static void judge_others(td_symbols *symbols, td_known_module *module) {
  const td_given_file *chosen = module->file;
  for (td_given_file *file = symbols->files; file < symbols->files + symbols->file_count; file++) {
    fit how = fit_of(file, module);
    if (!chosen) {
      module->has_wrong_build |= how == WRONG_BUILD;
      if (how == WRONG_BUILD) warn_of_wrong_build(file, module);
    } else if (are_one_build(file, chosen)) {
      if (td_elf_has_code(file)) module->layout = file;
    } else if (file != chosen && how == SAME_NAME && file->kind == chosen->kind && file->has_full_table &&
               likeness(file, module) == likeness(chosen, module) &&
               file->build_id.size + chosen->build_id.size > 0) {
      td_given_file_warn(chosen, TD_NO_OFFSET,
                         "%s is another build of this file, and the trace does not say which ran; the names "
                         "are from this one",
                         file->path);
    }
  }
}

/* Returns false if the file lacks what it takes. */
static bool find_bias(td_known_module *module) {
  const td_module *facts = &module->facts;
  if (facts->addressing == TD_BY_IMAGE_OFFSET) module->bias = td_elf_image_start(module->layout);
  if (facts->addressing == TD_BY_FILE_OFFSET && facts->code_offset == TD_UNKNOWN_OFFSET &&
      !td_elf_has_code(module->layout)) {
    td_given_file_warn(
        module->file, TD_NO_OFFSET,
        "neither the trace nor this debug file says where the code lies, so it gives no names; "
        "give the program as well");
    return false;
  }
  if (!facts->anchor) return true;
  const td_symbol *anchor = td_symbol_named(&module->file->table, facts->anchor);
  if (facts->addressing == TD_BY_KERNEL_MODULES) return anchor && anchor->start == facts->anchor_address;
  if (anchor) {
    module->bias = anchor->start;
  } else {
    td_given_file_warn(module->file, TD_NO_OFFSET,
                       "the trace's addresses count from %s, which this file lacks, so it gives no names",
                       facts->anchor);
  }
  return anchor;
}

void td_module_bind(td_symbols *symbols, td_known_module *module) {
  module->is_bound = true;
  module->file = module->layout = choose(symbols, module);
  judge_others(symbols, module);
  if (module->file && !find_bias(module)) module->file = NULL;
}
