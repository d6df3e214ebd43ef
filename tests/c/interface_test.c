/* What only C can get wrong. The conformance suite has the rest. */

#include "check.h"

static int32_t input[6] = {1, 2, 3, 4, 5, 6};
static int32_t output[8];

static upsweep_call valid_call(void) {
  static const int64_t six = 6;
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.in = (upsweep_array){.data = input, .type = UPSWEEP_INT32, .rank = 1, .shape = &six};
  call.out = call.in;
  call.out.data = output;
  return call;
}

static int is_refused(const upsweep_call* call, const char* words) {
  static const int32_t untouched[8];
  memset(output, 0, sizeof output);
  return upsweep_run(call) == UPSWEEP_INVALID_ARGUMENT &&
         strstr(upsweep_error_message(), words) != NULL && input[5] == 6 &&
         memcmp(output, untouched, sizeof output) == 0;
}

/* The statements spoil a valid call `c`. */
#define REFUSED(words, ...)        \
  do {                             \
    upsweep_call c = valid_call(); \
    __VA_ARGS__;                   \
    CHECK(is_refused(&c, words));  \
  } while (0)

static void test_bad_calls(void) {
  const double half = 0.5;
  CHECK(is_refused(NULL, "call is null"));
  REFUSED("algorithm is 14", c.algorithm = (upsweep_algorithm)14);
  REFUSED("algorithm is -1", c.algorithm = (upsweep_algorithm)-1);
  REFUSED("op is 1000", c.op = (upsweep_op)1000);
  REFUSED("lines is -5", c.lines = (upsweep_lines)-5);
  REFUSED("backend is 5", c.backend = (upsweep_backend)5);
  REFUSED("threads is -1", c.threads = -1);
  REFUSED("not for scans", c.lines = UPSWEEP_WHOLE);
  REFUSED("plain sum", c.algorithm = UPSWEEP_OFFSETS, c.op = UPSWEEP_MAXIMUM);
  REFUSED("no init", c.algorithm = UPSWEEP_ARGMAX, c.init = &half);
  REFUSED("gains is null", c.algorithm = UPSWEEP_RECURRENCE);
  REFUSED("no gains", c.gains = &c.in);
  REFUSED("floating-point", c.algorithm = UPSWEEP_RECURRENCE, c.gains = &c.in);
  REFUSED("no op", c.algorithm = UPSWEEP_RECURRENCE, c.gains = &c.in, c.op = UPSWEEP_MAXIMUM);
}

static void test_bad_types(void) {
  const double half = 0.5;
  const int64_t large = INT64_MAX;
  REFUSED("in has type 0", c.in.type = UPSWEEP_NO_TYPE);
  REFUSED("out has type 19", c.out.type = (upsweep_type)19);
  REFUSED("init has type 0", c.init = &half);
  REFUSED("accumulator has type -1", c.accumulator = (upsweep_type)-1);
  REFUSED("16-bit", c.accumulator = UPSWEEP_BFLOAT16);
  REFUSED("float32 accumulator would be truncated into int32", c.in.type = UPSWEEP_FLOAT16);
  REFUSED("truncated", c.init = &half, c.init_type = UPSWEEP_FLOAT64);
  REFUSED("integer accumulator", c.op = UPSWEEP_BIT_OR, c.out.type = UPSWEEP_FLOAT32);
  REFUSED("uint32 does not hold int32", c.op = UPSWEEP_MINIMUM, c.out.type = UPSWEEP_UINT32);
  REFUSED("cannot hold", c.op = UPSWEEP_MAXIMUM, c.accumulator = UPSWEEP_INT32, c.init = &large,
          c.init_type = UPSWEEP_INT64);
  REFUSED("cannot hold", c.op = UPSWEEP_MAXIMUM, c.accumulator = UPSWEEP_INT32, c.init = &half,
          c.init_type = UPSWEEP_FLOAT64);
  REFUSED("indices are integers", c.algorithm = UPSWEEP_ARGMIN, c.out.type = UPSWEEP_FLOAT32);
  REFUSED("stops at 127", c.algorithm = UPSWEEP_ARGMIN, c.out = LINE(output, UPSWEEP_INT8, 1),
          c.in.shape = (int64_t[]){129}, c.in.strides = (int64_t[]){0});
}

