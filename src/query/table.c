#include "query/table.h"

#include <math.h>

#include "base/json_text.h"
#include "model/bounds.h"
#include "query/tally.h"
#include "store/inspect.h"

#define ADD_ROW_WORK 8
#define SORT_ROW_WORK 64

typedef struct row {
  double key;
  td_string name;
} row;

typedef struct summary {
  td_figures figures;
  double sum;
  double max;
} summary;

struct td_table {
  td_heap *heap;
  td_strings *strings;
  const td_totals *totals; /* `streamed`, or the timeline's. NULL for a part of a trace, which is walked. */
  td_totals streamed;
  td_walk walk;
  TD_VECTOR(td_tally) tallies;    /* By name. */
  TD_VECTOR(td_string) callers;   /* The names of the open slices, by depth. */
  TD_VECTOR(td_figures) baseline; /* By name. */

  /* A heap sort that goes only as far as the pages asked for. The last `sorted` rows are the first in order,
   * backwards, and the others are the heap. */
  td_column column;
  bool is_reversed;
  TD_VECTOR(row) rows;
  size_t sorted;
  td_string next_name;
  td_figures sum;
  td_figures baseline_sum;

  size_t page_start;
  size_t page_end;
};

td_table *td_table_new(td_heap *heap, td_strings *strings, const td_selection *selection) {
  td_table *table = TD_NEW(heap, td_table);
  table->heap = heap;
  table->strings = strings;
  if (!selection) {
    td_totals_init(&table->streamed, heap, strings);
    table->totals = &table->streamed;
  } else if (!selection->has_track && selection->start == -TD_MAX_TIME && selection->end == TD_MAX_TIME) {
    table->totals = &selection->timeline->totals;
  } else {
    table->walk.heap = heap;
    table->walk.selection = selection;
    TD_COVER(heap, &table->tallies, selection->timeline->totals.by_name.count);
  }
  return table;
}

void td_table_add_batch(td_table *table, const td_batch *batch) {
  for (uint32_t i = 0; i < batch->length; i++) {
    if (batch->ph[i] == 'B') td_totals_begin(&table->streamed, batch->track[i], batch->name[i]);
    if (batch->ph[i] == 'E') td_totals_end(&table->streamed, batch->track[i], batch->name[i], batch->dur[i]);
  }
}

static size_t name_count(const td_table *table) {
  return table->totals ? table->totals->by_name.count : table->tallies.count;
}

static summary summary_of(const td_table *table, td_string name) {
  if (name >= name_count(table)) return (summary){0};
  if (!table->totals) {
    const td_tally *tally = &table->tallies.at[name];
    return (summary){{tally->count, tally->total, tally->self}, tally->sum, tally->max};
  }
  const td_total *total = &table->totals->by_name.at[name];
  return (summary){{(double)total->count, (double)total->total, (double)total->self},
                   .sum = (double)total->sum,
                   .max = (double)total->max};
}

static td_figures baseline_of(const td_table *table, td_string name) {
  return name < table->baseline.count ? table->baseline.at[name] : (td_figures){0};
}

static double mean_of(const summary *own) {
  return floor(own->sum / TD_MAX(own->figures.count, 1) + 0.5);
}

static void add_up(td_figures *sum, td_figures part) {
  *sum = (td_figures){sum->count + part.count, sum->total + part.total, sum->self + part.self};
}

void td_table_add_baseline(td_table *table, td_bytes name, td_figures figures) {
  /* Rows show a missing name as an empty one. */
  bool is_missing = name.size == 0 && summary_of(table, 0).figures.count > 0;
  td_string id = is_missing ? 0 : td_strings_pin(table->strings, td_intern(table->strings, name));
  TD_COVER(table->heap, &table->baseline, id);
  add_up(&table->baseline.at[id], figures);
}

void td_table_ask_page(td_table *table, td_column column, bool is_reversed, uint32_t first, uint32_t count) {
  table->page_start = first;
  table->page_end = first + TD_MIN(count, UINT32_MAX - first);
  if (column == table->column && is_reversed == table->is_reversed) return;
  table->column = column;
  table->is_reversed = is_reversed;
  table->rows.count = table->sorted = table->next_name = 0;
  table->sum = table->baseline_sum = (td_figures){0};
}

