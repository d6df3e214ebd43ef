// argmin and argmax: the extreme is taken at full speed, and looked for only if it is the best yet.

#include "cpu/simd/any_grouping-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
HWY_NOINLINE std::int64_t find_tie(const void* from, std::int64_t count, std::uint64_t word) {
  using lane = bits_of<T>;
  const lane* in = static_cast<const lane*>(from);
  const tag<lane> d;
  lane mask = highest<lane>;
  if constexpr (real<T>) {
    const T wanted = from_word<T>(word);
    if (is_nan(wanted)) {
      return std::find_if(in, in + count, [](lane x) { return is_nan(bit_cast<T>(x)); }) - in;
    }
    if (magnitude_bits(wanted) == 0) mask = ~real_layout<T>::sign;
  }
  const auto wanted = static_cast<lane>(word & mask);
  const auto ties_at = [&](std::int64_t i) UPSWEEP_SIMD_LAMBDA {
    return hn::Eq(hn::And(hn::LoadU(d, in + i), hn::Set(d, mask)), hn::Set(d, wanted));
  };
  constexpr std::int64_t n = lane_count<lane>;
  std::int64_t i = 0;
  while (i + 4 * n <= count &&
         hn::AllFalse(d, hn::Or(hn::Or(ties_at(i), ties_at(i + n)),
                                hn::Or(ties_at(i + 2 * n), ties_at(i + 3 * n))))) {
    i += 4 * n;
  }
  for (; i + n <= count; i += n) {
    const auto ties = ties_at(i);
    if (!hn::AllFalse(d, ties)) return i + hn::FindFirstTrue(d, ties);
  }
  while (i < count && (in[i] & mask) != wanted) ++i;
  return i;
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
      found.index = find_tie<std::conditional_t<real<T>, T, bits_of<T>>>(in, count, found.value);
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