static void test_bad_arrays(void) {
  REFUSED("in: a null pointer", c.in.data = NULL);
  REFUSED("null shape", c.out.shape = NULL);
  REFUSED("rank 17", c.in.rank = 17);
  REFUSED("rank -1", c.in.rank = -1);
  REFUSED("0 dimensions", c.in.rank = c.out.rank = 0);
  REFUSED("out: the length of axis 0 is -6", c.out.shape = (int64_t[]){-6});
  REFUSED("overflows", c.in.strides = (int64_t[]){INT64_MIN});
  REFUSED("overflows", c.in.rank = 2, c.in.shape = (int64_t[]){INT64_MAX, 2});
  REFUSED("overflows", c.in.offset = INT64_MAX);
  REFUSED("not aligned for int32", c.out.data = (char*)output + 1);
  REFUSED("only opencl", c.in.in_buffer = 1);
  REFUSED("one element", c.algorithm = UPSWEEP_REDUCE, c.lines = UPSWEEP_WHOLE);
  REFUSED("overlaps in", c.in.data = output, c.in.offset = 1);
  REFUSED("overlaps in", c.algorithm = UPSWEEP_REDUCE, c.lines = UPSWEEP_WHOLE, c.in.data = output,
          c.out.rank = 0);
}

static void test_bad_segments(void) {
  int16_t offsets[] = {0, 4, 2, 6};
  const upsweep_array falling = LINE(offsets, UPSWEEP_INT16, 4);
  const upsweep_array whole = {.data = offsets,
                               .type = UPSWEEP_INT16,
                               .rank = 1,
                               .shape = (int64_t[]){2},
                               .strides = (int64_t[]){3}};
  REFUSED("marks has type 0", c.lines = UPSWEEP_BY_FLAGS);
  REFUSED("must not decrease", c.lines = UPSWEEP_BY_OFFSETS, c.marks = falling);
  REFUSED("from 0 to 4", c.lines = UPSWEEP_BY_OFFSETS, c.marks = LINE(offsets, UPSWEEP_INT16, 2));
  REFUSED("integers", c.lines = UPSWEEP_BY_OFFSETS, c.marks = LINE(offsets, UPSWEEP_FLOAT16, 2));
  REFUSED("one dimension", c.lines = UPSWEEP_BY_OFFSETS, c.marks = whole, c.marks.rank = 0);
  REFUSED("how many", c.algorithm = UPSWEEP_REDUCE, c.lines = UPSWEEP_BY_KEYS, c.marks = c.in);
  REFUSED("signed indices", c.algorithm = UPSWEEP_ARGMAX, c.lines = UPSWEEP_BY_OFFSETS,
          c.marks = whole, c.out = LINE(output, UPSWEEP_UINT32, 1));
}

