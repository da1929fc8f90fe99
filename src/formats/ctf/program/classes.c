/* Compiles the classes of streams and events, and looks them up. */
#include "formats/ctf/program/compiler.h"

/* In steps of td_ctf_spend, of which a field takes about 3. Longer metadata earns more. */
#define BASE_BUDGET 200000
#define BUDGET_PER_BYTE 2

static size_t find_class(const ctf_schema *schema, size_t owner, size_t count, uint64_t id, bool has_id) {
  return !has_id && count == 1 ? 1 : td_map_get(&schema->class_by_id, owner, has_id ? id : 0);
}

ctf_stream_class *td_ctf_stream_class(const ctf_schema *schema, uint64_t id, bool has_id) {
  size_t found = find_class(schema, 0, schema->streams.count, id, has_id);
  return found ? &schema->streams.at[found - 1] : NULL;
}

ctf_event_class *td_ctf_event_class(const ctf_schema *schema, const ctf_stream_class *stream, uint64_t id,
                                    bool has_id) {
  size_t found =
      find_class(schema, (size_t)(stream - schema->streams.at) + 1, stream->events.count, id, has_id);
  return found ? &stream->events.at[found - 1] : NULL;
}

const ctf_field *td_ctf_field(const ctf_event_class *event, td_string key) {
  for (size_t i = 0; i < event->fields.count; i++) {
    if (event->fields.at[i].key == key) return &event->fields.at[i];
  }
  return NULL;
}

static void enter_class(ctf_compiler *compiler, size_t owner, const ctf_class *class, size_t index) {
  if (td_map_get(&compiler->schema->class_by_id, owner, class->id))
    td_ctf_reject(compiler->model, class->offset, "an earlier class has the same id");
  td_map_set(&compiler->schema->class_by_id, owner, class->id, (uint32_t)index + 1);
}

static td_string name_of(const ctf_compiler *compiler, const char *text) {
  return td_sink_pinned(compiler->model->sink, td_bytes_of(text));
}

/* The top-level members of one program, which become one object of args. */
typedef struct top_level {
  uint32_t object;
  /* These say where an event happens, so they are not args. */
  td_string pid;
  td_string tid;
  td_string name;
  ctf_event_class *event;
} top_level;

static void compile_scope(ctf_compiler *compiler, ctf_scope scope, const ctf_type *type, top_level *top) {
  td_sink *sink = compiler->model->sink;
  compiler->scope = scope;
  compiler->roots[scope] = td_ctf_child(compiler, NULL, 0);
  if (!type) return;
  compiler->alignment = TD_MAX(compiler->alignment, type->alignment);
  ctf_place root = {.node = compiler->roots[scope], .object = top->object, .is_silent = !top->object};
  bool is_context = scope == CTF_COMMON_CONTEXT || scope == CTF_SPECIFIC_CONTEXT;
  for (size_t i = 0; i < type->members.count; i++) {
    const ctf_type *field = type->members.at[i].type;
    ctf_place place = td_ctf_member_place(compiler, &root, &type->members.at[i]);
    bool is_text = field->kind == CTF_STRING || field->kind == CTF_TEXT;
    if (top->event && scope != CTF_PAYLOAD && place.key == top->name && is_text && field->bits == 8) {
      place.roles = CTF_BIT(CTF_ROLE_NAME);
      top->event->has_thread_name = true;
    }
    bool is_id = top->event && is_context && field->kind == CTF_INTEGER &&
                 (place.key == top->pid || place.key == top->tid);
    place.is_silent |= is_id;
    while (is_context && !is_id && td_ctf_has_key(compiler, top->object, place.key))
      place.key = td_ctf_join(sink, "context.", td_ctf_text(sink, place.key), "");
    if (!is_id) td_map_set(&compiler->keys, top->object, place.key, 1);
    td_ctf_compile_field(compiler, field, &place);

    if (is_id) *(place.key == top->pid ? &top->event->pid : &top->event->tid) = place.node->slot;
    bool is_shadowed = is_id && td_ctf_has_key(compiler, top->object, place.key);
    if (top->event && !is_shadowed && (field->kind <= CTF_BOOLEAN || (is_text && !place.roles))) {
      TD_PUSH(compiler->model->lasting_heap, &top->event->fields,
              (ctf_field){place.key, place.node->slot, is_text, field->is_signed, field->labels});
    }
  }
}

