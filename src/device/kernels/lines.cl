// A work-item for each block. That suits a processor's cores, and on a GPU neighbouring lines.

#if WIDE_RUNS
// Sums of whole, contiguous blocks, in shapes that a processor's vector units can take. Each lane
// has a run of its own, so the order is kept. Before this come `lanes`, a vector of 8 states, and
// NEUTRAL.

#define INLINE static __attribute__((always_inline))

INLINE void transpose(lanes* v) {
#pragma unroll
  for (int round = 0; round < 3; ++round) {
    lanes turned[8];
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      turned[k] = (lanes)(v[2 * k].even, v[2 * k + 1].even);
      turned[k + 4] = (lanes)(v[2 * k].odd, v[2 * k + 1].odd);
    }
#pragma unroll
    for (int k = 0; k < 8; ++k) v[k] = turned[k];
  }
}

// vload8 would do, but some compilers leave it as a call.
typedef lanes __attribute__((aligned(sizeof(state)))) loose_lanes;

// Asks for eight runs of the next block. OpenCL's own prefetch does nothing on PoCL.
INLINE void prefetch_runs(global const state* now) {
#if defined(POCL_DEVICE_ADDRESS_BITS)
#pragma unroll
  for (int i = 0; i < 8 * RADIX; i += 64 / sizeof(state)) __builtin_prefetch((const void*)(size_t)(now + BLOCK + i));
#else
  prefetch(now + BLOCK, 8 * RADIX);
#endif
}

// The running sums of eight runs, as columns if `sums` is not null. Returns the totals.
INLINE lanes sum_runs(global const state* in, lanes* sums) {
  lanes run = NEUTRAL;
#pragma unroll
  for (int j = 0; j < RADIX; j += 8) {
    lanes v[8];
#pragma unroll
    for (int k = 0; k < 8; ++k) v[k] = *(global const loose_lanes*)(in + k * RADIX + j);
    transpose(v);
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      run += v[k];
      if (sums != 0) sums[j + k] = run;
    }
  }
  return run;
}

// What comes before each of eight runs. `total` moves past them.
INLINE lanes fold_runs(lanes runs, state* total) {
  lanes before = *total;
  before.s1 = before.s0 + runs.s0;
  before.s2 = before.s1 + runs.s1;
  before.s3 = before.s2 + runs.s2;
  before.s4 = before.s3 + runs.s3;
  before.s5 = before.s4 + runs.s4;
  before.s6 = before.s5 + runs.s5;
  before.s7 = before.s6 + runs.s6;
  *total = before.s7 + runs.s7;
  return before;
}

INLINE state sum_block(global const state* in) {
  state total = NEUTRAL;
  lanes sums = NEUTRAL;
  for (int i = 0; i < BLOCK; i += 8 * RADIX) {
    prefetch_runs(in + i);
    if (ORDERED) fold_runs(sum_runs(in + i, 0), &total);
    for (int j = i; !ORDERED && j < i + 8 * RADIX; j += 8) sums += *(global const loose_lanes*)(in + j);
  }
  if (!ORDERED) fold_runs(sums, &total);
  return total;
}

#if !ORDERED
// Integers need no transposes: each vector is scanned by doubling.
INLINE void scan_sums(global const state* in, global state* out, private const carry* before, bool exclusive) {
  const lanes zeros = NEUTRAL;
  lanes total = before->level[0];
  for (int i = 0; i < BLOCK; i += 8 * RADIX) {
    prefetch_runs(in + i);
    prefetch_runs(out + i);
#pragma unroll 4
    for (int j = i; j < i + 8 * RADIX; j += 8) {
      const lanes x = *(global const loose_lanes*)(in + j);
      lanes sums = x + (lanes)(zeros.s0, x.s012, zeros.s0, x.s456);
      sums += (lanes)(zeros.s01, sums.s01, zeros.s01, sums.s45);
      sums += (lanes)(zeros.lo, sums.s3333);
      *(global loose_lanes*)(out + j) = total + (exclusive ? sums - x : sums);
      total += sums.s77777777;
    }
  }
}
#else
INLINE void scan_sums(global const state* in, global state* out, private const carry* before, bool exclusive) {
  state total = NEUTRAL;
  for (int i = 0; i < BLOCK; i += 8 * RADIX) {
    prefetch_runs(in + i);
    prefetch_runs(out + i);
    lanes sums[RADIX + 1];
    sums[0] = NEUTRAL;
    const lanes runs = fold_runs(sum_runs(in + i, sums + 1), &total);
    for (int j = 0; j < RADIX; j += 8) {
      lanes v[8];
#pragma unroll
      for (int k = 0; k < 8; ++k) v[k] = runs + sums[j + k + (exclusive ? 0 : 1)];
      for (int level = 0; before->present >> level != 0; ++level) {
        if ((before->present >> level & 1) == 0) continue;
#pragma unroll
        for (int k = 0; k < 8; ++k) v[k] = before->level[level] + v[k];
      }
      transpose(v);
#pragma unroll
      for (int k = 0; k < 8; ++k) *(global loose_lanes*)(out + i + k * RADIX + j) = v[k];
    }
  }
}
#endif

// A line's first block has init and the identity to see to, and its last the total. A whole block
// must follow, to be prefetched.
static bool is_plain_sum(GIVEN kernel_arguments* given, private const block* at) {
  return given->in.stride == 1 && at->position > 0 && at->position + 2 * BLOCK <= given->length;
}
#endif

KERNEL(total_blocks) {
  block at;
  if (!locate(&given, gains, ITEM, &at)) return;
  numbers[at.slot] = at.position / BLOCK;
#if WIDE_RUNS
  if (is_plain_sum(&given, &at)) {
    totals[at.slot] = sum_block(in + at.in + at.position);
    return;
  }
#endif
  totals[at.slot] = block_total(&given, unpacked(start), in, &at);
}

KERNEL(scan_blocks) {
  block at;
  if (!locate(&given, gains, ITEM, &at)) return;
  carry before;
  fetch_carry(&given, totals, &at, &before);
#if WIDE_RUNS
  if (is_plain_sum(&given, &at) && given.out.stride == 1) {
    scan_sums(in + at.in + at.position, out + at.out + at.position, &before, given.exclusive);
    return;
  }
#endif
  scan_block(&given, unpacked(start), in, out, &before, &at);
}

KERNEL(finish_reductions) {
  block at;
  if (locate(&given, gains, ITEM, &at)) out[at.out] = line_result(&given, unpacked(start), in, totals, &at);
}

#if SUMS_COUNTS
// After the scan, as in core/positions.hpp. Before this come count_of(in_type), SIGNED_COUNTS,
// LEAST_POSITION and MOST_POSITION.
KERNEL(check_positions) {
  block at;
  if (!locate(&given, gains, ITEM, &at)) return;
  const int lost = 64 - 8 * sizeof(out_type);
  bool fits = true;
  for (long i = at.position; i < at.position + at.count; ++i) {
    const ulong position = out[at.out + i * given.out.stride];
    ulong count;
    if (given.in_place) {
      count = ((ulong)out[at.out + (i + 1) * given.out.stride] - position) << lost;
      count = SIGNED_COUNTS ? (ulong)((long)count >> lost) : count >> lost;
    } else {
      count = count_of(in[at.in + i * given.in.stride]);
    }
    fits &= SIGNED_COUNTS && (long)count < 0 ? 0 - count <= position - LEAST_POSITION : count <= MOST_POSITION - position;
  }
  if (!fits) *starts = 1;
}
#endif
