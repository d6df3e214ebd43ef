// Kernels for a strided axis: each lane takes one of the neighbouring lines.

#include "cpu/simd/lanes-inl.hpp"
#include "cpu/simd/line_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// Calls `take` with the address of one vector in each row. Four rows at a time are four streams of
// memory, and two of them are asked for ahead on each vector: on AVX2, each once a cache line.
template <class T, class Take>
HWY_INLINE void down_column(const row_block& block, std::int64_t column, const Take& take) {
  const T* in = static_cast<const T*>(block.in) + std::min(column, block.columns - lane_count<T>);
  const std::int64_t pitch_bytes = block.pitch * width_of<T>;
  constexpr std::int64_t lead = tuning::four_streams_lead;
  const std::int64_t row_bytes = block.columns * width_of<T>;
  const bool wraps = row_bytes >= lead && column * width_of<T> + lead >= row_bytes;
  const std::int64_t ahead = lead + ((column & lane_count<T>) != 0 ? 2 * pitch_bytes : 0) +
                             (wraps ? 4 * pitch_bytes - row_bytes : 0);
  std::int64_t row = 0;
#pragma GCC unroll 1
  for (; row + 4 <= block.rows; row += 4) {
    const T* at = in + row * block.pitch;
    prefetch_from(at, ahead);
    prefetch_from(at + block.pitch, ahead);
    take(at), take(at + block.pitch), take(at + 2 * block.pitch), take(at + 3 * block.pitch);
  }
#pragma GCC unroll 1
  for (; row < block.rows; ++row) take(in + row * block.pitch);
}

template <class T, class Op>
struct row_steps {
  using ops = lanes<T, Op>;
  using vector = typename ops::vector;
  static constexpr std::int64_t n = ops::count;

  static void fold(const row_block& given, void* runs) {
    const row_block block = given;
    T* run = static_cast<T*>(runs);
    for (std::int64_t column = 0; column < block.columns; column += n) {
      vector total = ops::load(run + column);
      down_column<T>(block, column, [&](const T* in) UPSWEEP_SIMD_LAMBDA {
        total = ops::apply(total, ops::load(in));
      });
      ops::store(total, run + column);
    }
  }

  static void scan(const row_block& given, const row_levels& carried, bool exclusive,
                   void* results) {
    const row_block block = given;
    const row_levels levels = carried;
    const auto wants_earlier = hn::FirstN(typename ops::tag_type(), exclusive ? n : 0);
    const T* const in = static_cast<const T*>(block.in);
    T* const out = static_cast<T*>(results);
    T* const runs = static_cast<T*>(levels.first);
    constexpr bool has_levels = real<T> && std::same_as<Op, plus>;
    const auto level = [&](std::int64_t k, std::int64_t column) UPSWEEP_SIMD_LAMBDA {
      return ops::load(runs + (has_levels ? k * levels.pitch : 0) + column);
    };
    const auto step = [&](vector& run, const T* from, auto... outer) UPSWEEP_SIMD_LAMBDA {
      const vector earlier = run;
      run = ops::apply(run, ops::load(from));
      vector result = hn::IfThenElse(wants_earlier, earlier, run);
      ((result = has_levels ? ops::apply(outer, result) : result), ...);
      return result;
    };

    std::int64_t column = 0;
    if (block.rows == 1 && levels.count <= least_row_levels) {
#pragma GCC unroll 2
      for (; column + n <= block.columns; column += n) {
        vector run = level(0, column);
        ops::store(step(run, in + column, level(1, column), level(2, column)), out + column);
        ops::store(run, runs + column);
      }
    }
    for (; column < block.columns; column += n) {
      const std::int64_t at = std::min(column, block.columns - n);
      const auto outer = [&](std::int64_t k) UPSWEEP_SIMD_LAMBDA {
        return k < levels.count ? level(k, column) : ops::broadcast(ops::neutral());
      };
      const vector first = outer(1);
      const vector second = outer(2);
      const vector third = outer(3);
      const vector fourth = outer(4);
      vector run = level(0, column);
#pragma GCC unroll 1
      for (std::int64_t row = 0; row < block.rows; ++row) {
        vector result = step(run, in + at + row * block.pitch, first, second, third, fourth);
        if (has_levels && levels.count > 5) [[unlikely]] {
          for (std::int64_t k = 5; k < levels.count; ++k)
            result = ops::apply(level(k, column), result);
        }
        ops::store(result, out + at + row * block.columns);
      }
      ops::store(run, runs + column);
    }
  }
};

template <class T, class Op>
class row_searches {
  using vector = hn::Vec<tag<T>>;
  using index = std::make_signed_t<bits_of<T>>;

  // Whether the best so far stands. `ByBits` is for where comparisons take subnormals for zero.
  template <bool ByBits>
  static HWY_INLINE auto stands(vector best, vector next) {
    constexpr bool greatest = std::same_as<Op, maximum>;
    if constexpr (ByBits) {
      const tag<index> d;
      const auto a = lanes<T, Op>::encode(hn::BitCast(d, best));
      const auto b = lanes<T, Op>::encode(hn::BitCast(d, next));
      const auto zeros = hn::Eq(hn::ShiftLeft<1>(hn::BitCast(d, hn::Or(best, next))), hn::Zero(d));
      return hn::RebindMask(tag<T>(),
                            hn::Or(zeros, hn::Not(greatest ? hn::Gt(b, a) : hn::Gt(a, b))));
    } else if constexpr (real<T>) {
      return hn::Or(hn::IsNaN(best), greatest ? hn::Ge(best, next) : hn::Ge(next, best));
    } else {
      return hn::Not(greatest ? hn::Gt(next, best) : hn::Gt(best, next));
    }
  }

  template <bool ByBits>
  static void take(const row_block block, std::int64_t first_row, T* values, index* rows) {
    const tag<T> d;
    const tag<index> di;
    for (std::int64_t column = 0; column < block.columns; column += lane_count<T>) {
      vector best = hn::LoadU(d, values + column);
      if (first_row >= tuning::settled_search_rows * lane_count<T>) {
        auto all_stand = hn::FirstN(d, lane_count<T>);
        down_column<T>(block, column, [&](const T* in) UPSWEEP_SIMD_LAMBDA {
          all_stand = hn::And(all_stand, stands<ByBits>(best, hn::LoadU(d, in)));
        });
        if (hn::AllTrue(d, all_stand)) continue;
      }
      auto best_row = hn::LoadU(di, rows + column);
      auto row = hn::Set(di, static_cast<index>(first_row));
      down_column<T>(block, column, [&](const T* in) UPSWEEP_SIMD_LAMBDA {
        const vector next = hn::LoadU(d, in);
        const auto keep = stands<ByBits>(best, next);
        best = hn::IfThenElse(keep, best, next);
        best_row = hn::IfThenElse(hn::RebindMask(di, keep), best_row, row);
        row = hn::Add(row, hn::Set(di, 1));
      });
      hn::StoreU(best, d, values + column);
      hn::StoreU(best_row, di, rows + column);
    }
  }

 public:
  static void search(const row_block& block, std::int64_t first_row, void* values, void* rows) {
    if constexpr (real<T>) {
      if (opaque(std::numeric_limits<T>::denorm_min()) == T{0}) {
        return take<true>(block, first_row, static_cast<T*>(values), static_cast<index*>(rows));
      }
    }
    take<false>(block, first_row, static_cast<T*>(values), static_cast<index*>(rows));
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
