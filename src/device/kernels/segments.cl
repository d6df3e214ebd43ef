// Segments. A work-item takes the blocks that start in its 1,024 elements, so the work is even
// however the segments fall. At most one of those goes on into another block, and takes the slot.

// Clamped, since offsets in a buffer may be wrong.
static long offset_at(GIVEN kernel_arguments* given, global const uchar* marks, long k) {
  const ulong bits = mark_at(given, marks, k);
  const bool is_negative = given->mark_special < 0 && bits >> (8 * given->mark_width - 1) != 0;
  const long offset = is_negative ? 0 : min(bits, (ulong)given->length);
  return given->marks_mirrored ? given->length - offset : offset;
}

// The first offset from number `low` on that is past `element`, by its number.
static long first_offset_past(GIVEN kernel_arguments* given, global const uchar* marks, long low, long element) {
  long high = given->mark_count;
  if (low < high && offset_at(given, marks, low) > element) return low;
  while (low < high) {
    const long middle = low + (high - low) / 2;
    if (offset_at(given, marks, middle) > element) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// Walks the blocks that start in one tile.
typedef struct {
  long segment;  // where the current one starts
  long first;    // where its next block would
  long end;      // of the tile
  long cursor;   // among offsets
  bool goes_on;  // the block just found is not its segment's last
} walk;

// The first start past `after` and up to `until`, or else `until + 1`. The array's end is a start.
static long next_start(GIVEN kernel_arguments* given, global const uchar* marks, private walk* now, long after, long until) {
  long found = after + 1;
  if (given->mark_kind == BY_OFFSETS) {
    now->cursor = first_offset_past(given, marks, now->cursor, after);
    found = max(found, now->cursor < given->mark_count ? offset_at(given, marks, now->cursor++) : given->length);
    if (found > until) --now->cursor;
  } else {
    while (found <= until && found < given->length && !starts_segment(given, marks, found)) ++found;
  }
  return min(found, until + 1);
}

static void begin_walk(GIVEN kernel_arguments* given, global const uchar* marks, global const long* starts, long tile, private walk* now) {
  const long begin = tile * BLOCK;
  now->segment = now->first = now->cursor = 0;
  now->end = min(begin + BLOCK, given->length);
  if (tile == 0) return;
  if (given->mark_kind == BY_OFFSETS) {
    now->cursor = first_offset_past(given, marks, 0, begin - 1);
    if (now->cursor > 0) now->segment = min(offset_at(given, marks, now->cursor - 1), begin - 1);
  } else {
    now->segment = starts[tile - 1];
  }
  now->first = now->segment + (begin - now->segment + BLOCK - 1) / BLOCK * BLOCK;
  const long next = next_start(given, marks, now, begin - 1, now->first);
  if (next <= now->first) now->segment = now->first = next;
}

static bool next_block(GIVEN kernel_arguments* given, global const uchar* marks, private walk* now, private block* at) {
  if (now->first >= now->end) return false;
  const long next = next_start(given, marks, now, now->first, now->first + BLOCK);
  now->goes_on = next > now->first + BLOCK;
  at->in = given->in.origin + now->segment * given->in.stride;
  at->out = given->out.origin + now->segment * given->out.stride;
  at->first_gain = given->gains.origin + now->segment * given->gains.stride;
  at->position = now->first - now->segment;
  at->slot = now->first / BLOCK;
  at->count = min(next - now->first, (long)BLOCK);
  now->segment = now->first = next;  // if it goes on, the walk is over
  return true;
}

// For flags and keys. A running maximum then makes it the last start up to each tile's end.
KERNEL(find_last_starts) {
  if (ITEM >= given.blocks) return;
  const long tile = given.first_block + ITEM;
  const long begin = max(tile * BLOCK, 1L);
  long i = min((tile + 1) * BLOCK, given.length) - 1;
  while (i >= begin && !starts_segment(&given, marks, i)) --i;
  starts[tile] = i >= begin ? i : 0;
}

KERNEL(total_segments) {
  if (ITEM >= given.blocks) return;
  const long tile = given.first_block + ITEM;
  walk now;
  block at;
  at.gains = gains;
  int number = -1;
  for (begin_walk(&given, marks, starts, tile, &now); next_block(&given, marks, &now, &at);) {
    if (!now.goes_on) continue;
    totals[tile] = block_total(&given, unpacked(start), in, &at);
    number = at.position / BLOCK;
  }
  numbers[tile] = number;
}

KERNEL(scan_segments) {
  if (ITEM >= given.blocks) return;
  walk now;
  block at;
  at.gains = gains;
  for (begin_walk(&given, marks, starts, given.first_block + ITEM, &now); next_block(&given, marks, &now, &at);) {
    carry before;
    fetch_carry(&given, totals, &at, &before);
    scan_block(&given, unpacked(start), in, out, &before, &at);
  }
}

// A work-item for each segment, which acts if the segment's last block starts in the tiles at hand.
KERNEL(finish_segment_reductions) {
  if (ITEM >= given.lines) return;
  const long segment = given.first_line + ITEM;
  const long begin = offset_at(&given, marks, segment);
  const long length = max(offset_at(&given, marks, segment + 1) - begin, 0L);
  block at;
  at.in = given.in.origin + begin * given.in.stride;
  at.position = max(length - 1, 0L) / BLOCK * BLOCK;
  at.slot = (begin + at.position) / BLOCK;
  at.count = length - at.position;
  if (length == 0 ? !given.skips_empty : at.slot >= given.first_block && at.slot < given.first_block + given.blocks) {
    out[given.out.origin + segment * given.out.stride] = line_result(&given, unpacked(start), in, totals, &at);
  }
}

// For offsets in a buffer. A work-item takes 1,024.
KERNEL(check_offsets) {
  const long first = ITEM * BLOCK;
  const ulong sign = given.mark_special < 0 ? 1UL << (8 * given.mark_width - 1) : 0;
  const long last = given.mark_count - 1;
  bool rises = true;
  for (long k = first; k < min(first + BLOCK, last); ++k) {
    const ulong begin = mark_at(&given, marks, k), end = mark_at(&given, marks, k + 1);
    rises &= begin <= end && (end & sign) == 0 && end <= (ulong)given.length;
    rises &= !given.covers_line || ((k > 0 || begin == 0) && (k + 1 < last || end == (ulong)given.length));
  }
  if (!rises) *starts = 1;
}
