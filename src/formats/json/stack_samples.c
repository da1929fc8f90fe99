#include "formats/json/stack_samples.h"

#include "formats/json/event.h"
#include "formats/v8/profile.h"
#include "syntax/json_number.h"

#define WEIGHT_COLUMN 2

enum {
  DOCUMENT = TD_JSON_FIRST_SPOT,
  FRAMES,
  FRAME,
  NAME,
  PARENT,
  SAMPLES,
  SAMPLE,
  TS,
  PID,
  TID,
  WEIGHT,
  FRAME_ID,
  STACK,
  STACK_NAME
};

static const td_json_rule rules[] = {{TD_JSON_TOP, TD_ANY_KEY, TD_AN_OBJECT, SAMPLE},
                                     {DOCUMENT, TD_MEMBER("stackFrames"), TD_AN_OBJECT, FRAMES},
                                     {DOCUMENT, TD_MEMBER("samples"), TD_AN_ARRAY, SAMPLES},
                                     {FRAMES, TD_ANY_KEY, TD_AN_OBJECT, FRAME},
                                     {FRAME, TD_MEMBER("name"), TD_A_STRING, NAME},
                                     {FRAME, TD_MEMBER("parent"), TD_AN_ID, PARENT},
                                     {SAMPLES, TD_ANY_KEY, TD_AN_OBJECT, SAMPLE},
                                     {SAMPLE, TD_MEMBER("ts"), TD_AN_ID, TS},
                                     {SAMPLE, TD_MEMBER("pid"), TD_AN_ID, PID},
                                     {SAMPLE, TD_MEMBER("tid"), TD_AN_ID, TID},
                                     {SAMPLE, TD_MEMBER("weight"), TD_AN_ID, WEIGHT},
                                     {SAMPLE, TD_MEMBER("sf"), TD_AN_ID, FRAME_ID},
                                     {SAMPLE, TD_MEMBER("stack"), TD_AN_ARRAY, STACK},
                                     {STACK, TD_ANY_KEY, TD_AN_ID, STACK_NAME},
                                     {0}};

static uint32_t add_node(td_stack_samples *stacks, td_bytes name, uint32_t parent) {
  td_sink *sink = stacks->walk.source->sink;
  TD_PUSH(stacks->heap, &stacks->tree.nodes,
          (td_tree_node){td_frame_key(sink, td_sink_string(sink, name), 0), parent, 0});
  TD_PUSH(stacks->heap, &stacks->parent_ids, 0);
  return (uint32_t)stacks->tree.nodes.count - 1;
}

static void visit(void *state, unsigned spot, td_json_token token) {
  td_stack_samples *stacks = state;
  td_json_source *source = stacks->walk.source;
  td_sink *sink = source->sink;
  const td_json_reader *reader = &source->reader;
  td_stack_sample *sample = &stacks->sample;
  switch (spot) {
    case FRAME:
      td_frame_tree_set_id(&stacks->tree, add_node(stacks, TD_LITERAL("(unknown)"), TD_NO_PARENT),
                           td_sink_pinned(sink, reader->key));
      break;
    case NAME:
      TD_LAST(&stacks->tree.nodes).key = td_frame_key(sink, td_sink_string(sink, reader->text), 0);
      break;
    case PARENT:
      TD_LAST(&stacks->parent_ids) = td_sink_pinned(sink, reader->text);
      break;
    case SAMPLE:
      *sample = (td_stack_sample){.weight = 1};
      break;
    case TS:
      sample->has_time =
          td_json_is_numeric(reader, token) && td_json_scale(reader->text, TD_MICROS, &sample->ts);
      break;
    case PID:
    case TID: {
      td_id *id = spot == PID ? &sample->pid : &sample->tid;
      td_json_take_id(source, token, id);
      td_strings_pin(&sink->tables.strings, id->text);
      break;
    }
    case WEIGHT:
      if (td_json_is_numeric(reader, token)) sample->weight = td_json_real(reader->text);
      break;
    case FRAME_ID:
      sample->frame_id = td_sink_pinned(sink, reader->text);
      break;
    case STACK_NAME:
      sample->node = add_node(stacks, reader->text, sample->node ? sample->node - 1 : TD_NO_PARENT) + 1;
      break;
    case SAMPLE + TD_JSON_END:
      TD_PUSH(stacks->heap, &stacks->list, *sample);
      break;
    default:
      break;
  }
}

