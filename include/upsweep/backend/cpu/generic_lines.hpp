// Many lines under users' operators and types, compiled in the user's own file.
#pragma once

#include "upsweep/backend/cpu/generic_panel.hpp"
#include "upsweep/backend/cpu/groups.hpp"
#include "upsweep/backend/cpu/short_line.hpp"

namespace upsweep::detail {

// A `Group` (groups.hpp) of a single line.
template <class In, class Out, class Arithmetic>
class generic_single {
 public:
  using carry_type = carry_for<Arithmetic>;

  const Arithmetic& combine;

  generic_single(const In& in, const Out& out, scan_kind kind, const Arithmetic& arithmetic,
                 const carry_type& start)
      : combine(arithmetic), in_(in), out_(out), kind_(kind), start_(start) {}

  void rebase(const line_group& group) { first_ = group.first; }
  void flush() const {}
  [[nodiscard]] std::int64_t step() const { return radix; }
  void restart(carry_type& running) const { running = start_; }
  void clear(carry_type& running) const { running = carry_type(); }

  void scan(std::int64_t begin, std::int64_t count, carry_type& before) const {
    with_line([&](const auto& line) { line.scan(begin, count, before); });
  }
  void reduce(std::int64_t begin, std::int64_t count, carry_type& before) const {
    with_line([&](const auto& line) { line.reduce(begin, count, before); });
  }

  void store(carry_type& total) const {
    out_.at_offset(first_.out) =
        detail::reduction_output_as<typename Out::value_type>(result_so_far(total, combine));
  }

 private:
  void with_line(const auto& use) const {
    auto in = detail::window_of(in_, first_.in, in_.size);
    auto out = detail::window_of(out_, first_.out, out_.size);
    use(generic_line<decltype(in), decltype(out), Arithmetic>{in, out, kind_, combine});
  }

  const In& in_;
  const Out& out_;
  scan_kind kind_;
  const carry_type& start_;
  line_offsets first_;
};

// For lines of up to a run.
template <group_work Work, class In, class Out, class Arithmetic>
void take_short_lines(const In& given_in, const Out& given_out, const line_group group,
                      const batch_axis across, scan_kind kind, const Arithmetic& arithmetic,
                      const carry_for<Arithmetic>& start) {
  const local_copy<In> in = given_in;
  const local_copy<Out> out = given_out;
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

template <group_work Work, class In, class Out, class Arithmetic>
void generic_lines(team wanted, const In& in, const Out& out, const line_batch& batch,
                   scan_kind kind, const Arithmetic& arithmetic,
                   const carry_for<Arithmetic>& start) {
  constexpr auto state_bytes = std::int64_t{sizeof(typename Arithmetic::state)};
  const batch_axis across = batch.axes[batch.rank - 1];
  // A few lines are quicker one at a time, while their rows stay in cache.
  const bool together =
      (lies_across(in.stride, across.in_stride) || lies_across(out.stride, across.out_stride)) &&
      (across.extent > tuning::most_lines_taken_singly || in.size > radix);
  group_plan plan{.batch = batch,
                  .axis = batch.rank - 1,
                  .width = 1,
                  .least = 1,
                  .length = in.size,
                  .element_bytes = state_bytes,
                  .threads = generic_threads<Arithmetic>(wanted, batch.count() * in.size)};
  plan.splits_once = detail::splits_once(plan.threads, in, out);
  plan.is_ordered = Arithmetic::ordered;
  if (together) {
    const std::int64_t shares = std::clamp<std::int64_t>(
        across.extent * state_bytes / tuning::narrowest_panel_row, 1, plan.threads.count);
    plan.width = divided_up(
        across.extent,
        divided_up(divided_up(across.extent * state_bytes, tuning::generic_row_bytes), shares) *
            shares);
    return detail::run_groups<Work>(
        plan, [&] { return generic_panel(in, out, across, kind, arithmetic, start); });
  }
  if (in.size > radix)
    return detail::run_groups<Work>(
        plan, [&] { return generic_single(in, out, kind, arithmetic, start); });
  plan.width = tuning::short_lines_per_group;
  share_groups(plan, [&](int /*number*/, std::int64_t first, std::int64_t last) {
    for (std::int64_t index = first; index < last; ++index)
      detail::take_short_lines<Work>(in, out, plan.group(index), across, kind, arithmetic, start);
  });
}

}  // namespace upsweep::detail
