#include "query/instances.h"

#include <math.h>

#include "base/json_text.h"
#include "model/args_json.h"
#include "query/arg_paths.h"
#include "query/percentiles.h"
#include "query/search.h"
#include "store/inspect.h"

#define PAGE_SIZE 50
#define HISTOGRAM_BITS 6
#define HISTOGRAM_BINS (1 << HISTOGRAM_BITS)
#define STRIP_COLUMNS 1000
#define NARROWING_BITS 12
#define INSTANCE_WORK 3
#define LANE_WORK 16

typedef struct instance {
  td_place place;
  int64_t start;
  int64_t dur; /* Or its busy time. */
} instance;

/* Each pass counts the durations from `low` on in bins of 2^`shift`, and keeps only the bin that has the
 * percentile. So it ends exact. */
typedef struct percentile {
  int64_t low;
  unsigned shift;
  uint32_t rank; /* From 1, among the durations from `low` on. */
  uint32_t bins[1 << NARROWING_BITS];
} percentile;

typedef struct summary {
  uint32_t count;
  uint32_t over_budget;
  double sum;
  int64_t min;
  int64_t max;
  int64_t first_start;
  int64_t last_start;
  double columns_per_ns;
  int64_t bin_starts[HISTOGRAM_BINS];
  uint32_t bin_counts[HISTOGRAM_BINS];
  instance strip[STRIP_COLUMNS]; /* The longest that starts in each column. */
  percentile percentiles[TD_PERCENTILES];
} summary;

typedef enum pass { MEASURE, DISTRIBUTE, NARROW, LIST } pass;

struct td_instances {
  td_scope *scope;
  td_instances_wish wish;
  TD_VECTOR(int64_t) busy_times; /* By frame, plus 1; 0 until it is known. */

  pass pass;
  td_place next;
  summary summary;

  int64_t max_dur;
  uint32_t skip;
  uint32_t listed;
  instance page[PAGE_SIZE + 1];
};

td_instances *td_instances_new(td_heap *heap, td_scope *scope, const td_instances_wish *wish) {
  td_instances *instances = TD_NEW(heap, td_instances);
  instances->scope = scope;
  instances->wish = *wish;
  if (wish->arg_key) instances->wish.arg_key = td_duplicate(heap, td_bytes_of(wish->arg_key));
  return instances;
}

static void start_pass(td_instances *instances, pass next) {
  instances->pass = next;
  instances->next = (td_place){0};
}

void td_instances_ask_summary(td_instances *instances) {
  summary *all = memset(&instances->summary, 0, sizeof *all);
  all->min = all->first_start = INT64_MAX;
  all->last_start = INT64_MIN;
  start_pass(instances, MEASURE);
}

void td_instances_ask_longest(td_instances *instances, int64_t max_dur, uint32_t skip) {
  instances->max_dur = max_dur;
  instances->skip = skip;
  instances->listed = 0;
  start_pass(instances, LIST);
}

static void measure(summary *all, const instance *found) {
  all->count++;
  all->sum += (double)found->dur;
  all->min = TD_MIN(all->min, found->dur);
  all->max = TD_MAX(all->max, found->dur);
  all->first_start = TD_MIN(all->first_start, found->start);
  all->last_start = TD_MAX(all->last_start, found->start);
}

static void prepare_distribution(summary *all) {
  /* Each bin is wider than the last by the same factor. */
  double factor = ((double)all->max + 1) / (double)TD_MAX(all->min, 1);
  for (int i = 0; i < HISTOGRAM_BITS; i++) factor = sqrt(factor);
  double edge = (double)TD_MAX(all->min, 1);
  all->bin_starts[0] = all->min;
  for (int i = 1; i < HISTOGRAM_BINS; i++) {
    edge *= factor;
    all->bin_starts[i] = edge < (double)all->max ? (int64_t)ceil(edge) : all->max;
  }

  all->columns_per_ns = (STRIP_COLUMNS - 1) / ((double)(all->last_start - all->first_start) + 1);
  for (int i = 0; i < STRIP_COLUMNS; i++) all->strip[i].dur = -1;

  unsigned shift = td_highest_bit((uint64_t)(all->max - all->min) | 1) / NARROWING_BITS * NARROWING_BITS;
  for (size_t i = 0; i < TD_PERCENTILES; i++) {
    all->percentiles[i].low = all->min;
    all->percentiles[i].shift = shift;
    all->percentiles[i].rank = (uint32_t)td_percentile_rank(all->count, i);
  }
}

static void distribute(summary *all, const instance *found) {
  size_t bin = 0;
  for (size_t half = HISTOGRAM_BINS / 2; half > 0; half /= 2)
    bin += all->bin_starts[bin + half] <= found->dur ? half : 0;
  all->bin_counts[bin]++;
  instance *column = &all->strip[(size_t)((double)(found->start - all->first_start) * all->columns_per_ns)];
  if (found->dur > column->dur) *column = *found;
}

