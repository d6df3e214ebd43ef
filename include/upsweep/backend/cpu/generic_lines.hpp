// Many lines under users' operators and types, compiled in the user's own file.
#pragma once

#include "upsweep/backend/cpu/generic.hpp"
#include "upsweep/backend/cpu/groups.hpp"
#include "upsweep/backend/cpu/short_line.hpp"

namespace upsweep::detail {

// Neighbouring lines go down the axis a row at a time, so a cache line that they share is fetched
// once.
template <class In, class Out, class Arithmetic>
class generic_bundle {
 public:
  using state = typename Arithmetic::state;
  static constexpr std::size_t capacity =
      sizeof(state) <= 32 ? std::min<std::size_t>(tuning::most_generic_bundle_lines,
                                                  tuning::generic_bundle_bytes / sizeof(state))
                          : 1;
  using carry_type = bundle_carry<carry_for<Arithmetic>, capacity>;

  const Arithmetic& combine;

  generic_bundle(const In& in, const Out& out, batch_axis across, scan_kind kind,
                 const Arithmetic& arithmetic, const carry_for<Arithmetic>& start)
      : combine(arithmetic), in_(in), out_(out), across_(across), kind_(kind), start_(start) {}

  void rebase(const line_group& group) { group_ = group; }
  void flush() const {}
  [[nodiscard]] std::int64_t step() const { return radix; }

  void restart(carry_type& running) const { running.fill(group_.lines, start_); }
  void clear(carry_type& running) const { running.fill(group_.lines, {}); }

  void scan(std::int64_t begin, std::int64_t count, carry_type& before) const {
    take<true>(begin, count, before);
  }
  void reduce(std::int64_t begin, std::int64_t count, carry_type& before) const {
    take<false>(begin, count, before);
  }

  void store(carry_type& totals) const {
    for (std::int64_t k = 0; k < group_.lines; ++k) {
      out_.at_offset(group_.first.out + k * across_.out_stride) =
          detail::reduction_output_as<typename Out::value_type>(result_so_far(totals[k], combine));
    }
  }

 private:
  template <bool Write>
  void take(std::int64_t begin, std::int64_t count, carry_type& before) const {
    if (group_.lines == 1) {
      const auto in = detail::window_of(in_, group_.first.in, in_.size);
      const auto out = detail::window_of(out_, group_.first.out, out_.size);
      const generic_line<std::remove_const_t<decltype(in)>, std::remove_const_t<decltype(out)>,
                         Arithmetic>
          line{in, out, kind_, combine};
      if constexpr (Write) {
        line.scan(begin, count, before[0]);
      } else {
        line.reduce(begin, count, before[0]);
      }
    } else if constexpr (capacity > 1) {
      for (const std::int64_t end = begin + count; begin < end; begin += radix) {
        take_run<Write>(begin, std::min(radix, end - begin), before);
      }
    }
  }

  template <bool Write>
  void take_run(std::int64_t begin, std::int64_t rows, carry_type& before) const {
    std::array<std::optional<state>, capacity> runs;
    const int depth = before[0].depth();
    const bool exclusive = kind_ == scan_kind::exclusive;
    for (std::int64_t row = begin; row < begin + rows; ++row) {
      const std::int64_t from = group_.first.in + row * in_.stride;
      for (std::int64_t k = 0; k < group_.lines; ++k) {
        if (k % 8 == 0) prefetch(row, from + k * across_.in_stride);
        std::optional<state>& run = runs[static_cast<std::size_t>(k)];
        state next = combine.lift(in_.at_offset(from + k * across_.in_stride), row);
        next = row == begin ? before[k].joined(0, std::move(next), combine) : combine(*run, next);
        if constexpr (Write) {
          const auto finished = [&](state value) {
            for (int level = 1; level < depth; ++level)
              value = before[k].joined(level, std::move(value), combine);
            return combine.lower(std::move(value));
          };
          out_.at_offset(group_.first.out + row * out_.stride + k * across_.out_stride) =
              detail::convert<typename Out::value_type>(exclusive && row == begin
                                                            ? result_so_far(before[k], combine)
                                                            : finished(exclusive ? *run : next));
        }
        run.emplace(std::move(next));
      }
    }
    for (std::int64_t k = 0; k < group_.lines; ++k) {
      before[k].advance(0, std::move(*runs[static_cast<std::size_t>(k)]), rows, combine);
    }
  }

  void prefetch([[maybe_unused]] std::int64_t row, [[maybe_unused]] std::int64_t offset) const {
    constexpr std::int64_t lead = tuning::generic_lead_rows;
    if constexpr (is_a<In, strided>) {
      if (row + lead < in_.size)
        prefetch_address<1>(detail::address_of(in_.at_offset(offset + lead * in_.stride)));
    }
  }

  const In& in_;
  const Out& out_;
  batch_axis across_;
  scan_kind kind_;
  const carry_for<Arithmetic>& start_;
  line_group group_{};
};

template <group_work Work, class In, class Out, class Arithmetic>
void generic_lines(team wanted, const In& in, const Out& out, const line_batch& batch,
                   scan_kind kind, const Arithmetic& arithmetic,
                   const carry_for<Arithmetic>& start) {
  using bundle = generic_bundle<In, Out, Arithmetic>;
  const batch_axis across = batch.axes[batch.rank - 1];
  const bool together =
      lies_across(in.stride, across.in_stride) || lies_across(out.stride, across.out_stride);
  const bool one_run = in.size <= (together ? tuning::most_rows_taken_singly : radix);
  const group_plan plan{.batch = batch,
                        .axis = batch.rank - 1,
                        .width = one_run    ? tuning::short_lines_per_group
                                 : together ? std::int64_t{bundle::capacity}
                                            : 1,
                        .least = 1,
                        .length = in.size,
                        .element_bytes = sizeof(typename Arithmetic::state),
                        .threads = generic_threads<Arithmetic>(wanted, batch.count() * in.size)};
  if (!one_run)
    return detail::run_groups<Work>(
        plan, [&] { return bundle(in, out, across, kind, arithmetic, start); });
  share_groups(plan, [&](int /*number*/, std::int64_t first, std::int64_t last) {
    for (std::int64_t index = first; index < last; ++index) {
      const line_group group = plan.group(index);
      for (std::int64_t k = 0; k < group.lines; ++k) {
        const auto from = detail::window_of(in, group.first.in + k * across.in_stride, in.size);
        const auto to = detail::window_of(out, group.first.out + k * across.out_stride, out.size);
        if constexpr (Work == group_work::scan) {
          detail::scan_one_run(from, to, kind, arithmetic, start);
        } else {
          to[0] = detail::reduction_output_as<typename Out::value_type>(
              detail::reduce_one_run(from, arithmetic, start));
        }
      }
    }
  });
}

}  // namespace upsweep::detail
