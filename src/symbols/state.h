/* What the parts of src/symbols share. */
#ifndef TD_SYMBOLS_STATE_H
#define TD_SYMBOLS_STATE_H

#include "symbols/recognition.h"
#include "symbols/stage.h"
#include "symbols/table.h"

#define TD_MAX_BUILD_ID 64
/* For the strings of an ELF file, and for a map. */
#define TD_MAX_NAMES_BYTES ((uint32_t)1 << 30)

typedef struct td_build_id {
  uint8_t size;
  uint8_t bytes[TD_MAX_BUILD_ID];
} td_build_id;

typedef struct td_given_file td_given_file;

/* Takes a range that it has asked for, which is shorter if the file is. It may ask for another. */
typedef void td_range_reader(td_given_file *file, td_bytes bytes);

struct td_given_file {
  td_symbols *owner;
  const char *path;
  td_bytes contents;
  td_symbol_file_kind kind; /* TD_SYMBOLS_NONE also once it is rejected. */
  td_build_id build_id;
  bool has_full_table; /* It is not stripped. */
  bool is_asked_for;   /* Its symbols are read, or about to be. */
  struct td_elf *elf;
  td_symbol_table table;
};

typedef struct td_known_module {
  td_bytes identity; /* All that tells it from others, as one line. */
  td_module facts;   /* Saved names know of a module before the trace describes it. */
  td_build_id build_id;
  bool is_described;
  bool has_saved_names;
  bool was_complete; /* When its names were saved. */

  bool is_bound;
  bool has_wrong_build;
  td_given_file *file;   /* The one with its symbols; or NULL. */
  td_given_file *layout; /* The one that tells best how it is loaded. */
  uint64_t bias;         /* From an address to the value of a symbol. */

  bool has_unnamed;
  double unnamed_weight; /* In the current recording. */
  double share_sum;      /* Over the recordings. */
} td_known_module;

typedef struct td_module_address {
  uint64_t address;
  uint32_t module;
  td_string name;
} td_module_address;

struct td_symbols {
  td_heap *heap;
  td_sink *sink;
  td_buffer scratch;

  td_given_file *files;
  uint32_t file_count;
  uint32_t opened_count;
  td_symbol_access access;
  TD_VECTOR(td_given_file *) queue; /* Those whose symbols are still to be read. */

  /* The range that is being gathered, piece by piece. */
  td_range_reader *reader; /* NULL if there is none. */
  uint32_t size_left;
  td_buffer gathered;
  td_file_range piece;
  bool is_waiting;

  TD_VECTOR(td_known_module) modules;
  td_map module_by_hash;
  TD_VECTOR(td_module_address) names; /* Those that were found. */
  td_map name_by_address;
  TD_VECTOR(td_module_address) frames; /* Of the current recording's samples. */
  uint64_t call_count;                 /* Likewise. */

  uint32_t weighed_recordings;
  TD_VECTOR(td_missing_symbols) missing;
  td_heap *missing_texts;
};

/* files.c */
void td_given_file_ask(td_given_file *file, uint64_t offset, uint32_t size, td_range_reader *reader);
/* Moves the range that its reader has been given into the table, as its names. */
void td_given_file_keep_names(td_given_file *file);
void td_given_file_need_symbols(td_given_file *file);
TD_PRINTF(3) void td_given_file_warn(const td_given_file *file, int64_t offset, const char *format, ...);
/* Warns, and uses the file no more. */
void td_given_file_reject(td_given_file *file, int64_t offset, const char *cause);

/* elf.c */
void td_elf_open(td_given_file *file, td_bytes head);
void td_elf_read_symbols(td_given_file *file);
bool td_elf_has_symbols(const td_given_file *file);
bool td_elf_has_code(const td_given_file *file);
uint64_t td_elf_image_start(const td_given_file *file);
bool td_elf_is_entry(const td_given_file *file, const td_symbol *symbol, uint64_t value);
/* Turns a file offset into a symbol's value. Returns false if nothing is loaded from there. */
bool td_elf_locate(const td_given_file *file, uint64_t code_offset, uint64_t *address);

/* maps.c */
td_range_reader td_read_kallsyms;
td_range_reader td_read_jit_map;

/* saved.c */
td_range_reader td_read_saved_names;

/* choice.c */
/* Finds the module's file, warns of those that only seem to be, and needs their symbols to have been read. */
void td_module_bind(td_symbols *symbols, td_known_module *module);

/* modules.c */
uint32_t td_module_by_identity(td_symbols *symbols, td_bytes identity);
void td_symbols_remember(td_symbols *symbols, td_module_address named);
td_string td_symbols_name_of(td_symbols *symbols, uint32_t module, uint64_t address);
void td_put_build_id(td_buffer *out, const td_build_id *id);

/* Whether no other file could give it more names. */
TD_INLINE bool td_module_is_complete(const td_known_module *module) {
  return module->was_complete || (module->file && module->file->has_full_table);
}

#endif
