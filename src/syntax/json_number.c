#include "syntax/json_number.h"

#include "base/decimal.h"

/* Further than any number's digits reach, since a number fits in a record. */
#define MAX_EXPONENT 1000000000

static int64_t read_exponent(const uint8_t *at, const uint8_t *end) {
  int64_t exponent = 0;
  bool is_negative = false;
  for (; at < end; at++) {
    is_negative |= *at == '-';
    if (td_json_is_digit(*at)) exponent = TD_MIN(exponent * 10 + (*at - '0'), MAX_EXPONENT);
  }
  return is_negative ? -exponent : exponent;
}

/* Sticks at TD_MAX_TIME + 1. */
static int64_t append_digit(int64_t value, int digit) {
  return value > TD_MAX_TIME / 10 ? TD_MAX_TIME + 1 : value * 10 + digit;
}

bool td_json_scale(td_bytes number, int power, int64_t *scaled) {
  bool is_negative = number.data[0] == '-';
  const uint8_t *start = number.data + is_negative;
  const uint8_t *end = number.data + number.size;
  const uint8_t *point = start;
  while (point < end && td_json_is_digit(*point)) point++;
  const uint8_t *digits_end = point;
  while (digits_end < end && (*digits_end | 0x20) != 'e') digits_end++;

  /* How many more digits are whole. The one behind them rounds. */
  int64_t wanted = (point - start) + power + read_exponent(digits_end, end);
  int64_t value = 0;
  for (const uint8_t *at = start; at < digits_end && wanted >= 0; at++) {
    if (at == point) continue;
    value = wanted-- > 0 ? append_digit(value, *at - '0') : value + (*at >= '5');
  }
  for (; wanted > 0 && value != 0 && value <= TD_MAX_TIME; wanted--) value = append_digit(value, 0);
  *scaled = TD_MIN(value, TD_MAX_TIME) * (is_negative ? -1 : 1);
  return value <= TD_MAX_TIME;
}

bool td_json_is_numeric(const td_json_reader *reader, td_json_token token) {
  if (token != TD_JSON_STRING) return token == TD_JSON_NUMBER;
  const uint8_t *end = reader->value_at + 1;
  return td_json_skip_number(&end) && *end == '"';
}

double td_json_real(td_bytes number) {
  double value = 0;
  return td_quick_real(number.data, &value) == number.data + number.size ? value : td_parse_double(number);
}
