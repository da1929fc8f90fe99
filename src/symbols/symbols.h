/* Names for addresses, from the files that the user gives: for every format that has modules.
 *
 * A format describes each module, and refers to code by a module and an address in it. With samples, it does
 * so in its td_key_namer, and the decoder fills in the names once the recording has ended:
 *
 *   uint32_t module = td_symbols_module(sink, &(td_module){.path = path, .build_id = id});
 *   td_symbols_name_frame(sink, (td_frame_name){.name = fallback}, module, offset);
 *
 * A tracer cannot wait that long. It calls td_symbols_prepare when it learns of a module, and later
 * td_symbols_name_call for each call. */
#ifndef TD_SYMBOLS_SYMBOLS_H
#define TD_SYMBOLS_SYMBOLS_H

#include "model/samples.h"

/* What the addresses in a module count from. Saved names have these numbers. */
typedef enum td_addressing {
  TD_BY_FILE_OFFSET,    /* The start of the file. */
  TD_BY_IMAGE_OFFSET,   /* Where the ELF header was loaded. */
  TD_BY_VALUE,          /* They are as the symbol table has them. */
  TD_BY_ANCHOR,         /* The symbol `anchor`. */
  TD_BY_KERNEL,         /* The same in the kernel; with no anchor, they are as in kallsyms. */
  TD_BY_KERNEL_MODULES, /* They are as in a kallsyms of the same boot: one that has `anchor` at
                           `anchor_address`. */
  TD_BY_JIT_MAP         /* They are as in the map whose file name is `path`. */
} td_addressing;

/* A program, a library, the kernel or the generated code of a process. */
typedef struct td_module {
  td_addressing addressing;
  td_bytes path;     /* As recorded. It is never opened. */
  td_bytes build_id; /* Empty where unknown. */
  bool is_id_in_hex;
  /* Each address is the first of a function, so one that is not betrays a wrong build. */
  bool has_only_entries;
  const char *anchor;
  uint64_t anchor_address;
  /* With TD_BY_FILE_OFFSET: that of the executable mapping, which a debug file does not say. */
  uint64_t code_offset;
} td_module;

#define TD_UNKNOWN_OFFSET UINT64_MAX
#define TD_NO_MODULE 0

/* Copies the description. Equal ones give the same number. */
uint32_t td_symbols_module(td_sink *sink, const td_module *module);

/* In place of td_samples_name_frame. A symbol replaces the name, if there is one. */
void td_symbols_name_frame(td_sink *sink, td_frame_name fallback, uint32_t module, uint64_t address);

/* Has the module's symbols read before the format goes on. If that takes input, td_sink_full turns true. */
void td_symbols_prepare(td_sink *sink, uint32_t module);

/* The pinned name of the function at an address, or 0. The call counts for the module's share. */
td_string td_symbols_name_call(td_sink *sink, uint32_t module, uint64_t address);

/* Appends what an address without a name is called: "libc.so.6+0x2724a", or with no path "0x2724a". */
void td_put_address(td_buffer *out, td_bytes path, uint64_t address);

#endif
