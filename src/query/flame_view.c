#include "query/flame_view.h"

#include "base/json_text.h"
#include "query/matcher.h"
#include "query/scope.h"
#include "store/paint.h"

/* A bounded view ends here. Zooming in on a box of its last row shows more. */
#define MAX_ROWS 500
#define MAX_BOXES 30000

#define LOOKUP_WORK 8
#define BOX_WORK 64

enum { UNJUDGED, MISS, HIT };

typedef struct box {
  uint32_t node;
  uint32_t row;
} box;

struct td_flame_view {
  td_heap *heap;
  const td_tables *tables;
  td_view_wish wish;
  int32_t work; /* Left in this step. */

  td_matcher *matcher;
  TD_VECTOR(uint8_t) verdicts; /* By function. */
  TD_VECTOR(bool) is_in_hit;   /* By top-down path, as far as they have been looked at. */
  double hit_total;

  TD_VECTOR(box) boxes; /* Row after row. Those before `written` are in the reply. */
  size_t written;
  size_t name_bytes; /* Of all of them. */
  bool is_open; /* The next box has its children, and those from `next_child` on are still to be looked at. */
  uint32_t next_child;
  td_call_node rest; /* The sum of those that get no box; its count is of them. */
};

td_flame_view *td_flame_view_new(td_heap *heap, const td_tables *tables, const td_view_wish *wish) {
  td_heap *own = td_heap_child(heap);
  td_flame_view *view = TD_NEW(own, td_flame_view);
  *view = (td_flame_view){.heap = own, .tables = tables, .wish = *wish};
  if (wish->sought.size > 0)
    view->matcher = td_matcher_new(own, td_pattern_compile(own, wish->sought, wish->is_regex));
  TD_COVER(own, &view->is_in_hit, TD_FLAME_BOTTOM_UP);
  return view;
}

void td_flame_view_free(td_flame_view *view) {
  if (view) td_heap_destroy(view->heap);
}

static bool finds(td_flame_view *view, const td_functions *functions, td_string text) {
  return text && td_matcher_finds(view->matcher, td_strings_get(functions->strings, text), &view->work);
}

static bool is_hit(td_flame_view *view, const td_functions *functions, uint32_t id) {
  if (!view->matcher) return false;
  TD_COVER(view->heap, &view->verdicts, id);
  const td_function *function = &functions->list.at[id];
  if (view->verdicts.at[id] == UNJUDGED)
    view->verdicts.at[id] =
        finds(view, functions, function->name) || finds(view, functions, function->file) ? HIT : MISS;
  return view->verdicts.at[id] == HIT;
}

/* A hit inside another adds nothing. */
static void sum_next_hit(td_flame_view *view, const td_call_tree *tree) {
  const td_call_node *path = &tree->nodes.at[view->is_in_hit.count];
  bool is_inside = view->is_in_hit.at[path->parent];
  bool is_outermost = !is_inside && is_hit(view, tree->functions, path->function);
  if (is_outermost) view->hit_total += path->figures.total;
  TD_PUSH(view->heap, &view->is_in_hit, is_inside || is_outermost);
}

static void write_figures(td_buffer *out, const td_path_figures *figures) {
  td_json_number_member(out, "count", figures->count);
  td_json_number_member(out, "total", figures->total);
  td_json_number_member(out, "self", figures->self);
}

static void write_box(td_flame_view *view, const td_call_tree *tree, uint32_t index, td_buffer *out) {
  const td_call_node *node = &tree->nodes.at[index];
  td_json_comma(out);
  td_buffer_add_byte(out, '{');
  td_json_function(out, tree->functions, node->function);
  td_json_number_member(out, "id", index);
  td_json_number_member(out, "parent", node->parent);
  td_json_number_member(out, "width", node->width);
  write_figures(out, &node->figures);
  if (view->tables)
    td_json_number_member(out, "color",
                          td_palette_index(view->tables, tree->functions->list.at[node->function].name));
  if (is_hit(view, tree->functions, node->function)) TD_PUT(out, ",\"isHit\":true");
  if (tree->baselines.count > 0) {
    TD_PUT(out, ",\"baseline\":{");
    write_figures(out, &tree->baselines.at[index]);
    td_buffer_add_byte(out, '}');
  }
  if (view->rest.width > 0) {
    TD_PUT(out, ",\"rest\":{");
    td_json_number_member(out, "width", view->rest.width);
    write_figures(out, &view->rest.figures);
    td_buffer_add_byte(out, '}');
  }
  td_buffer_add_byte(out, '}');
}

static void consider_next_child(td_flame_view *view, const td_call_tree *tree) {
  box child = {view->next_child, view->boxes.at[view->written].row + 1};
  const td_call_node *node = &tree->nodes.at[child.node];
  view->next_child = node->next_sibling;
  size_t name_size =
      td_strings_get(tree->functions->strings, tree->functions->list.at[node->function].name).size;
  bool has_room = !view->wish.is_bounded || (child.row < MAX_ROWS && view->boxes.count < MAX_BOXES &&
                                             view->name_bytes + name_size < TD_MAX_REPLY_BYTES);
  if (has_room && node->width >= view->wish.min_share * tree->nodes.at[view->boxes.at->node].width) {
    TD_PUSH(view->heap, &view->boxes, child);
    view->name_bytes += name_size;
  } else {
    view->rest.width += node->width;
    view->rest.figures.total += node->figures.total;
    view->rest.figures.count++;
  }
}

static void work_on_next_box(td_flame_view *view, td_call_tree *tree, td_buffer *reply) {
  uint32_t index = view->boxes.at[view->written].node;
  if (!view->is_open) {
    view->is_open = !td_call_tree_open(tree, index);
    view->next_child = tree->nodes.at[index].first_child;
  } else if (view->next_child) {
    consider_next_child(view, tree);
  } else {
    write_box(view, tree, index, reply);
    view->written++;
    view->is_open = false;
    view->rest = (td_call_node){.width = 0};
    view->work -= BOX_WORK;
  }
}

bool td_flame_view_step(td_flame_view *view, td_call_tree *tree, td_buffer *reply) {
  if (view->boxes.count == 0) {
    uint32_t focus = view->wish.focus < tree->nodes.count ? view->wish.focus : TD_FLAME_TOP_DOWN;
    TD_PUSH(view->heap, &view->boxes, (box){focus, 0});
    TD_PUT(reply, "{\"boxes\":[");
  }
  for (view->work = TD_STEP_WORK; view->work > 0; view->work -= LOOKUP_WORK) {
    if (view->written < view->boxes.count) {
      work_on_next_box(view, tree, reply);
    } else if (view->matcher && view->is_in_hit.count < tree->path_end) {
      sum_next_hit(view, tree);
    } else {
      td_buffer_add_byte(reply, ']');
      td_json_number_member(reply, "minDur", (double)tree->min_amount);
      if (view->matcher) td_json_number_member(reply, "hitTotal", view->hit_total);
      td_buffer_add_byte(reply, '}');
      return true;
    }
  }
  return false;
}
