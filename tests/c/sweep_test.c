/* sweep_test BACKEND CASES [FIRST]: seeded calls of every kind, each against the reference. */

#include "trials.h"

enum { most_elements = 1 << 19 };

static upsweep_type any_type(upsweep_type last) { return (upsweep_type)(1 + below(last)); }

/* Products stay far from overflow, which the reference does not model. */
static number lively(upsweep_type type, upsweep_op op, int64_t length) {
  static const double odd_ones[] = {NAN, INFINITY, -INFINITY, 0.0, -0.0};
  const double unit = (double)(random_bits() >> 11) * 0x1p-53;
  if (op == UPSWEEP_MULTIPLIES) {
    if (is_real(type)) return real_as(type, (one_in(9) ? -1 : 1) * (0.99 + unit * 0.02));
    if (type == UPSWEEP_BOOL) return integer_as(type, !one_in(length));
    return real_as(type, one_in(length / 8 + 2) ? 3 : is_signed(type) && one_in(9) ? -1 : 1);
  }
  if (is_real(type))
    return real_as(type, one_in(2 * length) ? odd_ones[below(5)] : (unit - 0.4) * 300);
  if (op == UPSWEEP_BIT_AND) return integer_as(type, one_in(length) ? random_bits() : UINT64_MAX);
  if (type == UPSWEEP_BOOL) return integer_as(type, (uint64_t)one_in(length / 2 + 1));
  /* Few enough bits to reach a 16-bit float through a double with one rounding. */
  return integer_as(type, (uint64_t)((int64_t)random_bits() / ((int64_t)1 << (32 + below(31)))));
}

static void fill(owned_array* array, int64_t index, number value) {
  store((char*)array->array.data + place_of(array, index), as(array->array.type, value));
}

typedef struct trial {
  upsweep_call call;
  upsweep_type accumulator;
  number init;
  uint64_t stored_init;
  owned_array in;
  owned_array out;
  owned_array marks;
  int64_t segments;
} trial;

static number inputs[most_elements];
static number expected[most_elements + 1];
static number line[most_elements];
static int64_t starts[2 * most_elements];

static int is_scan(const trial* t) { return t->call.algorithm <= UPSWEEP_OFFSETS; }
static int is_search(const trial* t) { return t->call.algorithm >= UPSWEEP_ARGMIN; }

static int holds_every(upsweep_type to, upsweep_type from) {
  return is_real(to) ||
         (!is_real(from) && digits_of(to) >= digits_of(from) && is_signed(to) >= is_signed(from));
}

static int is_negative(number x) { return is_signed(x.type) && x.bits >> 63 != 0; }

/* For an integer and an integer type. */
static int holds(upsweep_type type, number x) {
  const number held = as(type, x);
  return held.bits == x.bits && is_negative(held) == is_negative(x);
}

static int has_offsets_that_fit(const trial* t, int64_t count) {
  const upsweep_type out = t->out.array.type;
  if (is_real(t->in.array.type) || is_real(t->accumulator) || is_real(out)) return 1;
  __extension__ __int128 sum = 0;
  for (int64_t i = 0; i < count; ++i) {
    sum += inputs[i].bits;
    if (is_negative(inputs[i])) sum = sum - UINT64_MAX - 1;
    const number offset = {sum < 0 ? UPSWEEP_INT64 : UPSWEEP_UINT64, (uint64_t)sum, 0};
    if (sum < INT64_MIN || sum > UINT64_MAX || !holds(t->accumulator, offset) ||
        !holds(out, offset))
      return 0;
  }
  return 1;
}

