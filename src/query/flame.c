#include "query/flame.h"

#include "base/json_text.h"
#include "query/walk.h"
#include "store/inspect.h"
#include "store/paint.h"

/* A view ends here. Zooming in on a box of its last row shows more. */
#define MAX_ROWS 500
#define MAX_BOXES 30000

#define FIRST_PATH 2
#define LOOKUP_WORK 8
#define BOX_WORK 64
/* When there are too many paths, the first slices to go are those under this share of the trace's length. */
#define FIRST_MIN_DUR_BITS 24

/* A call path. Links are indexes, and 0 is none.
 *
 * The bottom-up tree can be as large as the top-down one times its depth, so it is grown only where someone
 * looks. Every top-down path waits at a bottom-up node, and moves to a child when that node is opened. */
typedef struct node {
  double total;
  double self;
  double count; /* Of slices, or of samples. */
  uint32_t function;
  uint32_t parent;
  uint32_t first_child;
  uint32_t next_sibling;
  uint32_t next_in_bucket;
  uint32_t waiting; /* Bottom-up: the first path that waits here. Top-down: the next that waits with it. */
  uint32_t climbed; /* Top-down: the ancestor whose function says to which child the path moves next. */
} node;

typedef struct box {
  uint32_t node;
  uint32_t row;
} box;

struct td_flame {
  td_heap *heap;
  td_walk walk;
  bool is_built;
  uint32_t max_paths;
  TD_VECTOR(uint32_t) open; /* The paths of the open slices, by depth. */
  TD_VECTOR(node) nodes;
  uint32_t *buckets; /* A hash table of fixed size, since growing one would not fit in a step. */
  uint32_t bucket_mask;
  uint32_t path_end; /* The top-down nodes lie before it. */

  uint32_t focus;
  double min_share;
  bool is_bounded;
  TD_VECTOR(box) boxes; /* Row after row. Those before `opened` are in the reply. */
  size_t opened;
  uint32_t next_child; /* Of the last box opened. */
};

static void start_over(td_flame *flame, int64_t min_dur) {
  flame->walk.min_amount = min_dur;
  td_walk_rewind(&flame->walk);
  flame->nodes.count = 0;
  TD_COVER(flame->heap, &flame->nodes, TD_FLAME_BOTTOM_UP);
  memset(flame->buckets, 0, (flame->bucket_mask + 1) * sizeof *flame->buckets);
}

td_flame *td_flame_new(td_heap *heap, td_scope *scope, uint32_t max_paths) {
  td_flame *flame = TD_NEW(heap, td_flame);
  flame->heap = flame->walk.heap = heap;
  flame->walk.scope = scope;
  flame->max_paths = max_paths;
  flame->bucket_mask =
      (2U << td_highest_bit(
           TD_MIN(scope->timeline->item_count + scope->timeline->tables->paths.count, max_paths) | 1)) -
      1;
  flame->buckets = td_resize(heap, NULL, flame->bucket_mask + 1, sizeof *flame->buckets);
  start_over(flame, 0);
  return flame;
}

static uint32_t child_of(td_flame *flame, uint32_t parent, uint32_t function) {
  uint32_t *bucket = &flame->buckets[td_hash_word(0, (uint64_t)parent << 32 | function) & flame->bucket_mask];
  for (uint32_t at = *bucket; at; at = flame->nodes.at[at].next_in_bucket) {
    if (flame->nodes.at[at].parent == parent && flame->nodes.at[at].function == function) return at;
  }
  uint32_t added = (uint32_t)flame->nodes.count;
  TD_PUSH(flame->heap, &flame->nodes,
          (node){.function = function,
                 .parent = parent,
                 .next_sibling = flame->nodes.at[parent].first_child,
                 .next_in_bucket = *bucket,
                 .waiting = added > FIRST_PATH && !flame->is_built ? added - 1 : 0,
                 .climbed = added});
  return flame->nodes.at[parent].first_child = *bucket = added;
}

static void add_run(td_flame *flame) {
  const td_run *run = &flame->walk.run;
  if (run->kind == TD_RUN_OF_SAMPLE_SLICES) return;
  TD_COVER(flame->heap, &flame->open, run->max_depth);
  for (uint32_t i = 0; i < run->length; i++) {
    const td_visit *visit = &run->visits[i];
    uint32_t *open = &flame->open.at[visit->depth];
    *open = child_of(flame, open[-1], visit->function);
    node *nodes = flame->nodes.at;
    nodes[*open].count += run->kind == TD_RUN_OF_FRAMES ? run->sample_counts[i] : 1;
    nodes[*open].total += visit->amount;
    nodes[*open].self += visit->amount;
    nodes[open[-1]].self -= visit->from_parent;
    if (visit->depth == 1) nodes[TD_FLAME_TOP_DOWN].total += visit->amount;
  }
}

