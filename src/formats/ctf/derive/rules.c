#include "formats/ctf/derive/rules.h"

#include <stdio.h>

#include "base/utf16.h"
#include "formats/ctf/json.h"

#define KNOWN_VERSION 1

typedef struct rule_parser {
  td_heap *heap;
  td_sink *sink;
  size_t number; /* Of the current rule, from 1; 0 outside any. */
  td_bytes name;
} rule_parser;

TD_PRINTF(2) static _Noreturn void reject(const rule_parser *parser, const char *format, ...) {
  char cause[TD_MESSAGE_SIZE];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  if (parser->number == 0)
    td_fail(parser->heap, TD_CODE_SPAN_RULES, "the span rules are not valid: %s", cause);
  if (parser->name.size == 0)
    td_fail(parser->heap, TD_CODE_SPAN_RULES, "span rule %zu is not valid: %s", parser->number, cause);
  td_fail(parser->heap, TD_CODE_SPAN_RULES, "span rule %zu (\"%.*s\") is not valid: %s", parser->number,
          CTF_QUOTE(parser->name), cause);
}

static void check_keys(const rule_parser *parser, ctf_json object, const char *const *known) {
  uint32_t seen = 0;
  for (ctf_json member; td_ctf_json_next(&object, &member);) {
    int index = td_ctf_index_of(member.arg.key, known);
    if (index < 0) reject(parser, "\"%.*s\" is not a known key", CTF_QUOTE(member.arg.key));
    if (seen >> index & 1) reject(parser, "\"%s\" is given twice", known[index]);
    seen |= 1U << index;
  }
}

static ctf_json optional(const rule_parser *parser, const ctf_json *object, const char *key,
                         td_arg_type type) {
  ctf_json value = td_ctf_json_get(object, key);
  if (value.is_present && value.arg.type != type)
    reject(parser, "\"%s\" has to be %s", key, td_ctf_json_type_name(type));
  if (type == TD_ARG_TEXT && value.is_present && value.arg.text.size == 0)
    reject(parser, "\"%s\" is empty", key);
  return value;
}

static ctf_json required(const rule_parser *parser, const ctf_json *object, const char *key,
                         td_arg_type type) {
  ctf_json value = optional(parser, object, key, type);
  if (!value.is_present) reject(parser, "\"%s\" is missing", key);
  return value;
}

static int choice(const rule_parser *parser, const ctf_json *object, const char *key,
                  const char *const *choices) {
  ctf_json value = optional(parser, object, key, TD_ARG_TEXT);
  int index = value.is_present ? td_ctf_index_of(value.arg.text, choices) : 0;
  if (index >= 0) return index;
  char list[TD_MESSAGE_SIZE];
  for (size_t i = 0, size = 0; choices[i]; i++)
    size += (size_t)snprintf(list + size, sizeof list - size, " \"%s\"", choices[i]);
  reject(parser, "\"%s\" has to be one of%s", key, list);
}

/* Takes the elements of an array in turn. Any other value counts as an array of itself. */
static bool take_item(ctf_json *list, ctf_json *item) {
  if (list->arg.type == TD_ARG_ARRAY) return td_ctf_json_next(list, item);
  *item = *list;
  list->is_present = false;
  return item->is_present;
}

static size_t span_of(td_bytes text, const char *stops) {
  size_t size = 0;
  while (size < text.size && (text.data[size] == 0 || !strchr(stops, text.data[size]))) size++;
  return size;
}

