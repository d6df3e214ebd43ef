// Reads offsets, flags and keys, for segments and selections.

#define BY_OFFSETS 0
#define BY_FLAGS 1
#define BY_KEYS 2

// Marks are read by width, so that their type costs no build. `mark_special` is the bits of
// infinity for floating point, and for integers -1 if they are signed.
static ulong mark_at(GIVEN kernel_arguments* given, global const uchar* marks, long i) {
  i = given->mark_origin + i * given->mark_stride;
  return given->mark_width == 1   ? marks[i]
         : given->mark_width == 2 ? ((global const ushort*)marks)[i]
         : given->mark_width == 4 ? ((global const uint*)marks)[i]
                                 : ((global const ulong*)marks)[i];
}

// For flags, and for keys from the second on.
static bool starts_segment(GIVEN kernel_arguments* given, global const uchar* marks, long i) {
  const bool is_real = given->mark_special > 0;
  const ulong magnitude = is_real ? ~0UL >> (65 - 8 * given->mark_width) : ~0UL;
  const ulong mark = mark_at(given, marks, i);
  if (given->mark_kind == BY_FLAGS) return (mark & magnitude) != 0;
  const ulong earlier = mark_at(given, marks, i - 1);
  return (is_real && (mark & magnitude) > (ulong)given->mark_special) || (mark != earlier && ((mark | earlier) & magnitude) != 0);
}
