/* Collects the members of a profile. */
#include "formats/v8/profile.h"
#include "model/clock.h"
#include "syntax/json_number.h"

enum {
  PROFILE = TD_JSON_FIRST_SPOT,
  PIECE,
  START,
  END,
  SOURCE,
  NODES,
  SAMPLES,
  DELTAS,
  TIMESTAMPS,
  SAMPLE,
  TIME,
  NODE, /* The rest lie inside a node. */
  ID,
  PARENT,
  HITS,
  SELF_SIZE,
  CHILDREN,
  CHILD_ID,
  CALL_FRAME,
  NAME,
  URL,
  LINE,
  LINE_COUNTS,
  LINE_COUNT
};

const td_json_rule td_v8_rules[] = {
    {TD_JSON_TOP, TD_ANY_KEY, TD_AN_OBJECT, PROFILE},
    {PROFILE, TD_MEMBER("nodes"), TD_AN_ARRAY, NODES},
    {PROFILE, TD_MEMBER("head"), TD_AN_OBJECT, NODE},
    {PROFILE, TD_MEMBER("samples"), TD_AN_ARRAY, SAMPLES},
    {PROFILE, TD_MEMBER("timeDeltas"), TD_AN_ARRAY, DELTAS},
    {PROFILE, TD_MEMBER("timestamps"), TD_AN_ARRAY, TIMESTAMPS},
    {PROFILE, TD_MEMBER("startTime"), TD_A_NUMBER, START},
    {PROFILE, TD_MEMBER("endTime"), TD_A_NUMBER, END},
    {PROFILE, TD_MEMBER("source"), TD_A_STRING, SOURCE},
    /* An event has a profile's members in args.data and in args.data.cpuProfile. */
    {PROFILE, TD_MEMBER("args"), TD_AN_OBJECT, PIECE},
    {PROFILE, TD_MEMBER("cpuProfile"), TD_AN_OBJECT, PROFILE},
    {PIECE, TD_MEMBER("data"), TD_AN_OBJECT, PROFILE},
    {SAMPLES, TD_ANY_KEY, TD_A_NUMBER, SAMPLE},
    {DELTAS, TD_ANY_KEY, TD_A_NUMBER, TIME},
    {TIMESTAMPS, TD_ANY_KEY, TD_A_NUMBER, TIME},
    {NODES, TD_ANY_KEY, TD_AN_OBJECT, NODE},
    {NODE, TD_MEMBER("id"), TD_A_NUMBER, ID},
    {NODE, TD_MEMBER("callFrame"), TD_AN_OBJECT, CALL_FRAME},
    {NODE, TD_MEMBER("hitCount"), TD_A_NUMBER, HITS},
    {NODE, TD_MEMBER("children"), TD_AN_ARRAY, CHILDREN},
    {NODE, TD_MEMBER("positionTicks"), TD_AN_ARRAY, LINE_COUNTS},
    {NODE, TD_MEMBER("parent"), TD_A_NUMBER, PARENT},
    {NODE, TD_MEMBER("selfSize"), TD_A_NUMBER, SELF_SIZE},
    {NODE, TD_MEMBER("functionName"), TD_A_STRING, NAME},
    {NODE, TD_MEMBER("url"), TD_A_STRING, URL},
    {NODE, TD_MEMBER("lineNumber"), TD_A_NUMBER, LINE},
    {CALL_FRAME, TD_MEMBER("functionName"), TD_A_STRING, NAME},
    {CALL_FRAME, TD_MEMBER("url"), TD_A_STRING, URL},
    {CALL_FRAME, TD_MEMBER("lineNumber"), TD_A_NUMBER, LINE},
    {CHILDREN, TD_ANY_KEY, TD_A_NUMBER, CHILD_ID},
    {CHILDREN, TD_ANY_KEY, TD_AN_OBJECT, NODE},
    {LINE_COUNTS, TD_ANY_KEY, TD_AN_OBJECT, LINE_COUNT},
    {0}};

