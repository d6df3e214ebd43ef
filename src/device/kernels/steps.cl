// The recurrence's arithmetic, as in core/steps.hpp.

// Only a product that may have been flushed takes the long way.
static float unflushed_product(float a, float b) {
  const float product = a * b;
  if (nan_float(product)) return product_float(a, b);
  if (size_float(a) == 0 || size_float(b) == 0) return as_float((as_uint(a) ^ as_uint(b)) & 0x80000000);
  return size_float(product) >= 0x01000000 ? product : product_float(a, b);
}

#define PLAIN_SUM(a, b) ((a) + (b))
#define PLAIN_PRODUCT(a, b) ((a) * (b))

#define STEP_FUNCTIONS(REAL, INFINITE_BITS, SUM, PRODUCT)                                          \
  typedef struct { REAL gain, value; } affine;                                                     \
                                                                                                   \
  static REAL amplified(REAL gain, REAL x) {                                                       \
    return size_##REAL(gain) == INFINITE_BITS && size_##REAL(x) == 0 ? (REAL)0 : PRODUCT(gain, x); \
  }                                                                                                \
                                                                                                   \
  static affine compose_steps(affine first, affine then) {                                         \
    const bool overflowed = size_##REAL(first.gain) == INFINITE_BITS;                              \
    const affine both = {amplified(overflowed ? first.gain : then.gain, overflowed ? then.gain : first.gain), \
                         SUM(amplified(then.gain, first.value), then.value)};                      \
    return both;                                                                                   \
  }
