#include "formats/json/event.h"

#include "syntax/json_args.h"
#include "syntax/json_number.h"

/* In the order that `slot_of` gives them. */
typedef enum member { ARGS, PH, TID, CAT, DUR, NAME, TS, PID, OTHER } member;

/* Each key with its closing quote. */
static const struct {
  uint8_t text[7];
  uint8_t size;
} keys[] = {{"args\"", 5}, {"ph\"", 3},   {"tid\"", 4}, {"cat\"", 4},
            {"dur\"", 4},  {"name\"", 5}, {"ts\"", 3},  {"pid\"", 4}};

/* The only member whose key can start with these two bytes. */
TD_INLINE member slot_of(const uint8_t *key) {
  return (member)(td_load_u16(key) * 111U >> 7 & 7);
}

static member member_of(td_bytes key) {
  if (key.size < 2) return OTHER;
  member slot = slot_of(key.data);
  return td_bytes_equal(key, (td_bytes){keys[slot].text, keys[slot].size - 1U}) ? slot : OTHER;
}

TD_INLINE bool is_phase(uint8_t byte) {
  return byte > ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

/* Steps over the key of `slot` and its colon, or returns NULL. With `slot` a constant, the next position
 * does not have to wait for a table. */
TD_INLINE const uint8_t *quick_key(const uint8_t *at, member slot) {
  if (td_low_bits(td_load_u64(at) ^ td_load_u64((const uint8_t *)&keys[slot]), 8U * keys[slot].size))
    return NULL;
  at += keys[slot].size;
  if (TD_UNLIKELY(*at != ':')) at = td_json_skip_space(at);
  return *at == ':' ? td_json_skip_space(at + 1) : NULL;
}

TD_INLINE const uint8_t *quick_phase(const uint8_t *at, td_json_record *record) {
  if (!at || at[0] != '"' || at[2] != '"' || !is_phase(at[1])) return NULL;
  record->ph = at[1];
  record->has_phase = true;
  return at + 3;
}

TD_INLINE const uint8_t *quick_string(td_sink *sink, const uint8_t *at, td_string *string) {
  td_bytes text;
  at = td_quick_string(at, &text);
  if (at) *string = td_intern_inline(&sink->tables.strings, text);
  return at;
}

TD_INLINE const uint8_t *quick_id(const uint8_t *at, td_id *id) {
  if (!at) return NULL;
  *id = td_number_id(0);
  return td_quick_natural(at, &id->number);
}

TD_INLINE const uint8_t *quick_time(const uint8_t *at, int64_t *ns, uint8_t *flags, uint8_t absent) {
  if (!at) return NULL;
  *flags &= (uint8_t)~absent;
  return td_quick_micros(at, ns);
}

/* Nearly all members are a column's, with a value in its plainest form. This reads such a one without the
 * tokenizer, and returns its end, or NULL. Unless the member does end there, `read_member` has to redo it. */
TD_INLINE const uint8_t *quick_member(td_sink *sink, const uint8_t *at, td_json_record *record) {
  if (*at++ != '"') return NULL;
  switch (slot_of(at)) {
    case PH:
      return quick_phase(quick_key(at, PH), record);
    case NAME:
      return quick_string(sink, quick_key(at, NAME), &record->name);
    case CAT:
      return quick_string(sink, quick_key(at, CAT), &record->cat);
    case PID:
      return quick_id(quick_key(at, PID), &record->pid);
    case TID:
      return quick_id(quick_key(at, TID), &record->tid);
    case TS:
      return quick_time(quick_key(at, TS), &record->ts, &record->flags, TD_ROW_NO_TS);
    case DUR:
      return quick_time(quick_key(at, DUR), &record->dur, &record->flags, TD_ROW_NO_DUR);
    default:
      return NULL;
  }
}

/* Each take_ function sets a column from the last token. If that does not fit, the column is left absent. */

static bool take_string(td_json_source *source, td_json_token token, td_string *string) {
  *string = token == TD_JSON_STRING ? td_sink_string(source->sink, source->reader.text) : 0;
  return *string != 0;
}

bool td_json_take_id(td_json_source *source, td_json_token token, td_id *id) {
  td_bytes text = source->reader.text;
  *id = TD_NO_ID;
  if (token == TD_JSON_NUMBER) {
    size_t size = text.data[0] == '-';
    while (size < text.size && td_json_is_digit(text.data[size])) size++;
    /* Tools that hold every number as a float write 7.0. */
    if (size != text.size &&
        !td_bytes_equal((td_bytes){text.data + size, text.size - size}, TD_LITERAL(".0")))
      return false;
    text.size = size;
    int64_t number;
    if (td_json_to_int(text, &number)) *id = td_number_id(number);
  } else if (token != TD_JSON_STRING) {
    return false;
  }
  if (!id->present) *id = td_text_id(td_sink_string(source->sink, text));
  return true;
}

static bool take_time(const td_json_reader *reader, td_json_token token, td_json_record *record,
                      bool is_dur) {
  int64_t *ns = is_dur ? &record->dur : &record->ts;
  uint8_t absent = is_dur ? TD_ROW_NO_DUR : TD_ROW_NO_TS;
  *ns = 0;
  record->flags |= absent;
  if (!td_json_is_numeric(reader, token)) {
    if (token == TD_JSON_STRING) record->odd_time = reader->value_at;
    return false;
  }
  if (!td_json_scale(reader->text, TD_MICROS, ns)) {
    record->odd_time = reader->value_at;
    record->is_time_clamped = true;
  }
  record->flags &= (uint8_t)~absent;
  return true;
}

static bool take_column(td_json_source *source, td_json_token token, member slot, td_json_record *record) {
  td_bytes text = source->reader.text;
  switch (slot) {
    case PH:
      record->has_phase = true;
      record->ph = token == TD_JSON_STRING && text.size == 1 && is_phase(text.data[0]) ? text.data[0] : 0;
      return record->ph != 0;
    case NAME:
    case CAT:
      return take_string(source, token, slot == NAME ? &record->name : &record->cat);
    case PID:
    case TID:
      return td_json_take_id(source, token, slot == PID ? &record->pid : &record->tid);
    case TS:
    case DUR:
      return take_time(&source->reader, token, record, slot == DUR);
    default:
      return false;
  }
}

td_json_token td_json_read_args(td_json_source *source, td_json_token token, uint8_t *flags) {
  td_buffer *args = td_sink_args(source->sink);
  if (token != TD_JSON_OBJECT) return td_args_json_value(args, TD_FIELD("args"), &source->reader, token);
  size_t size_before = args->size;
  token = td_args_json_contents(args, &source->reader);
  if (args->size == size_before) *flags |= TD_ROW_EMPTY_ARGS;
  return token;
}

/* Whether a column's key and its colon start at a quote. */
static bool is_at_key(const uint8_t *quote) {
  const uint8_t *key = quote + 1;
  const uint8_t *end = td_json_skip_plain(key);
  return *quote == '"' && *end == '"' && member_of(td_bytes_between(key, end)) != OTHER &&
         *td_json_skip_space(end + 1) == ':';
}

/* Whether it takes more text to tell if a key starts at a quote. */
static bool may_be_key(const td_json_reader *reader, const uint8_t *quote) {
  if (*quote != '"') return quote == reader->end;
  const uint8_t *end = td_json_skip_plain(quote + 1);
  if (*end != '"') return end == reader->end && end - quote <= (ptrdiff_t)sizeof "name";
  return td_json_skip_space(end + 1) == reader->end;
}

/* PyTorch does not escape the quotes in a name. Such a name ends, on its line, where another column or the
 * end of the event follows. If it has a column's key in it, it may be a cut event and the start of the next,
 * so it is not guessed at. Returns TD_JSON_STRING, with the reader behind the name as it was written or as it
 * is mended. */
static td_json_token mend_name(td_json_source *source, td_json_record *record) {
  td_json_reader *reader = &source->reader;
  const uint8_t *start = reader->value_at + 1;
  size_t quotes = 0;
  ptrdiff_t braces = 0;
  for (const uint8_t *at = start; *at >= ' ' || at == reader->end; at++) {
    if (at == reader->end) return TD_JSON_MORE;
    braces += (*at == '{') - (*at == '}');
    if (*at != '"') continue;
    const uint8_t *next = td_json_skip_space(at + 1);
    bool ends_event = *next == '}' && braces == 0;
    const uint8_t *key = *next == ',' ? td_json_skip_space(next + 1) : NULL;
    if (next == reader->end || (!ends_event && may_be_key(reader, key ? key : at))) return TD_JSON_MORE;
    if (is_at_key(at)) break;
    if (ends_event || (key && is_at_key(key))) {
      if (quotes % 2 == 1 && braces != 0) break;
      record->name = td_sink_string(source->sink, td_bytes_between(start, at));
      record->has_bare_quotes = true;
      reader->place.at = at + 1;
      break;
    }
    quotes++;
  }
  return TD_JSON_STRING;
}

/* Reads any member, or the end of the object. */
static TD_NOINLINE td_json_token read_member(td_json_source *source, td_json_record *record) {
  td_json_reader *reader = &source->reader;
  td_json_token token = td_json_next(reader);
  if (token < TD_JSON_OBJECT) return token;
  member slot = member_of(reader->key);
  if (slot == ARGS) return td_json_read_args(source, token, &record->flags);
  if (take_column(source, token, slot, record)) {
    uint8_t next = *td_json_skip_space(reader->place.at);
    return slot == NAME && next != ',' && next != '}' ? mend_name(source, record) : token;
  }
  if (token == TD_JSON_ARRAY && !record->has_phase && source->may_be_joined &&
      td_bytes_equal(reader->key, TD_LITERAL("traceEvents"))) {
    reader->place.depth = 0;
    return token;
  }
  td_key field = {reader->key, TD_TAG_KEYED | TD_TAG_FIELD};
  return td_args_json_value(td_sink_args(source->sink), field, reader, token);
}

td_json_token td_json_read_record(td_json_source *source, td_json_record *record) {
  td_json_reader *reader = &source->reader;
  *record = (td_json_record){.flags = TD_ROW_NO_TS | TD_ROW_NO_DUR};
  for (const uint8_t *at = reader->place.at;;) {
    const uint8_t *start = td_json_skip_space(at + 1);
    at = quick_member(source->sink, start, record);
    if (at) at = td_json_skip_space(at);
    if (at && *at == ',') continue;
    if (at && *at == '}') {
      reader->place = (td_json_place){.at = at + 1};
      return TD_JSON_OBJECT_END;
    }
    td_json_resume_object(reader, start, false);
    td_json_token token = read_member(source, record);
    if (td_json_is_fault(token) || reader->place.depth == 0) return token;
    at = td_json_skip_space(reader->place.at);
    if (*at != ',') return td_json_next(reader);
  }
}
