// Kernels that only move elements. The compiler vectorises the loops whose strides it can see.

#include "cpu/simd/lanes-inl.hpp"
#include "cpu/simd/line_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
class moves {
  static void reverse(const void* HWY_RESTRICT from, void* HWY_RESTRICT to, std::int64_t count) {
    std::reverse_copy(static_cast<const T*>(from), static_cast<const T*>(from) + count,
                      static_cast<T*>(to));
  }

  // GCC's own shuffles for this cost twice as much.
  static void split_pairs(const T* HWY_RESTRICT from, T* HWY_RESTRICT to, std::int64_t rows,
                          std::int64_t /*lines*/) {
    std::int64_t row = 0;
#if HWY_TARGET != HWY_SCALAR
    const tag<T> d;
    for (; row + lane_count<T> <= rows; row += lane_count<T>) {
      const auto a = hn::LoadU(d, from + 2 * row);
      const auto b = hn::LoadU(d, from + 2 * row + lane_count<T>);
      hn::StoreU(hn::ConcatEven(d, b, a), d, to + row);
      hn::StoreU(hn::ConcatOdd(d, b, a), d, to + split_line_pitch + row);
    }
#endif
    turn<true, 0>(from + 2 * row, to + row, rows - row, 2);
  }

  // `Lines` is 0 where the count is not a constant.
  template <bool Split, std::int64_t Lines>
  static void turn(const T* HWY_RESTRICT from, T* HWY_RESTRICT to, std::int64_t rows,
                   std::int64_t lines) {
    if (Lines > 0) lines = Lines;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::int64_t line = 0; line < lines; ++line) {
        const std::int64_t in_rows = row * lines + line;
        const std::int64_t in_lines = line * split_line_pitch + row;
        to[Split ? in_lines : in_rows] = from[Split ? in_rows : in_lines];
      }
    }
  }

  template <bool Split>
  static void turn_any(const void* from, void* to, std::int64_t rows, std::int64_t lines) {
    const auto kernel = lines == 2   ? (Split ? split_pairs : turn<Split, 2>)
                        : lines == 3 ? turn<Split, 3>
                        : lines == 4 ? turn<Split, 4>
                                     : turn<Split, 0>;
    kernel(static_cast<const T*>(from), static_cast<T*>(to), rows, lines);
  }

 public:
  static constexpr move_kernels kernels{reverse, turn_any<true>, turn_any<false>};
};

inline void stream_lines(const void* from, void* to, std::int64_t bytes) {
  const tag<std::uint64_t> d;
  constexpr std::int64_t line = cache_line / width_of<std::uint64_t>;
  for (std::int64_t i = 0; i < bytes / width_of<std::uint64_t>; i += line) {
    for (std::int64_t j = i; j < i + line; j += lane_count<std::uint64_t>) {
      hn::Stream(hn::LoadU(d, static_cast<const std::uint64_t*>(from) + j), d,
                 static_cast<std::uint64_t*>(to) + j);
    }
  }
}

inline void finish_streaming() { hwy::FlushStream(); }

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
