// Kernels that only move elements. The compiler vectorises the loops whose strides it can see.

#include "cpu/simd/line_kernels.hpp"
#include "cpu/simd/small_rows-inl.hpp"
#include "cpu/simd/transposes-inl.hpp"
#include "engine/host_memory.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
class moves {
  static constexpr std::int64_t n = lane_count<T>;

  static HWY_INLINE T swapped(T x) {
    if constexpr (sizeof(T) == 2) x = __builtin_bswap16(x);
    if constexpr (sizeof(T) == 4) x = __builtin_bswap32(x);
    if constexpr (sizeof(T) == 8) x = __builtin_bswap64(x);
    return x;
  }

  // `Stride` is 0 where it is not a constant.
  template <std::int64_t Stride>
  static HWY_NOINLINE void gather(const T* HWY_RESTRICT from, std::int64_t stride,
                                  T* HWY_RESTRICT to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) to[i] = from[i * (Stride != 0 ? Stride : stride)];
  }

  static void copy_row(const T* from, std::int64_t from_stride, T* to, std::int64_t to_stride,
                       std::int64_t count) {
    if (to_stride == -1)
      from += (count - 1) * from_stride, to -= count - 1, from_stride = -from_stride, to_stride = 1;
    if (to_stride != 1 || from_stride == 1)
      return copy_strided(from, from_stride, to, to_stride, count, width_of<T>);
    const auto kernel = from_stride == -1  ? gather<-1>
                        : from_stride == 2 ? gather<2>
                        : from_stride == 3 ? gather<3>
                        : from_stride == 4 ? gather<4>
                                           : gather<0>;
    kernel(from, from_stride, to, count);
  }

  template <std::int64_t Lines>
  static HWY_NOINLINE void interleave(const T* HWY_RESTRICT from, std::int64_t pitch,
                                      T* HWY_RESTRICT to, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      for (std::int64_t line = 0; line < Lines; ++line)
        to[i * Lines + line] = from[line * pitch + i];
    }
  }

  // Row r of `from` becomes column r of `to`. Returns false if there is no quick way.
  static bool transpose(const T* from, std::int64_t from_pitch, T* to, std::int64_t to_pitch,
                        std::int64_t rows, std::int64_t columns) {
    if (rows == to_pitch && rows <= 4) {
      (rows == 2   ? interleave<2>
       : rows == 3 ? interleave<3>
                   : interleave<4>)(from, from_pitch, to, columns);
      return true;
    }
    if constexpr (sizeof(T) >= 4) {
      using turn = transposes<T>;
      // The last steps overlap those before.
      const auto for_each_step = [](std::int64_t count, std::int64_t step, const auto& visit)
                                     UPSWEEP_SIMD_LAMBDA {
                                       for (std::int64_t i = 0; i < count; i += step)
                                         visit(std::min(i, count - step));
                                     };
      // The longer way is outermost, so that each of its cache lines is visited once.
      if (rows >= n && columns >= turn::columns && (rows >= columns || columns < n)) {
        for_each_step(rows, n, [&](std::int64_t row) UPSWEEP_SIMD_LAMBDA {
          for_each_step(columns, turn::columns, [&](std::int64_t column) UPSWEEP_SIMD_LAMBDA {
            turn::read(from + row * from_pitch + column, from_pitch,
                       [&](hn::Vec<tag<T>> v) UPSWEEP_SIMD_LAMBDA {
                         hn::StoreU(v, tag<T>(), to + column++ * to_pitch + row);
                       });
          });
        });
        return true;
      }
      if (rows >= turn::columns && columns >= n) {
        for_each_step(columns, n, [&](std::int64_t column) UPSWEEP_SIMD_LAMBDA {
          for_each_step(rows, turn::columns, [&](std::int64_t row) UPSWEEP_SIMD_LAMBDA {
            turn::write(to + column * to_pitch + row, to_pitch, [&]() UPSWEEP_SIMD_LAMBDA {
              return hn::LoadU(tag<T>(), from + row++ * from_pitch + column);
            });
          });
        });
        return true;
      }
    }
    return false;
  }

 public:
  static void read_swapped(const void* memory, std::int64_t offset, std::int64_t stride,
                           std::int64_t count, void* HWY_RESTRICT packed) {
    const T* from = static_cast<const T*>(memory) + offset;
    T* const to = static_cast<T*>(packed);
    if (stride != 1) {
      copy_row(from, stride, to, 1, count);
      for (std::int64_t i = 0; i < count; ++i) to[i] = swapped(to[i]);
      return;
    }
    for (std::int64_t i = 0; i < count; ++i) to[i] = swapped(from[i]);
  }

  static void copy(const void* source, block_strides in, void* target, block_strides out,
                   std::int64_t rows, std::int64_t columns) {
    const T* const from = static_cast<const T*>(source);
    T* const to = static_cast<T*>(target);
    if (rows > 1 && columns > 1) {
      if (in.column == 1 && out.row == 1 && transpose(from, in.row, to, out.column, rows, columns))
        return;
      if (in.row == 1 && out.column == 1 && transpose(from, in.column, to, out.row, columns, rows))
        return;
    }
    if (in.column == 1 && out.column == 1 && columns * width_of<T> <= widest_vector_bytes)
      return copy_small_rows(from, in.row, to, out.row, rows, columns, sizeof(T));
    if (columns < rows && (in.column != 1 || out.column != 1)) {
      std::swap(rows, columns);
      in = {in.column, in.row}, out = {out.column, out.row};
    }
    for (std::int64_t row = 0; row < rows; ++row)
      copy_row(from + row * in.row, in.column, to + row * out.row, out.column, columns);
  }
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
