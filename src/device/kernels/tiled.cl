// For GPUs: 32 work-items share a block through local memory, so that neighbours touch
// neighbouring addresses. They meet only at barriers, so the size of a sub-group plays no part.

#define PITCH (RADIX + 1)  // puts each work-item's run in a bank of its own

// Leaves each run scanned by itself in `tile`. Every work-item must call it.
static void scan_runs(GIVEN kernel_arguments* given, state start, global const in_type* in, private const block* at,
                      local state* tile, int lane) {
  if (at->count == BLOCK) {
#pragma unroll 8
    for (int k = 0; k < RADIX; ++k) tile[k * PITCH + lane] = element(given, in, at, k * RADIX + lane);
  } else {
    for (int k = 0; k * RADIX + lane < at->count; ++k) {
      tile[k * PITCH + lane] = element(given, in, at, k * RADIX + lane);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);  // global too: `out` may be `in`
  const int length = min(at->count - lane * RADIX, RADIX);
  if (length > 0) {
    local state* row = tile + lane * PITCH;
    state run = row[0];
    if (at->position == 0 && lane == 0 && given->has_init) row[0] = run = combine(start, run);
    for (int j = 1; j < length; ++j) row[j] = run = combine(run, row[j]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

TILED_KERNEL(total_tiles) {
  const int lane = MEMBER % RADIX;
  local state* tile = tiles + MEMBER / RADIX * RADIX * PITCH;
  block at;
  if (!locate(&given, gains, ITEM / RADIX, &at)) at.count = 0;
  scan_runs(&given, unpacked(start), in, &at, tile, lane);
  if (at.count > 0 && lane == 0) {
    state total = tile[RADIX - 1];
    for (int k = 1; k < RADIX; ++k) total = combine(total, tile[k * PITCH + RADIX - 1]);
    totals[at.slot] = total;
    numbers[at.slot] = at.position / BLOCK;
  }
}

TILED_KERNEL(scan_tiles) {
  const int lane = MEMBER % RADIX;
  local state* tile = tiles + MEMBER / RADIX * RADIX * PITCH;
  block at;
  if (!locate(&given, gains, ITEM / RADIX, &at)) at.count = 0;
  scan_runs(&given, unpacked(start), in, &at, tile, lane);
  if (lane < at.count) {
    carry before;
    fetch_carry(&given, totals, &at, &before);
    // Output i of an exclusive scan is the inclusive one before, and there may be one more.
    const int shift = given.exclusive ? 1 : 0;
    const int outputs = at.count + (given.with_total && at.position + at.count == given.length ? 1 : 0);
    global out_type* to = out + at.out + at.position * given.out.stride;
    if (lane == 0 && given.exclusive) to[0] = lower(first_output(&before, unpacked(start)));
    state runs = tile[lane];
    for (int k = 0, i = lane; i + shift < outputs; ++k, i += RADIX) {
      state value = tile[k * PITCH + lane];
      if (k > 0) {
        state through = tile[(k - 1) * PITCH + RADIX - 1];
        if (k > 1) through = combine(runs, through);
        runs = through;
        value = combine(runs, value);
      }
      to[(i + shift) * given.out.stride] = lower(carried(&before, value));
    }
  }
}
