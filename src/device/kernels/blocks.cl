// What every kernel does with a block: up to 1,024 elements that start at a multiple of 1,024 in
// their line. No work-group ever waits for another. A first launch totals each block that its line
// goes on after, a launch for each level folds those, and a last one scans each block from its carry.
//
// A block's total has a slot in `totals`, and the block's number in its line is beside it in
// `numbers`. Each level has a slot for every 32 of the one below.
//
// The kernels are OpenCL C that Metal takes too, so every pointer names its address space.
//
// Before this come in_type, out_type, state, lift(in_type, index), combine(state, state),
// lower(state), no_result(state), and the macros ORDERED, WIDE_RUNS, MANY_AXES, FLAT, RESUMED,
// COUNTING and SUMS_COUNTS. The recurrence has lift_step(gain_type, in_type) in place of lift, and
// the macro GAIN.

#define RADIX 32
#define BLOCK 1024
#define LEVELS (RESUMED ? 11 : 7)  // base-32 digits of a block's number

// Both as in launcher.hpp.
typedef struct {
  long origin, stride;
  long line_stride;  // 0 where the batch's steps apply
} side;

typedef struct {
  side in, out, gains;
  long length, first_line, lines, first_block, blocks, slots, slots_a_line;
  long exclusive, has_init, with_total, lines_first, in_place;
  long carry_depth, blocks_before, level_first, level_slots;
  long mark_kind, mark_origin, mark_stride, mark_count, mark_width, mark_special;
  long marks_mirrored, covers_line, skips_empty, takes_rest, single_gain;
  long rank, extent[16], in_step[16], out_step[16], gain_step[16];
} kernel_arguments;

// A kernel's parameter may not hold a bool, which a user's type may.
typedef struct {
  uchar bytes[sizeof(state)];
} state_bytes;

static state unpacked(state_bytes given) {
  const union { state_bytes bytes; state value; } both = {given};
  return both.value;
}

typedef struct {
  long in, out;   // where the line's first element lies
  long position;  // of the block in its line
  long slot;
  global const gain_type* gains;
  long first_gain;  // as `in`
  int count;
} block;

static long step_through(GIVEN kernel_arguments* given, GIVEN long* steps, long index) {
  long offset = 0;
  // Without the loop, a GPU can keep the arguments out of private memory.
  for (int k = given->rank - 1; MANY_AXES && k > 0; --k) {
    offset += index % given->extent[k] * steps[k];
    index /= given->extent[k];
  }
  return offset + index * steps[0];
}

static state element(GIVEN kernel_arguments* given, global const in_type* in, private const block* at, int i) {
  const long index = at->position + i;
  const long offset = at->in + (FLAT ? step_through(given, given->in_step, index) : index * given->in.stride);
#if defined(GAIN)
  return lift_step(GAIN(given, at, index), in[offset]);
#elif COUNTING
  return lift(offset, index);
#else
  return lift(in[offset], index);
#endif
}

// The block must not be empty.
static state block_total(GIVEN kernel_arguments* given, state start, global const in_type* in, private const block* at) {
  const int count = at->count;
  state total = element(given, in, at, 0);
  if (at->position == 0 && given->has_init) total = combine(start, total);
  for (int i = 1; i < (ORDERED ? min(count, RADIX) : count); ++i) total = combine(total, element(given, in, at, i));
  for (int first = RADIX; ORDERED && first < count; first += RADIX) {
    state run = element(given, in, at, first);
    for (int i = first + 1; i < min(count, first + RADIX); ++i) run = combine(run, element(given, in, at, i));
    total = combine(total, run);
  }
  return total;
}

// A block's carry, innermost level first. Bit k of `present` says whether level k holds anything.
typedef struct {
  state level[ORDERED ? LEVELS : 1];
  int present;
} carry;

#if RESUMED
// The line began before this job, and the host has put a row for each block in `totals`.
static void fetch_carry(GIVEN kernel_arguments* given, global const state* totals, private const block* at, private carry* before) {
  long number = given->blocks_before + at->position / BLOCK;
  totals += at->position / BLOCK * given->carry_depth;
  before->present = 0;
#pragma unroll
  for (int k = 0; k < LEVELS; ++k, number /= RADIX) {
    if (number % RADIX != 0) {
      before->level[k] = *totals++;
      before->present |= 1 << k;
    }
  }
}
#else
static void fetch_carry(GIVEN kernel_arguments* given, global const state* totals, private const block* at, private carry* before) {
  long number = at->position / BLOCK;
  long slot = at->slot;
  long slots = given->slots;
  before->present = 0;
#pragma unroll
  for (int k = 0; k < LEVELS; ++k) {
    if (number % RADIX != 0) {
      state fold = totals[slot - 1];
      const int to = ORDERED ? k : 0;
      if (!ORDERED && before->present != 0) fold = combine(fold, before->level[0]);
      before->level[to] = fold;
      before->present |= 1 << to;
    }
    slot = (slot - number % RADIX) / RADIX;
    number /= RADIX;
    if (number == 0) break;
    totals += slots;
    slots = (slots + RADIX - 1) / RADIX;
  }
}
#endif