static void count_for_percentiles(summary *all, int64_t dur) {
  for (percentile *sought = all->percentiles; sought < all->percentiles + TD_PERCENTILES; sought++) {
    if (dur < sought->low) continue;
    int64_t bin = (dur - sought->low) >> sought->shift;
    if (bin < (int64_t)TD_COUNT(sought->bins)) sought->bins[bin]++;
  }
}

/* Returns true once the percentiles are exact. */
static bool narrow_percentiles(summary *all) {
  bool is_exact = all->percentiles->shift == 0;
  for (percentile *sought = all->percentiles; sought < all->percentiles + TD_PERCENTILES; sought++) {
    for (const uint32_t *bin = sought->bins; *bin < sought->rank; bin++) {
      sought->rank -= *bin;
      sought->low += INT64_C(1) << sought->shift;
    }
    memset(sought->bins, 0, sizeof sought->bins);
    if (!is_exact) sought->shift -= NARROWING_BITS;
  }
  return is_exact;
}

/* Returns the work that it took. */
static int32_t list(td_instances *instances, const instance *found) {
  if (found->dur > instances->max_dur) return 0;
  if (found->dur == instances->max_dur && instances->skip > 0) {
    instances->skip--;
    return 0;
  }
  uint32_t at = instances->listed;
  for (; at > 0 && instances->page[at - 1].dur < found->dur; at--)
    instances->page[at] = instances->page[at - 1];
  instances->page[at] = *found;
  instances->listed += instances->listed < PAGE_SIZE;
  return (int32_t)(instances->listed - at) / 4;
}

/* Returns the work that it took. */
static int32_t take(td_instances *instances, const instance *found) {
  if (instances->pass == LIST) return list(instances, found);
  if (instances->pass == MEASURE) {
    measure(&instances->summary, found);
    instances->summary.over_budget += found->dur > instances->wish.budget;
  } else {
    if (instances->pass == DISTRIBUTE) distribute(&instances->summary, found);
    count_for_percentiles(&instances->summary, found->dur);
  }
  return INSTANCE_WORK;
}

TD_INLINE bool is_instance(td_scope *scope, uint32_t track_class, const td_detail *detail,
                           td_detail_ref ref) {
  td_timeline *timeline = scope->timeline;
  if (scope->subject.name && detail->label.name != scope->subject.name) return false;
  uint32_t function = td_timeline_function_in(timeline, track_class, detail);
  return td_scope_verdict(scope, function) == TD_VERDICT_CHOSEN &&
         (!scope->search || td_search_has_hit(scope->search, ref));
}

/* Takes what it cost off `work`. */
static int64_t busy_time(td_instances *instances, const instance *frame, int32_t *work) {
  td_scope *scope = instances->scope;
  td_timeline *timeline = scope->timeline;
  TD_COVER(scope->heap, &instances->busy_times, frame->place.index);
  int64_t *known = &instances->busy_times.at[frame->place.index];
  if (*known) return *known - 1;
  td_scope inside = {.start = frame->start, .end = frame->start + frame->dur};
  int64_t busy = 0;
  for (const td_shelf *shelf = timeline->shelves.at; shelf <= &TD_LAST(&timeline->shelves); shelf++) {
    if (!td_scope_has_shelf(scope, shelf) || shelf->lanes.count == 0) continue;
    const td_lane *lane = shelf->lanes.at;
    uint32_t end = td_lane_find(lane, inside.end);
    *work -= LANE_WORK;
    for (uint32_t index = td_scope_first(&inside, lane); index < end; index++, --*work) {
      const td_item *item = td_lane_item(lane, index);
      uint32_t function =
          td_timeline_function(timeline, shelf, td_details_get(&timeline->details, item->detail));
      int64_t part = td_scope_clip(&inside, item->start, td_item_dur(lane, item));
      if (part > 0 && timeline->totals.functions.list.at[function].kind == TD_KIND_SLICE)
        busy = TD_MIN(busy + part, TD_MAX_TIME);
    }
  }
  *known = busy + 1;
  return busy;
}

/* Goes on in the lane of `instances->next`. Returns the work that is left, if it came to the lane's end. */
static int32_t scan_lane(td_instances *instances, const td_lane *lane, int32_t work) {
  td_scope *scope = instances->scope;
  td_place place = instances->next;
  bool is_frames = place.shelf == instances->wish.frames;
  const td_timeline *timeline = scope->timeline;
  const td_shelf *shelf = &timeline->shelves.at[place.shelf];
  uint32_t track_class = td_track_class(timeline->tables, shelf->track, scope->is_of_instants);
  uint32_t end = td_lane_find(lane, scope->last_start + 1);
  /* The last mark starts no frame. */
  if (is_frames && end > 0 && end == lane->items.count) end--;
  for (place.index = TD_MAX(place.index, td_scope_first(scope, lane)); place.index < end && work > 0;
       place.index++, work--) {
    const td_item *item = td_lane_item(lane, place.index);
    const td_detail *detail = td_details_get(&timeline->details, item->detail);
    if (!is_frames &&
        !(is_instance(scope, track_class, detail, item->detail) && td_scope_has_item(scope, shelf, item)))
      continue;
    instance found = {place, item->start, td_item_dur(lane, item)};
    if (td_scope_clip(scope, found.start, found.dur) < 0) continue;
    if (is_frames && instances->wish.is_by_busy_time) found.dur = busy_time(instances, &found, &work);
    work -= take(instances, &found);
  }
  instances->next = place.index < end ? place : (td_place){place.shelf, place.depth + 1, 0};
  return work;
}

