// The recurrence down columns. Each lane takes a line.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_STEP_ROWS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_STEP_ROWS_INL_HPP
#undef UPSWEEP_SIMD_STEP_ROWS_INL_HPP
#else
#define UPSWEEP_SIMD_STEP_ROWS_INL_HPP
#endif

#include "cpu/simd/steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
class step_columns {
 public:
  static void scan_rows(const step_rows<T>& block) {
    const step_columns kernel(block);
    bool is_open = block.position % radix != 0;
    if (block.position == 0 && block.init != nullptr) {
      std::fill_n(kernel.level(0), block.columns, T{1});
      std::fill_n(kernel.level(0) + block.level_pitch, block.columns, T{block.init->value});
      is_open = true;
    }
    std::int64_t row = 0;
    for (; row + 2 <= block.rows; row += 2) kernel.scan<2>(row, is_open || row > 0);
    if (row < block.rows) kernel.scan<1>(row, is_open || row > 0);
    kernel.move_up(block.position + block.rows);
  }

 private:
  explicit step_columns(const step_rows<T>& block) : block_(block) {
    std::int64_t digits = block.position / radix;
    for (std::int64_t k = 1; digits != 0; ++k, digits /= radix) {
      if (digits % radix != 0) outer_[outer_count_++] = level(k);
    }
  }

  [[nodiscard]] T* level(std::int64_t k) const {
    return block_.levels + 2 * k * block_.level_pitch;
  }

  // Calls take(tag, column) for vectors that cover the columns, each as wide as it can be.
  template <std::int64_t Lanes = full_lane_count<T>, class Take>
  static HWY_INLINE void for_each_vector(std::int64_t column, std::int64_t columns,
                                         const Take& take) {
    for (; column + Lanes <= columns; column += Lanes)
      take(hn::CappedTag<T, std::size_t{Lanes}>(), column);
    if constexpr (Lanes > 1) {
      if (column < columns)
        for_each_vector<std::max<std::int64_t>(Lanes / 4, 1)>(column, columns, take);
    }
  }

  // Two rows share the loads of their carries. More would crowd one set of the cache.
  struct row_pointers {
    step_pointers<T> first;
    step_pointers<T> last;
    T* run_gains;
    T* run_values;
    const T* const* outer;
    std::size_t outer_count;
    std::int64_t level_pitch;
    bool is_open;  // whether the run has begun
  };

  // Returns false, and stores nothing, if it needs doing again.
  template <bool Exact, int Rows, class Tag>
  static HWY_INLINE bool scan_vector(Tag d, const row_pointers& at, std::int64_t column) {
    using math = step_lanes<Tag>;
    auto g0 = hn::LoadU(d, at.first.gains + column);
    auto v0 = hn::LoadU(d, at.first.terms + column);
    if (at.is_open)
      math::template precede<Exact>(hn::LoadU(d, at.run_gains + column),
                                    hn::LoadU(d, at.run_values + column), g0, v0);
    auto g1 = g0;
    auto v1 = v0;
    if constexpr (Rows == 2) {
      g1 = hn::LoadU(d, at.last.gains + column), v1 = hn::LoadU(d, at.last.terms + column);
      math::template precede<Exact>(g0, v0, g1, v1);
    }
    const auto run_gain = g1;
    const auto run_value = v1;
    for (std::size_t k = 0; k < at.outer_count; ++k) {
      const auto gain = hn::LoadU(d, at.outer[k] + column);
      const auto value = hn::LoadU(d, at.outer[k] + at.level_pitch + column);
      math::template precede<Exact>(gain, value, g0, v0);
      math::template precede<Exact>(gain, value, g1, v1);
    }
    if (!Exact && HWY_UNLIKELY(math::has_nan(hn::Add(hn::Add(v0, run_gain), v1)))) return false;
    hn::StoreU(run_gain, d, at.run_gains + column);
    hn::StoreU(run_value, d, at.run_values + column);
    hn::StoreU(v0, d, at.first.out + column);
    if constexpr (Rows == 2) hn::StoreU(v1, d, at.last.out + column);
    return true;
  }

  template <int Rows>
  HWY_INLINE void scan(std::int64_t row, bool is_open) const {
    const auto pointers = [&](std::int64_t k) {
      const step_pointers<T>& first = block_.first;
      return step_pointers<T>{first.gains + k * block_.gains_pitch,
                              first.terms + k * block_.terms_pitch,
                              first.out + k * block_.out_pitch};
    };
    const row_pointers at{pointers(row),      pointers(row + Rows - 1),
                          level(0),           level(0) + block_.level_pitch,
                          outer_.data(),      outer_count_,
                          block_.level_pitch, is_open};
    const std::int64_t columns = block_.columns;
    const auto take = [&](auto d, std::int64_t column) UPSWEEP_SIMD_LAMBDA {
      if (!scan_vector<false, Rows>(d, at, column)) scan_vector<true, Rows>(d, at, column);
    };
    if (block_.lead == 0) return for_each_vector(0, columns, take);
    const std::int64_t lead = block_.lead * width_of<T>;
    const std::array ahead{lead * block_.gains_pitch, lead * block_.terms_pitch,
                           lead * block_.out_pitch};
    for_each_vector(0, columns, [&](auto d, std::int64_t column) UPSWEEP_SIMD_LAMBDA {
      for (const step_pointers<T>& each : {at.first, at.last}) {
        prefetch_from(each.gains + column, ahead[0]);
        prefetch_from(each.terms + column, ahead[1]);
        prefetch_from(each.out + column, ahead[2]);
      }
      take(d, column);
    });
  }

  // A full level moves up as one block of the next.
  void move_up(std::int64_t position) const {
    const std::int64_t pitch = block_.level_pitch;
    for (T* full = level(0); position % radix == 0; full += 2 * pitch) {
      position /= radix;
      T* const next = full + 2 * pitch;
      for_each_vector(
          0, block_.columns, [&]<class Tag>(Tag d, std::int64_t column) UPSWEEP_SIMD_LAMBDA {
            auto gain = hn::LoadU(d, full + column);
            auto value = hn::LoadU(d, full + pitch + column);
            if (position % radix != 1)
              step_lanes<Tag>::template precede<true>(
                  hn::LoadU(d, next + column), hn::LoadU(d, next + pitch + column), gain, value);
            hn::StoreU(gain, d, next + column);
            hn::StoreU(value, d, next + pitch + column);
          });
    }
  }

  const step_rows<T>& block_;
  std::array<const T*, max_levels> outer_;
  std::size_t outer_count_ = 0;
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