/* Returns whether they make a valid call. */
static int choose_types(trial* t, upsweep_type* in, upsweep_type* out) {
  upsweep_call* call = &t->call;
  *in = any_type(UPSWEEP_BFLOAT16);
  if (is_search(t)) {
    t->accumulator = promoted(*in);
    *out = one_in(2) ? UPSWEEP_INT64 : UPSWEEP_INT32;
    return 1;
  }
  *out = one_in(2) ? *in : any_type(UPSWEEP_BFLOAT16);
  const int is_sum = call->algorithm == UPSWEEP_OFFSETS;
  call->op = is_sum || one_in(4) ? UPSWEEP_PLUS : (upsweep_op)below(7);
  call->init_type = one_in(2) ? *in : any_type(UPSWEEP_BFLOAT16);
  call->init = !is_sum && one_in(2) ? &t->stored_init : NULL;
  call->accumulator = one_in(3) ? any_type(UPSWEEP_FLOAT64) : UPSWEEP_NO_TYPE;
  t->init = lively(call->init_type, call->op, 20);
  store(&t->stored_init, t->init);
  t->accumulator = wider(wider(*out, *in), call->init != NULL ? call->init_type : UPSWEEP_BOOL);
  if (call->accumulator != UPSWEEP_NO_TYPE) {
    t->accumulator = call->accumulator;
  } else if (is_real(t->accumulator) && !is_real(*out)) {
    return 0;
  }
  if (is_sum && (is_real(t->accumulator) != is_real(*out) || is_real(*in) > is_real(*out)))
    return 0;
  if (call->init != NULL && !is_real(call->init_type) && !is_real(t->accumulator) &&
      !holds(t->accumulator, t->init))
    return 0;
  if (call->op == UPSWEEP_MINIMUM || call->op == UPSWEEP_MAXIMUM) {
    return holds_every(t->accumulator, *in) &&
           (call->init == NULL || holds_every(t->accumulator, call->init_type));
  }
  return call->op < UPSWEEP_BIT_AND || !is_real(t->accumulator);
}

static void cut_into_segments(trial* t, int64_t length) {
  const int by_offsets = t->call.lines == UPSWEEP_BY_OFFSETS;
  const int64_t longest = one_in(2) ? 12 : one_in(2) ? 70 : length + 1;
  starts[0] = 0;
  for (t->segments = 0; starts[t->segments] < length || (by_offsets && one_in(3)); ++t->segments) {
    const int64_t end = starts[t->segments] + (by_offsets && one_in(9) ? 0 : 1 + below(longest));
    starts[t->segments + 1] = end < length ? end : length;
  }
  upsweep_type type = any_type(UPSWEEP_BFLOAT16);
  while (by_offsets && (is_real(type) || type == UPSWEEP_BOOL || greatest(type) < (uint64_t)length))
    type = any_type(UPSWEEP_UINT64);
  lay_out(&t->marks, type, 1, (int64_t[]){by_offsets ? t->segments + 1 : length});
  for (int64_t k = 0; by_offsets && k <= t->segments; ++k)
    fill(&t->marks, k, integer_as(UPSWEEP_INT64, (uint64_t)starts[k]));
  for (int64_t k = 0; !by_offsets && k < t->segments; ++k) {
    for (int64_t i = starts[k]; i < starts[k + 1]; ++i) {
      const int is_set = t->call.lines == UPSWEEP_BY_KEYS ? (int)(k % 2) : i == starts[k] && i > 0;
      fill(&t->marks, i, real_as(UPSWEEP_FLOAT64, is_set ? 2 : one_in(2) ? 0.0 : -0.0));
    }
  }
  t->call.marks = t->marks.array;
}

/* `first` and `step` count in row-major order. A reduction's result goes to `result`. */
static void expect_line(const trial* t, int64_t first, int64_t step, int64_t length,
                        int64_t result) {
  const upsweep_call* call = &t->call;
  if (call->reverse && length > 0) first += (length - 1) * step, step = -step;
  for (int64_t i = 0; i < length; ++i) line[i] = as(t->accumulator, inputs[first + i * step]);
  if (is_search(t)) {
    expected[result] =
        integer_as(UPSWEEP_INT64, (uint64_t)index_of_extreme(call->algorithm, line, length));
    return;
  }
  const number opening =
      call->init != NULL ? as(t->accumulator, t->init) : identity(call->op, t->accumulator);
  if (call->init != NULL && length > 0) line[0] = combined(call->op, opening, line[0]);
  scan_in_order(call->op, line, length);
  const int64_t shift = call->algorithm != UPSWEEP_INCLUSIVE_SCAN;
  for (int64_t i = 0; is_scan(t) && i < length + (call->algorithm == UPSWEEP_OFFSETS); ++i)
    expected[first + i * step] = i < shift ? opening : line[i - shift];
  if (!is_scan(t)) expected[result] = length > 0 ? line[length - 1] : opening;
}