td_stack_samples *td_stack_samples_new(td_heap *heap, td_json_source *source) {
  td_stack_samples *stacks = TD_NEW(heap, td_stack_samples);
  stacks->heap = stacks->tree.heap = heap;
  td_json_walk_init(&stacks->walk, source, rules, visit, stacks);
  stacks->walk.spots[1] = DOCUMENT;
  return stacks;
}

bool td_stack_samples_take(td_stack_samples *stacks, const uint8_t *start) {
  td_bytes args = td_sink_pending_args(stacks->walk.source->sink);
  td_bytes same_args = args;
  td_arg stack;
  if (!td_args_find_field(&args, "sf", &stack) && !td_args_find_field(&same_args, "stack", &stack))
    return false;
  td_json_walk_again(&stacks->walk, start);
  stacks->walk.spots[1] = DOCUMENT;
  return true;
}

static uint64_t key_of(td_id id) {
  return id.text ? id.text : (uint64_t)id.number;
}

/* Samples need not name their process. This leads from each tid to its thread plus 1. */
static td_map map_threads(td_heap *heap, const td_tables *tables) {
  td_map threads = {.heap = heap};
  for (size_t i = tables->tracks.count;
       i-- > 0 && tables->tracks.at[i].recording + 1 == tables->recordings.count;) {
    td_id tid = tables->tracks.at[i].tid;
    if (tid.present) td_map_set(&threads, key_of(tid), tid.text != 0, (uint32_t)i + 1);
  }
  return threads;
}

static uint32_t thread_of(td_tables *tables, const td_map *threads, const td_stack_sample *sample) {
  uint32_t known = sample->pid.present ? 0 : td_map_get(threads, key_of(sample->tid), sample->tid.text != 0);
  return known ? known - 1 : td_tables_thread(tables, td_tables_process(tables, sample->pid), sample->tid);
}

void td_stack_samples_finish(td_stack_samples *stacks) {
  if (stacks->list.count == 0) return;
  td_sink *sink = stacks->walk.source->sink;
  td_frame_tree *tree = &stacks->tree;
  if (tree->nodes.count == 0) {
    td_sink_lose(sink, TD_LOSS_UNSHOWN, "samples without \"stackFrames\"", stacks->list.count);
    return;
  }
  for (size_t i = 0; i < tree->nodes.count; i++) {
    if (stacks->parent_ids.at[i])
      tree->nodes.at[i].parent = td_frame_tree_find(tree, stacks->parent_ids.at[i]);
  }
  td_samples *samples = td_sink_samples(sink);
  td_map threads = map_threads(stacks->heap, &sink->tables);
  uint64_t broken_count = 0;
  bool are_timed = true;
  bool are_weighted = false;
  for (const td_stack_sample *sample = stacks->list.at; sample < stacks->list.at + stacks->list.count;
       sample++) {
    uint32_t stack = TD_EMPTY_STACK;
    if (sample->frame_id || sample->node)
      stack = td_frame_tree_stack(
          tree, samples, sample->node ? sample->node - 1 : td_frame_tree_find(tree, sample->frame_id));
    broken_count += stack == TD_BROKEN_STACK;
    if (stack == TD_BROKEN_STACK) continue;
    uint32_t thread = thread_of(&sink->tables, &threads, sample);
    uint32_t index = sample->has_time
                         ? td_samples_add(samples, thread, stack, sample->ts, TD_UNTIL_NEXT, (td_bytes){0})
                         : td_samples_add_untimed(samples, thread, stack, (td_bytes){0});
    td_samples_weigh(samples, index, TD_V8_COUNT_COLUMN, 1);
    td_samples_weigh(samples, index, WEIGHT_COLUMN, sample->weight);
    are_timed &= sample->has_time;
    are_weighted |= sample->weight != 1;
  }
  if (are_weighted) td_samples_name_column(samples, WEIGHT_COLUMN, TD_LITERAL("weight"), (td_bytes){0});
  td_samples_traits(samples)->period_ns = TD_MEDIAN_PERIOD;
  td_samples_traits(samples)->offers_time = are_timed;
  td_samples_bind(samples, td_name_frame_by_key, NULL);
  td_lose_broken_samples(stacks->walk.source, broken_count);
}
