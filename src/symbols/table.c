#include "symbols/table.h"

/* No real file has so many symbols around one address. */
#define MAX_OVERLAPS 4096

enum { FLAG_BITS = 3, LOW_BITS = 3, LOW_MASK = (1 << LOW_BITS) - 1 };

/* A pile sorts times, which have fewer bits than addresses. The lowest go with the flags, where more is
 * earlier. */
void td_symbol_table_add(td_symbol_table *table, uint64_t start, uint64_t size, uint32_t name,
                         uint32_t flags) {
  td_pile_add(&table->unsorted, table->names.heap,
              (td_piled){.ts = (int64_t)(start >> LOW_BITS),
                         .dur = (int64_t)((~start & LOW_MASK) << FLAG_BITS | flags),
                         .detail = name,
                         .track = (uint32_t)TD_MIN(TD_MIN(size, ~start), UINT32_MAX)});
}

static td_symbol unpiled(td_piled item) {
  return (td_symbol){.start = (uint64_t)item.ts << LOW_BITS | (~(uint64_t)item.dur >> FLAG_BITS & LOW_MASK),
                     .size = item.track,
                     .name = item.detail,
                     .flags = (uint32_t)td_low_bits((uint64_t)item.dur, FLAG_BITS)};
}

static uint64_t end_of(const td_symbol *symbol) {
  return symbol->start + symbol->size;
}

/* Among the symbols of one address, those with a size come first. */
static void bound_unsized(td_symbol *symbols, size_t count) {
  for (size_t first = 0, next = 0; first < count; first = next) {
    while (next < count && symbols[next].start == symbols[first].start) next++;
    uint64_t room = next < count ? symbols[next].start - symbols[first].start : UINT64_MAX;
    if (symbols[first].flags & TD_SYMBOL_SIZED) room = 0;
    for (td_symbol *alias = symbols + first; alias < symbols + next; alias++) {
      if (!(alias->flags & TD_SYMBOL_SIZED)) alias->size = (uint32_t)TD_MIN(alias->size, room);
    }
  }
}

void td_symbol_table_sort(td_symbol_table *table) {
  td_heap *heap = table->names.heap;
  td_buffer_add_byte(&table->names, 0);
  TD_RESERVE(heap, &table->symbols, table->unsorted.count);
  for (td_piled item; td_pile_take(&table->unsorted, heap, &item);) {
    if (item.detail < table->names.size && table->names.data[item.detail])
      TD_PUSH(heap, &table->symbols, unpiled(item));
  }
  td_symbol *symbols = table->symbols.at;
  bound_unsized(symbols, table->symbols.count);
  for (uint32_t i = 0; i < table->symbols.count; i++) {
    uint32_t outer = i;
    while (outer && end_of(&symbols[outer - 1]) <= end_of(&symbols[i])) outer = symbols[outer - 1].outer;
    symbols[i].outer = outer;
  }
}

static const char *text_of(const td_symbol_table *table, const td_symbol *symbol) {
  return (const char *)table->names.data + symbol->name;
}

td_bytes td_symbol_name(const td_symbol_table *table, const td_symbol *symbol) {
  enum { MAX_NAME_BYTES = 64 << 10 };
  return td_bytes_until_nul(table->names.data + symbol->name,
                            TD_MIN(table->names.size - symbol->name, MAX_NAME_BYTES));
}

static size_t underscores_before(td_bytes name) {
  size_t count = 0;
  while (count < name.size && name.data[count] == '_') count++;
  return count;
}

/* Aliases rank as in perf, so that both show the same names. */
static bool beats(const td_symbol_table *table, const td_symbol *earlier, const td_symbol *later) {
  if (table->later_wins) return earlier->name > later->name;
  if (earlier->flags != later->flags) return earlier->flags > later->flags;
  td_bytes one = td_symbol_name(table, earlier);
  td_bytes other = td_symbol_name(table, later);
  if (underscores_before(one) != underscores_before(other))
    return underscores_before(one) < underscores_before(other);
  return one.size >= other.size;
}

td_symbol *td_symbol_at(const td_symbol_table *table, uint64_t address) {
  size_t after = 0;
  for (size_t end = table->symbols.count; after < end;) {
    size_t middle = after + (end - after) / 2;
    if (table->symbols.at[middle].start <= address) {
      after = middle + 1;
    } else {
      end = middle;
    }
  }
  td_symbol *best = NULL;
  for (int steps = 0; after > 0 && steps < MAX_OVERLAPS; steps++) {
    td_symbol *symbol = &table->symbols.at[--after];
    if (best && !table->later_wins && symbol->start != best->start) break;
    if (end_of(symbol) <= address) {
      after = symbol->outer;
    } else if (!best || beats(table, symbol, best)) {
      best = symbol;
    }
  }
  return best;
}

const td_symbol *td_symbol_named(const td_symbol_table *table, const char *name) {
  for (size_t i = 0; i < table->symbols.count; i++) {
    if (strcmp(text_of(table, &table->symbols.at[i]), name) == 0) return &table->symbols.at[i];
  }
  return NULL;
}
