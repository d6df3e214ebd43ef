// Copies rows that are no wider than a vector. It is compiled for each instruction set, since some
// processors stall where code with wide vectors calls code without them.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_SMALL_ROWS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_SMALL_ROWS_INL_HPP
#undef UPSWEEP_SIMD_SMALL_ROWS_INL_HPP
#else
#define UPSWEEP_SIMD_SMALL_ROWS_INL_HPP
#endif

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// Pitches count elements.
HWY_NOINLINE inline void copy_small_rows(const void* from, std::int64_t from_pitch, void* to,
                                         std::int64_t to_pitch, std::int64_t rows,
                                         std::int64_t columns, std::int64_t width) {
  const std::int64_t bytes = columns * width;
  // Two moves of a constant size cover any length up to twice that.
  const auto copy = [&](auto size) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::byte* const in = static_cast<const std::byte*>(from) + row * from_pitch * width;
      std::byte* const out = static_cast<std::byte*>(to) + row * to_pitch * width;
      std::memcpy(out, in, size);
      std::memcpy(out + bytes - size, in + bytes - size, size);
    }
  };
  if (bytes >= 16) return copy(std::integral_constant<std::size_t, 16>());
  if (bytes >= 8) return copy(std::integral_constant<std::size_t, 8>());
  if (bytes >= 4) return copy(std::integral_constant<std::size_t, 4>());
  if (bytes >= 2) return copy(std::integral_constant<std::size_t, 2>());
  copy(std::integral_constant<std::size_t, 1>());
}

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
