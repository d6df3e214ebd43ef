// The extreme of a contiguous line. It costs little but its loads, so it takes full vectors.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_EXTREMES_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_EXTREMES_INL_HPP
#undef UPSWEEP_SIMD_EXTREMES_INL_HPP
#else
#define UPSWEEP_SIMD_EXTREMES_INL_HPP
#endif

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

enum class way_of_reading : std::uint8_t { plainly, prefetching, as_streams };

// The line fills a full vector, which `load(address)` gives. An element may count twice, so the
// vectors at the line's ends overlap those between, none of which crosses a cache line.
template <class T, class Op, class Load>
HWY_INLINE hn::Vec<tag<T>> fold_extremes(const T* in, std::int64_t count, way_of_reading way,
                                         const Load& load) {
  using ops = lanes<T, Op, true>;
  constexpr std::int64_t n = ops::count;
  const T* const last = in + count - n;
  auto best = ops::apply(load(in), load(last));
  const auto take = [&](const T* a, const T* b, const T* c, const T* d) UPSWEEP_SIMD_LAMBDA {
    best = ops::apply(best, ops::apply(ops::apply(load(a), load(b)), ops::apply(load(c), load(d))));
  };
  in += bytes_to_line(in) / width_of<T> % n;
  if (way == way_of_reading::as_streams) in += read_as_streams<n>(in, last + n - in, take);
  for (; last - in >= 3 * n; in += 4 * n) {
    for (std::int64_t byte = 0; way == way_of_reading::prefetching && byte < 4 * n * width_of<T>;
         byte += cache_line)
      prefetch_from(in, tuning::tile_lead + byte);
    take(in, in + n, in + 2 * n, in + 3 * n);
  }
#pragma GCC unroll 1
  for (; in < last; in += n) best = ops::apply(best, load(in));
  return ops::narrowed(best);
}

template <class T>
HWY_INLINE way_of_reading way_to_read(std::int64_t count) {
  return count * width_of<T> >= tuning::least_streamed_read ? way_of_reading::as_streams
                                                            : way_of_reading::plainly;
}

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
