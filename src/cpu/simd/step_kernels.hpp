// The kernels of the recurrence, for one instruction set. In all, `out` may be exactly `terms`.
#pragma once

#include "cpu/simd/kernels.hpp"

namespace upsweep::detail {

template <class T>
struct step_pointers {
  const T* gains;
  const T* terms;
  T* out;

  // `out` stays null if it is.
  [[nodiscard]] step_pointers after(std::int64_t count) const {
    return {gains + count, terms + count, out != nullptr ? out + count : nullptr};
  }
};

// The addresses of as many later elements, to be prefetched; or 0.
struct step_leads {
  std::uintptr_t gains = 0;
  std::uintptr_t terms = 0;
};

// A step for each run of a block.
template <class T>
struct alignas(cache_line) run_steps {
  std::array<T, std::size_t{radix}> gains;
  std::array<T, std::size_t{radix}> values;

  [[nodiscard]] affine<T> of(std::int64_t run) const {
    return {entry(gains, run), entry(values, run)};
  }
};

// Row j has each run's steps up to its element j, composed.
template <class T>
using folded_runs = std::array<run_steps<T>, std::size_t{radix}>;

// A block that lacks only its carry.
template <class T>
struct folded_block {
  folded_block() {}  // NOLINT(modernize-use-equals-default): a vector would clear it

  folded_runs<T> rows;
  run_steps<T> earlier;  // for each run, those before it in the block
};

// Contiguous rows within one run, whose columns are lines.
template <class T>
struct step_rows {
  step_pointers<T> first;
  std::int64_t gains_pitch;
  std::int64_t terms_pitch;
  std::int64_t out_pitch;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t position;  // of the first row in the lines
  const affine<T>* init;  // or null
  // For each level of the columns' carries, a row of gains and a row of values.
  T* levels;
  std::int64_t level_pitch;
  std::int64_t lead;  // how many rows ahead to prefetch, or 0
};

template <class T>
struct step_kernels {
  // Within one block of the line. With no `out`, it only moves the carry.
  void (*take_line)(step_pointers<T> at, std::int64_t count, const step_leads& ahead,
                    carry<affine<T>, true>& before);
  // The same for a whole block in two parts, of which the first returns its total.
  affine<T> (*fold_block)(step_pointers<T> at, std::uintptr_t ahead, folded_block<T>& block);
  void (*write_block)(const folded_block<T>& block, const carry<affine<T>, true>& before,
                      std::uintptr_t ahead, T* out);
  // Segments of at most a run, of which the first starts `at`.
  void (*scan_segments)(step_pointers<T> at, const std::int64_t* offsets, std::int64_t count,
                        const affine<T>* init);
  void (*scan_rows)(const step_rows<T>& block);
};

struct step_table {
  std::pair<step_kernels<float>, step_kernels<double>> both;

  template <class T>
  [[nodiscard]] const step_kernels<T>& of() const {
    return std::get<step_kernels<T>>(both);
  }
};

}  // namespace upsweep::detail