static void expect_all(const trial* t, int axis) {
  const int64_t count = count_of(&t->call.in);
  if (t->call.lines == UPSWEEP_WHOLE) {
    expect_line(t, 0, 1, count, 0);
  } else if (t->call.lines >= UPSWEEP_BY_OFFSETS) {
    for (int64_t k = 0; k < t->segments; ++k)
      expect_line(t, starts[k], 1, starts[k + 1] - starts[k], k);
  } else {
    const int64_t length = t->in.shape[axis];
    int64_t inner = 1;
    int64_t outer = 1;
    for (int k = 0; k < t->call.in.rank; ++k) {
      if (k != axis) *(k < axis ? &outer : &inner) *= t->in.shape[k];
    }
    for (int64_t k = 0; k < outer * inner; ++k)
      expect_line(t, k / inner * inner * length + k % inner, inner, length, k);
  }
}

static int lacks_a_type(const trial* t, upsweep_type in, upsweep_type out) {
  return t->call.backend == UPSWEEP_METAL &&
         (in == UPSWEEP_FLOAT64 || out == UPSWEEP_FLOAT64 || t->accumulator == UPSWEEP_FLOAT64);
}

static upsweep_status run_in_pieces(const trial* t) {
  upsweep_status status = UPSWEEP_OK;
  upsweep_call piece = t->call;
  const int64_t length = t->in.shape[0];
  const int64_t extra = piece.algorithm == UPSWEEP_OFFSETS;
  piece.scanner = upsweep_scanner_create();
  int64_t done = 0;
  do {
    int64_t size = one_in(2) ? below(length - done + 1) : below(40);
    if (size == 0 && done == 0) size = 1;
    if (size > length - done) size = length - done;
    const int64_t first = piece.reverse ? length - done - size : done;
    const int64_t out_size = size + extra;
    piece.in.shape = &size;
    piece.in.offset = t->call.in.offset + first * t->in.strides[0];
    if (is_scan(t)) {
      piece.out.shape = &out_size;
      piece.out.offset = t->call.out.offset + first * t->out.strides[0];
    }
    status = upsweep_run(&piece);
    done += size;
  } while (done < length && status == UPSWEEP_OK);
  upsweep_scanner_destroy(piece.scanner);
  return status;
}

static int matches(const trial* t) {
  const upsweep_type type = t->out.array.type;
  const size_t width = (size_t)width_of(type);
  unsigned char* const bytes = t->out.array.data;
  for (int64_t i = 0; i < count_of(&t->out.array); ++i) {
    unsigned char* const place = bytes + place_of(&t->out, i);
    const number wanted = as(type, expected[i]);
    uint64_t stored = 0;
    store(&stored, wanted);
    if (isnan(wanted.real) ? !is_stored_nan(place, type) : memcmp(place, &stored, width) != 0) {
      fprintf(stderr, "output %lld is wrong\n", (long long)i);
      return 0;
    }
    memset(place, unwritten, width);
  }
  for (size_t i = 0; i < t->out.bytes; ++i) {
    if (bytes[i] != unwritten) return 0;
  }
  return 1;
}

