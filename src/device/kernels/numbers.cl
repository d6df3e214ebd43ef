// Number types, as core/half.hpp, core/numbers.hpp and core/scaled.hpp have them. Values are
// compared by their bits, which a device that flushes subnormals cannot change.

// By their bits, since a device may flush a half's subnormals, or round towards zero.
static float from_float16(ushort bits) {
  const uint size = bits & 0x7FFF;
  const uint wide = size < 0x400 ? as_uint((float)size * 0x1p-24f)
                                 : (size << 13) + ((size >= 0x7C00 ? 224U : 112U) << 23);
  return as_float(wide | (uint)(bits & 0x8000) << 16);
}

static ushort to_float16(float value) {
  const uint size = as_uint(value) & 0x7FFFFFFF;
  if (size > 0x7F800000) return 0x7E00;
  const uint kept = size >> 23 > 112 ? size - (112U << 23) : (size & 0x7FFFFF) | 0x800000;
  const uint shift = 126 - clamp(size >> 23, 101U, 113U);
  const uint nearest = (kept + (1U << (shift - 1)) - 1 + (kept >> shift & 1)) >> shift;
  return (as_uint(value) >> 16 & 0x8000) | min(nearest, 0x7C00U);
}

static float from_bfloat16(ushort bits) { return as_float((uint)bits << 16); }

static ushort to_bfloat16(float value) {
  const uint bits = as_uint(value);
  return (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

// The `odd` functions give the float whose last bit is set if anything was lost. Rounding that to
// 16 bits gives what rounding the value would.
static float odd_from_ulong(ulong value) {
  const int lost = value >> 32 != 0 ? 40 - (int)clz((uint)(value >> 32)) : max(8 - (int)clz((uint)value), 0);
  const ulong kept = value >> lost;
  return (float)(uint)(kept | (kept << lost != value ? 1 : 0)) * as_float((127 + lost) << 23);
}

static float odd_from_long(long value) {
  return value < 0 ? -odd_from_ulong(0 - (ulong)value) : odd_from_ulong(value);
}

// Times 2^64 and 2^-64, by way of integers where a device might flush a subnormal.
static float raised_float(float x) {
  const uint size = as_uint(x) & 0x7FFFFFFF;
  return size >> 23 != 0 ? x * 0x1p64f : copysign((float)size * 0x1p-85f, as_float(as_uint(x) | 0x3F800000));
}

static float lowered_float(float x) {
  if (!(fabs(x) < 0x1p-62f)) return x * 0x1p-64f;
  return as_float(convert_uint_rte(fabs(x) * 0x1p85f) | (as_uint(x) & 0x80000000));
}

// Beside 2^-100 or more, a subnormal is less than half of the last place.
static float sum_float(float a, float b) {
  return fabs(a) < 0x1p-100f && fabs(b) < 0x1p-100f ? lowered_float(raised_float(a) + raised_float(b)) : a + b;
}

// SIGNED and UNSIGNED are the integers as wide as REAL.
#define REAL_FUNCTIONS(REAL, SIGNED, UNSIGNED, FRACTION, BIAS)                                    \
  typedef struct { REAL re, im; } complex_##REAL;                                                 \
  typedef struct { REAL significand; long exponent; } scaled_##REAL;                              \
                                                                                                  \
  static SIGNED size_##REAL(REAL x) { return as_##UNSIGNED(x) << 1 >> 1; }                        \
  static bool nan_##REAL(REAL x) { return size_##REAL(x) > (SIGNED)(2 * BIAS + 1) << FRACTION; }  \
  /* With -0 below +0, and with the two tied. */                                                  \
  static SIGNED key_##REAL(REAL x) { return as_##SIGNED(x) < 0 ? ~size_##REAL(x) : size_##REAL(x); } \
  static SIGNED tie_##REAL(REAL x) { return as_##SIGNED(x) < 0 ? -size_##REAL(x) : size_##REAL(x); } \
                                                                                                  \
  static complex_##REAL make_complex_##REAL(REAL re, REAL im) {                                   \
    const complex_##REAL z = {re, im};                                                            \
    return z;                                                                                     \
  }                                                                                               \
                                                                                                  \
  static REAL two_to_##REAL(long exponent) { return as_##REAL((SIGNED)(exponent + BIAS) << FRACTION); } \
                                                                                                  \
  static scaled_##REAL split_##REAL(REAL x) {                                                     \
    const bool tiny = size_##REAL(x) >> FRACTION == 0;                                            \
    if (tiny) x = raised_##REAL(x);                                                               \
    const SIGNED field = size_##REAL(x) >> FRACTION;                                              \
    scaled_##REAL parts = {x, 0};                                                                 \
    if (field != 0 && field != 2 * BIAS + 1) {                                                    \
      parts.significand = as_##REAL(as_##SIGNED(x) ^ (field ^ (BIAS - 1)) << FRACTION);           \
      parts.exponent = field + 1 - BIAS - (tiny ? 64 : 0);                                        \
    }                                                                                             \
    return parts;                                                                                 \
  }                                                                                               \
                                                                                                  \
  /* The first half of the scaling is exact, so a subnormal result is rounded once. */            \
  static REAL unsplit_##REAL(scaled_##REAL x) {                                                   \
    const long exponent = clamp(x.exponent, (long)(-BIAS - FRACTION - 2), (long)(BIAS + 49));     \
    const REAL halfway = x.significand * two_to_##REAL(exponent / 2);                             \
    const long rest = exponent - exponent / 2;                                                    \
    return rest < -32 ? lowered_##REAL(halfway * two_to_##REAL(rest + 64)) : halfway * two_to_##REAL(rest); \
  }                                                                                               \
                                                                                                  \
  static scaled_##REAL times_##REAL(scaled_##REAL a, scaled_##REAL b) {                           \
    scaled_##REAL product = split_##REAL(a.significand * b.significand);                          \
    product.exponent += a.exponent + b.exponent;                                                  \
    return product;                                                                               \
  }

