// The carries of a panel's lines, kept as rows that kernels load a vector at a time.
#pragma once

#include <vector>

#include "cpu/staging.hpp"

namespace upsweep::detail {

// Of 4 or 8 bytes.
inline void fill_numbers(std::byte* to, std::int64_t count, std::int64_t width,
                         std::uint64_t word) {
  const auto fill = [&]<class T>(T value) { std::fill_n(reinterpret_cast<T*>(to), count, value); };
  if (width == 4) fill(static_cast<std::uint32_t>(word));
  if (width == 8) fill(word);
}

// Rows of state, each padded to whole vectors.
class state_rows {
 public:
  void resize(std::int64_t rows, std::int64_t columns, std::int64_t width) {
    width_ = width;
    pitch_ = (columns + widest_vector_bytes - 1) & -widest_vector_bytes;
    lines_.resize(static_cast<std::size_t>(rows * pitch_ * width / cache_line + 1));
  }

  [[nodiscard]] bool is_sized() const { return !lines_.empty(); }
  [[nodiscard]] std::int64_t pitch() const { return pitch_; }
  [[nodiscard]] std::byte* at(std::int64_t row, std::int64_t column = 0) {
    return reinterpret_cast<std::byte*>(lines_.data()) + (row * pitch_ + column) * width_;
  }
  void fill(std::int64_t row, std::uint64_t word) { fill_numbers(at(row), pitch_, width_, word); }

 private:
  std::vector<aligned_bytes<cache_line>> lines_;
  std::int64_t pitch_ = 0;
  std::int64_t width_ = 0;
};

// What a panel does with its rows: a built-in operator's fold.
struct row_fold {
  const batch_kernels& reading;  // these may widen
  const batch_kernels& kernels;
  std::int64_t width;
  bool ordered;
  line_start from;
  std::uint64_t neutral = kernels.neutral();
};

// How many levels the carry of a line can use.
inline std::int64_t levels_for(std::int64_t length, bool ordered) {
  return ordered ? (63 - std::countl_zero(static_cast<std::uint64_t>(length))) / radix_bits + 1 : 1;
}

// As `carry` is for one line. Row 0 takes the totals, and the levels follow.
class fold_carry {
 public:
  using state = state_rows;

  void start(const row_fold& fold, std::int64_t columns, std::int64_t length, bool with_init) {
    rows_.resize(1 + levels_for(length, fold.ordered), columns, fold.width);
    columns_ = columns;
    position_ = 0;
    from_ = with_init ? fold.from : line_start{fold.neutral, fold.neutral, false};
    init_waits_ = fold.ordered && from_.start != fold.neutral;
  }

  [[nodiscard]] bool is_started() const { return rows_.is_sized(); }
  [[nodiscard]] std::int64_t gap_to_block(std::int64_t size) const {
    return init_waits_ ? size : 0;
  }
  [[nodiscard]] const line_start& from() const { return from_; }
  [[nodiscard]] row_levels levels(std::int64_t column) {
    return {rows_.at(1, column), rows_.pitch(), position_};
  }

  void take(const row_block& block, std::int64_t /*row*/, std::int64_t column,
            const row_fold& fold) {
    fold.reading.reduce_columns(block, from_, levels(column));
  }

  // Every column has taken `count` more rows.
  void advance(std::int64_t count) { position_ += count; }

  // A whole block is one element to the levels from its own up.
  void append(state&& total, std::int64_t count, const row_fold& fold) {
    const int k =
        fold.ordered ? std::countr_zero(static_cast<std::uint64_t>(count)) / radix_bits : 0;
    fold.kernels.reduce_columns({total.at(0), columns_, nullptr, 0, 1, columns_}, from_,
                                {rows_.at(1 + k), rows_.pitch(), position_ >> (radix_bits * k)});
    position_ += count;
  }

  [[nodiscard]] state& prefix(const row_fold& fold) {
    write_results(0, columns_, rows_.at(0), fold);
    return rows_;
  }

  void write_results(std::int64_t column, std::int64_t count, std::byte* to, const row_fold& fold) {
    fold.kernels.reduce_columns({nullptr, 0, to, 0, 0, count}, from_, levels(column));
  }

 private:
  state_rows rows_;
  std::int64_t columns_ = 0;
  std::int64_t position_ = 0;
  line_start from_{};
  bool init_waits_ = false;
};

// What a panel does with its rows: argmin or argmax.
struct row_search {
  const batch_kernels& kernels;
  std::int64_t width;
  std::int64_t lanes;
  search_state (*better)(search_state earlier, search_state later);
  converter widen;  // indices, to 64 bits
};

// Row 0 holds each line's extreme, and row 1 its index.
class row_search_carry {
 public:
  using state = state_rows;

  void start(const row_search& search, std::int64_t columns, std::int64_t /*length*/,
             bool /*with_init*/) {
    rows_.resize(2, columns, search.width);
    rows_.fill(0, search.kernels.neutral());
    rows_.fill(1, 0);
    taken_ = 0;
  }

  [[nodiscard]] bool is_started() const { return rows_.is_sized(); }
  [[nodiscard]] std::int64_t gap_to_block(std::int64_t /*size*/) const { return 0; }
  void advance(std::int64_t count) { taken_ += count; }

  void take(const row_block& block, std::int64_t row, std::int64_t column,
            const row_search& search) {
    search.kernels.search_columns(
        block, row, taken_ >= tuning::settled_search_blocks * block.rows * search.lanes,
        rows_.at(0, column), rows_.at(1, column));
  }

  void append(state&& later, std::int64_t /*count*/, const row_search& search) {
    for (std::int64_t i = 0; i < rows_.pitch(); ++i) {
      const auto found = [&](state_rows& rows, std::int64_t index) {
        return search_state{index, 0, static_cast<std::uint64_t>(number(rows.at(0, i), search))};
      };
      if (search.better(found(rows_, 0), found(later, 1)).index == 0) continue;
      for (const int row : {0, 1})
        std::memcpy(rows_.at(row, i), later.at(row, i), static_cast<std::size_t>(search.width));
    }
  }

  // Uses the carry up.
  [[nodiscard]] state& prefix(const row_search& /*search*/) { return rows_; }

  void write_results(std::int64_t column, std::int64_t count, std::byte* to,
                     const row_search& search) {
    const std::int64_t whole = count / search.lanes * search.lanes;
    // The last vector overlaps the one before.
    const std::byte* const last = rows_.at(1, column + 2 * whole + search.lanes - count);
    search.widen(rows_.at(1, column), to, whole);
    if (whole < count)
      search.widen(last, to + whole * std::int64_t{sizeof(std::int64_t)}, count - whole);
  }

 private:
  static std::int64_t number(const std::byte* at, const row_search& search) {
    return search.width == 4 ? *reinterpret_cast<const std::int32_t*>(at)
                             : *reinterpret_cast<const std::int64_t*>(at);
  }

  state_rows rows_;
  std::int64_t taken_ = 0;
};

}  // namespace upsweep::detail
