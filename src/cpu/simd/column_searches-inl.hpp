// argmin and argmax down a strided axis: each lane takes one of the neighbouring lines.

#include "cpu/simd/lanes-inl.hpp"
#include "cpu/simd/line_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

// Calls `take` with the address of one vector in each row. Four rows at a time are four streams of
// memory, and two of them are asked for ahead on each vector: on AVX2, each once a cache line.
template <class T, class Take>
HWY_INLINE void down_column(const row_block& block, std::int64_t column, const Take& take) {
  const T* in = static_cast<const T*>(block.in) + std::min(column, block.columns - lane_count<T>);
  const std::int64_t pitch_bytes = block.in_pitch * width_of<T>;
  constexpr std::int64_t lead = tuning::four_streams_lead;
  const std::int64_t row_bytes = block.columns * width_of<T>;
  const bool wraps = row_bytes >= lead && column * width_of<T> + lead >= row_bytes;
  const std::int64_t ahead = lead + ((column & lane_count<T>) != 0 ? 2 * pitch_bytes : 0) +
                             (wraps ? 4 * pitch_bytes - row_bytes : 0);
  std::int64_t row = 0;
#pragma GCC unroll 1
  for (; row + 4 <= block.rows; row += 4) {
    const T* at = in + row * block.in_pitch;
    prefetch_from(at, ahead);
    prefetch_from(at + block.in_pitch, ahead);
    take(at), take(at + block.in_pitch), take(at + 2 * block.in_pitch),
        take(at + 3 * block.in_pitch);
  }
#pragma GCC unroll 1
  for (; row < block.rows; ++row) take(in + row * block.in_pitch);
}

template <class T, class Op>
class column_searches {
  using vector = hn::Vec<tag<T>>;
  using index = std::make_signed_t<bits_of<T>>;
  using index_vector = hn::Vec<tag<index>>;
  static constexpr std::int64_t n = lane_count<T>;

  static HWY_INLINE void challenge(vector& best, index_vector& best_row, const T* in,
                                   index_vector row) {
    const vector next = hn::LoadU(tag<T>(), in);
    const auto keep = stands(best, next);
    best = hn::IfThenElse(keep, best, next);
    best_row = hn::IfThenElse(hn::RebindMask(tag<index>(), keep), best_row, row);
  }

  // Four vectors side by side, since each row's comparison waits for the one before.
  static HWY_INLINE void search_strip(const row_block& block, std::int64_t column, index first_row,
                                      T* values, index* rows) {
    const tag<T> dv;
    const tag<index> di;
    vector a = hn::LoadU(dv, values);
    vector b = hn::LoadU(dv, values + n);
    vector c = hn::LoadU(dv, values + 2 * n);
    vector d = hn::LoadU(dv, values + 3 * n);
    index_vector a_row = hn::LoadU(di, rows);
    index_vector b_row = hn::LoadU(di, rows + n);
    index_vector c_row = hn::LoadU(di, rows + 2 * n);
    index_vector d_row = hn::LoadU(di, rows + 3 * n);
    index_vector row = hn::Set(di, first_row);
#pragma GCC unroll 1
    for (std::int64_t r = 0; r < block.rows; ++r, row = hn::Add(row, hn::Set(di, 1))) {
      const T* const in = static_cast<const T*>(block.in) + r * block.in_pitch + column;
      for (std::int64_t byte = 0; block.prefetches && byte < 4 * n * width_of<T>;
           byte += cache_line)
        prefetch_from(in, tuning::four_streams_lead + byte);
      challenge(a, a_row, in, row), challenge(b, b_row, in + n, row);
      challenge(c, c_row, in + 2 * n, row), challenge(d, d_row, in + 3 * n, row);
    }
    const auto store = [&](vector best, index_vector best_row, std::int64_t k) UPSWEEP_SIMD_LAMBDA {
      hn::StoreU(best, dv, values + k * n);
      hn::StoreU(best_row, di, rows + k * n);
    };
    store(a, a_row, 0), store(b, b_row, 1), store(c, c_row, 2), store(d, d_row, 3);
  }

 public:
  // Whether the best so far stands.
  static HWY_INLINE auto stands(vector best, vector next) {
    constexpr bool greatest = std::same_as<Op, maximum>;
    if constexpr (real<T>) {
      return hn::Or(hn::IsNaN(best), greatest ? hn::Ge(best, next) : hn::Ge(next, best));
    } else {
      return hn::Not(greatest ? hn::Gt(next, best) : hn::Gt(best, next));
    }
  }

  static void search(const row_block& given, std::int64_t first_row, bool settled, void* extremes,
                     void* indices) {
    const row_block block = given;
    T* const values = static_cast<T*>(extremes);
    auto* const rows = static_cast<index*>(indices);
    const tag<T> d;
    const tag<index> di;
    std::int64_t column = 0;
    for (; !settled && column + 4 * n <= block.columns; column += 4 * n)
      search_strip(block, column, static_cast<index>(first_row), values + column, rows + column);
    for (; column < block.columns; column += n) {
      vector best = hn::LoadU(d, values + column);
      if (settled) {
        auto all_stand = hn::FirstN(d, lane_count<T>);
        down_column<T>(block, column, [&](const T* in) UPSWEEP_SIMD_LAMBDA {
          all_stand = hn::And(all_stand, stands(best, hn::LoadU(d, in)));
        });
        if (hn::AllTrue(d, all_stand)) continue;
      }
      auto best_row = hn::LoadU(di, rows + column);
      auto row = hn::Set(di, static_cast<index>(first_row));
      down_column<T>(block, column, [&](const T* in) UPSWEEP_SIMD_LAMBDA {
        challenge(best, best_row, in, row);
        row = hn::Add(row, hn::Set(di, 1));
      });
      hn::StoreU(best, d, values + column);
      hn::StoreU(best_row, di, rows + column);
    }
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