static bool comes_before(const td_table *table, const row *a, const row *b) {
  if (a->key != b->key) return (a->key > b->key) != table->is_reversed;
  td_bytes first = td_strings_get(table->strings, a->name);
  td_bytes second = td_strings_get(table->strings, b->name);
  int order = memcmp(first.data, second.data, TD_MIN(first.size, second.size));
  return (order ? order < 0 : first.size < second.size) != table->is_reversed;
}

static void add_row(td_table *table, td_string name) {
  summary own = summary_of(table, name);
  td_figures now = own.figures;
  td_figures before = baseline_of(table, name);
  if (now.count == 0 && before.count == 0) return;
  add_up(&table->sum, now);
  add_up(&table->baseline_sum, before);
  const double keys[] = {
      now.self - before.self, now.total - before.total, now.count - before.count, mean_of(&own), own.max, 0};
  row added = {fabs(keys[table->column]), name};
  size_t hole = table->rows.count;
  TD_PUSH(table->heap, &table->rows, added);
  row *rows = table->rows.at;
  for (; hole > 0 && comes_before(table, &added, &rows[(hole - 1) / 2]); hole = (hole - 1) / 2)
    rows[hole] = rows[(hole - 1) / 2];
  rows[hole] = added;
}

static void sort_one_more(td_table *table) {
  row *rows = table->rows.at;
  size_t size = table->rows.count - ++table->sorted;
  row moved = rows[size];
  rows[size] = rows[0];
  size_t hole = 0;
  for (size_t child = 1; child < size; hole = child, child = 2 * child + 1) {
    child += child + 1 < size && comes_before(table, &rows[child + 1], &rows[child]);
    if (!comes_before(table, &rows[child], &moved)) break;
    rows[hole] = rows[child];
  }
  rows[hole] = moved;
}

static void write_figures(td_buffer *out, td_figures figures) {
  td_json_number_member(out, "count", figures.count);
  td_json_number_member(out, "total", figures.total);
  td_json_number_member(out, "self", figures.self);
}

/* Ends a row or the sum. */
static void write_both(td_buffer *out, td_figures now, td_figures before) {
  write_figures(out, now);
  if (before.count > 0) {
    td_buffer_add(out, TD_LITERAL(",\"baseline\":{"));
    write_figures(out, before);
    td_buffer_add_byte(out, '}');
  }
  td_buffer_add_byte(out, '}');
}

static void write_page(const td_table *table, td_buffer *out) {
  td_buffer_add(out, TD_LITERAL("{\"sum\":{"));
  write_both(out, table->sum, table->baseline_sum);
  td_json_number_member(out, "names", (double)table->rows.count);
  td_buffer_add(out, TD_LITERAL(",\"rows\":["));
  for (size_t i = table->page_start;
       i < TD_MIN(table->page_end, table->sorted) && out->size < TD_MAX_REPLY_BYTES; i++) {
    td_string name = table->rows.at[table->rows.count - 1 - i].name;
    summary own = summary_of(table, name);
    td_json_comma(out);
    td_buffer_add(out, TD_LITERAL("{\"name\":"));
    td_json_string(out, td_strings_get(table->strings, name));
    td_json_number_member(out, "mean", mean_of(&own));
    td_json_number_member(out, "max", own.max);
    write_both(out, own.figures, baseline_of(table, name));
  }
  td_buffer_add(out, TD_LITERAL("]}"));
}

bool td_table_step(td_table *table, td_buffer *reply) {
  for (int32_t work = TD_STEP_WORK; work > 0;) {
    if (!table->totals && td_walk_on(&table->walk)) {
      TD_COVER(table->heap, &table->callers, table->walk.levels.count);
      td_tally_run(&table->walk, table->tallies.at, table->callers.at);
      work -= 2 * TD_RUN_VISITS;
    } else if (table->next_name < TD_MAX(name_count(table), table->baseline.count)) {
      add_row(table, table->next_name++);
      work -= ADD_ROW_WORK;
    } else if (table->sorted < TD_MIN(table->page_end, table->rows.count)) {
      sort_one_more(table);
      work -= SORT_ROW_WORK;
    } else {
      write_page(table, reply);
      return true;
    }
  }
  return false;
}