ctf_piece_kind td_ctf_take_piece(td_bytes *template, td_bytes *text) {
  static const char *const forms[] = {"", ":hex", ":symbol", ":softirq", NULL};
  *text = (td_bytes){template->data, span_of(*template, "{}")};
  bool is_doubled = text->size == 0 && template->size >= 2 && template->data[0] == template->data[1];
  if (text->size > 0 || is_doubled) {
    text->size += is_doubled;
    td_bytes_advance(template, text->size + is_doubled);
    return CTF_PIECE_LITERAL;
  }
  td_bytes inside = {template->data + 1, template->size - 1};
  inside.size = span_of(inside, "{}");
  if (template->data[0] != '{' || inside.size + 1 == template->size || inside.data[inside.size] != '}')
    return CTF_PIECE_INVALID;
  td_bytes_advance(template, inside.size + 2);
  if (td_ctf_equals(inside, "*")) return CTF_PIECE_STAR;
  *text = (td_bytes){inside.data, span_of(inside, ":")};
  td_bytes_advance(&inside, text->size);
  int form = td_ctf_index_of(inside, forms);
  return form < 0 || text->size == 0 ? CTF_PIECE_INVALID : (ctf_piece_kind)form;
}

static void check_template(const rule_parser *parser, const ctf_rule *rule, td_bytes template,
                           const char *key) {
  for (td_bytes text; template.size > 0;) {
    ctf_piece_kind kind = td_ctf_take_piece(&template, &text);
    if (kind == CTF_PIECE_INVALID)
      reject(parser, "in \"%s\", braces have to hold a field, as in {size} or {address:hex}, or be doubled",
             key);
    for (size_t i = 0; kind == CTF_PIECE_STAR && i < rule->sides[CTF_BEGIN].patterns.count; i++) {
      if (!rule->sides[CTF_BEGIN].patterns.at[i].has_star) reject(parser, "{*} needs a * in every \"begin\"");
    }
  }
}

static const char *const side_keys[] = {"begin", "end", NULL};

static void parse_patterns(const rule_parser *parser, const ctf_json *json, ctf_rule *rule, ctf_side side) {
  ctf_json list = td_ctf_json_get(json, side_keys[side]);
  ctf_json item;
  while (take_item(&list, &item) && item.arg.type == TD_ARG_TEXT && item.arg.text.size > 0) {
    ctf_pattern pattern = {{item.arg.text.data, span_of(item.arg.text, "*")}, item.arg.text, false};
    pattern.has_star = pattern.prefix.size < item.arg.text.size;
    td_bytes_advance(&pattern.suffix, pattern.prefix.size + pattern.has_star);
    if (span_of(pattern.suffix, "*") < pattern.suffix.size)
      reject(parser, "\"%.*s\" has more than one *", CTF_QUOTE(item.arg.text));
    rule->pairs_by_star &= pattern.has_star;
    TD_PUSH(parser->heap, &rule->sides[side].patterns, pattern);
  }
  if (item.is_present || rule->sides[side].patterns.count == 0)
    reject(parser, "\"%s\" has to be the name of an event, or an array of names", side_keys[side]);
}

static void parse_match(const rule_parser *parser, const ctf_json *json, ctf_rule *rule) {
  ctf_json list = td_ctf_json_get(json, "match");
  for (ctf_json item; take_item(&list, &item);) {
    bool is_pair = item.arg.type == TD_ARG_OBJECT;
    if (!is_pair && (item.arg.type != TD_ARG_TEXT || item.arg.text.size == 0))
      reject(parser,
             "\"match\" has to be the name of a field, an object with \"begin\" and \"end\", or an array of "
             "these");
    check_keys(parser, item, side_keys);
    for (ctf_side side = CTF_BEGIN; side <= CTF_END; side++) {
      td_bytes name =
          is_pair ? required(parser, &item, side_keys[side], TD_ARG_TEXT).arg.text : item.arg.text;
      td_string field = td_sink_pinned(parser->sink, name);
      TD_PUSH(parser->heap, &rule->sides[side].match, field);
    }
  }
}

