// Neighbouring lines in the lanes of vectors: the schedule for a strided axis and for short lines.

#include "cpu/row_carries.hpp"
#include "cpu/rows.hpp"
#include "cpu/schedules.hpp"

namespace upsweep::detail {
namespace {

// A `Group` (groups.hpp). `Rule` is a row_fold or a row_search.
template <class Rule, class Carry>
class panel {
 public:
  using carry_type = Carry;

  const Rule& combine;

  panel(const plan& how, const group_plan& groups, const Rule& rule)
      : combine(rule),
        how_(how),
        across_(groups.across()),
        width_(how.width()),
        rereads_(groups.shares_each_group()),
        in_(how.reader()),
        queue_(how.queue()) {}

  void rebase(const line_group& group) {
    group_ = group;
    // Narrow rows take a double turn, which halves what the calls cost.
    const std::int64_t fitting = 2 * columns_at_once_ / group.lines;
    rows_at_once_ = static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(std::clamp<std::int64_t>(fitting, 1, radix))));
    lead_rows_ = lead_columns_ / group.lines;
  }

  void flush() { queue_.flush(); }
  [[nodiscard]] std::int64_t step() const {
    return std::min(rows_at_once_ * tuning::rows_at_once, radix);
  }
  void restart(Carry& running) const {
    running.start(combine, group_.lines, how_.call.in.size, true);
  }

  void clear(Carry& running) const {
    running.start(combine, group_.lines, how_.call.in.size, false);
  }

  void reduce(std::int64_t begin, std::int64_t count, Carry& before) {
    if (!before.is_started()) clear(before);
    in_.rebase(0, across_.in_stride);
    const auto take = [&](const row_block& block, std::int64_t row, std::int64_t column) {
      before.take(block, row, column, combine);
    };
    if (!in_.direct()) return for_each_block(begin, count, how_.exceeds_cache, before, take);
    // Nothing is staged, so blocks can be as large as suits memory.
    for_each_stretch_of_rows(begin, count, step(), before,
                             [&](std::int64_t row, std::int64_t rows) {
                               if (how_.exceeds_cache && rows_at_once_ > 1)
                                 prefetch_after(row, 0, rows, group_.lines);
                               const row_place place = input_at(row, 0, rows, group_.lines);
                               in_.rebase(place.origin, 1);
                               take({in_.address(0), place.row_stride, rows, group_.lines}, row, 0);
                             });
  }

  void scan(std::int64_t begin, std::int64_t count, Carry& before) {
    if (streams_rows()) return stream_rows(begin, count, before);
    for_each_block(
        begin, count, how_.exceeds_cache && !rereads_, before,
        [&](const row_block& block, std::int64_t row, std::int64_t column) {
          const std::int64_t stride = how_.call.out.stride;
          const row_place place{group_.first.out + row * stride + column * across_.out_stride,
                                stride, across_.out_stride, block.rows, block.columns};
          chunk_buffer spare;
          write_rows(queue_, place, width_, spare.bytes.data(), [&](std::byte* to) {
            combine.kernels.scan_rows(block, before.levels(column), how_.call.is_exclusive(), to);
            if (row == 0) open_with_identity(to, block.columns);
          });
        });
  }

  void store(Carry& totals) {
    for_each_stretch_of_columns(chunk_size / 2, [&](std::int64_t column, std::int64_t columns) {
      totals.write_results(
          column, columns,
          queue_.room(group_.first.out + column * across_.out_stride, across_.out_stride), combine);
      queue_.commit(columns);
    });
  }

 private:
  // The neutral sum is -0, and the identity +0.
  void open_with_identity(std::byte* first_row, std::int64_t columns) const {
    if (how_.call.is_exclusive() && combine.ordered && !combine.init)
      fill_numbers(first_row, columns, width_, 0);
  }

  // The other kernels lay a carry out differently, so this holds for a whole panel or not at all.
  [[nodiscard]] bool streams_rows() const {
    return !rereads_ && group_.lines * width_ >= tuning::narrowest_streamed_row &&
           combine.kernels.stream_rows != nullptr && across_.in_stride == 1 &&
           across_.out_stride == 1 && how_.call.out.stride * width_ % cache_line == 0 && streams_;
  }

