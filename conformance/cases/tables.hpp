// Segments along an axis, in reverse, and by offsets that leave elements out; and the values that
// searches find.
#pragma once

#include "conformance/cases/segments.hpp"

namespace upsweep::conformance {

struct table_trial {
  axis_trial table;
  numbers offsets;
  numbers slice;  // some of them, for totals
  arrangement totals;
  std::int64_t marks;
  std::string text;

  table_trial(const numbers& shape, int axis, std::int64_t mean, dice& roll)
      : table(axis_trial::drawn(shape, axis, roll)),
        offsets(drawn_offsets(table.length(), mean, roll.one_in(4), roll)),
        marks(roll.below(3)) {
    table.lines.reverse = roll.one_in(2);
    const std::int64_t first = roll.one_in(3) ? 0 : roll.below(std::ssize(offsets));
    const std::int64_t dropped = roll.one_in(3) ? 0 : roll.below(std::ssize(offsets) - first);
    slice.assign(offsets.begin() + first, offsets.end() - dropped);
    numbers of_totals = shape;
    of_totals[table.axis()] = std::ssize(slice) - 1;
    totals = arrangement::drawn(of_totals, roll, false);
    text = " of " + table.text() + ", marks " + std::to_string(marks) + ", totals " +
           totals.text() + " from " + std::to_string(slice.front()) + " to " +
           std::to_string(slice.back());
  }

  // Each line's segments, each in the order that it is read.
  [[nodiscard]] line_list cut(const arrangement& array, const numbers& at) const {
    const numbers all = array.places(table.axis());
    line_list made{{}, {0}};
    for (std::int64_t line = 0; line < product_of(table.totals.shape); ++line) {
      const auto first = all.begin() + line * table.length();
      for (std::size_t k = 0; k + 1 < at.size(); ++k) {
        const auto added = made.places.insert(made.places.end(), first + at[k], first + at[k + 1]);
        if (table.lines.reverse) std::reverse(added, made.places.end());
        made.offsets.push_back(std::ssize(made.places));
      }
    }
    return made;
  }
};

template <class Where>
void check_extremes(const subject<Where>& on, const array<float>& in, const line_list& lines,
                    const arrangement& results, std::size_t axis, const std::string& text,
                    const std::function<void(view<std::int64_t>, view<float>)>& call) {
  const arrangement other = arrangement::column_major(results.shape);
  const array<std::int64_t> indices(on, results.room);
  const array<float> values(on, other.room);
  const numbers places = results.places(axis);
  const numbers value_places = other.places(axis);
  const array<std::int64_t> found(host(), results.room);
  add_indices<maximum>(found, places, in, lines);
  check_buffer<float>(
      values, "the values" + text,
      [&] {
        check_buffer<std::int64_t>(
            indices, "the indices" + text, [&] { call(results.over(indices), other.over(values)); },
            [&](const auto& expected) { add_indices<maximum>(expected, places, in, lines); });
      },
      [&](const auto& expected) {
        for (std::int64_t k = 0; k < lines.lines(); ++k) {
          if (const std::int64_t index = found[detail::entry(places, k)]; index >= 0)
            expected[detail::entry(value_places, k)] = in[lines.place(lines.begin(k) + index)];
        }
      });
}

template <class Where>
void check_table(const subject<Where>& on, const table_trial& trial) {
  using sums = built_in_specimen<float, plus>;
  const axis_trial& table = trial.table;
  const array<float> in(on, table.in.room);
  const array<float> out(on, table.out.room);
  const array<float> totals(on, trial.totals.room);
  const segment_marks marks(on, {numbers(static_cast<std::size_t>(table.length())), trial.offsets});
  const array<std::int64_t> slice(on, std::ssize(trial.slice));
  std::ranges::copy(trial.slice, slice.begin());
  sums::fill(in, table.in.room);
  const view<float> from = table.in.over(in);

  const line_list whole = trial.cut(table.in, trial.offsets);
  const auto scan = [&](auto cut) { exclusive_scan(on.where, from, table.out.over(out), cut); };
  check_buffer<float>(
      out, "exclusive_scan" + trial.text,
      [&] {
        trial.marks == 0   ? scan(by_offsets(marks.offsets, table.lines))
        : trial.marks == 1 ? scan(by_flags(marks.flags, table.lines))
                           : scan(by_keys(marks.keys, table.lines));
      },
      [&](const auto& expected) {
        line_results<sums>(in, whole, false)
            .add_scans(expected, trial.cut(table.out, trial.offsets).places, true);
      });

  const line_list part = trial.cut(table.in, trial.slice);
  check_buffer<float>(
      totals, "reduce_into" + trial.text,
      [&] {
        reduce_into(on.where, from, trial.totals.over(totals), by_offsets(slice, table.lines));
      },
      [&](const auto& expected) {
        line_results<sums>(in, part, false).add_totals(expected, trial.totals.places(table.axis()));
      });

  fill_for_search(in, table.in.room);
  check_extremes(on, in, part, trial.totals, table.axis(), trial.text,
                 [&](auto indices, auto values) {
                   argmax_into(on.where, from, indices, values, by_offsets(slice, table.lines));
                 });
  if (table.length() == 0) return;
  check_extremes(on, in, line_list::of(table, table.in), table.totals, table.totals.shape.size(),
                 trial.text, [&](auto indices, auto values) {
                   argmax_into(on.where, from, indices, values, table.lines);
                 });
}

template <class Where>
void table_cases(const subject<Where>& on, report& results) {
  results.run("segments/reversed, sliced and with values", [&] {
    dice roll(1);
    for (int i = 0; i * on.thinning < 50; ++i) {
      const std::int64_t n = i < 2         ? i
                             : i % 10 == 9 ? shared_length<float>
                                           : roll.among({33, 1024, 2100, 8193, 40'000});
      check_table(on, table_trial({std::min(n, on.max_length / 8)}, 0,
                                  roll.among({2, 8, 40, 3000, 30'000}), roll));
    }
  });

  results.run("segments/tables", [&] {
    dice roll(2);
    for (int i = 0; i * on.thinning < 40; ++i) {
      const std::int64_t n = std::min(roll.among({0, 1, 5, 100, 100, 1100}), on.max_length / 256);
      const std::int64_t lines = roll.among({0, 1, 2, 3, 3, 17});
      const std::int64_t mean = roll.among({2, 30, 400});
      check_table(on, i % 3 == 0   ? table_trial({n, lines}, 0, mean, roll)
                      : i % 3 == 1 ? table_trial({lines, n}, -1, mean, roll)
                                   : table_trial({2, n, lines % 4}, 1, mean, roll));
    }
  });

  results.run("refusal/values of searches", [&] {
    const array<std::int64_t> data(on, 20);
    const view<std::int64_t> in(&data[0], {2, 4});
    expect_refusal([&] { argmax_into(on.where, in, data.part(8, 2), data.part(10, 3)); },
                   {"{2}", "{3}"});
    expect_refusal([&] { argmax_into(on.where, in, data.part(8, 2), data.part(9, 2)); },
                   {"overlaps"});
    expect_refusal([&] { argmax_into(on.where, in, data.part(8, 2), data.part(7, 1)); }, {"{1}"});
    expect_refusal([&] { argmax_into(on.where, in, data.part(8, 2), data.part(3, 2)); },
                   {"overlaps"});
    expect_refusal([&] { argmax_into(on.where, in, data.part(8, 3), data.part(11, 3)); }, {"{3}"});
    on.wait();
    require(data.untouched(), "a refused call wrote");
  });
}

}  // namespace upsweep::conformance
