/* The functions of one symbol file, by address. */
#ifndef TD_SYMBOLS_TABLE_H
#define TD_SYMBOLS_TABLE_H

#include "model/pile.h"

/* Of several names for one address, the one with the higher flags wins. */
enum { TD_SYMBOL_GLOBAL = 1, TD_SYMBOL_STRONG = 2, TD_SYMBOL_SIZED = 4 };

typedef struct td_symbol {
  uint64_t start;
  uint32_t size;
  uint32_t name;  /* An offset in `names`. */
  uint32_t outer; /* The nearest earlier one that ends later, plus 1. */
  uint32_t flags;
  td_string shown; /* 0 until it is first hit. */
} td_symbol;

typedef struct td_symbol_table {
  td_pile unsorted;
  TD_VECTOR(td_symbol) symbols;
  td_buffer names; /* Each ends with a NUL, and so does the buffer. Its heap is the table's. */
  bool later_wins; /* Of symbols that overlap. Otherwise the innermost does. */
} td_symbol_table;

/* Without TD_SYMBOL_SIZED it ends at the next symbol, and `size` is only a bound. One of size 0 names
 * nothing. */
void td_symbol_table_add(td_symbol_table *table, uint64_t start, uint64_t size, uint32_t name,
                         uint32_t flags);

/* Comes once `names` is filled. */
void td_symbol_table_sort(td_symbol_table *table);

td_bytes td_symbol_name(const td_symbol_table *table, const td_symbol *symbol);

/* These give NULL if there is none. */
td_symbol *td_symbol_at(const td_symbol_table *table, uint64_t address);
const td_symbol *td_symbol_named(const td_symbol_table *table, const char *name);

#endif
