/* Numbers as text, against libc. */
#include "base/decimal.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "c/check.h"
#include "c/random.h"

#define ROUNDS 100000

static uint8_t ours[TD_NUMBER_ROOM];
static char theirs[1200];

static void check_same(const uint8_t *end) {
  CHECK(td_bytes_equal(td_bytes_between(ours, end), td_bytes_of(theirs)));
}

static void check_integer(uint64_t value) {
  snprintf(theirs, sizeof theirs, "%" PRIu64, value);
  check_same(td_format_uint(ours, value));
  snprintf(theirs, sizeof theirs, "%" PRId64, (int64_t)value);
  check_same(td_format_int(ours, (int64_t)value));
  snprintf(theirs, sizeof theirs, "%0*" PRIx64, (int)(value % 17), value);
  check_same(td_format_hex(ours, value, (unsigned)(value % 17) + (value == 0)));

  bool is_negative = (int64_t)value < 0;
  uint64_t magnitude = is_negative ? 0 - value : value;
  int size = snprintf(theirs, sizeof theirs, "%s%" PRIu64 ".%03" PRIu64, is_negative ? "-" : "",
                      magnitude / 1000, magnitude % 1000);
  while (theirs[size - 1] == '0') size--;
  theirs[size - (theirs[size - 1] == '.')] = 0;
  check_same(td_format_micros(ours, (int64_t)value));
}

static void test_integers(void) {
  for (uint64_t power = 1, digits = 1; digits <= 20; power *= 10, digits++) {
    for (uint64_t near = power - 1; near <= power + 1; near++) {
      check_integer(near);
      check_integer(0 - near);
    }
  }
  check_integer((uint64_t)INT64_MIN);
  uint64_t state = 1;
  for (int i = 0; i < ROUNDS; i++) check_integer(next_random(&state) >> i % 64);
}

static uint64_t bits_of(double value) {
  return td_load_u64((const uint8_t *)&value);
}

static void check_parsing(const char *text) {
  CHECK(bits_of(td_parse_double(td_bytes_of(text))) == bits_of(strtod(text, NULL)));
}

static int significant_digits(const char *text) {
  int count = 0;
  for (int seen = 0; *text && *text != 'e'; text++) {
    seen += *text >= '0' && (seen > 0 || *text != '0');
    if (*text > '0') count = seen;
  }
  return count;
}

/* Returns whether a text with a digit less would do. */
static bool check_double(double value) {
  *td_format_double(ours, value) = 0;
  const char *text = (const char *)ours;
  char *end;
  CHECK(strtod(text, &end) == value && *end == 0);
  const char *digits = text + (*text == '-');
  CHECK(*digits >= '0' && *digits <= '9' && end[-1] != '.' && (*digits != '0' || digits[1] < '0'));
  check_parsing(text);
  int count = significant_digits(text);
  snprintf(theirs, sizeof theirs, "%.*e", count - 2, value);
  return count > 1 && strtod(theirs, NULL) == value;
}

static void test_formatting_doubles(void) {
  static const double edges[] = {0,      1,      0.1,    1e21,    1e22,    1e-7,
                                 0x1p53, 0x1p63, 0x1p64, DBL_MAX, DBL_MIN, DBL_TRUE_MIN};
  for (size_t i = 0; i < TD_COUNT(edges); i++) CHECK(!check_double(edges[i]) && !check_double(-edges[i]));
  for (int power = -1074; power < 1024; power++) check_double(ldexp(1, power));
  uint64_t state = 2;
  int too_long = 0;
  for (int i = 0; i < ROUNDS; i++) {
    uint64_t bits = next_random(&state);
    double value = i % 2 ? td_load_f64((const uint8_t *)&bits) : (double)(bits % 10000000) / 1000;
    if (isfinite(value)) too_long += check_double(value);
  }
  CHECK(too_long < ROUNDS / 200);
}

static void test_parsing(void) {
  static const char *const edges[] = {"-0",
                                      "0.000",
                                      "0e999999999999",
                                      "1e400",
                                      "-1e-400",
                                      "1E+22",
                                      "1e23",
                                      "9007199254740993",
                                      "2.4703282292062327e-324",
                                      "2.4703282292062328e-324",
                                      "1.7976931348623158e308",
                                      "1e-99999999999999999999"};
  for (size_t i = 0; i < TD_COUNT(edges); i++) check_parsing(edges[i]);
  uint64_t state = 3;
  for (int i = 0; i < ROUNDS; i++) {
    uint64_t whole = next_random(&state) >> i % 64;
    uint64_t fraction = next_random(&state) >> i % 61;
    int exponent = (int)(next_random(&state) % (i % 3 ? 50 : 700)) - (i % 3 ? 25 : 350);
    snprintf(theirs, sizeof theirs, "%" PRIu64 ".%0*" PRIu64 "e%d", whole, i % 9, fraction, exponent);
    check_parsing(theirs);
  }
  /* Halfway between two doubles, a digit far behind decides. */
  for (int zeros = 700; zeros < 1000; zeros++) {
    snprintf(theirs, sizeof theirs, "9007199254740993.%0*d", zeros, zeros % 2);
    check_parsing(theirs);
  }
}

int main(void) {
  test_integers();
  test_formatting_doubles();
  test_parsing();
  return 0;
}
