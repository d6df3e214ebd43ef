/* gaps_test BACKEND CASES [FIRST]: seeded calls with missing values, masks, times and complex
 * numbers, each against serial. Python's tests hold serial to NumPy. */

#include "trials.h"

static int is_complex(upsweep_type type) { return type >= UPSWEEP_COMPLEX64; }

static upsweep_type part_of(upsweep_type type) {
  return !is_complex(type) ? type : type == UPSWEEP_COMPLEX64 ? UPSWEEP_FLOAT32 : UPSWEEP_FLOAT64;
}

static void store_lively(char* place, upsweep_type type, upsweep_op op, int is_missing) {
  static const double ties[] = {0.0, -0.0, INFINITY, -INFINITY};
  if (type == UPSWEEP_TIME64) {
    const int64_t time = is_missing ? INT64_MIN : one_in(9) ? INT64_MAX - below(3) : below(99) - 50;
    memcpy(place, &time, sizeof(time));
    return;
  }
  const upsweep_type part = part_of(type);
  const int gap = is_missing ? below(1 + is_complex(type)) : -1;
  for (int k = 0; k <= is_complex(type); ++k) {
    double x = op == UPSWEEP_MULTIPLIES ? (k == 0) + (below(200) - 100) / 9973.0
               : op == UPSWEEP_PLUS     ? below(2000) / 7.0 - 140
               : one_in(30)             ? ties[below(4)]
                                        : below(9) - 4;
    if (k == gap && is_real(part)) x = NAN;
    store(place + k * width_of(part), real_as(part, x));
  }
}

static void choose_call(upsweep_call* call, upsweep_type* in, upsweep_type* out) {
  static const upsweep_algorithm algorithms[] = {
      UPSWEEP_INCLUSIVE_SCAN, UPSWEEP_EXCLUSIVE_SCAN, UPSWEEP_FILL_FORWARD, UPSWEEP_REDUCE,
      UPSWEEP_REDUCE,         UPSWEEP_REDUCE,         UPSWEEP_ARGMIN,       UPSWEEP_ARGMAX};
  /* Metal takes those before double. */
  static const upsweep_type types[] = {UPSWEEP_INT8,      UPSWEEP_UINT64,  UPSWEEP_FLOAT16,
                                       UPSWEEP_FLOAT32,   UPSWEEP_FLOAT32, UPSWEEP_TIME64,
                                       UPSWEEP_COMPLEX64, UPSWEEP_FLOAT64, UPSWEEP_COMPLEX128};
  const int has_double = call->backend != UPSWEEP_METAL;
  call->algorithm = algorithms[below(8)];
  const int first = call->algorithm == UPSWEEP_REDUCE ? 0 : 2;
  *in = *out = types[first + below((has_double ? 9 : 7) - first)];
  call->skip_missing = !one_in(4);
  if (call->algorithm == UPSWEEP_ARGMIN || call->algorithm == UPSWEEP_ARGMAX) {
    *out = one_in(2) ? UPSWEEP_INT64 : UPSWEEP_INT32;
    return;
  }
  while (call->algorithm != UPSWEEP_FILL_FORWARD &&
         (call->op = (upsweep_op)below(4)) == UPSWEEP_MULTIPLIES && *in == UPSWEEP_TIME64)
    continue;
  if (!one_in(4)) return;
  if (*in == UPSWEEP_INT8) *out = UPSWEEP_INT64;
  if (*in == UPSWEEP_FLOAT16 || *in == UPSWEEP_FLOAT64) *out = UPSWEEP_FLOAT32;
  if (*in == UPSWEEP_FLOAT32) *out = has_double ? UPSWEEP_FLOAT64 : UPSWEEP_BFLOAT16;
  if (*in == UPSWEEP_COMPLEX128) *out = UPSWEEP_COMPLEX64;
}

/* Any NaN stands for any other. */
static int agree(const owned_array* out, const unsigned char* expected) {
  const upsweep_type part = part_of(out->array.type);
  unsigned char* const found = out->array.data;
  const size_t width = (size_t)width_of(part);
  for (size_t i = 0; i < out->bytes; i += width) {
    if (memcmp(found + i, expected + i, width) == 0) continue;
    if (part != UPSWEEP_TIME64 && is_real(part) && is_stored_nan(found + i, part) &&
        is_stored_nan(expected + i, part))
      continue;
    fprintf(stderr, "the output differs at byte %zu\n", i);
    return 0;
  }
  return 1;
}

/* As two pieces. A search's first is not empty. */
static void run_with_scanner(upsweep_call call, const owned_array* in, const owned_array* out,
                             int is_scan) {
  const int64_t length = in->shape[0];
  const int64_t cut = 1 + below(length);
  upsweep_array mask = call.mask != NULL ? *call.mask : call.in;
  if (call.mask != NULL) call.mask = &mask;
  call.scanner = upsweep_scanner_create();
  for (int piece = 0; piece < 2; ++piece) {
    const int64_t size = piece == 0 ? cut : length - cut;
    call.in.shape = mask.shape = &size;
    if (is_scan) call.out.shape = &size;
    CHECK(upsweep_run(&call) == UPSWEEP_OK);
    mask.offset = call.in.offset += cut * in->strides[0];
    if (is_scan) call.out.offset += cut * out->strides[0];
  }
  upsweep_scanner_destroy(call.scanner);
}