void td_v8_reader_init(v8_reader *reader, td_heap *heap, td_json_walk *walk) {
  td_sink *sink = walk->source->sink;
  *reader = (v8_reader){.heap = heap,
                        .walk = walk,
                        .anonymous = td_sink_pinned(sink, TD_LITERAL("(anonymous)")),
                        .root = td_sink_pinned(sink, TD_LITERAL("(root)"))};
}

/* Negative ids, which some converters write, are as good as any. */
TD_INLINE uint64_t id_of(double number) {
  return (uint64_t)td_time_from_double(number);
}

static int64_t nanoseconds_of(td_bytes micros) {
  int64_t ns;
  td_json_scale(micros, TD_MICROS, &ns);
  return ns;
}

TD_INLINE td_string pinned_or_none(td_sink *sink, td_bytes text) {
  td_strings *strings = &sink->tables.strings;
  return text.size > 0 ? td_strings_pin(strings, td_intern_inline(strings, text)) : 0;
}

static void open_node(v8_reader *reader) {
  td_frame_tree *tree = &reader->profile->tree;
  uint32_t parent = reader->open.count > 0 ? TD_LAST(&reader->open).index : TD_NO_PARENT;
  TD_PUSH(reader->heap, &reader->open, (v8_open_node){.index = (uint32_t)tree->nodes.count, .line = -1});
  TD_PUSH(reader->heap, &tree->nodes, (td_tree_node){.parent = parent});
  TD_PUSH(reader->heap, &reader->profile->amounts, 0);
}

static void close_node(v8_reader *reader) {
  td_sink *sink = reader->walk->source->sink;
  const v8_open_node *node = &reader->open.at[--reader->open.count];
  double line = node->line + node->has_call_frame; /* Only those count from 0. */
  td_site site = {node->url, node->url ? td_line_of(line) : 0, TD_NO_COLOR, false};
  bool is_root = node->name ? node->name == reader->root && !node->url : node->index == 0;
  reader->profile->tree.nodes.at[node->index].key =
      is_root ? TD_NO_FRAME
              : td_frame_key(sink, node->name ? node->name : reader->anonymous,
                             td_tables_site(&sink->tables, site));
}

void td_v8_close_cut_nodes(v8_reader *reader) {
  while (reader->open.count > 0) {
    const v8_open_node *node = &TD_LAST(&reader->open);
    uint32_t index = node->index;
    bool is_known = node->name || node->url || index == 0;
    close_node(reader);
    if (!is_known) reader->profile->tree.nodes.at[index].parent = TD_UNKNOWN_NODE;
  }
}

/* A member with a number, up to the comma or bracket behind that. */
TD_INLINE const uint8_t *quick_number(const uint8_t *at, td_bytes before, double *number) {
  at = td_quick_text(at, before);
  if (at) at = td_quick_real(at, number);
  return at && (*at == ',' || (*at | 0x20) == '}') ? at : NULL;
}

static const uint8_t *quick_call_frame(v8_reader *reader, const uint8_t *at, v8_open_node *node) {
  td_sink *sink = reader->walk->source->sink;
  td_bytes name;
  td_bytes script;
  td_bytes url;
  double line;
  double column;
  at = td_quick_string(td_quick_text(at, TD_LITERAL(",\"callFrame\":{\"functionName\":")), &name);
  at = td_quick_string(td_quick_text(at, TD_LITERAL(",\"scriptId\":")), &script);
  at = td_quick_string(td_quick_text(at, TD_LITERAL(",\"url\":")), &url);
  at = quick_number(at, TD_LITERAL(",\"lineNumber\":"), &line);
  at = td_quick_text(quick_number(at, TD_LITERAL(",\"columnNumber\":"), &column), TD_LITERAL("}"));
  if (!at) return NULL;
  if (!td_bytes_equal(url, td_tables_string(&sink->tables, reader->last_url)))
    reader->last_url = pinned_or_none(sink, url);
  *node = (v8_open_node){node->index, pinned_or_none(sink, name), reader->last_url, line, true};
  return at;
}

