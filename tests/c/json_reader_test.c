#include "syntax/json_reader.h"

#include "c/check.h"
#include "model/args_json.h"
#include "syntax/json_args.h"

static const struct {
  const char *text;
  const char *written;
} accepted[] = {
    {"\xef\xbb\xbf { \"a\" :\r\n[ 1, -2, true, false, null, {}, [] ] }",
     "{\"a\":[1,-2,true,false,null,{},[]]}"},
    {"[0.10,1E+3,-0,-0.0,2e-400]", "[0.10,1E+3,-0,-0.0,2e-400]"},
    {"[9007199254740992,9007199254740993]", "[9007199254740992,\"9007199254740993\"]"},
    {"[NaN,Infinity,-Infinity,nan,-nan,inf,-inf]", "[null,null,null,null,null,null,null]"},
    {"{\"\":[1,],}", "{\"\":[1]}"},
    {"{\"\\u00e9\":\"\\ud83d\\ude00 \\/\\\\\\\"\\n\"}", "{\"\xc3\xa9\":\"\xf0\x9f\x98\x80 /\\\\\\\"\\n\"}"},
    {"\"\\ud83d\\u0041\\ude00 \xff \xe2\x82\"", "\"\xef\xbf\xbd\x41\xef\xbf\xbd \xef\xbf\xbd \xef\xbf\xbd\""},
    {"\"C:\\users\\x \x01\"", "\"C:\\\\users\\\\x \\u0001\""},
    {"12", "12"},
};

static const struct {
  const char *text;
  const char *cause;
  uint32_t line;
  uint32_t column;
} refused[] = {
    {"", "expected a value", 1, 1},
    {"{\n \"\xc3\xa9\" 1}", "expected ':'", 2, 6},
    {"[1 2]", "expected ',' or ']'", 1, 4},
    {"[1}", "expected ',' or ']'", 1, 3},
    {"[,1]", "expected a value", 1, 2},
    {"[1.]", "expected a digit", 1, 4},
    {"{a:1}", "expected a key in double quotes", 1, 2},
    {"[tru]", "expected a value", 1, 2},
    {"\"abc", "a string is not closed", 1, 5},
    {"{} {}", "expected the end of the text", 1, 4},
};

static td_arg read_one(td_heap *heap, const char *text, td_bytes *rest) {
  td_buffer args = {.heap = heap};
  td_json_error error;
  CHECK(td_args_json_text(&args, TD_NO_KEY, td_bytes_of(text), &error));
  td_arg arg;
  *rest = td_buffer_bytes(&args);
  CHECK(td_args_next(rest, &arg));
  return arg;
}

static void check_whole_texts(td_heap *heap) {
  for (size_t i = 0; i < TD_COUNT(accepted); i++) {
    td_bytes rest;
    td_arg arg = read_one(heap, accepted[i].text, &rest);
    td_buffer out = {.heap = heap};
    td_json_arg(&out, &rest, &arg);
    CHECK(td_bytes_equal(td_buffer_bytes(&out), td_bytes_of(accepted[i].written)));
  }
  for (size_t i = 0; i < TD_COUNT(refused); i++) {
    td_buffer args = {.heap = heap};
    td_json_error error;
    CHECK(!td_args_json_text(&args, TD_NO_KEY, td_bytes_of(refused[i].text), &error) && args.size == 0);
    CHECK(strcmp(error.cause, refused[i].cause) == 0);
    CHECK(error.line == refused[i].line && error.column == refused[i].column);
  }
}

static void check_integers(td_heap *heap) {
  td_bytes rest;
  CHECK(read_one(heap, "-9223372036854775808", &rest).integer == INT64_MIN);
  CHECK(read_one(heap, "18446744073709551615", &rest).natural == UINT64_MAX);
  CHECK(read_one(heap, "18446744073709551616", &rest).type == TD_ARG_TEXT);
  CHECK(read_one(heap, "-9223372036854775809", &rest).type == TD_ARG_TEXT);
}

/* Writes down every token, with the text growing by `step` bytes whenever the reader asks for more. */
static td_bytes transcribe(td_heap *heap, td_bytes text, size_t step) {
  uint8_t *window = td_alloc(heap, text.size + TD_PADDING, 1);
  td_buffer out = {.heap = heap};
  td_json_reader reader;
  td_json_reader_init(&reader, heap);
  reader.place.at = reader.end = window;
  for (;;) {
    td_json_token token = td_json_next_piece(&reader);
    if (token == TD_JSON_MORE) {
      size_t size = (size_t)(reader.end - window);
      if (size == text.size) return td_buffer_bytes(&out);
      reader.end = td_copy(window, (td_bytes){text.data, TD_MIN(size + step, text.size)});
      continue;
    }
    CHECK(!td_json_is_fault(token));
    td_buffer_add(&out, reader.key);
    if (token >= TD_JSON_STRING) td_buffer_add(&out, reader.text);
    if (token != TD_JSON_STRING_PIECE) td_buffer_add_byte(&out, (uint8_t)token);
  }
}

static void check_growing_texts(td_heap *heap) {
  for (size_t i = 1; i < TD_COUNT(accepted); i++) {
    td_bytes text = td_bytes_of(accepted[i].text);
    CHECK(td_bytes_equal(transcribe(heap, text, 1), transcribe(heap, text, text.size)));
  }
}

static void check_depth_limit(td_heap *heap) {
  td_buffer text = {.heap = heap};
  td_buffer args = {.heap = heap};
  for (int i = 0; i <= TD_JSON_MAX_DEPTH; i++) td_buffer_add_byte(&text, '[');
  td_json_error error;
  CHECK(!td_args_json_text(&args, TD_NO_KEY, td_buffer_bytes(&text), &error));
  CHECK(error.offset == TD_JSON_MAX_DEPTH && strstr(error.cause, "nested more than 2000"));
}

static void check_all(void *heap) {
  check_whole_texts(heap);
  check_integers(heap);
  check_growing_texts(heap);
  check_depth_limit(heap);
}

int main(void) {
  td_heap *heap = td_heap_new(NULL);
  CHECK(td_guard(heap, check_all, heap));
  td_heap_destroy(heap);
  return 0;
}
