/* What the seeded tests share: random numbers, arrays in any layout, and the loop over seeds. */
#ifndef UPSWEEP_TESTS_TRIALS_H
#define UPSWEEP_TESTS_TRIALS_H

#include "reference.h"

#ifdef DEVICE_MEMORY
#include "device_memory.h"
#endif

enum { unwritten = 0xA5 };

static uint64_t state;

static inline uint64_t random_bits(void) {
  uint64_t z = state += 0x9E3779B97F4A7C15U;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 27) * 0x94D049BB133111EBU;
  return z ^ z >> 31;
}
static inline int below(int64_t bound) { return (int)(random_bits() % (uint64_t)bound); }
static inline int one_in(int64_t odds) { return below(odds) == 0; }

typedef struct owned_array {
  upsweep_array array;
  int64_t shape[3];
  int64_t strides[3];
  size_t bytes;
} owned_array;

static inline int64_t count_of(const upsweep_array* array) {
  int64_t count = 1;
  for (int k = 0; k < array->rank; ++k) count *= array->shape[k];
  return count;
}

/* With axes in any order, gaps and reversals, between unwritten bytes. */
static inline void lay_out(owned_array* made, upsweep_type type, int rank, const int64_t* shape) {
  const int is_plain = one_in(2);
  const int innermost = is_plain || rank == 0 ? rank - 1 : below(rank);
  int64_t span = 1;
  int64_t offset = 1;
  for (int i = 0; i < rank; ++i) {
    const int k = (innermost + rank - i) % rank;
    const int64_t step = span * (!is_plain && one_in(4) ? 2 : 1);
    const int backwards = !is_plain && shape[k] > 0 && one_in(4);
    made->shape[k] = shape[k];
    made->strides[k] = backwards ? -step : step;
    if (backwards) offset += step * (shape[k] - 1);
    span = step * (shape[k] > 0 ? shape[k] : 1);
  }
  made->bytes = (size_t)((span + 2) * width_of(type));
  made->array = (upsweep_array){
      malloc(made->bytes), type, rank, made->shape, is_plain ? NULL : made->strides, offset, 0, 0};
  CHECK(made->array.data != NULL);
  memset(made->array.data, unwritten, made->bytes);
}

/* In bytes, of an element counted in row-major order. */
static inline int64_t place_of(const owned_array* of, int64_t index) {
  int64_t place = of->array.offset;
  for (int k = of->array.rank - 1; k >= 0; --k) {
    place += index % of->shape[k] * of->strides[k];
    index /= of->shape[k];
  }
  return place * width_of(of->array.type);
}

/* The arguments are BACKEND CASES [FIRST]. */
static inline int run_trials(int argc, char** argv, int (*passes)(upsweep_backend, int is_long)) {
  CHECK(argc == 3 || argc == 4);
  const upsweep_backend backend = backend_named(argv[1]);
  const long cases = strtol(argv[2], NULL, 10);
  const long first = argc == 4 ? strtol(argv[3], NULL, 10) : 0;
  CHECK(cases > 0);
  if (!is_available(backend)) {
    printf("skipped the C sweep on %s: %s\n", argv[1], upsweep_error_message());
    return skipped;
  }
  for (long seed = first; seed < first + cases; ++seed) {
    state = (uint64_t)seed << 32;
    /* As in conformance/console.hpp. NOLINTNEXTLINE(concurrency-mt-unsafe) */
    if (getenv("UPSWEEP_NAME_CASES") != NULL) {
      printf("  running seed %ld\n", seed);
      fflush(stdout);
    }
    if (!passes(backend, seed % 1000 == 999)) {
      fprintf(stderr, "to repeat: %s %s 1 %ld\n", argv[0], argv[1], seed);
      return 1;
    }
  }
  printf("%ld calls through C on %s passed\n", cases, argv[1]);
  return 0;
}

#endif