/* Returns true at the end of the pass. */
static bool scan_on(td_instances *instances) {
  const td_timeline *timeline = instances->scope->timeline;
  for (int32_t work = TD_STEP_WORK; work > 0; work -= LANE_WORK) {
    td_place at = instances->next;
    if (at.shelf == timeline->shelves.count) return true;
    const td_shelf *shelf = &timeline->shelves.at[at.shelf];
    bool is_wanted = instances->wish.frames == TD_NO_SHELF
                         ? td_scope_has_shelf(instances->scope, shelf)
                         : at.shelf == instances->wish.frames && shelf->kind == TD_SHELF_FRAMES;
    if (is_wanted && at.depth < shelf->lanes.count) {
      work = scan_lane(instances, &shelf->lanes.at[at.depth], work);
    } else {
      instances->next = (td_place){at.shelf + 1, 0, 0};
    }
  }
  return false;
}

static void write_arg(const td_timeline *timeline, td_place place, const char *key, td_buffer *out) {
  const td_item *item = td_lane_item(td_timeline_lane(timeline, place.shelf, place.depth), place.index);
  td_bytes args = td_timeline_args(timeline, td_details_get(&timeline->details, item->detail));
  td_bytes path = td_bytes_of(key);
  td_arg arg;
  if (!td_starts_with(path, TD_LITERAL(TD_ARGS_PREFIX))) return;
  td_bytes_advance(&path, strlen(TD_ARGS_PREFIX));
  if (!td_args_find_path(&args, path, &arg)) return;
  td_json_key(out, "arg");
  td_json_arg(out, &args, &arg);
}

static void write_instances(const td_instances *instances, const instance *items, size_t count,
                            td_buffer *out) {
  const td_timeline *timeline = instances->scope->timeline;
  td_buffer_add_byte(out, '[');
  for (size_t i = 0; i < count; i++) {
    if (items[i].dur < 0) continue;
    td_json_comma(out);
    td_buffer_add_byte(out, '{');
    td_json_place(out, timeline, items[i].place);
    td_json_number_member(out, "measure", (double)items[i].dur);
    if (instances->pass == LIST && instances->wish.arg_key)
      write_arg(timeline, items[i].place, instances->wish.arg_key, out);
    td_buffer_add_byte(out, '}');
  }
  td_buffer_add_byte(out, ']');
}

static void write_pair(td_buffer *out, int64_t first, int64_t second) {
  td_json_comma(out);
  td_buffer_add_byte(out, '[');
  td_json_double(out, (double)first);
  td_buffer_add_byte(out, ',');
  td_json_double(out, (double)second);
  td_buffer_add_byte(out, ']');
}

static void write_summary(const td_instances *instances, td_buffer *out) {
  const summary *all = &instances->summary;
  td_buffer_add(out, TD_LITERAL("{\"strip\":"));
  write_instances(instances, all->strip, STRIP_COLUMNS, out);
  td_json_number_member(out, "count", all->count);
  if (instances->wish.budget > 0) td_json_number_member(out, "overBudget", all->over_budget);
  td_json_number_member(out, "mean", floor(all->sum / all->count + 0.5));
  td_json_number_member(out, "min", (double)all->min);
  td_json_number_member(out, "max", (double)all->max);
  td_buffer_add(out, TD_LITERAL(",\"percentiles\":["));
  for (size_t i = 0; i < TD_PERCENTILES; i++) write_pair(out, td_percents[i], all->percentiles[i].low);
  td_buffer_add(out, TD_LITERAL("],\"histogram\":["));
  for (size_t i = 0; i < HISTOGRAM_BINS; i++) {
    /* Close durations leave bins with no whole nanosecond in them. */
    if (i + 1 == HISTOGRAM_BINS || all->bin_starts[i] < all->bin_starts[i + 1])
      write_pair(out, all->bin_starts[i], all->bin_counts[i]);
  }
  td_buffer_add(out, TD_LITERAL("]}"));
}

bool td_instances_step(td_instances *instances, td_buffer *reply) {
  if (!scan_on(instances)) return false;
  summary *all = &instances->summary;
  if (instances->pass == LIST) {
    write_instances(instances, instances->page, instances->listed, reply);
  } else if (all->count == 0) {
    td_buffer_add(reply, TD_LITERAL("null"));
  } else if (instances->pass == MEASURE) {
    prepare_distribution(all);
    start_pass(instances, DISTRIBUTE);
  } else if (narrow_percentiles(all)) {
    write_summary(instances, reply);
  } else {
    start_pass(instances, NARROW);
  }
  return reply->size > 0;
}
