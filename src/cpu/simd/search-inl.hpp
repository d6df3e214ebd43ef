// argmin and argmax: the extreme is taken at full speed, and looked for only if it is the best yet.

#include "cpu/simd/any_grouping-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// The sign of an integer cannot show in a tie.
template <class T>
using tied_as = shared_accumulator<T, plus>;

template <class T>
HWY_NOINLINE std::int64_t find_tie(const void* from, std::int64_t count, std::uint64_t word) {
  const T* in = static_cast<const T*>(from);
  const T wanted = from_word<T>(word);
  if (count >= lane_count<T>)
    return line_totals<T, bit_or>::find(in, count, lanes<T, bit_or>::broadcast(wanted));
  return std::find_if(in, in + count,
                      [&](const T& x) { return element_at(&x) == wanted || is_nan(x); }) -
         in;
}

template <class T, class Op>
class search {
  static bool beats(std::uint64_t later, std::uint64_t earlier) {
    return search_arithmetic<T, Op>::beats(from_word<T>(later), from_word<T>(earlier));
  }

  static search_state combine(search_state a, search_state b) {
    if (!beats(b.value, a.value)) return {a.index, a.count + b.count, a.value};
    return {a.count + b.index, a.count + b.count, b.value};
  }

  static void reduce(const void* in, std::int64_t count, search_carry& before) {
    word_carry extreme;
    shared_kernels<any_grouping, T, Op>()->reduce(in, count, extreme);
    search_state found{0, count, *extreme.level(0)};
    if (before.empty() || beats(found.value, before.level(0)->value)) {
      found.index = find_tie<tied_as<T>>(in, count, found.value);
    }
    before.append(found, count, combine);
  }

  static void write_prefix(const search_carry& before, void* out) {
    *static_cast<std::int64_t*>(out) = before.empty() ? -1 : before.level(0)->index;
  }

 public:
  static constexpr kernel_set<search_carry> kernels{.tile_size = 0,
                                                    .inclusive_scan = nullptr,
                                                    .reduce = reduce,
                                                    .write_prefix = write_prefix,
                                                    .combine = combine};
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
