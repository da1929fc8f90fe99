/* How the bytes of symbol files reach a decoder. */
#ifndef TD_SYMBOLS_ACCESS_H
#define TD_SYMBOLS_ACCESS_H

typedef enum td_symbol_access {
  TD_ACCESS_IN_MEMORY, /* The files have their `contents`. */
  TD_ACCESS_ON_DEMAND, /* The caller gives ranges. */
  TD_ACCESS_UP_FRONT   /* Likewise, but only before the trace. So the symbols of all files are read. */
} td_symbol_access;

typedef struct td_symbols td_symbols;

#endif