static void build_on(td_flame *flame) {
  bool is_over = !td_walk_on(&flame->walk);
  if (!is_over) add_run(flame);
  if (flame->nodes.count - FIRST_PATH > flame->max_paths) {
    const td_timeline *timeline = flame->walk.scope->timeline;
    int64_t least = 1 + ((timeline->end - timeline->start) >> FIRST_MIN_DUR_BITS);
    start_over(flame, TD_MAX(4 * TD_MIN(flame->walk.min_amount, INT64_MAX / 4), least));
  } else if (is_over) {
    node *roots = flame->nodes.at;
    roots[TD_FLAME_BOTTOM_UP].total = roots[TD_FLAME_TOP_DOWN].total;
    flame->path_end = (uint32_t)flame->nodes.count;
    roots[TD_FLAME_BOTTOM_UP].waiting = flame->path_end > FIRST_PATH ? flame->path_end - 1 : 0;
    flame->is_built = true;
  }
}

static bool has_waiting_paths(const td_flame *flame, uint32_t index) {
  return (index == TD_FLAME_BOTTOM_UP || index >= flame->path_end) && flame->nodes.at[index].waiting;
}

static void move_waiting_path(td_flame *flame, uint32_t from) {
  uint32_t index = flame->nodes.at[from].waiting;
  node path = flame->nodes.at[index];
  uint32_t to = path.climbed ? child_of(flame, from, flame->nodes.at[path.climbed].function) : 0;
  node *nodes = flame->nodes.at;
  nodes[from].waiting = path.waiting;
  if (!to) return;
  nodes[index].climbed = nodes[path.climbed].parent;
  nodes[index].waiting = nodes[to].waiting;
  nodes[to].waiting = index;
  nodes[to].count += path.count;
  nodes[to].total += path.self;
}

void td_flame_ask_view(td_flame *flame, uint32_t focus, double min_share, bool is_bounded) {
  flame->is_bounded = is_bounded;
  flame->focus = focus < flame->nodes.count ? focus : TD_FLAME_TOP_DOWN;
  flame->min_share = min_share;
  flame->boxes.count = flame->opened = flame->next_child = 0;
}

static void write_box(const td_flame *flame, uint32_t index, td_buffer *out) {
  const td_timeline *timeline = flame->walk.scope->timeline;
  const td_functions *functions = &timeline->totals.functions;
  const node *path = &flame->nodes.at[index];
  td_json_comma(out);
  td_buffer_add_byte(out, '{');
  td_json_function(out, functions, path->function);
  td_json_number_member(out, "id", index);
  td_json_number_member(out, "parent", path->parent);
  td_json_number_member(out, "color",
                        td_palette_index(timeline->tables, functions->list.at[path->function].name));
  td_json_number_member(out, "count", path->count);
  td_json_number_member(out, "total", path->total);
  td_json_number_member(out, "self", path->self);
  td_buffer_add_byte(out, '}');
}

static void consider_next_child(td_flame *flame) {
  box child = {flame->next_child, flame->boxes.at[flame->opened - 1].row + 1};
  const node *path = &flame->nodes.at[child.node];
  flame->next_child = path->next_sibling;
  bool has_room = !flame->is_bounded || (child.row < MAX_ROWS && flame->boxes.count < MAX_BOXES);
  if (has_room && fabs(path->total) >= flame->min_share * fabs(flame->nodes.at[flame->focus].total))
    TD_PUSH(flame->heap, &flame->boxes, child);
}

bool td_flame_step(td_flame *flame, td_buffer *reply) {
  if (!flame->is_built) {
    for (int runs = TD_STEP_WORK / LOOKUP_WORK / TD_RUN_VISITS; runs > 0 && !flame->is_built; runs--)
      build_on(flame);
    return false;
  }
  if (flame->boxes.count == 0) {
    TD_PUSH(flame->heap, &flame->boxes, (box){flame->focus, 0});
    td_buffer_add(reply, TD_LITERAL("{\"boxes\":["));
  }
  for (int32_t work = TD_STEP_WORK; work > 0; work -= LOOKUP_WORK) {
    if (flame->next_child) {
      consider_next_child(flame);
    } else if (flame->opened == flame->boxes.count ||
               (flame->is_bounded && reply->size >= TD_MAX_REPLY_BYTES)) {
      td_buffer_add_byte(reply, ']');
      td_json_number_member(reply, "minDur", (double)flame->walk.min_amount);
      td_buffer_add_byte(reply, '}');
      return true;
    } else if (has_waiting_paths(flame, flame->boxes.at[flame->opened].node)) {
      move_waiting_path(flame, flame->boxes.at[flame->opened].node);
    } else {
      uint32_t index = flame->boxes.at[flame->opened++].node;
      write_box(flame, index, reply);
      flame->next_child = flame->nodes.at[index].first_child;
      work -= BOX_WORK;
    }
  }
  return false;
}
