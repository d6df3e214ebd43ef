// A `Group` (groups.hpp) of long neighbouring lines that cannot take a lane each: laid out
// differently in the input and the output, too few for a search, or products that leave their
// range. A few rows at a time are split into lines in the first-level cache, for the kernels that
// take one line.
#pragma once

#include "cpu/line.hpp"
#include "cpu/rows.hpp"

namespace upsweep::detail {

// A carry for each line of a group.
template <class Carry>
struct bundle_carry {
  static constexpr std::size_t capacity = tuning::most_bundle_lines;
  using state = std::array<std::optional<typename Carry::state>, capacity>;

  std::array<Carry, capacity> lines;
  std::size_t used = capacity;  // a new carry's are all empty

  [[nodiscard]] Carry& operator[](std::int64_t line) {
    return lines[static_cast<std::size_t>(line)];
  }
  [[nodiscard]] std::int64_t gap_to_block(std::int64_t size) const {
    return lines[0].gap_to_block(size);
  }

  void fill(std::int64_t count, const Carry& each) {
    for (std::int64_t k = 0; k < count; ++k) (*this)[k] = each;
    used = static_cast<std::size_t>(count);
  }

  template <class Op>
  void append(state totals, std::int64_t count, const Op& op) {
    for (std::size_t k = 0; k < capacity && totals[k]; ++k)
      lines[k].append(std::move(*totals[k]), count, op);
  }

  template <class Op>
  [[nodiscard]] state prefix(const Op& op) const {
    state totals;
    for (std::size_t k = 0; k < used && !lines[k].empty(); ++k)
      totals[k].emplace(lines[k].prefix(op));
    return totals;
  }
};

// Lines that are split apart lie this many elements from one another: room for a step of rows and
// an exclusive scan's shift, and no multiple of a page.
inline constexpr std::int64_t split_rows = 256;
inline constexpr std::int64_t split_line_pitch = split_rows + 16;

template <class Carry>
class bundle {
 public:
  using carry_type = bundle_carry<Carry>;

  decltype(kernel_set<Carry>::combine) combine;

  bundle(const plan& how, const group_plan& groups, const Carry& start)
      : combine(how.kernels<Carry>().combine),
        how_(how),
        kernels_(how.kernels<Carry>()),
        across_(groups.across()),
        width_(how.width()),
        rereads_(groups.shares_each_group()),
        start_(start),
        in_(how.reader()),
        queue_(how.queue()),
        scratch_(static_cast<std::size_t>(split_line_pitch * groups.row_bytes() / cache_line + 2)) {
  }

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
      const number_writer out = how_.writer();
      if (out.direct() && !queue_.streams()) {
        for (std::int64_t k = 0; k < group_.lines; ++k) {
          scan_directly(kernels_, line(k), line(k) + (rows - 1) * width_,
                        out.place(group_.first.out + k * across_.out_stride + at), rows, shift,
                        before[k]);
        }
        return;
      }
      for (std::int64_t k = 0; k < group_.lines; ++k)
        scan_chunk(kernels_, line(k), line(k) - shift, rows, shift, before[k]);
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

  void read(std::int64_t begin, std::int64_t rows, bool prefetches) {
    const std::int64_t stride = how_.call.in.stride;
    const std::int64_t origin = group_.first.in + begin * stride;
    in_.copy_rows({origin, across_.in_stride, stride, group_.lines, rows}, line(0),
                  split_line_pitch);
    if (prefetches && lies_across(stride, across_.in_stride))
      in_.prefetch_rows({origin + rows * stride, stride, across_.in_stride, rows, group_.lines});
  }

  void write(std::int64_t begin, std::int64_t rows, std::int64_t shift) {
    const std::int64_t stride = how_.call.out.stride;
    write_rows(queue_,
               {group_.first.out + begin * stride, across_.out_stride, stride, group_.lines, rows},
               line(0) - shift, split_line_pitch);
  }

  const plan& how_;
  const kernel_set<Carry>& kernels_;
  batch_axis across_;
  std::int64_t width_;
  bool rereads_;  // so a scan finds its rows in cache
  const Carry& start_;
  number_reader in_;
  output_queue queue_;
  std::vector<aligned_bytes<cache_line>> scratch_;
  line_group group_{};
};

}  // namespace upsweep::detail
