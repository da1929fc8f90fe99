/* Plots, and the memory in use in each pool, which follows from its allocations. */
#include "formats/tracy/reader.h"

enum { CPU_USAGE_PLOT = 2 };
enum { SIZE_AT = 8, TIME_AT = 22, LIFETIME_AT = 30, ALLOCATION_SIZE = 42 };

static void start_counter(tracy_reader *reader, td_label label) {
  reader->label = label;
  reader->track = td_sink_process(reader->sink, reader->pid);
  reader->time = 0;
}

static void add_value(tracy_reader *reader, int64_t time) {
  td_label label = reader->label;
  td_sink_add(reader->sink,
              (td_row){.ph = 'C', .track = reader->track, .name = label.name, .cat = label.cat, .ts = time});
}

static void read_plot_type(tracy_reader *reader, const uint8_t *record) {
  reader->plot_type = record[0];
}

static void read_plot_name(tracy_reader *reader, const uint8_t *record) {
  td_bytes name = reader->plot_type == CPU_USAGE_PLOT ? TD_LITERAL("CPU usage")
                                                      : td_tracy_keyed(reader, td_load_u64(record));
  start_counter(reader, (td_label){.name = td_sink_pinned(reader->sink, name)});
}

static void read_point(tracy_reader *reader, const uint8_t *record) {
  int64_t time = td_tracy_advance_time(reader, record);
  td_args_double(td_sink_args(reader->sink), TD_KEY("value"), td_load_f64(record + 8));
  add_value(reader, time);
}

const tracy_step td_tracy_plots[] = {LIST(READ(2, read_plot_type), IF(TRACY_PLOT_STYLES, SKIP(6)),
                                          READ(32, read_plot_name), LIST(READ(16, read_point))),
                                     END};

static void push_free(tracy_reader *reader, tracy_change change) {
  tracy_pool *pool = &reader->pool;
  size_t hole = pool->frees.count;
  TD_PUSH(reader->heap, &pool->frees, change);
  for (tracy_change *frees = pool->frees.at; hole > 0 && frees[(hole - 1) / 2].time > change.time;
       hole = (hole - 1) / 2) {
    frees[hole] = frees[(hole - 1) / 2];
  }
  pool->frees.at[hole] = change;
}

static tracy_change take_first_free(tracy_pool *pool) {
  tracy_change *frees = pool->frees.at;
  tracy_change first = frees[0];
  size_t count = --pool->frees.count;
  size_t hole = 0;
  for (size_t child = 1; child < count; child = 2 * hole + 1) {
    child += child + 1 < count && frees[child + 1].time < frees[child].time;
    if (frees[child].time >= frees[count].time) break;
    frees[hole] = frees[child];
    hole = child;
  }
  frees[hole] = frees[count];
  return first;
}

static void add_in_use(tracy_reader *reader, int64_t time, uint64_t bytes) {
  reader->pool.in_use = bytes;
  td_args_uint(td_sink_args(reader->sink), TD_KEY("bytes"), bytes);
  add_value(reader, time);
}

/* Returns false if the sink filled up first. */
static bool add_frees_until(tracy_reader *reader, int64_t time) {
  tracy_pool *pool = &reader->pool;
  while (pool->frees.count > 0 && pool->frees.at[0].time <= time) {
    if (td_sink_full(reader->sink)) return false;
    tracy_change freed = take_first_free(pool);
    add_in_use(reader, freed.time, pool->in_use - freed.size);
  }
  return true;
}

/* Sets `count` to the number of allocations. */
static void read_pool(tracy_reader *reader, const uint8_t *record) {
  uint64_t key = td_load_u64(record);
  td_string name = key ? td_tracy_join(reader, TD_LITERAL("Memory in use: "), td_tracy_keyed(reader, key))
                       : td_sink_pinned(reader->sink, TD_LITERAL("Memory in use"));
  start_counter(reader, (td_label){name, td_sink_pinned(reader->sink, TD_LITERAL("memory")), 0});
  reader->pool.in_use = 0;
  reader->count = td_load_u64(record + 8);
}

static void read_allocation(tracy_reader *reader, const uint8_t *record) {
  td_tracy_advance_time(reader, record + TIME_AT);
  reader->pool.size = td_load_u64(record + SIZE_AT);
  reader->pool.lifetime = td_clamp_time(td_load_i64(record + LIFETIME_AT));
}

/* Allocations come in the order of time, and each says when it is freed. */
static bool add_allocation(tracy_reader *reader) {
  tracy_pool *pool = &reader->pool;
  if (!add_frees_until(reader, reader->time)) return false;
  add_in_use(reader, reader->time, pool->in_use + pool->size);
  if (pool->lifetime >= 0)
    push_free(reader, (tracy_change){td_clamp_time(reader->time + pool->lifetime), pool->size});
  return true;
}

static bool add_last_frees(tracy_reader *reader) {
  return add_frees_until(reader, TD_MAX_TIME);
}

const tracy_step td_tracy_memory[] = {
    COUNT(8), SKIP(8),
    REPEAT(READ(32, read_pool), REPEAT(READ(ALLOCATION_SIZE, read_allocation), RUN(add_allocation)),
           RUN(add_last_frees), SKIP(32)),
    END};
