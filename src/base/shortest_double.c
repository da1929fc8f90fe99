/* td_format_double, by Florian Loitsch's Grisu2 method. The C library's printf emulates 128-bit floats in
 * WebAssembly, which makes it far too slow for a value in every event. */
#include "base/decimal.h"

/* significand * 2^exponent */
typedef struct wide_float {
  uint64_t significand;
  int exponent;
} wide_float;

enum { FIRST_POWER = -300, POWER_STEP = 8 };

/* The top 64 bits, rounded, of 10^-300, 10^-292 and so on up to 10^324. */
static const uint64_t POWERS_OF_TEN[] = {
    0xab70fe17c79ac6caU, 0xff77b1fcbebcdc4fU, 0xbe5691ef416bd60cU, 0x8dd01fad907ffc3cU, 0xd3515c2831559a83U,
    0x9d71ac8fada6c9b5U, 0xea9c227723ee8bcbU, 0xaecc49914078536dU, 0x823c12795db6ce57U, 0xc21094364dfb5637U,
    0x9096ea6f3848984fU, 0xd77485cb25823ac7U, 0xa086cfcd97bf97f4U, 0xef340a98172aace5U, 0xb23867fb2a35b28eU,
    0x84c8d4dfd2c63f3bU, 0xc5dd44271ad3cdbaU, 0x936b9fcebb25c996U, 0xdbac6c247d62a584U, 0xa3ab66580d5fdaf6U,
    0xf3e2f893dec3f126U, 0xb5b5ada8aaff80b8U, 0x87625f056c7c4a8bU, 0xc9bcff6034c13053U, 0x964e858c91ba2655U,
    0xdff9772470297ebdU, 0xa6dfbd9fb8e5b88fU, 0xf8a95fcf88747d94U, 0xb94470938fa89bcfU, 0x8a08f0f8bf0f156bU,
    0xcdb02555653131b6U, 0x993fe2c6d07b7facU, 0xe45c10c42a2b3b06U, 0xaa242499697392d3U, 0xfd87b5f28300ca0eU,
    0xbce5086492111aebU, 0x8cbccc096f5088ccU, 0xd1b71758e219652cU, 0x9c40000000000000U, 0xe8d4a51000000000U,
    0xad78ebc5ac620000U, 0x813f3978f8940984U, 0xc097ce7bc90715b3U, 0x8f7e32ce7bea5c70U, 0xd5d238a4abe98068U,
    0x9f4f2726179a2245U, 0xed63a231d4c4fb27U, 0xb0de65388cc8ada8U, 0x83c7088e1aab65dbU, 0xc45d1df942711d9aU,
    0x924d692ca61be758U, 0xda01ee641a708deaU, 0xa26da3999aef774aU, 0xf209787bb47d6b85U, 0xb454e4a179dd1877U,
    0x865b86925b9bc5c2U, 0xc83553c5c8965d3dU, 0x952ab45cfa97a0b3U, 0xde469fbd99a05fe3U, 0xa59bc234db398c25U,
    0xf6c69a72a3989f5cU, 0xb7dcbf5354e9beceU, 0x88fcf317f22241e2U, 0xcc20ce9bd35c78a5U, 0x98165af37b2153dfU,
    0xe2a0b5dc971f303aU, 0xa8d9d1535ce3b396U, 0xfb9b7cd9a4a7443cU, 0xbb764c4ca7a44410U, 0x8bab8eefb6409c1aU,
    0xd01fef10a657842cU, 0x9b10a4e5e9913129U, 0xe7109bfba19c0c9dU, 0xac2820d9623bf429U, 0x80444b5e7aa7cf85U,
    0xbf21e44003acdd2dU, 0x8e679c2f5e44ff8fU, 0xd433179d9c8cb841U, 0x9e19db92b4e31ba9U};

/* The top half of the product, rounded. */
static uint64_t multiply_high(uint64_t a, uint64_t b) {
  uint64_t a_low = (uint32_t)a;
  uint64_t b_low = (uint32_t)b;
  uint64_t left = (a >> 32) * b_low;
  uint64_t right = a_low * (b >> 32);
  uint64_t middle = (a_low * b_low >> 32) + (uint32_t)left + (uint32_t)right + (UINT64_C(1) << 31);
  return (a >> 32) * (b >> 32) + (left >> 32) + (right >> 32) + (middle >> 32);
}

