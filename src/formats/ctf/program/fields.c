/* Compiles a type at one of the places where it is used. */
#include "formats/ctf/program/compiler.h"

/* Every event repeats its keys, so a long one would let a few bits stand for much output. */
#define MAX_KEY_BYTES 1024

static ctf_op *op_at(const ctf_compiler *compiler, uint32_t index) {
  return &compiler->schema->ops.at[index];
}

bool td_ctf_has_key(const ctf_compiler *compiler, uint32_t object, td_string key) {
  return td_map_get(&compiler->keys, object, key);
}

void td_ctf_add_keys(ctf_compiler *compiler, uint32_t object, const ctf_type *structure) {
  for (size_t i = 0; structure && i < structure->members.count; i++) {
    td_ctf_spend(compiler, 1);
    td_map_set(&compiler->keys, object, structure->members.at[i].key, 1);
  }
}

/* CTF 1.8 gives roles by name. */
static uint32_t roles_by_name(const ctf_compiler *compiler, const ctf_place *outer,
                              const ctf_member *member) {
  static const char *const names[] = {"magic",
                                      "uuid",
                                      "stream_id",
                                      "stream_instance_id",
                                      "packet_size",
                                      "content_size",
                                      "timestamp_end",
                                      "events_discarded",
                                      "packet_seq_num",
                                      "timestamp_begin",
                                      "id",
                                      NULL};
  td_bytes key = td_ctf_text(compiler->model->sink, member->key);
  if (compiler->scope == CTF_EVENT_HEADER) {
    if (member->type->clock || td_ctf_equals(key, "timestamp")) return CTF_BIT(CTF_ROLE_TIME);
  } else if (outer->node->parent) {
    return 0;
  }
  int role = td_ctf_index_of(key, names);
  return role < 0 ? 0 : CTF_BIT(role);
}

/* Those of `roles` that the type can have in the current scope. */
static uint32_t valid_roles(const ctf_compiler *compiler, const ctf_type *type, uint32_t roles) {
  static const uint32_t by_scope[CTF_SCOPE_COUNT] = {
      CTF_BIT(CTF_ROLE_TOTAL_BITS) - 1, CTF_BIT(CTF_ROLE_EVENT_CLASS) - CTF_BIT(CTF_ROLE_TOTAL_BITS),
      CTF_BIT(CTF_ROLE_TIME) | CTF_BIT(CTF_ROLE_EVENT_CLASS)};
  roles &= by_scope[compiler->scope];
  if (type->kind == CTF_INTEGER) return roles & ~CTF_BIT(CTF_ROLE_UUID);
  bool is_uuid = type->element && type->length == CTF_UUID_BYTES && type->element->kind == CTF_INTEGER &&
                 type->element->bits == 8 && type->element->alignment == 8;
  return is_uuid ? roles & CTF_BIT(CTF_ROLE_UUID) : 0;
}

ctf_place td_ctf_member_place(ctf_compiler *compiler, const ctf_place *outer, const ctf_member *member) {
  if (td_ctf_text(compiler->model->sink, member->key).size > MAX_KEY_BYTES)
    td_ctf_reject(compiler->model, compiler->offset, "a field's name is longer than %d bytes", MAX_KEY_BYTES);
  outer->node->is_struct = true;
  ctf_place place = *outer;
  place.structure = outer->node;
  place.node = td_ctf_child(compiler, outer->node, member->name);
  place.key = member->key;
  place.roles = compiler->model->is_ctf2 ? 0 : roles_by_name(compiler, outer, member);
  return place;
}

static void add_mark(ctf_compiler *compiler, const ctf_place *place, td_arg_type type) {
  if (place->is_silent) return;
  ctf_op *op = td_ctf_add_op(compiler, CTF_OP_MARK, 0, 0);
  op->kind = (uint8_t)type;
  op->key = type == TD_ARG_OBJECT || type == TD_ARG_ARRAY ? place->key : 0;
}

static void add_stamp(ctf_compiler *compiler, ctf_slot *stamp) {
  if (!*stamp) *stamp = td_ctf_new_slot(compiler);
  td_ctf_add_op(compiler, CTF_OP_STAMP, *stamp, 0);
}

