/* The decoder's side of symbols.h. Files are read by ranges: first the headers of all, and then the symbols
 * of those that the trace's modules choose. */
#ifndef TD_SYMBOLS_STAGE_H
#define TD_SYMBOLS_STAGE_H

#include "symbols/access.h"
#include "symbols/symbols.h"

/* A part of a symbol file, and where it has to go. */
typedef struct td_file_range {
  uint32_t file;
  uint32_t size;
  uint64_t offset;
  uint8_t *space;
} td_file_range;

/* Sets `sink->symbols`. */
void td_symbols_init(td_sink *sink, const td_symbol_file *files, uint32_t count, td_symbol_access access);

/* Reads what is due. Returns false if it waits for the caller to give a range. */
bool td_symbols_read(td_symbols *symbols);

/* That range; or NULL. */
const td_file_range *td_symbols_wanted_range(const td_symbols *symbols);

/* Says how much was written to its space. Less than all means that the file ends there. */
void td_symbols_give_range(td_symbols *symbols, uint32_t size);

/* Names the frames of the recording's samples. Returns false if td_symbols_read has to come first. */
bool td_symbols_name_frames(td_symbols *symbols);

/* Comes once the samples have their value, and brings the list of missing symbols up to date. */
void td_symbols_end_recording(td_symbols *symbols);

const td_missing_symbols *td_symbols_missing(const td_symbols *symbols, uint32_t *count);

/* A symbol file with the names that were used so far, and no others; empty if there are none. */
td_bytes td_symbols_save(td_symbols *symbols);

#endif