static void parse_rule(rule_parser *parser, const ctf_json *json, ctf_rule *rule) {
  static const char *const keys[] = {"name",  "begin", "end",      "match",       "within", "track",
                                     "async", "nests", "category", "description", NULL};
  static const char *const reaches[] = {"thread", "cpu", "process", "trace", NULL};
  static const char *const categories[] = {"span", "frame", "gpu", "lock", "memory", "sched", NULL};
  parser->name = TD_LITERAL("");
  if (json->arg.type != TD_ARG_OBJECT) reject(parser, "a rule has to be an object");
  ctf_json name = td_ctf_json_get(json, "name");
  if (name.arg.type == TD_ARG_TEXT) parser->name = name.arg.text;
  check_keys(parser, *json, keys);
  optional(parser, json, "description", TD_ARG_TEXT);
  rule->name = required(parser, json, "name", TD_ARG_TEXT).arg.text;
  rule->track = optional(parser, json, "track", TD_ARG_TEXT).arg.text;
  rule->pairs_by_star = true;
  parse_patterns(parser, json, rule, CTF_BEGIN);
  parse_patterns(parser, json, rule, CTF_END);
  parse_match(parser, json, rule);
  check_template(parser, rule, rule->name, "name");
  check_template(parser, rule, rule->track, "track");
  rule->reach = (ctf_reach)choice(parser, json, "within", reaches);
  rule->category =
      td_sink_pinned(parser->sink, td_bytes_of(categories[choice(parser, json, "category", categories)]));
  ctf_json flag = optional(parser, json, "nests", TD_ARG_BOOL);
  rule->nests = !flag.is_present || flag.arg.integer;
  flag = optional(parser, json, "async", TD_ARG_BOOL);
  rule->is_async =
      flag.is_present ? flag.arg.integer : rule->reach >= CTF_IN_PROCESS && rule->track.size == 0;
  rule->is_stacked = rule->reach <= CTF_IN_CPU && !rule->is_async && rule->track.size == 0;
  if (rule->is_async && rule->track.size > 0) reject(parser, "an async span cannot have a \"track\"");
}

void td_ctf_parse_rules(td_heap *heap, td_sink *sink, td_bytes text, ctf_tier tier, ctf_rules *rules) {
  static const char *const keys[] = {"version", "spans", "$schema", "description", NULL};
  rule_parser parser = {.heap = heap, .sink = sink};
  td_encoding encoding = td_detect_encoding(text);
  if (encoding.is_utf16) {
    td_buffer narrow = {.heap = heap};
    td_ctf_add_wide_text(&narrow, (td_bytes){text.data, text.size / 2 * 2}, 2, encoding.is_big_endian);
    text = td_buffer_bytes(&narrow);
  }
  td_buffer packed = {.heap = heap}; /* The rules point into it. */
  td_json_error error;
  if (!td_args_json_text(&packed, TD_NO_KEY, text, &error))
    reject(&parser, "at line %u, column %u: %s", error.line, error.column, error.cause);
  ctf_json file = td_ctf_json(td_buffer_bytes(&packed));
  if (file.arg.type != TD_ARG_OBJECT) reject(&parser, "expected {\"version\": 1, \"spans\": [...]}");
  ctf_json version = td_ctf_json_get(&file, "version");
  double number;
  if (!version.is_present) reject(&parser, "\"version\" is missing");
  if (!td_arg_number(&version.arg, &number))
    reject(&parser, "\"version\" has to be a number, without quotes");
  if (number != KNOWN_VERSION)
    reject(&parser, "this release of tracedrop reads only \"version\": %d", KNOWN_VERSION);
  check_keys(&parser, file, keys);
  optional(&parser, &file, "$schema", TD_ARG_TEXT);
  optional(&parser, &file, "description", TD_ARG_TEXT);
  ctf_json list = required(&parser, &file, "spans", TD_ARG_ARRAY);
  for (ctf_json json; td_ctf_json_next(&list, &json);) {
    parser.number++;
    ctf_rule rule = {.tier = tier};
    parse_rule(&parser, &json, &rule);
    TD_PUSH(heap, rules, rule);
  }
}
