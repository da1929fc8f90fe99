/* Tells symbol files from traces, and the lines of those that are text. */
#ifndef TD_SYMBOLS_RECOGNITION_H
#define TD_SYMBOLS_RECOGNITION_H

#include "base/bytes.h"

typedef enum td_symbol_file_kind {
  TD_SYMBOLS_NONE,
  TD_SYMBOLS_UNDECIDED, /* It takes more of the file to tell. */
  TD_SYMBOLS_ELF,
  TD_SYMBOLS_KALLSYMS,
  TD_SYMBOLS_JIT_MAP,
  TD_SYMBOLS_SAVED
} td_symbol_file_kind;

/* So many bytes always decide. */
enum { TD_SYMBOL_HEAD_BYTES = 64 };

#define TD_SAVED_NAMES_MARK "tracedrop names 1\n"

td_symbol_file_kind td_symbol_file_kind_of(const char *path, td_bytes head, bool is_whole);

/* Whether the file is called perf-PID.map, perhaps with the ending of a compressor. */
bool td_is_jit_map_name(const char *path);

/* Takes up to 16 digits, with or without "0x", and the blanks behind them. Returns the number of digits; or
 * 0, also if no blank follows. */
size_t td_take_hex_word(td_bytes *text, uint64_t *value);

#endif
