/* The contract in plain C, sharing nothing with the library. */
#ifndef UPSWEEP_TESTS_REFERENCE_H
#define UPSWEEP_TESTS_REFERENCE_H

#include <math.h>

#include "check.h"

/* An integer is in `bits`, sign-extended, and any other number in `real`. */
typedef struct number {
  upsweep_type type;
  uint64_t bits;
  double real;
} number;

static inline int width_of(upsweep_type type) {
  static const int widths[] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 2, 2, 8, 0, 8, 16};
  return widths[type];
}
static inline int is_real(upsweep_type type) { return type >= UPSWEEP_FLOAT32; }
static inline int is_signed(upsweep_type type) { return is_real(type) || type % 2 == 0; }
static inline upsweep_type promoted(upsweep_type type) {
  return type > UPSWEEP_FLOAT64 ? UPSWEEP_FLOAT32 : type;
}
static inline int digits_of(upsweep_type type) {
  return type == UPSWEEP_BOOL ? 1 : 8 * width_of(type) - is_signed(type);
}
static inline uint64_t greatest(upsweep_type type) { return UINT64_MAX >> (64 - digits_of(type)); }

static inline upsweep_type wider(upsweep_type preferred, upsweep_type other) {
  const upsweep_type a = promoted(preferred);
  const upsweep_type b = promoted(other);
  if (is_real(a) != is_real(b)) return is_real(a) ? a : b;
  return width_of(b) > width_of(a) || a == UPSWEEP_BOOL ? b : a;
}

static inline number integer_as(upsweep_type type, uint64_t bits) {
  const uint64_t mask = UINT64_MAX >> (64 - 8 * width_of(type));
  if (type == UPSWEEP_BOOL) return (number){type, bits != 0, 0};
  bits &= mask;
  return (number){type, is_signed(type) && bits > greatest(type) ? bits | ~mask : bits, 0};
}

static inline double rounded(double x, int digits, int least_exponent, double largest) {
  int exponent = 0;
  if (!isfinite(x)) return x;
  frexp(x, &exponent);
  if (exponent < least_exponent) exponent = least_exponent;
  x = ldexp(nearbyint(ldexp(x, digits - exponent)), exponent - digits);
  return fabs(x) > largest ? copysign(INFINITY, x) : x;
}

static inline number real_as(upsweep_type type, double x) {
  if (type == UPSWEEP_BOOL) return integer_as(type, x != 0);
  if (type == UPSWEEP_FLOAT32) x = (float)x;
  if (type == UPSWEEP_FLOAT16) x = rounded(x, 11, -13, 65504);
  if (type == UPSWEEP_BFLOAT16) x = rounded(x, 8, -125, 0x1.FEp127);
  if (is_real(type)) return (number){type, 0, x};
  if (isnan(x) || (x < 0 && !is_signed(type))) return integer_as(type, 0);
  if (fabs(x) >= ldexp(1, digits_of(type)))
    return integer_as(type, x < 0 ? ~greatest(type) : greatest(type));
  return integer_as(type, x < 0 ? (uint64_t)(int64_t)x : (uint64_t)x);
}

static inline number as(upsweep_type type, number x) {
  if (is_real(x.type)) return real_as(type, x.real);
  if (!is_real(type)) return integer_as(type, x.bits);
  if (type == UPSWEEP_FLOAT32)
    return real_as(type, is_signed(x.type) ? (float)(int64_t)x.bits : (float)x.bits);
  return real_as(type, is_signed(x.type) ? (double)(int64_t)x.bits : (double)x.bits);
}

static inline uint16_t float16_bits(double x) {
  const double size = fabs(x);
  const int exponent = size < 0x1p-14 || !isfinite(x) ? -14 : ilogb(size);
  const int magnitude = isnan(x)   ? 0x7E00
                        : isinf(x) ? 0x7C00
                                   : (exponent + 14) * 1024 + (int)ldexp(size, 10 - exponent);
  return (uint16_t)(magnitude + (signbit(x) ? 0x8000 : 0));
}

/* The machine is taken to be little-endian. */
static inline void store(void* place, number x) {
  const float single = (float)x.real;
  uint64_t bits = x.bits;
  if (x.type == UPSWEEP_FLOAT64) memcpy(&bits, &x.real, sizeof x.real);
  if (x.type == UPSWEEP_FLOAT32 || x.type == UPSWEEP_BFLOAT16)
    memcpy(&bits, &single, sizeof single);
  if (x.type == UPSWEEP_BFLOAT16) bits >>= 16;
  if (x.type == UPSWEEP_FLOAT16) bits = float16_bits(x.real);
  memcpy(place, &bits, (size_t)width_of(x.type));
}

static inline int is_stored_nan(const void* place, upsweep_type type) {
  static const uint64_t infinities[] = {0x7F800000, 0x7FF0000000000000, 0x7C00, 0x7F80};
  uint64_t bits = 0;
  memcpy(&bits, place, (size_t)width_of(type));
  return is_real(type) && (bits & greatest(type)) > infinities[type - UPSWEEP_FLOAT32];
}

static inline int is_less(number a, number b) {
  if (is_real(a.type)) return a.real < b.real;
  return is_signed(a.type) ? (int64_t)a.bits < (int64_t)b.bits : a.bits < b.bits;
}

static inline number combined(upsweep_op op, number a, number b) {
  if (op == UPSWEEP_MINIMUM || op == UPSWEEP_MAXIMUM) {
    if (isnan(a.real) || isnan(b.real)) return isnan(a.real) ? a : b;
    const int a_is_lower = is_less(a, b) || (!is_less(b, a) && signbit(a.real));
    return a_is_lower == (op == UPSWEEP_MINIMUM) ? a : b;
  }
  if (is_real(a.type))
    return real_as(a.type, op == UPSWEEP_PLUS ? a.real + b.real : a.real * b.real);
  const uint64_t results[] = {a.bits + b.bits, a.bits * b.bits, 0, 0, a.bits & b.bits,
                              a.bits | b.bits, a.bits ^ b.bits};
  return integer_as(a.type, results[op]);
}

static inline number identity(upsweep_op op, upsweep_type type) {
  if (op == UPSWEEP_MINIMUM) return real_as(type, INFINITY);
  if (op == UPSWEEP_MAXIMUM) return real_as(type, is_signed(type) ? -INFINITY : 0);
  if (op == UPSWEEP_BIT_AND) return integer_as(type, UINT64_MAX);
  return real_as(type, op == UPSWEEP_MULTIPLIES);
}

/* docs/order.md, from the smallest blocks up. */
static inline void scan_in_order(upsweep_op op, number* x, int64_t n) {
  for (int64_t block = 1; block < n; block *= 32) {
    for (int64_t i = block; i < n; ++i) {
      if (i / block % 32 != 0) x[i] = combined(op, x[i / block * block - 1], x[i]);
    }
  }
}

static inline int64_t index_of_extreme(upsweep_algorithm search, const number* x, int64_t n) {
  int64_t best = n > 0 ? 0 : -1;
  for (int64_t i = 1; i < n && !isnan(x[best].real); ++i) {
    if (isnan(x[i].real) ||
        (search == UPSWEEP_ARGMIN ? is_less(x[i], x[best]) : is_less(x[best], x[i])))
      best = i;
  }
  return best;
}

#endif
