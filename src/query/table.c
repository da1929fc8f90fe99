#include "query/table.h"

#include <math.h>

#include "base/json_text.h"

#define ADD_ROW_WORK 8
#define SORT_ROW_WORK 64

typedef struct row {
  double key;
  uint32_t id;
} row;

typedef struct kind_sum {
  size_t rows;
  td_tally tally;
  td_tally baseline;
} kind_sum;

struct td_table {
  td_heap *heap;
  const td_sheet *sheet;
  td_comparison *comparison;
  td_page_wish wish;

  /* A heap sort that goes only as far as the pages asked for. The last `sorted` rows are the first in order,
   * backwards, and the others are the heap. */
  TD_VECTOR(row) rows;
  size_t sorted;
  uint32_t next_id;
  kind_sum kinds[TD_KIND_COUNT];
};

td_table *td_table_new(td_heap *heap, const td_sheet *sheet, td_comparison *comparison) {
  td_table *table = TD_NEW(heap, td_table);
  *table = (td_table){.heap = heap, .sheet = sheet, .comparison = comparison};
  return table;
}

void td_table_ask_page(td_table *table, const td_page_wish *wish) {
  const td_page_wish *last = &table->wish;
  bool is_same_order = wish->column == last->column && wish->is_reversed == last->is_reversed &&
                       wish->is_of_one_kind == last->is_of_one_kind && wish->kind == last->kind &&
                       wish->is_of_growth == last->is_of_growth;
  table->wish = *wish;
  if (is_same_order) return;
  table->rows.count = table->sorted = table->next_id = 0;
  memset(table->kinds, 0, sizeof table->kinds);
}

static int compare_texts(const td_strings *strings, td_string a, td_string b) {
  td_bytes first = td_strings_get(strings, a);
  td_bytes second = td_strings_get(strings, b);
  int order = memcmp(first.data, second.data, TD_MIN(first.size, second.size));
  return order ? order : (first.size > second.size) - (first.size < second.size);
}

/* Ties go by what the rows are, so that the order does not depend on which was met first. */
static bool comes_before(const td_table *table, const row *a, const row *b) {
  if (a->key != b->key) return (a->key > b->key) != table->wish.is_reversed;
  const td_functions *rows = table->sheet->rows;
  const td_function *first = &rows->list.at[a->id];
  const td_function *second = &rows->list.at[b->id];
  int order = compare_texts(rows->strings, first->name, second->name);
  if (!order) order = compare_texts(rows->strings, first->file, second->file);
  if (!order) order = compare_texts(rows->strings, first->group, second->group);
  bool is_first = order                         ? order < 0
                  : first->line != second->line ? first->line < second->line
                                                : first->kind < second->kind;
  return is_first != table->wish.is_reversed;
}

static td_figures baseline_of(const td_table *table, uint32_t id) {
  return table->comparison ? td_sheet_figures(table->comparison->sides[TD_BEFORE], id)
                           : (td_figures){.tally.count = 0};
}

static void add_row(td_table *table, uint32_t id) {
  td_figures now = td_sheet_figures(table->sheet, id);
  td_figures before = baseline_of(table, id);
  if (td_tally_is_empty(&now.tally) && td_tally_is_empty(&before.tally)) return;
  const td_page_wish *wish = &table->wish;
  double change = td_figure_in(&now, wish->column) - td_figure_in(&before, wish->column);
  if (wish->is_of_growth && change <= 0) return;
  td_kind kind = table->sheet->rows->list.at[id].kind;
  table->kinds[kind].rows++;
  td_tally_add(&table->kinds[kind].tally, &now.tally);
  td_tally_add(&table->kinds[kind].baseline, &before.tally);
  if (wish->is_of_one_kind && kind != wish->kind) return;

  row added = {fabs(change), id};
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

static void write_figures(td_buffer *out, const td_figures *figures) {
  static const char *const keys[] = {"self", "total", "count", "mean", "max", "p50", "p90", "p95", "p99"};
  td_column last = figures->percentiles[TD_PERCENTILES - 1] > 0 ? TD_COLUMN_P99 : TD_COLUMN_MAX;
  for (td_column column = TD_COLUMN_SELF; column <= last; column++)
    td_json_number_member(out, keys[column], td_figure_in(figures, column));
  if (figures->tally.total_samples == 0) return;
  td_json_number_member(out, "selfSamples", figures->tally.self_samples);
  td_json_number_member(out, "totalSamples", figures->tally.total_samples);
}

static void write_baseline(td_buffer *out, td_figures before) {
  if (td_tally_is_empty(&before.tally)) return;
  TD_PUT(out, ",\"baseline\":{");
  write_figures(out, &before);
  td_buffer_add_byte(out, '}');
}

/* Ends a row; or, for the id 0, the sum. */
static void write_both(const td_table *table, td_buffer *out, uint32_t id, const td_figures *now) {
  write_figures(out, now);
  write_baseline(out, baseline_of(table, id));
  if (table->comparison) td_comparison_write_verdict(table->comparison, id, out);
  td_buffer_add_byte(out, '}');
}

static void write_sums(const td_table *table, td_buffer *out) {
  td_figures sum = {.tally.count = 0};
  TD_PUT(out, "\"kinds\":[");
  for (td_kind kind = 0; kind < TD_KIND_COUNT; kind++) {
    const kind_sum *part = &table->kinds[kind];
    if (part->rows == 0) continue;
    td_tally_add(&sum.tally, &part->tally);
    td_json_comma(out);
    TD_PUT(out, "{\"kind\":");
    td_json_string(out, td_bytes_of(td_kind_name(kind)));
    td_json_number_member(out, "names", (double)part->rows);
    td_json_number_member(out, "whole", part->tally.self + table->sheet->hidden_self[kind]);
    write_figures(out, &(td_figures){.tally = part->tally});
    write_baseline(out, (td_figures){.tally = part->baseline});
    td_buffer_add_byte(out, '}');
  }
  TD_PUT(out, "],\"sum\":{");
  if (table->comparison) sum = td_sheet_figures(table->sheet, 0);
  write_both(table, out, 0, &sum);
}

static void write_page(const td_table *table, size_t end, td_buffer *out) {
  td_buffer_add_byte(out, '{');
  write_sums(table, out);
  td_json_number_member(out, "names", (double)table->rows.count);
  TD_PUT(out, ",\"rows\":[");
  for (size_t i = table->wish.first; i < end && out->size < TD_MAX_REPLY_BYTES; i++) {
    uint32_t id = table->rows.at[table->rows.count - 1 - i].id;
    td_figures own = td_sheet_figures(table->sheet, id);
    td_json_comma(out);
    td_buffer_add_byte(out, '{');
    td_json_function(out, table->sheet->rows, id);
    write_both(table, out, id, &own);
  }
  TD_PUT(out, "]}");
}

bool td_table_step(td_table *table, td_buffer *reply) {
  for (int32_t work = TD_STEP_WORK; work > 0;) {
    size_t end = (size_t)TD_MIN((uint64_t)table->wish.first + table->wish.count, table->rows.count);
    if (table->next_id + 1 < table->sheet->rows->list.count) {
      add_row(table, ++table->next_id);
      work -= ADD_ROW_WORK;
    } else if (table->sorted < end) {
      sort_one_more(table);
      work -= SORT_ROW_WORK;
    } else {
      write_page(table, end, reply);
      return true;
    }
  }
  return false;
}
