#include "syntax/json_probe.h"

#include "base/utf16.h"
#include "syntax/json_reader.h"

/* What the probe finds, other than a dialect. */
enum { NO_TRACE = TD_FIREFOX_PROFILE + 1, UNTOLD, UNTOLD_SO_FAR };

static const struct {
  const char *keys;
  const char
      *inner_keys; /* One has to be in the object, or in an object of the array. NULL: the key is enough. */
  int finding;
} signs[] = {
    {" traceEvents displayTimeUnit stackFrames ph ts dur cat pid tid args ", NULL, TD_TRACE_EVENTS},
    {" timeDeltas ", NULL, TD_V8_PROFILE},
    {" nodes ", " callFrame ", TD_V8_PROFILE},
    {" head ", " callFrame selfSize hitCount functionName ", TD_V8_PROFILE},
    {" samples ", " nodeId ", TD_V8_PROFILE},
    {" profiles ", " events samples weights startValue ", TD_SPEEDSCOPE},
    {" shared ", " frames ", TD_SPEEDSCOPE},
    {" shared ", " stringArray stackTable frameTable funcTable ", TD_FIREFOX_PROFILE},
    {" libs ", " breakpadId debugName ", TD_FIREFOX_PROFILE},
    {" meta ", " preprocessedProfileVersion stackwalk markerSchema ", TD_FIREFOX_PROFILE},
    {" threads ", " samples markers stackTable frameTable funcTable stringTable stringArray ",
     TD_FIREFOX_PROFILE},
    {" snapshot ", " meta ", NO_TRACE},
};

bool td_is_listed(const char *list, td_bytes word) {
  for (const char *end; (end = strchr(++list, ' ')); list = end) {
    if (td_bytes_equal(word, td_bytes_between((const uint8_t *)list, (const uint8_t *)end))) return true;
  }
  return false;
}

/* Reads the value of a top-level member, which `token` starts. */
static int probe_member(td_json_reader *reader, td_json_token token) {
  if (td_bytes_equal(reader->key, TD_LITERAL("$schema")) && token == TD_JSON_STRING &&
      td_starts_with(reader->text, TD_LITERAL("https://www.speedscope.app/")))
    return TD_SPEEDSCOPE;
  unsigned candidates = 0;
  for (unsigned i = 0; i < TD_COUNT(signs); i++) {
    if (!td_is_listed(signs[i].keys, reader->key)) continue;
    if (!signs[i].inner_keys) return signs[i].finding;
    candidates |= 1U << i;
  }
  uint32_t telling_depth = token == TD_JSON_ARRAY ? 3 : 2;
  while (reader->place.depth > 1) {
    bool tells = reader->place.depth == telling_depth;
    token = td_json_next(reader);
    for (unsigned i = 0; tells && reader->key.data && candidates >> i; i++) {
      if (candidates >> i & 1 && td_is_listed(signs[i].inner_keys, reader->key)) return signs[i].finding;
    }
    if (td_json_is_fault(token)) return token == TD_JSON_MORE ? UNTOLD_SO_FAR : TD_TRACE_EVENTS;
  }
  return UNTOLD;
}

static int probe_object(td_json_reader *reader, bool is_last) {
  for (;;) {
    td_json_token token = td_json_next(reader);
    if (token < TD_JSON_OBJECT) return token == TD_JSON_MORE ? UNTOLD_SO_FAR : UNTOLD;
    /* The samples of Trace Event JSON are objects. */
    bool is_v8_list = token == TD_JSON_ARRAY && td_is_listed(" samples timestamps ", reader->key) &&
                      td_json_is_digit(*td_json_skip_space(reader->place.at));
    int finding = probe_member(reader, token);
    if (finding == UNTOLD_SO_FAR && is_last && is_v8_list) return TD_V8_PROFILE;
    if (finding != UNTOLD) return finding;
  }
}

static td_bytes text_of(const td_head *head) {
  td_bytes text = head->bytes;
  td_encoding encoding = td_detect_encoding(text);
  td_bytes_advance(&text, encoding.mark_size);
  if (!encoding.is_utf16) return text;
  uint8_t *start = td_alloc(head->heap, text.size / 2 * 3 + TD_PADDING, 1);
  uint8_t *end = start;
  td_utf16_convert(&end, text, encoding.is_big_endian);
  return td_bytes_between(start, end);
}

static int probe(const td_head *head) {
  td_bytes text = text_of(head);
  const uint8_t *end = text.data + text.size;
  const uint8_t *first = td_json_skip_space(text.data);
  if (first == end) return head->is_whole ? NO_TRACE : UNTOLD_SO_FAR;
  if (*first != '{' && *first != '[') return NO_TRACE;
  const uint8_t *second = td_json_skip_separators(first + 1);
  if (second == end) return UNTOLD_SO_FAR;
  if (*first == '[') return *second == '{' || *second == ']' ? TD_TRACE_EVENTS : NO_TRACE;
  if (*second != '"' && *second != '}') return NO_TRACE;
  td_json_reader reader;
  td_json_reader_init(&reader, head->heap);
  reader.end = end;
  td_json_resume_object(&reader, second, false);
  return probe_object(&reader, head->is_last);
}

td_sniff td_json_sniff(const td_head *head, td_json_dialect dialect) {
  int finding = probe(head);
  if (finding < UNTOLD) return td_certain_if(finding == (int)dialect);
  if (finding == UNTOLD_SO_FAR && !head->is_last) return TD_SNIFF_NEED_MORE;
  return dialect == TD_TRACE_EVENTS || head->is_asked_for ? TD_SNIFF_POSSIBLE : TD_SNIFF_NO;
}
