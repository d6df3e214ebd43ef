// The kernels for missing values and masks (engine/gaps.hpp), for one instruction set.
#pragma once

#include "cpu/simd/line_kernels.hpp"

namespace upsweep::detail {

// For one type that can be missing. In each, `to` may be `from`.
struct missing_kernels {
  // Missing numbers become `stand_in`, if the coding skips them.
  void (*encode)(const void* from, void* to, std::int64_t count, number_coding coding, bool ties,
                 std::uint64_t stand_in);
  void (*decode_keys)(const void* from, void* to, std::int64_t count);
  const kernel_set<word_carry>* latest_present;
  // Down the columns, each of which starts from `start`.
  void (*fill_columns)(const row_block& block, std::uint64_t start);
  // For floating point, by operator: kernel_sets that skip in registers. The sum is in the order.
  // The extremes only reduce, and give keys.
  std::array<const void*, listed_operators::size> skipping{};
  // The same extremes down columns that fill a vector, into one row of keys.
  std::array<void (*)(const row_block& block), listed_operators::size> skipping_columns{};
};

struct gap_table {
  missing_kernels floats;
  missing_kernels doubles;
  missing_kernels times;
  const kernel_set<word_carry>* time_sum;
  // By the logarithm of the numbers' width. `to` may be `from`.
  std::array<void (*)(const void* from, const void* mask, void* to, std::int64_t count,
                      std::uint64_t stand_in),
             4>
      apply_mask;

  [[nodiscard]] const missing_kernels& of(element_type type) const {
    return type.is_integer() ? times : type.width == sizeof(float) ? floats : doubles;
  }
};

}  // namespace upsweep::detail