static void end_program(ctf_compiler *compiler) {
  td_ctf_add_op(compiler, CTF_OP_END, 0, 0);
}

static ctf_slot integer_slot(const ctf_compiler *compiler, const ctf_event_class *event, const char *key) {
  const ctf_field *field = td_ctf_field(event, name_of(compiler, key));
  return field && !field->is_text ? field->slot : 0;
}

/* The key of the id that the contexts give: "vpid" where they have it, and "pid" otherwise. */
static td_string id_key(const ctf_compiler *compiler, const ctf_type *const contexts[2],
                        const char *virtual_key) {
  td_string key = name_of(compiler, virtual_key);
  for (size_t context = 0; context < 2; context++) {
    for (size_t i = 0; contexts[context] && i < contexts[context]->members.count; i++) {
      if (contexts[context]->members.at[i].key == key) return key;
    }
  }
  return name_of(compiler, virtual_key + 1);
}

static void compile_event(ctf_compiler *compiler, const ctf_class *stream, const ctf_class *from,
                          ctf_event_class *event) {
  const ctf_type *contexts[2] = {stream->scopes[CTF_COMMON_CONTEXT], from->scopes[CTF_SPECIFIC_CONTEXT]};
  top_level top = {++compiler->object_count, id_key(compiler, contexts, "vpid"),
                   id_key(compiler, contexts, "vtid"), name_of(compiler, "procname"), event};
  compiler->offset = from->offset;
  event->program = td_ctf_next_op(compiler);
  td_ctf_add_keys(compiler, top.object, from->scopes[CTF_PAYLOAD]);
  compile_scope(compiler, CTF_COMMON_CONTEXT, contexts[0], &top);
  compile_scope(compiler, CTF_SPECIFIC_CONTEXT, contexts[1], &top);
  compile_scope(compiler, CTF_PAYLOAD, from->scopes[CTF_PAYLOAD], &top);
  end_program(compiler);

  if (!event->pid) event->pid = integer_slot(compiler, event, "perf_pid");
  if (!event->tid) event->tid = integer_slot(compiler, event, "perf_tid");
  event->cpu = integer_slot(compiler, event, "perf_cpu");
  event->shows_packet_args = true;
  for (uint32_t i = compiler->packet_program; compiler->schema->ops.at[i].code != CTF_OP_END; i++) {
    const ctf_op *op = &compiler->schema->ops.at[i];
    td_ctf_spend(compiler, 1);
    if (!op->is_silent && td_ctf_has_key(compiler, top.object, op->key)) event->shows_packet_args = false;
  }
}

static ctf_clock clock_of(const ctf_compiler *compiler, const ctf_class *stream) {
  const ctf_model *model = compiler->model;
  td_string name = model->is_ctf2 ? stream->name : compiler->mapped_clock;
  if (name) {
    const ctf_clock *clock = td_ctf_find_clock(model, name);
    if (clock) return *clock;
    td_ctf_reject(model, stream->offset, "no clock is called \"%.*s\"",
                  CTF_QUOTE(td_ctf_text(model->sink, name)));
  }
  if (model->is_ctf2 || !compiler->has_timestamp) return (ctf_clock){0};
  return model->clocks.count > 0 ? model->clocks.at[0] : (ctf_clock){.frequency = CTF_NS_PER_SECOND};
}

static void plan_short_header(const ctf_schema *schema, ctf_stream_class *stream) {
  ctf_short_header *header = &stream->short_header;
  *header = td_ctf_find_short_header(schema, stream->header_program);
  uint32_t id = 0;
  while (header->exists && id < stream->events.count && id <= header->max_id &&
         stream->events.at[id].id == id)
    id++;
  header->ids_in_place = id;
}