/* The key for the labels of the field at `place`; 0 if they are not shown. */
static td_string label_key(const ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  if (!type->labels || place->is_silent || !place->key) return 0;
  td_sink *sink = compiler->model->sink;
  td_string key = td_ctf_join(sink, "", td_ctf_text(sink, place->key), "_label");
  return td_ctf_has_key(compiler, place->object, key) ? 0 : key;
}

static void compile_number(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  ctf_node *node = place->node;
  td_ctf_add_leaf(compiler, type, place);
  if (type->kind == CTF_FLOAT) return;
  if (place->roles & CTF_BIT(CTF_ROLE_TIME)) {
    compiler->has_timestamp = true;
    if (type->clock) compiler->mapped_clock = type->clock;
  }
  const ctf_type *other = node->integer;
  node->is_mixed |= other && (other->kind != type->kind || other->is_signed != type->is_signed);
  node->integer = type;
  if (place->is_in_option) add_stamp(compiler, &node->stamp);
  td_string key = label_key(compiler, type, place);
  if (key || place->shows_only_label) td_ctf_add_label(compiler, type->labels, node->slot, key);
}

static ctf_slot locate_length(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  if (!type->location) return 0;
  const ctf_node *length = td_ctf_locate(compiler, type->location, place);
  if (length->integer->kind != CTF_INTEGER)
    td_ctf_reject(compiler->model, type->location->offset, "a length has to be an integer");
  return length->slot;
}

static void compile_text(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  ctf_slot source = locate_length(compiler, type, place);
  ctf_op *op = td_ctf_add_leaf(compiler, type, place);
  op->source = source;
  op->length = type->length;
}

static void compile_loop(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place,
                         ctf_slot source) {
  ctf_slot counter = td_ctf_new_slot(compiler);
  td_ctf_new_slot(compiler);
  add_mark(compiler, place, TD_ARG_ARRAY);
  uint32_t start = td_ctf_next_op(compiler);
  td_ctf_add_op(compiler, CTF_OP_REPEAT, counter, source)->length = type->length;
  ctf_place element = *place;
  element.key = 0;
  td_ctf_compile_field(compiler, type->element, &element);
  td_ctf_add_op(compiler, CTF_OP_AGAIN, counter, 0)->jump = start + 1;
  op_at(compiler, start)->jump = td_ctf_next_op(compiler);
  add_mark(compiler, place, TD_ARG_ARRAY_END);
}

/* An array of enumerations is read twice, and the second time gives an array of their labels. */
static void compile_array(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  ctf_slot source = locate_length(compiler, type, place);
  ctf_place labels = *place;
  labels.key = label_key(compiler, type->element, place);
  labels.shows_only_label = true;
  ctf_slot start = labels.key ? td_ctf_new_slot(compiler) : 0;
  if (start) td_ctf_add_op(compiler, CTF_OP_REMEMBER, start, 0);
  compile_loop(compiler, type, place, source);
  if (start) {
    td_ctf_add_op(compiler, CTF_OP_RETURN, start, 0);
    compile_loop(compiler, type, &labels, source);
  }
  place->node->is_finished_array = true;
}

static void compile_struct(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  add_mark(compiler, place, TD_ARG_OBJECT);
  ctf_place inside = *place;
  inside.object = ++compiler->object_count;
  td_ctf_add_keys(compiler, inside.object, type);
  for (size_t i = 0; i < type->members.count; i++) {
    ctf_place member = td_ctf_member_place(compiler, &inside, &type->members.at[i]);
    td_ctf_compile_field(compiler, type->members.at[i].type, &member);
  }
  add_mark(compiler, place, TD_ARG_OBJECT_END);
}

static const ctf_type *locate_selector(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place,
                                       ctf_slot *slot) {
  const ctf_model *model = compiler->model;
  if (!type->location) td_ctf_reject(model, compiler->offset, "a variant has no tag");
  const ctf_node *node = td_ctf_locate(compiler, type->location, place);
  const ctf_type *selector = node->integer;
  bool is_valid = !model->is_ctf2           ? selector->labels != NULL
                  : type->choices.count > 0 ? selector->kind == CTF_INTEGER
                                            : selector->kind == CTF_BOOLEAN && type->kind == CTF_OPTIONAL;
  if (!is_valid) td_ctf_reject(model, type->location->offset, "the field cannot select an option");
  *slot = node->slot;
  return selector;
}