static const uint8_t *quick_children(v8_reader *reader, const uint8_t *at, uint32_t parent) {
  v8_profile *profile = reader->profile;
  size_t count = profile->links.count;
  double id;
  const uint8_t *end = quick_number(at, TD_LITERAL(",\"children\":["), &id);
  for (; end; end = quick_number(end, TD_LITERAL(","), &id)) {
    TD_PUSH(reader->heap, &profile->links, (v8_link){id_of(id), parent, false});
    if (*end == ']') return end + 1;
  }
  profile->links.count = count;
  return at;
}

/* Nearly all of a CPU profile is nodes as V8 spells them. This reads the usual members of the one that has
 * just been opened without the tokenizer, and leaves the rest to the walk. */
static void quick_members(v8_reader *reader) {
  td_json_place *place = &reader->walk->source->reader.place;
  v8_open_node *node = &TD_LAST(&reader->open);
  double number;
  const uint8_t *at = quick_number(place->at, TD_LITERAL("\"id\":"), &number);
  if (!at || !(at = quick_call_frame(reader, at, node))) return;
  td_frame_tree_set_id(&reader->profile->tree, node->index, id_of(number));
  const uint8_t *behind_hits = quick_number(at, TD_LITERAL(",\"hitCount\":"), &number);
  if (behind_hits) reader->profile->amounts.at[node->index] = number;
  place->at = quick_children(reader, behind_hits ? behind_hits : at, node->index);
  place->is_after_value = true;
}

static void visit_node_member(v8_reader *reader, unsigned spot, td_bytes text) {
  v8_profile *profile = reader->profile;
  v8_open_node *node = &TD_LAST(&reader->open);
  switch (spot) {
    case ID:
      td_frame_tree_set_id(&profile->tree, node->index, id_of(td_json_real(text)));
      break;
    case PARENT:
    case CHILD_ID:
      TD_PUSH(reader->heap, &profile->links,
              (v8_link){id_of(td_json_real(text)), node->index, spot == PARENT});
      break;
    case SELF_SIZE:
    case HITS:
      profile->is_heap |= spot == SELF_SIZE;
      profile->amounts.at[node->index] = td_json_real(text);
      break;
    case CALL_FRAME:
      node->has_call_frame = true;
      break;
    case NAME:
      node->name = pinned_or_none(reader->walk->source->sink, text);
      break;
    case URL:
      node->url = pinned_or_none(reader->walk->source->sink, text);
      break;
    case LINE:
      node->line = td_json_real(text);
      break;
    case LINE_COUNT:
      reader->line_counts++;
      break;
    default:
      break;
  }
}

void td_v8_visit(void *state, unsigned spot, td_json_token token) {
  (void)token;
  v8_reader *reader = state;
  v8_profile *profile = reader->profile;
  const td_json_reader *json = &reader->walk->source->reader;
  switch (spot) {
    case NODE:
      profile->is_nested |= json->key.data != NULL;
      open_node(reader);
      quick_members(reader);
      break;
    case NODE + TD_JSON_END:
      close_node(reader);
      break;
    case SAMPLES:
      profile->has_samples = true;
      break;
    case SAMPLE:
      TD_PUSH(reader->heap, &profile->samples, id_of(td_json_real(json->text)));
      break;
    case TIMESTAMPS:
    case DELTAS:
      profile->has_timestamps = spot == TIMESTAMPS;
      break;
    case TIME:
      TD_PUSH(reader->heap, &profile->times, nanoseconds_of(json->text));
      break;
    case START:
      profile->start = nanoseconds_of(json->text);
      break;
    case END:
      profile->end = nanoseconds_of(json->text);
      break;
    case SOURCE:
      profile->is_from_inspector = td_bytes_equal(json->text, TD_LITERAL("Inspector"));
      break;
    default:
      if (spot > NODE && spot < TD_JSON_END) visit_node_member(reader, spot, json->text);
      break;
  }
}
