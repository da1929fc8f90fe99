/* Finds the earlier field that a length or a selector refers to. */
#include "formats/ctf/program/compiler.h"

static ctf_node *find_child(const ctf_compiler *compiler, const ctf_node *parent, td_string name) {
  uint32_t found = td_map_get(&compiler->children, (uintptr_t)parent, name);
  return found ? compiler->nodes.at[found - 1] : NULL;
}

ctf_node *td_ctf_child(ctf_compiler *compiler, ctf_node *parent, td_string name) {
  ctf_node *child = parent ? find_child(compiler, parent, name) : NULL;
  if (child) return child;
  child = TD_NEW(compiler->model->heap, ctf_node);
  child->parent = parent;
  TD_PUSH(compiler->model->heap, &compiler->nodes, child);
  td_map_set(&compiler->children, (uintptr_t)parent, name, (uint32_t)compiler->nodes.count);
  return child;
}

static const ctf_node *take_step(const ctf_compiler *compiler, const ctf_node *node, td_string step) {
  if (!step) return node->parent;
  const ctf_node *child = find_child(compiler, node, step);
  if (child || compiler->model->is_ctf2) return child;
  /* A path may leave out the underscore that escapes a name. */
  td_sink *sink = compiler->model->sink;
  return find_child(compiler, node, td_ctf_join(sink, "_", td_ctf_text(sink, step), ""));
}

static const ctf_node *follow(ctf_compiler *compiler, const ctf_node *node, const ctf_location *location) {
  for (size_t i = 0; node && i < location->steps.count; i++) {
    td_ctf_spend(compiler, 1);
    node = take_step(compiler, node, location->steps.at[i]);
    if (node && node->is_finished_array) return NULL;
  }
  return node && node->integer ? node : NULL;
}

static const ctf_node *search(ctf_compiler *compiler, const ctf_location *location, const ctf_place *place) {
  if (location->has_origin)
    return location->origin <= compiler->scope ? follow(compiler, compiler->roots[location->origin], location)
                                               : NULL;
  if (compiler->model->is_ctf2) return follow(compiler, place->structure, location);
  const ctf_node *found = NULL;
  for (const ctf_node *outer = place->structure; outer && !found; outer = outer->parent) {
    if (outer->is_struct) found = follow(compiler, outer, location);
  }
  for (size_t scope = compiler->scope; !found && scope-- > 0;)
    found = follow(compiler, compiler->roots[scope], location);
  return found;
}

const ctf_node *td_ctf_locate(ctf_compiler *compiler, const ctf_location *location, const ctf_place *place) {
  const ctf_node *found = search(compiler, location, place);
  if (!found || found->is_mixed) {
    td_ctf_reject(compiler->model, location->offset,
                  found ? "\"%.*s\" is not the same kind of integer in every option"
                        : "\"%.*s\" is not an integer that is read earlier",
                  CTF_QUOTE(td_ctf_text(compiler->model->sink, TD_LAST(&location->steps))));
  }
  for (const ctf_node *outer = found; outer; outer = outer->parent) {
    if (found->stamp && outer->choice_stamp)
      td_ctf_add_op(compiler, CTF_OP_REQUIRE, found->stamp, outer->choice_stamp);
    compiler->is_header_needed |=
        compiler->scope > CTF_EVENT_HEADER && outer == compiler->roots[CTF_EVENT_HEADER];
  }
  return found;
}