static state carried(private const carry* before, state value) {
#pragma unroll
  for (int k = 0; k < (ORDERED ? LEVELS : 1); ++k) {
    if (before->present >> k & 1) value = combine(before->level[k], value);
  }
  return value;
}

// An exclusive scan's first output in the block. With no init, `start` is the identity.
static state first_output(private const carry* before, state start) {
  bool any = false;
#pragma unroll
  for (int k = 0; k < (ORDERED ? LEVELS : 1); ++k) {
    if (before->present >> k & 1) {
      if (any) start = combine(before->level[k], start);
      if (!any) start = before->level[k];
      any = true;
    }
  }
  return start;
}

static void scan_block(GIVEN kernel_arguments* given, state start, global const in_type* in, global out_type* out,
                       private const carry* before, private const block* at) {
  const long stride = given->out.stride;
  out += at->out + at->position * stride;
  state last = first_output(before, start);
  state runs = last;
  for (int first = 0; first < at->count; first += RADIX) {
    state run = element(given, in, at, first);
    if (at->position + first == 0 && given->has_init) run = combine(start, run);
    state within = run;
    for (int i = first; i < min(at->count, first + RADIX); ++i) {
      if (i > first) run = combine(run, element(given, in, at, i));
      within = run;
      if (first > 0) within = combine(runs, run);
      const state inclusive = carried(before, within);
      out[i * stride] = lower(given->exclusive ? last : inclusive);
      last = inclusive;
    }
    runs = within;
  }
  if (given->with_total && at->position + at->count == given->length) out[at->count * stride] = lower(last);
}

// For a line's last block, which is empty only if the line is.
static out_type line_result(GIVEN kernel_arguments* given, state start, global const in_type* in,
                            global const state* totals, private const block* at) {
  if (at->count == 0) return no_result(start);
  carry before;
  fetch_carry(given, totals, at, &before);
  return lower(carried(&before, block_total(given, start, in, at)));
}

// Turns one level's totals into running folds within their groups of 32, and gives each whole
// group's total to the next level. A work-item takes the groups that start in its 32 slots.
KERNEL(fold_level) {
  const long first = given.level_first, slots = given.level_slots;
  const long parent = ITEM;
  if (parent * RADIX >= slots) return;
  totals += first;
  numbers += first;
  int parent_number = -1;
  for (long slot = parent * RADIX; slot < min(slots, (parent + 1) * RADIX); ++slot) {
    const int number = numbers[slot];
    if (number < 0 || number % RADIX != 0) continue;
    state fold = totals[slot];
    int taken = 1;
    for (; taken < RADIX && slot + taken < slots && numbers[slot + taken] == number + taken; ++taken) {
      totals[slot + taken] = fold = combine(fold, totals[slot + taken]);
    }
    if (taken == RADIX) {
      totals[slots + parent] = fold;
      parent_number = number / RADIX;
    }
  }
  numbers[slots + parent] = parent_number;
}

// Finds the block of a batch of lines that a work-item or its group of 32 takes.
static bool locate(GIVEN kernel_arguments* given, global const gain_type* gains, long index, private block* at) {
  const long line = given->lines_first ? index % given->lines : index / given->blocks;
  const long number = given->first_block + (given->lines_first ? index / given->lines : index % given->blocks);
  const long in_batch = given->first_line + line;
  at->in = given->in.origin + (FLAT || given->in.line_stride != 0 ? line * given->in.line_stride : step_through(given, given->in_step, in_batch));
  at->out = given->out.origin + (given->out.line_stride != 0 ? line * given->out.line_stride : step_through(given, given->out_step, in_batch));
  at->gains = gains;
  at->first_gain = given->gains.origin + (given->gains.line_stride != 0 ? line * given->gains.line_stride : step_through(given, given->gain_step, in_batch));
  at->position = number * BLOCK;
  at->slot = line * given->slots_a_line + number;
  at->count = min(given->length - at->position, (long)BLOCK);
  return index < given->lines * given->blocks;
}
