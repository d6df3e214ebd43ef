// Selections. Marks become a word of bits for each 32 elements of a window, and a count for each
// 1,024 of the line. Once those are running sums, each word knows where its elements go.

#define BY_LIFT 3

static bool is_kept(GIVEN kernel_arguments* given, global const in_type* in, global const uchar* marks, long i) {
  if (given->mark_kind != BY_LIFT) return (given->mark_kind == BY_KEYS && i == 0) || starts_segment(given, marks, i);
  block at;
  at.in = given->in.origin;
  at.position = i;
  // Where marks are lifted, the state is one byte.
  const union { state value; uchar first_byte; } flag = {element(given, in, &at, 0)};
  return flag.first_byte != 0;
}

// `starts` takes the words.
KERNEL(mark_words) {
  if (ITEM >= given.blocks * RADIX) return;
  const long first = given.first_block * BLOCK + ITEM * RADIX;
  uint word = 0;
  for (int i = 0; i < min(given.length - first, (long)RADIX); ++i) word |= (uint)is_kept(&given, in, marks, first + i) << i;
  ((global uint*)starts)[ITEM] = word;
}

// From here on, `marks` holds the words and `starts` the counts.
KERNEL(count_kept) {
  if (ITEM >= given.blocks) return;
  long kept = 0;
  for (int w = 0; w < RADIX; ++w) kept += popcount(((global const uint*)marks)[ITEM * RADIX + w]);
  starts[given.first_block + ITEM] = kept;
}

// Stores the results that are numbered from `first_line` on, `lines` of them.
KERNEL(move_kept) {
  if (ITEM >= given.blocks * RADIX) return;
  global const uint* words = (global const uint*)marks;
  block at;
  at.in = given.in.origin;
  at.position = given.first_block * BLOCK + ITEM * RADIX;
  long number = at.position >= BLOCK ? starts[at.position / BLOCK - 1] : 0;
  for (long w = ITEM / RADIX * RADIX; w < ITEM; ++w) number += popcount(words[w]);
  if (given.takes_rest) number = starts[(given.length - 1) / BLOCK] + at.position - number;
  const uint word = given.takes_rest ? ~words[ITEM] : words[ITEM];
  for (int i = 0; i < min(given.length - at.position, (long)RADIX); ++i) {
    if ((word >> i & 1) == 0) continue;
    if (number >= given.first_line && number < given.first_line + given.lines) {
      out[given.out.origin + number * given.out.stride] = lower(element(&given, in, &at, i));
    }
    ++number;
  }
}

// In place, a window is first copied aside.
KERNEL(hold_window) {
  const long i = given.first_block * BLOCK + ITEM;
  if (ITEM < given.blocks * BLOCK && i < given.length) ((global in_type*)out)[ITEM] = in[given.in.origin + i * given.in.stride];
}

// Into an integer of `mark_width` bytes.
KERNEL(store_count) {
  if (ITEM > 0) return;
  const long count = starts[max(given.length - 1, 0L) / BLOCK];
  for (int k = 0; k < given.mark_width; ++k) ((global uchar*)out)[given.out.origin * given.mark_width + k] = (uchar)(count >> 8 * k);
}

// A run that does not exist is then an empty segment at the line's end.
KERNEL(fill_with_length) {
  if (ITEM < given.lines) starts[ITEM] = given.length;
}
