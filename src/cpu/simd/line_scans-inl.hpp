// Scans short lines that follow one another, in one loop. Each goes on in whole steps past its end,
// which spares most branches on its length, and the next line writes over the excess.

#include "cpu/simd/line_kernels.hpp"
#include "cpu/simd/line_lanes-inl.hpp"
#include "cpu/simd/vector_scan-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T, class Op, class In = T>
class line_scans {
  using ops = lanes<T, Op>;
  static constexpr bool goes_singly = ops::ordered || scans_quicker_singly<T, Op>;
  static constexpr std::int64_t step = goes_singly ? 4 : std::max<std::int64_t>(ops::count, 8);

  template <std::int64_t Step>
  static HWY_INLINE void scan_singly(const In* in, T* out, std::int64_t count, T run) {
    const auto take = [&](std::int64_t i, std::int64_t end,
                          const auto& finish) UPSWEEP_SIMD_LAMBDA {
#pragma GCC unroll 1
      for (; i < end; i += Step) {
#pragma GCC unroll 4
        for (std::int64_t j = i; j < i + Step; ++j) {
          out[j] = finish(run = ops::combine(run, ops::element(in + j)));
          asm("" ::: "memory");  // packing the results into a vector would cost more
        }
      }
    };
    take(0, ops::ordered ? std::min(count, radix) : count, std::identity{});
    // Only levels 0 and 1 of the carry are in play.
    for (std::int64_t i = radix; ops::ordered && i < count; i += radix) {
      run = ops::neutral();
      take(i, std::min(count, i + radix), [base = out[i - 1]](T x) { return Op{}(base, x); });
    }
  }

  static HWY_INLINE void scan_in_steps(const In* in, T* out, std::int64_t count, T start) {
    if constexpr (goes_singly) {
      scan_singly<step>(in, out, count, start);
    } else {
      auto base = ops::broadcast(start);
      auto totals = ops::broadcast(ops::neutral());
      std::int64_t i = 0;
      do {
#pragma GCC unroll 4
        for (std::int64_t j = 0; j < step; j += ops::count)
          ops::store(vector_scan<T, Op>::next(ops::load(in + i + j), base, totals), out + i + j);
      } while ((i += step) < count);
    }
  }

 public:
  static std::int64_t scan(const line_list& given, const line_start& from, void* results) {
    const line_list lines = given;
    const T start = from_word<T>(from.start);
    const T first_output = from_word<T>(from.first_output);
    // An exclusive scan is the inclusive one written a place later.
    const std::int64_t shift = from.exclusive ? 1 : 0;
    const std::int64_t first = lines.begins[0];
    const std::int64_t last_with_room = lines.ends[lines.count - 1] - first - step;
    const In* const in = static_cast<const In*>(lines.in) + (first - lines.origin);
    T* const out = static_cast<T*>(results);
    std::int64_t k = 0;
    // Other types lose more in the transposes than they gain.
    if constexpr (suits_lanes<T, Op, In> && ops::ordered && sizeof(T) == 4) {
      const auto scan_again = [&](std::int64_t line) UPSWEEP_SIMD_LAMBDA {
        const std::int64_t begin = lines.begins[line] - first;
        scan_singly<1>(in + begin, out + begin + shift,
                       lines.ends[line] - lines.begins[line] - shift, start);
      };
      if (line_lanes<T, Op, In>::are_short(lines))
        k = line_lanes<T, Op, In>::scan(lines, from, out, scan_again);
    }
    for (std::int64_t end = k > 0 ? lines.ends[k - 1] - first : 0; k < lines.count; ++k) {
      const std::int64_t begin = std::exchange(end, lines.ends[k] - first);
      if (static_cast<std::uint64_t>(end - begin - 1) >= static_cast<std::uint64_t>(lines.longest))
          [[unlikely]] {
        if (end > begin) return k;
        continue;
      }
      out[begin] = first_output;
      if (end <= last_with_room) [[likely]] {
        scan_in_steps(in + begin, out + begin + shift, end - begin - shift, start);
      } else {
        scan_singly<1>(in + begin, out + begin + shift, end - begin - shift, start);
      }
    }
    return lines.count;
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