/* Until its events are compiled, their `program` is the index of their class in the model. */
static void compile_stream(ctf_compiler *compiler, const ctf_class *from, ctf_stream_class *stream) {
  compiler->offset = from->offset;
  compiler->has_timestamp = compiler->is_header_needed = false;
  compiler->mapped_clock = 0;
  ctf_event_class packet = {0};
  top_level top = {.object = ++compiler->object_count, .name = name_of(compiler, "name"), .event = &packet};
  stream->context_program = compiler->packet_program = td_ctf_next_op(compiler);
  td_ctf_add_keys(compiler, top.object, from->scopes[CTF_PACKET_CONTEXT]);
  compile_scope(compiler, CTF_PACKET_CONTEXT, from->scopes[CTF_PACKET_CONTEXT], &top);
  end_program(compiler);
  stream->cpu = integer_slot(compiler, &packet, "cpu_id");
  stream->header_program = td_ctf_next_op(compiler);
  compile_scope(compiler, CTF_EVENT_HEADER, from->scopes[CTF_EVENT_HEADER], &(top_level){0});
  end_program(compiler);
  stream->clock = clock_of(compiler, from);

  uint32_t first_slot = compiler->next_slot;
  for (size_t i = 0; i < stream->events.count; i++) {
    ctf_event_class *event = &stream->events.at[i];
    compiler->next_slot = first_slot;
    compile_event(compiler, from, &compiler->model->events.at[event->program], event);
    if (!stream->cpu && !event->cpu) event->cpu = integer_slot(compiler, event, "cpu_id");
    ctf_field cpu = {.key = name_of(compiler, "cpu_id"), .slot = stream->cpu};
    if (cpu.slot) TD_PUSH(compiler->model->lasting_heap, &event->fields, cpu);
  }
  if (!compiler->is_header_needed) plan_short_header(compiler->schema, stream);
}

static void enter_classes(ctf_compiler *compiler) {
  ctf_model *model = compiler->model;
  ctf_schema *schema = compiler->schema;
  for (size_t i = 0; i < model->streams.count; i++) {
    enter_class(compiler, 0, &model->streams.at[i], i);
    TD_PUSH(model->lasting_heap, &schema->streams, (ctf_stream_class){.id = model->streams.at[i].id});
  }
  for (uint32_t i = 0; i < model->events.count; i++) {
    const ctf_class *event = &model->events.at[i];
    ctf_stream_class *stream = td_ctf_stream_class(schema, event->stream_id, event->has_stream_id);
    if (!stream) td_ctf_reject(model, event->offset, "the event's stream class is not declared");
    enter_class(compiler, (size_t)(stream - schema->streams.at) + 1, event, stream->events.count);
    td_string name = event->name ? event->name : td_ctf_numbered(model->sink, "event ", event->id);
    TD_PUSH(model->lasting_heap, &stream->events,
            (ctf_event_class){.id = event->id, .name = name, .program = i});
  }
}

const ctf_schema *td_ctf_compile(ctf_model *model) {
  ctf_schema *schema = TD_NEW(model->lasting_heap, ctf_schema);
  schema->is_ctf2 = model->is_ctf2;
  schema->has_uuid = model->has_uuid;
  memcpy(schema->uuid, model->uuid, sizeof schema->uuid);
  schema->identity = model->identity;
  schema->environment = td_buffer_bytes(&model->environment);
  schema->slot_count = 1;
  schema->class_by_id.heap = model->lasting_heap;
  ctf_compiler compiler = {.model = model,
                           .schema = schema,
                           .budget = BASE_BUDGET + BUDGET_PER_BYTE * model->text.size,
                           .children = {.heap = model->heap},
                           .keys = {.heap = model->heap},
                           .next_slot = 1,
                           .alignment = 1};
  enter_classes(&compiler);
  compile_scope(&compiler, CTF_PACKET_HEADER, model->packet_header, &(top_level){0});
  end_program(&compiler);
  uint32_t first_slot = compiler.next_slot;
  for (size_t i = 0; i < schema->streams.count; i++) {
    compiler.next_slot = first_slot;
    compile_stream(&compiler, &model->streams.at[i], &schema->streams.at[i]);
  }
  td_ctf_plan_shortcuts(schema);
  return schema;
}