/* `starts` has the first op of each option, by its name in TSDL and by its index otherwise. */
static const ctf_labels *make_jumps(ctf_compiler *compiler, const ctf_type *type, const ctf_type *selector,
                                    const td_map *starts) {
  td_heap *heap = compiler->model->lasting_heap;
  ctf_range truth = {1, 0, 0};
  ctf_ranges choices = !compiler->model->is_ctf2 ? selector->labels->ranges
                       : type->choices.count > 0 ? type->choices
                                                 : (ctf_ranges){&truth, 1, 1};
  td_ctf_spend(compiler, choices.count);
  ctf_labels *jumps = TD_NEW(heap, ctf_labels);
  for (size_t i = 0; i < choices.count; i++) {
    ctf_range range = choices.at[i];
    range.meaning = td_map_get(starts, range.meaning, 0);
    if (range.meaning) TD_PUSH(heap, &jumps->ranges, range);
  }
  return jumps;
}

static void compile_variant(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  bool is_ctf2 = compiler->model->is_ctf2;
  ctf_slot source;
  const ctf_type *selector = locate_selector(compiler, type, place, &source);
  add_stamp(compiler, &place->node->choice_stamp);
  uint32_t select = td_ctf_next_op(compiler);
  td_ctf_add_op(compiler, CTF_OP_SELECT, 0, source);
  td_map starts = {.heap = compiler->model->heap};
  uint32_t last_exit = 0; /* The exits form a list, until their target is known. */
  for (size_t i = 0; i < type->members.count; i++) {
    const ctf_member *option = &type->members.at[i];
    td_map_set(&starts, is_ctf2 ? i : option->name, 0, td_ctf_next_op(compiler));
    ctf_place inside = *place;
    inside.is_in_option = true;
    if (!is_ctf2) {
      inside.node = td_ctf_child(compiler, place->node, option->name);
      if (compiler->scope == CTF_EVENT_HEADER) inside.roles = roles_by_name(compiler, place, option);
    }
    td_ctf_compile_field(compiler, option->type, &inside);
    td_ctf_add_op(compiler, CTF_OP_JUMP, 0, 0)->jump = last_exit;
    last_exit = td_ctf_next_op(compiler) - 1;
  }
  while (last_exit) {
    ctf_op *exit = op_at(compiler, last_exit);
    last_exit = exit->jump;
    exit->jump = td_ctf_next_op(compiler);
  }
  op_at(compiler, select)->ranges = make_jumps(compiler, type, selector, &starts);
  if (type->kind == CTF_OPTIONAL) op_at(compiler, select)->jump = td_ctf_next_op(compiler);
  td_map_release(&starts);
}

void td_ctf_compile_field(ctf_compiler *compiler, const ctf_type *type, const ctf_place *where) {
  static const ctf_type uuid = {.kind = CTF_TEXT, .bits = 8, .length = CTF_UUID_BYTES};
  td_ctf_spend(compiler, 1);
  ctf_place place = *where;
  place.roles =
      valid_roles(compiler, type, where->roles | type->roles) | (where->roles & CTF_BIT(CTF_ROLE_NAME));
  place.is_silent |= place.roles != 0;
  place.node->is_finished_array = false;
  compiler->alignment = TD_MAX(compiler->alignment, type->alignment);
  if (place.roles & CTF_BIT(CTF_ROLE_UUID)) type = &uuid;
  if (type->kind <= CTF_FLOAT) {
    compile_number(compiler, type, &place);
  } else if (type->kind <= CTF_TEXT) {
    compile_text(compiler, type, &place);
  } else if (type->kind == CTF_ARRAY) {
    compile_array(compiler, type, &place);
  } else if (type->kind == CTF_STRUCT) {
    compile_struct(compiler, type, &place);
  } else {
    compile_variant(compiler, type, &place);
  }
}