static void test_several_axes(void) {
  float values[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const float hundred = 100;
  float sums[3];
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.algorithm = UPSWEEP_REDUCE;
  call.lines = UPSWEEP_ALONG_AXES;
  call.axis = 1 << 0 | 1 << 2;
  call.init = &hundred;
  call.init_type = UPSWEEP_FLOAT32;
  call.in = (upsweep_array){
      .data = values, .type = UPSWEEP_FLOAT32, .rank = 3, .shape = (int64_t[]){2, 3, 2}};
  call.out = LINE(sums, UPSWEEP_FLOAT32, 3);
  for (int backend = UPSWEEP_CPU; backend <= UPSWEEP_METAL; ++backend) {
    call.backend = (upsweep_backend)backend;
    if (!is_available(call.backend)) continue;
    memset(sums, 0, sizeof sums);
    CHECK(upsweep_run(&call) == UPSWEEP_OK && sums[0] == 114 && sums[1] == 122 && sums[2] == 130);
  }
  REFUSED("only for UPSWEEP_REDUCE", c.lines = UPSWEEP_ALONG_AXES);
  REFUSED("has rank 1", c.algorithm = UPSWEEP_REDUCE, c.lines = UPSWEEP_ALONG_AXES, c.axis = 2);
  REFUSED("has rank 1", c.algorithm = UPSWEEP_REDUCE, c.lines = UPSWEEP_ALONG_AXES, c.axis = -1);
  REFUSED("must have shape {6}", c.algorithm = UPSWEEP_REDUCE, c.lines = UPSWEEP_ALONG_AXES,
          c.out.shape = (int64_t[]){5});
}

static void test_swapped_bytes(void) {
  upsweep_call call = valid_call();
  call.in.byte_swapped = 1;
  CHECK(upsweep_run(&call) == UPSWEEP_OK && output[5] == 21 << 24);
  REFUSED("only in", c.out.byte_swapped = 1);
  REFUSED("only in", c.lines = UPSWEEP_BY_KEYS, c.marks = c.in, c.marks.byte_swapped = 1);
  REFUSED("only cpu", c.in.byte_swapped = 1, c.backend = UPSWEEP_SERIAL);
  REFUSED("not for offsets", c.in.byte_swapped = 1, c.algorithm = UPSWEEP_OFFSETS);
}

static void test_a_scanner_outlives_refusals(void) {
  const int32_t hundred = 100;
  upsweep_call call = valid_call();
  upsweep_scanner* const scanner = call.scanner = upsweep_scanner_create();
  REFUSED("must be equal", c.scanner = scanner, c.op = UPSWEEP_BIT_OR,
          c.out.shape = (int64_t[]){5});
  call.init = &hundred;
  call.init_type = UPSWEEP_INT32;
  CHECK(upsweep_run(&call) == UPSWEEP_OK && output[5] == 121);
  REFUSED("another operator", c.scanner = scanner, c.op = UPSWEEP_MAXIMUM);
  REFUSED("another operator", c.scanner = scanner, c.algorithm = UPSWEEP_ARGMAX, c.out.rank = 0);
  REFUSED("int64", c.scanner = scanner, c.accumulator = UPSWEEP_INT64);
  REFUSED("one dimension", c.scanner = scanner, c.in.rank = 2, c.in.shape = (int64_t[]){2, 3});
  REFUSED("no segments", c.scanner = scanner, c.lines = UPSWEEP_BY_KEYS, c.marks = c.in);
  call.backend = UPSWEEP_SERIAL;
  call.algorithm = UPSWEEP_EXCLUSIVE_SCAN;
  CHECK(upsweep_run(&call) == UPSWEEP_OK && output[0] == 121 && output[5] == 136);
  call.algorithm = UPSWEEP_REDUCE;
  call.in = LINE(NULL, UPSWEEP_INT32, 0);
  call.out.rank = 0;
  CHECK(upsweep_run(&call) == UPSWEEP_OK && output[0] == 142);
  upsweep_scanner_destroy(scanner);
  upsweep_scanner_destroy(NULL);
}

static void test_descriptions(void) {
  const char* text = NULL;
  CHECK(upsweep_version()[0] != 0);
  CHECK(upsweep_describe(UPSWEEP_CPU, &text) == UPSWEEP_OK && strstr(text, "thread") != NULL);
  CHECK(upsweep_describe(UPSWEEP_CPU, NULL) == UPSWEEP_INVALID_ARGUMENT);
  CHECK(upsweep_describe((upsweep_backend)-1, &text) == UPSWEEP_INVALID_ARGUMENT);
  for (int backend = UPSWEEP_GPU; backend <= UPSWEEP_METAL; ++backend) {
    upsweep_call call = valid_call();
    call.backend = (upsweep_backend)backend;
    if (!is_available(call.backend)) CHECK(upsweep_run(&call) == UPSWEEP_UNAVAILABLE);
  }
}

static void test_compaction(void) {
  const int64_t six = 6;
  uint8_t found = 0;
  float flags[6] = {0, 2, -0.0F, 0, 1, 1};
  const upsweep_array count = {.data = &found, .type = UPSWEEP_UINT8};
  const upsweep_array one_float = {.data = flags, .type = UPSWEEP_FLOAT32};
  const upsweep_array marks = {.data = flags, .type = UPSWEEP_FLOAT32, .rank = 1, .shape = &six};
  REFUSED("count is null", c.algorithm = UPSWEEP_UNIQUE);
  REFUSED("no count", c.count = &count);
  REFUSED("must hold integers", c.algorithm = UPSWEEP_UNIQUE, c.count = &one_float);
  REFUSED("uint32", c.algorithm = UPSWEEP_UNIQUE, c.count = &count, c.out.type = UPSWEEP_UINT32);
  REFUSED("no op", c.algorithm = UPSWEEP_UNIQUE, c.count = &count, c.op = UPSWEEP_MAXIMUM);
  REFUSED("no keys_out", c.algorithm = UPSWEEP_UNIQUE, c.count = &count, c.keys_out = &marks);
  REFUSED("forwards", c.algorithm = UPSWEEP_UNIQUE, c.count = &count, c.reverse = 1);
  REFUSED("marks", c.algorithm = UPSWEEP_SELECT, c.count = &count);
  REFUSED("float32", c.algorithm = UPSWEEP_RUN_LENGTHS, c.count = &count, c.keys_out = &marks);
  REFUSED("32 bits", c.algorithm = UPSWEEP_SELECT_INDICES, c.count = &count,
          c.out.type = UPSWEEP_INT16);
  REFUSED("for argmin", c.extremes = &one_float);
  REFUSED("equal", c.algorithm = UPSWEEP_ARGMAX, c.out.rank = 0, c.extremes = &one_float);

  upsweep_call call = valid_call();
  call.algorithm = UPSWEEP_SELECT_INDICES;
  call.in = marks;
  call.count = &count;
  CHECK(upsweep_run(&call) == UPSWEEP_OK && found == 3);
  CHECK(output[0] == 1 && output[1] == 4 && output[2] == 5 && output[3] == 0);
}

int main(void) {
  CHECK(upsweep_error_message()[0] == 0);
  test_bad_calls();
  test_bad_types();
  test_bad_arrays();
  test_bad_segments();
  test_several_axes();
  test_swapped_bytes();
  test_compaction();
  test_a_scanner_outlives_refusals();
  test_descriptions();
  return 0;
}
