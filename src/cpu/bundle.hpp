// A `Group` (groups.hpp) of neighbouring lines that cannot take a lane each: too few, laid out
// differently in the input and the output, or floating-point products. A few rows at a time are
// split into lines in the first-level cache, for the kernels that take one line.
#pragma once

#include "cpu/line.hpp"
#include "cpu/rows.hpp"

namespace upsweep::detail {

template <class Carry>
class bundle {
 public:
  using carry_type = bundle_carry<Carry, tuning::most_bundle_lines>;

  decltype(kernel_set<Carry>::combine) combine;

  bundle(const plan& how, const group_plan& groups, const Carry& start)
      : combine(how.kernels<Carry>().combine),
        how_(how),
        kernels_(how.kernels<Carry>()),
        moves_(*entry(how.table.lines->moves, how.accumulator.index)),
        across_(groups.across()),
        width_(how.width()),
        rereads_(groups.shares_each_group()),
        start_(start),
        in_(how.reader()),
        queue_(how.queue()),
        half_(static_cast<std::size_t>((split_line_pitch + cache_line) * groups.row_bytes()) /
                  page_bytes +
              1),
        scratch_(2 * half_) {}

  void rebase(const line_group& group) { group_ = group; }
  void flush() { queue_.flush(); }
  [[nodiscard]] std::int64_t step() const { return split_rows; }

  void restart(carry_type& running) const { running.fill(group_.lines, start_); }
  void clear(carry_type& running) const { running.fill(group_.lines, {}); }

  void reduce(std::int64_t begin, std::int64_t count, carry_type& before) {
    for_each_chunk(begin, count, split_rows, before[0], [&](std::int64_t at, std::int64_t rows) {
      read(at, rows, how_.exceeds_cache);
      for (std::int64_t k = 0; k < group_.lines; ++k) kernels_.reduce(line(k), rows, before[k]);
    });
  }

  void scan(std::int64_t begin, std::int64_t count, carry_type& before) {
    const std::int64_t shift = how_.call.is_exclusive() ? width_ : 0;
    for_each_chunk(begin, count, split_rows, before[0], [&](std::int64_t at, std::int64_t rows) {
      read(at, rows, how_.exceeds_cache && !rereads_);
      for (std::int64_t k = 0; k < group_.lines; ++k) {
        scan_chunk(kernels_, line(k), line(k) - shift, rows, shift, before[k]);
      }
      write(at, rows, shift);
    });
  }

  void store(carry_type& totals) {
    for (std::int64_t k = 0; k < group_.lines; ++k) {
      kernels_.write_prefix(
          totals[k], queue_.room(group_.first.out + k * across_.out_stride, across_.out_stride));
      queue_.commit(1);
    }
  }

 private:
  // Each has room before it for an exclusive scan's first output.
  std::byte* line(std::int64_t k) {
    return reinterpret_cast<std::byte*>(scratch_.data()) + k * split_line_pitch * width_ +
           cache_line;
  }
  std::byte* packed_rows() { return reinterpret_cast<std::byte*>(scratch_.data() + half_); }

  static bool moves_by_rows(const row_place& place) {
    return lies_across(place.row_stride, place.column_stride) &&
           (place.packed() || place.columns > tuning::most_lines_moved_singly);
  }

  void read(std::int64_t begin, std::int64_t rows, bool prefetches) {
    const std::int64_t stride = how_.call.in.stride;
    row_place place{group_.first.in + begin * stride, stride, across_.in_stride, rows,
                    group_.lines};
    if (moves_by_rows(place)) {
      in_.rebase(place.origin, place.column_stride);
      const bool direct = place.packed() && in_.direct();
      if (!direct) copy_rows(in_, place, width_, packed_rows());
      moves_.split(direct ? in_.address(0) : packed_rows(), line(0), rows, group_.lines);
      if (prefetches && begin + 3 * rows <= how_.call.in.size) {
        place.origin += (place.packed() ? 2 : 1) * rows * stride;
        prefetch_rows(in_, place);
      }
      return;
    }
    for (std::int64_t k = 0; k < group_.lines; ++k) {
      in_.rebase(place.origin + k * place.column_stride, stride);
      in_.copy(0, rows, line(k));
    }
  }

  void write(std::int64_t begin, std::int64_t rows, std::int64_t shift) {
    const std::int64_t stride = how_.call.out.stride;
    const row_place place{group_.first.out + begin * stride, stride, across_.out_stride, rows,
                          group_.lines};
    if (moves_by_rows(place)) {
      return write_rows(queue_, place, width_, packed_rows(), [&](std::byte* to) {
        moves_.join(line(0) - shift, to, rows, group_.lines);
      });
    }
    for (std::int64_t k = 0; k < group_.lines; ++k) {
      std::memcpy(queue_.room(place.origin + k * place.column_stride, stride), line(k) - shift,
                  static_cast<std::size_t>(rows * width_));
      queue_.commit(rows);
    }
  }

  const plan& how_;
  const kernel_set<Carry>& kernels_;
  const move_kernels& moves_;
  batch_axis across_;
  std::int64_t width_;
  bool rereads_;  // so a scan finds its rows in cache
  const Carry& start_;
  number_reader in_;
  output_queue queue_;
  std::size_t half_;
  std::vector<aligned_bytes<page_bytes>> scratch_;
  line_group group_{};
};

}  // namespace upsweep::detail