static int passes(upsweep_backend backend, int is_long) {
  trial t = {.call = UPSWEEP_CALL_INIT};
  upsweep_call* call = &t.call;
  upsweep_type in = UPSWEEP_NO_TYPE;
  upsweep_type out = UPSWEEP_NO_TYPE;
  call->backend = backend;
  call->threads = below(3);
  call->algorithm = (upsweep_algorithm)(one_in(3) ? below(2) : below(6));
  while (!choose_types(&t, &in, &out) || lacks_a_type(&t, in, out)) continue;
  const int is_offsets = call->algorithm == UPSWEEP_OFFSETS;
  do {
    call->lines = (upsweep_lines)below(is_offsets ? 1 : is_scan(&t) ? 6 : 4);
  } while (is_scan(&t) && call->lines == UPSWEEP_WHOLE);
  const int has_segments = call->lines >= UPSWEEP_BY_OFFSETS;
  const int rank = is_offsets || has_segments ? 1 : 1 + below(3);
  const int axis = call->lines == UPSWEEP_ALONG_AXIS ? below(rank) : rank - 1;
  call->axis = one_in(2) ? axis : axis - rank;
  call->reverse = !is_offsets && call->lines <= UPSWEEP_ALONG_AXIS && one_in(3);

  int64_t shape[3];
  int64_t room = is_long ? most_elements - 1 : one_in(12) ? 9000 : one_in(4) ? 2500 : 200;
  for (int i = 0, k = below(rank); i < rank; ++i, k = (k + 1) % rank) {
    const int64_t most = i == rank - 1 || room < 40 ? room : 40;
    shape[k] = !is_search(&t) && one_in(40) ? 0 : most - below(is_long ? most / 4 + 1 : most);
    if (shape[k] > 0) room /= shape[k];
  }
  lay_out(&t.in, in, rank, shape);
  call->in = t.in.array;
  const int64_t count = count_of(&call->in);
  const int has_small_counts = is_offsets && one_in(2);
  for (int64_t i = 0; i < count; ++i) {
    inputs[i] = has_small_counts
                    ? as(in, integer_as(UPSWEEP_INT64, (uint64_t)below(3)))
                    : lively(in, call->op, call->lines == UPSWEEP_WHOLE ? count : shape[axis]);
    fill(&t.in, i, inputs[i]);
  }
  if (has_segments) cut_into_segments(&t, count);

  int out_rank = rank;
  if (is_offsets) ++shape[0];
  if (!is_scan(&t)) {
    out_rank = has_segments ? 1 : call->lines == UPSWEEP_WHOLE ? 0 : rank - 1;
    for (int k = axis; k + 1 < rank; ++k) shape[k] = shape[k + 1];
    if (has_segments) shape[0] = t.segments;
  }
  if (is_scan(&t) && !is_offsets && in == out && one_in(3)) {
    t.out = t.in;
  } else {
    lay_out(&t.out, out, out_rank, shape);
  }
  call->out = t.out.array;

  expect_all(&t, axis);
  const int fits = !is_offsets || has_offsets_that_fit(&t, count);
  call->wait = !fits;
  const int in_pieces = rank == 1 && !has_segments && one_in(2);
#ifdef DEVICE_MEMORY
  if (!one_in(3)) call->in.data = copy_to_device(t.in.array.data, t.in.bytes);
  if (t.out.array.data == t.in.array.data) {
    call->out.data = call->in.data;
  } else if (!one_in(3)) {
    call->out.data = copy_to_device(t.out.array.data, t.out.bytes);
  }
  if (has_segments && one_in(2)) call->marks.data = copy_to_device(call->marks.data, t.marks.bytes);
#endif
  const upsweep_status status = in_pieces ? run_in_pieces(&t) : upsweep_run(call);
  CHECK(fits ? status == UPSWEEP_OK
             : status != UPSWEEP_OK && strstr(upsweep_error_message(), "does not fit") != NULL);
#ifdef DEVICE_MEMORY
  const int wrote_on_device = call->out.data != t.out.array.data;
  if (wrote_on_device) copy_from_device(t.out.array.data, call->out.data, t.out.bytes);
  /* Whatever the types, there is no pass but the one. */
  const int is_one_pass = wrote_on_device && call->in.data != t.in.array.data && !in_pieces &&
                          !has_segments && !is_offsets;
  CHECK(free_device_copies() || !is_one_pass);
#endif
  const int passed = !fits || matches(&t);
  if (!passed) {
    fprintf(stderr, "algorithm %d, op %d, lines %d, rank %d, %lld elements, types %d, %d, %d\n",
            call->algorithm, call->op, call->lines, rank, (long long)count, in, t.accumulator, out);
  }
  if (t.out.array.data != t.in.array.data) free(t.out.array.data);
  free(t.in.array.data);
  free(t.marks.array.data);
  return passed;
}

int main(int argc, char** argv) { return run_trials(argc, argv, passes); }