REAL_FUNCTIONS(float, int, uint, 23, 127)

// A subnormal product is rounded in integers, once.
static float product_float(float a, float b) {
  const scaled_float x = split_float(a), y = split_float(b);
  const scaled_float rounded = {x.significand * y.significand, x.exponent + y.exponent};
  const ulong exact = (ulong)(as_uint(x.significand) & 0x7FFFFF | 0x800000) * (as_uint(y.significand) & 0x7FFFFF | 0x800000);
  const int shift = (int)clamp(-101L - rounded.exponent, 1L, 63L);
  const int size = size_float(rounded.significand);
  if (size == 0 || size >= 0x7F800000 || exact >> shift >= 0x800000) return unsplit_float(rounded);
  const ulong nearest = (exact + (1UL << (shift - 1)) - 1 + (exact >> shift & 1)) >> shift;
  return as_float((uint)nearest | (as_uint(rounded.significand) & 0x80000000));
}

#ifdef HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

static double raised_double(double x) { return x * 0x1p64; }
static double lowered_double(double x) { return x * 0x1p-64; }

REAL_FUNCTIONS(double, long, ulong, 52, 1023)

// A cast would lose subnormal floats where they are flushed.
static double widen_float(float x) {
  const double tiny = size_float(x) * 0x1p-149;
  return size_float(x) >> 23 != 0 ? (double)x : as_int(x) < 0 ? -tiny : tiny;
}

static float narrow_double(double x) {
  if (!(fabs(x) < 0x1p-126)) return (float)x;
  return as_float(convert_uint_rte(fabs(x) * 0x1p149) | (as_long(x) < 0 ? 0x80000000 : 0));
}

static float odd_from_double(double value) {
  const float nearest = narrow_double(value);
  if (nan_double(value) || widen_float(nearest) == value) return nearest;
  return as_float((as_uint(nearest) - (fabs(widen_float(nearest)) > fabs(value) ? 1 : 0)) | 1);
}
#endif