  void stream_rows(std::int64_t begin, std::int64_t count, Carry& before) {
    number_writer out = how_.writer();
    in_.rebase(group_.first.in, how_.call.in.stride);
    out.rebase(group_.first.out, how_.call.out.stride);
    for_each_stretch_of_rows(begin, count, radix, before, [&](std::int64_t row, std::int64_t rows) {
      combine.kernels.stream_rows({in_.address(row), in_.stride(), rows, group_.lines},
                                  before.levels(0), how_.call.is_exclusive(), out.address(row),
                                  out.stride());
      if (row == 0) open_with_identity(out.address(0), group_.lines);
    });
  }

  // The last takes what would be too little to fill a vector.
  template <class Visit>
  void for_each_stretch_of_columns(std::int64_t most, const Visit& visit) const {
    for (std::int64_t column = 0, columns = 0; column < group_.lines; column += columns) {
      const std::int64_t left = group_.lines - column;
      columns = left < most + widest_vector_bytes ? left : most;
      visit(column, columns);
    }
  }

  [[nodiscard]] row_place input_at(std::int64_t row, std::int64_t column, std::int64_t rows,
                                   std::int64_t columns) const {
    const std::int64_t stride = how_.call.in.stride;
    return {group_.first.in + row * stride + column * across_.in_stride, stride, across_.in_stride,
            rows, columns};
  }

  // Asks for the block that comes a few after this one.
  void prefetch_after(std::int64_t row, std::int64_t column, std::int64_t rows,
                      std::int64_t columns) {
    if (lead_rows_ > 0) {
      row += std::max(lead_rows_, rows);
    } else if (column += lead_columns_; column >= group_.lines) {
      column -= group_.lines;
      row += rows;
    }
    if (row + rows <= how_.call.in.size) prefetch_rows(in_, input_at(row, column, rows, columns));
  }

  // Up to `most` rows, a power of two, so none crosses the end of a run.
  template <class Visit>
  void for_each_stretch_of_rows(std::int64_t row, std::int64_t count, std::int64_t most,
                                Carry& before, const Visit& visit) {
    for (const std::int64_t end = row + count; row < end;) {
      const std::int64_t rows = std::min(end - row, most - (row & (most - 1)));
      visit(row, rows);
      before.advance(rows, combine);
      row += rows;
    }
  }

  // Blocks of about one turn of reading.
  template <class Visit>
  void for_each_block(std::int64_t begin, std::int64_t count, bool prefetches, Carry& before,
                      const Visit& visit) {
    chunk_buffer spare;
    for_each_stretch_of_rows(
        begin, count, rows_at_once_, before, [&](std::int64_t row, std::int64_t rows) {
          for_each_stretch_of_columns(
              columns_at_once_, [&](std::int64_t column, std::int64_t columns) {
                if (prefetches && across_.in_stride == 1)
                  prefetch_after(row, column, rows, columns);
                const row_place place = input_at(row, column, rows, columns);
                in_.rebase(place.origin, place.column_stride);
                row_block block{spare.bytes.data(), columns, rows, columns};
                if (in_.direct()) {
                  block = {in_.address(0), place.row_stride, rows, columns};
                } else {
                  copy_rows(in_, place, width_, spare.bytes.data());
                }
                visit(block, row, column);
              });
        });
  }

  const plan& how_;
  batch_axis across_;
  std::int64_t width_;
  bool rereads_;  // so a scan finds its rows in cache
  number_reader in_;
  output_queue queue_;
  bool streams_ = in_.is_array() && !in_.converts() && how_.streams();
  line_group group_{};
  std::int64_t rows_at_once_ = 1;
  std::int64_t columns_at_once_ = std::min(tuning::turn_bytes / width_, chunk_size / 2);
  std::int64_t lead_columns_ = tuning::turn_lead / width_;
  std::int64_t lead_rows_ = 0;
};

template <group_work Work>
void fold_panels(const plan& how, const group_plan& groups) {
  const row_fold fold{*how.batch_kernels(), how.width(), how.is_real_sum(), how.init_word()};
  run_groups<Work>(groups, [&] { return panel<row_fold, fold_carry>(how, groups, fold); });
}

}  // namespace

void run_panels(const plan& how, const group_plan& groups) {
  if (how.call.is_scan()) return fold_panels<group_work::scan>(how, groups);
  if (!how.call.is_search()) return fold_panels<group_work::reduce>(how, groups);
  const row_search search{*how.batch_kernels(), how.width(),
                          std::max<std::int64_t>(1, how.table.lines->vector_bytes / how.width()),
                          how.kernels<search_carry>().combine};
  run_groups<group_work::reduce>(
      groups, [&] { return panel<row_search, row_search_carry>(how, groups, search); });
}

}  // namespace upsweep::detail