static int floor_divide(int dividend, int divisor) {
  return dividend / divisor - (dividend % divisor < 0);
}

/* A power of ten that moves the binary point of a product to between its bits 32 and 60. */
static wide_float choose_power(int binary_exponent, int *decimal_exponent) {
  int least = -floor_divide((binary_exponent + 61) * 78913, 1 << 18); /* 78913 / 2^18 is log10(2). */
  int index = (least - FIRST_POWER + POWER_STEP - 1) / POWER_STEP;
  *decimal_exponent = FIRST_POWER + index * POWER_STEP;
  int log2 = floor_divide(*decimal_exponent * 1741647, 1 << 19); /* 1741647 / 2^19 is log2(10). */
  return (wide_float){POWERS_OF_TEN[index], log2 - 63};
}

/* Finds the fewest digits within `width` below `high`, then steps them toward the value, which lies
 * `distance` below `high`. */
static uint64_t shortest_within(wide_float high, uint64_t width, uint64_t distance, int *exponent) {
  unsigned point = (unsigned)-high.exponent;
  uint64_t unit = UINT64_C(1) << point;
  uint64_t digits = high.significand >> point;
  uint64_t rest = high.significand & (unit - 1);
  if (rest <= width) {
    while (digits >= 10 && rest + digits % 10 * unit <= width) {
      rest += digits % 10 * unit;
      digits /= 10;
      unit *= 10;
      ++*exponent;
    }
  }
  while (rest > width) {
    digits = digits * 10 + (rest * 10 >> point);
    rest = rest * 10 & (unit - 1);
    width *= 10;
    distance *= 10;
    --*exponent;
  }
  while (rest < distance && width - rest >= unit &&
         (rest + unit < distance || distance - rest > rest + unit - distance)) {
    digits--;
    rest += unit;
  }
  return digits;
}

/* The magnitude in `bits`, which is not 0, as digits * 10^exponent. */
static uint64_t to_decimal(uint64_t bits, int *exponent) {
  uint64_t fraction = td_low_bits(bits, 52);
  int biased = (int)(bits >> 52 & 0x7ff);
  uint64_t significand = biased ? fraction | UINT64_C(1) << 52 : fraction;

  /* In quarters of the last bit: the value and the midpoints to its two neighbours. */
  unsigned shift = 63 - td_highest_bit(4 * significand + 2);
  uint64_t value = 4 * significand << shift;
  uint64_t high = (4 * significand + 2) << shift;
  uint64_t low = (4 * significand - (fraction == 0 && biased > 1 ? 1 : 2)) << shift;
  int binary_exponent = TD_MAX(biased, 1) - 1075 - 2 - (int)shift;

  wide_float power = choose_power(binary_exponent, exponent);
  *exponent = -*exponent;
  /* A product can be off by one, so the bounds move inward by that much. */
  high = multiply_high(high, power.significand) - 1;
  low = multiply_high(low, power.significand) + 1;
  value = multiply_high(value, power.significand);
  wide_float top = {high, binary_exponent + power.exponent + 64};
  return shortest_within(top, high - low, high - value, exponent);
}

uint8_t *td_format_double(uint8_t *to, double value) {
  if (value > -1e15 && value < 1e15 && value == (double)(int64_t)value)
    return td_format_int(to, (int64_t)value);
  if (value < 0) *to++ = '-';
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  int exponent;
  uint8_t text[TD_NUMBER_ROOM];
  td_bytes digits = td_bytes_between(text, td_format_uint(text, to_decimal(bits, &exponent)));

  int before_point = (int)digits.size + exponent;
  if (exponent >= 0 || before_point < -5) {
    to = td_copy(to, digits);
    if (exponent == 0) return to;
    *to++ = 'e';
    return td_format_int(to, exponent);
  }
  if (before_point <= 0)
    return td_copy(td_copy(to, (td_bytes){(const uint8_t *)"0.00000", (size_t)(2 - before_point)}), digits);
  to = td_copy(to, (td_bytes){digits.data, (size_t)before_point});
  *to++ = '.';
  td_bytes_advance(&digits, (size_t)before_point);
  return td_copy(to, digits);
}
