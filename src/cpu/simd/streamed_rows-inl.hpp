// Sums down wide rows, past the cache. A few rows at a time share each visit to their carries, and
// results go straight to memory.

#include "cpu/simd/columns-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class T>
class streamed_row_sums {
  using ops = lanes<T, plus>;
  using vector = typename ops::vector;
  static constexpr std::int64_t line = cache_line / width_of<T>;

  const T* in_;
  std::int64_t in_pitch_;
  T* out_;
  std::int64_t out_pitch_;
  T* runs_;
  outer_rows<T> outer_;
  bool exclusive_;

  // For the ends of a row, whose cache lines it shares with its neighbours.
  void take_singly(std::int64_t row, std::int64_t begin, std::int64_t end) const {
    for (std::int64_t column = begin; column < end; ++column) {
      const T earlier = runs_[column];
      runs_[column] = ops::combine(earlier, in_[row * in_pitch_ + column]);
      T result = exclusive_ ? earlier : runs_[column];
      for (const T* level : outer_) result = ops::combine(level[column], result);
      out_[row * out_pitch_ + column] = result;
    }
  }

  // Takes a row for each of the vectors, which hold that row's results.
  template <class... Vectors>
  HWY_INLINE void take_lines(std::int64_t row, std::int64_t begin, std::int64_t end,
                             Vectors... results) const {
    constexpr std::int64_t rows = sizeof...(Vectors);
    constexpr std::int64_t lead = tuning::four_streams_lead / width_of<T>;
    const auto wants_earlier = hn::FirstN(typename ops::tag_type(), exclusive_ ? ops::count : 0);
    for (std::int64_t first = begin; first < end; first += line) {
      const std::int64_t ahead = lead + (first + lead < end ? 0 : rows * in_pitch_ - (end - begin));
      for (std::int64_t r = row; r < row + rows; ++r)
        prefetch_from(in_ + r * in_pitch_ + first, ahead * width_of<T>);
#pragma GCC unroll 2
      for (std::int64_t column = first; column < first + line; column += ops::count) {
        vector run = ops::load(runs_ + column);
        std::int64_t r = row;
        const auto step = [&]() UPSWEEP_SIMD_LAMBDA {
          const vector earlier = run;
          run = hn::Add(run, ops::load(in_ + r++ * in_pitch_ + column));
          return hn::IfThenElse(wants_earlier, earlier, run);
        };
        ((results = step()), ...);
        ops::store(run, runs_ + column);
#pragma GCC unroll 1
        for (const T* level : outer_) {
          const vector outer = ops::load(level + column);
          ((results = hn::Add(outer, results)), ...);
        }
        r = row;
        (ops::stream(results, out_ + r++ * out_pitch_ + column), ...);
      }
    }
  }

  streamed_row_sums(const row_block& block, const row_levels& levels, bool exclusive)
      : in_(static_cast<const T*>(block.in)),
        in_pitch_(block.in_pitch),
        out_(static_cast<T*>(block.out)),
        out_pitch_(block.out_pitch),
        runs_(static_cast<T*>(levels.first)),
        outer_(levels, ops::ordered ? levels.position : 0),
        exclusive_(exclusive) {}

 public:
  static void scan(const row_block& block, const line_start& from, const row_levels& levels) {
    const streamed_row_sums sums(block, levels, from.exclusive);
    const void* const out = block.out;
    const std::int64_t out_pitch = block.out_pitch;
    if (columns<T, plus>::starts_a_run(levels.position))
      std::fill_n(sums.runs_, block.columns,
                  levels.position == 0 ? from_word<T>(from.start) : ops::neutral());
    const std::int64_t begin = bytes_to_line(out) / width_of<T>;
    const std::int64_t end = begin + ((block.columns - begin) & -line);
    // The ends take ordinary stores, which must fetch their cache lines.
    for (std::int64_t row = 0; row < block.rows; ++row) {
      prefetch_from(out, row * out_pitch * width_of<T>);
      prefetch_from(out, (row * out_pitch + end) * width_of<T>);
    }
    const vector v = ops::broadcast(ops::neutral());
    std::int64_t row = 0;
    for (; row + 4 <= block.rows; row += 4) sums.take_lines(row, begin, end, v, v, v, v);
    for (; row < block.rows; ++row) sums.take_lines(row, begin, end, v);
    for (row = 0; row < block.rows; ++row) {
      sums.take_singly(row, 0, begin);
      sums.take_singly(row, end, block.columns);
    }
    if (levels.position == 0) columns<T, plus>::open(sums.out_, block.columns, from);
    columns<T, plus>::close_run(levels, levels.position + block.rows, block.columns);
  }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