static int passes(upsweep_backend backend, int is_long) {
  upsweep_call call = UPSWEEP_CALL_INIT;
  upsweep_type in_type = UPSWEEP_NO_TYPE;
  upsweep_type out_type = UPSWEEP_NO_TYPE;
  call.backend = backend;
  choose_call(&call, &in_type, &out_type);
  const int is_reduction = call.algorithm == UPSWEEP_REDUCE;
  const int is_search = call.algorithm == UPSWEEP_ARGMIN || call.algorithm == UPSWEEP_ARGMAX;
  const int is_scan = !is_reduction && !is_search;

  const int rank = 1 + below(3);
  int64_t shape[3];
  int64_t room = is_long ? 600000 : one_in(6) ? 9000 : 300;
  for (int i = 0, k = below(rank); i < rank; ++i, k = (k + 1) % rank) {
    const int64_t most = i == rank - 1 || room < 20 ? room : 20;
    room /= shape[k] = most - below(is_long ? most / 4 + 1 : most);
  }
  owned_array in;
  lay_out(&in, in_type, rank, shape);
  const int64_t missing_odds = one_in(4) ? 1 + below(2) : one_in(2) ? 5 : count_of(&in.array);
  for (int64_t i = 0; i < count_of(&in.array); ++i)
    store_lively((char*)in.array.data + place_of(&in, i), in_type,
                 is_search ? UPSWEEP_MAXIMUM : call.op, one_in(missing_odds));
  call.in = in.array;
  char init[16];
  if (!is_search && one_in(3)) {
    store_lively(init, in_type, call.op, one_in(9));
    call.init = init, call.init_type = in_type;
  }

  const int axis = call.axis = below(rank);
  call.lines = one_in(4)               ? UPSWEEP_BY_OFFSETS
               : !is_scan && one_in(2) ? UPSWEEP_WHOLE
                                       : UPSWEEP_ALONG_AXIS;
  call.reverse = call.lines != UPSWEEP_WHOLE && one_in(4);
  enum { most_segments = 20 };
  int64_t offsets[most_segments + 1] = {0};
  const int segments = 1 + below(most_segments);
  for (int k = 1; k < segments; ++k)
    offsets[k] = offsets[k - 1] + below((shape[axis] - offsets[k - 1]) / 2 + 1);
  offsets[segments] = shape[axis];
  call.marks = LINE(offsets, UPSWEEP_INT64, segments + 1);
  /* With the input's strides, as devices need. */
  upsweep_array mask = in.array;
  const size_t mask_bytes = in.bytes / (size_t)width_of(in_type);
  unsigned char* const kept = mask.data = malloc(mask_bytes);
  CHECK(kept != NULL);
  mask.type = UPSWEEP_BOOL;
  for (size_t i = 0; i < mask_bytes; ++i) kept[i] = !one_in(3);
  if (is_reduction && call.lines != UPSWEEP_BY_OFFSETS && !one_in(3)) call.mask = &mask;

  int out_rank = rank;
  if (!is_scan && call.lines == UPSWEEP_BY_OFFSETS) {
    shape[axis] = segments;
  } else if (!is_scan) {
    out_rank = call.lines == UPSWEEP_WHOLE ? 0 : rank - 1;
    for (int k = axis; k + 1 < rank; ++k) shape[k] = shape[k + 1];
  }
  owned_array out;
  lay_out(&out, out_type, out_rank, shape);
  call.out = out.array;
  unsigned char* const expected = malloc(out.bytes);
  CHECK(expected != NULL);
  upsweep_call plainly = call;
  plainly.backend = UPSWEEP_SERIAL, plainly.out.data = memset(expected, unwritten, out.bytes);
  CHECK(upsweep_run(&plainly) == UPSWEEP_OK);

#ifdef DEVICE_MEMORY
  if (!one_in(3)) {
    call.in.data = copy_to_device(in.array.data, in.bytes);
    mask.data = copy_to_device(kept, mask_bytes);
  }
  if (!one_in(3)) call.out.data = copy_to_device(out.array.data, out.bytes);
#endif
  const int needs_host = is_complex(in_type) || call.mask != NULL;
  if (rank == 1 && call.lines != UPSWEEP_BY_OFFSETS && !call.reverse &&
      (backend <= UPSWEEP_SERIAL || !needs_host) && one_in(2)) {
    run_with_scanner(call, &in, &out, is_scan);
  } else {
    CHECK(upsweep_run(&call) == UPSWEEP_OK);
  }
#ifdef DEVICE_MEMORY
  if (call.out.data != out.array.data) copy_from_device(out.array.data, call.out.data, out.bytes);
  free_device_copies();
#endif
  const int is_right = agree(&out, expected);
  if (!is_right)
    fprintf(stderr, "algorithm %d, op %d, type %d, lines %d\n", call.algorithm, call.op, in_type,
            call.lines);
  free(in.array.data), free(out.array.data), free(kept), free(expected);
  return is_right;
}

int main(int argc, char** argv) { return run_trials(argc, argv, passes); }
