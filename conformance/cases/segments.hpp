// Segments by offsets, flags and keys: each gives the bits that it would give alone.
#pragma once

#include "conformance/cases/axes.hpp"
#include "conformance/cases/user_operators.hpp"

namespace upsweep::conformance {

// One call by segments, with the same cuts marked in all three ways.
struct segment_trial {
  line_list lines;
  arrangement in;
  arrangement out;
  bool in_place;
  bool with_init;
  std::int64_t marks;  // which way a scan is told
  std::string text;

  segment_trial(std::int64_t n, std::int64_t mean, bool skewed, dice& roll)
      : in(roll.one_in(4) ? arrangement::drawn({n}, roll, false) : arrangement::row_major({n})),
        out(roll.one_in(4) ? arrangement::drawn({n}, roll, false) : in),
        in_place(out.strides == in.strides && roll.one_in(3)),
        with_init(roll.one_in(2)),
        marks(roll.below(3)) {
    if (in_place) out = in;
    lines = {in.places(), drawn_offsets(n, mean, skewed, roll)};
    text = " of " + in.text() + (in_place ? " in place" : " into " + out.text()) + " in " +
           std::to_string(lines.lines()) + (skewed ? " skewed" : "") + " segments by " +
           (marks == 0   ? "offsets"
            : marks == 1 ? "flags"
                         : "keys") +
           (with_init ? ", with init" : "");
  }
};

struct segment_marks {
  array<std::int64_t> offsets;
  array<std::uint8_t> flags;
  array<std::int32_t> keys;

  segment_marks(const environment& around, const line_list& lines)
      : offsets(around, lines.lines() + 1),
        flags(around, std::ssize(lines.places), lines.lines() % 3),
        keys(around, std::ssize(lines.places), lines.lines() % 2) {
    std::copy(lines.offsets.begin(), lines.offsets.end(), offsets.begin());
    flags.fill(0);
    for (std::int64_t k = 0, key = 0; k < lines.lines(); ++k) {
      if (lines.begin(k) == lines.begin(k + 1)) continue;
      // Any value that is not 0 is a flag, the first is not needed, and keys come round again.
      flags[lines.begin(k)] =
          static_cast<std::uint8_t>(lines.begin(k) == 0 ? lines.lines() % 2 : 1 + k % 255);
      std::fill(keys.begin() + lines.begin(k), keys.begin() + lines.begin(k + 1), ++key % 3 << 16);
    }
  }
};

// `AllMarks` costs a compilation for each way to mark segments.
template <class Specimen, bool AllMarks, class Where>
void check_segments(const subject<Where>& on, const segment_trial& trial) {
  using in_type = typename Specimen::in_type;
  using out_type = typename Specimen::out_type;
  const array<in_type> in(on, trial.in.room, trial.marks);
  const array<out_type> out(on, trial.out.room, trial.in.room % 17);
  const array<out_type> totals(on, trial.lines.lines());
  const segment_marks marks(on, trial.lines);
  Specimen::fill(in, trial.in.room);
  const numbers out_places = trial.out.places();

  view<in_type> from = trial.in.over(in);
  const view<out_type> to = trial.out.over(out);
  const auto check_scan = [&](const line_results<Specimen>& results, bool exclusive,
                              const auto& scan) {
    if constexpr (std::same_as<in_type, out_type>) {
      if (trial.in_place) std::copy(in.begin(), in.end(), out.begin()), from = to;
    }
    const auto call = [&] {
      if constexpr (AllMarks) {
        if (trial.marks == 1) return scan(by_flags(marks.flags));
        if (trial.marks == 2) return scan(by_keys(marks.keys));
      }
      scan(by_offsets(marks.offsets));
    };
    check_buffer<out_type>(
        out, (exclusive ? "exclusive_scan" : "inclusive_scan") + trial.text, call,
        [&](const auto& expected) { results.add_scans(expected, out_places, exclusive); });
  };
  const bool with_init = trial.with_init || !Specimen::has_identity;
  const line_results<Specimen> results(in, trial.lines, with_init);
  with_operator<Specimen>(with_init, [&](const auto&... op) {
    check_buffer<out_type>(
        totals, "reduce_into" + trial.text,
        [&] {
          reduce_into(on.where, Specimen::input(from), totals, by_offsets(marks.offsets), op...);
        },
        [&](const auto& expected) {
          results.add_totals(expected, arrangement::row_major(numbers{totals.length()}).places());
        });
    check_scan(results, false,
               [&](auto cut) { inclusive_scan(on.where, Specimen::input(from), to, cut, op...); });
    check_scan(results, true,
               [&](auto cut) { exclusive_scan(on.where, Specimen::input(from), to, cut, op...); });
  });
  if constexpr (!Specimen::has_identity) {
    if (trial.with_init) return;
    check_scan(line_results<Specimen>(in, trial.lines, false), false,
               [&](auto cut) { inclusive_scan(on.where, from, to, cut, Specimen{}.op); });
  }
}

template <class T, class Op, class Where>
void check_segment_search(const subject<Where>& on, const segment_trial& trial) {
  const array<T> in(on, trial.in.room);
  const array<std::int64_t> indices(on, trial.lines.lines());
  const segment_marks marks(on, trial.lines);
  fill_for_search(in, trial.lines.lines());
  check_buffer<std::int64_t>(
      indices, "the indices" + trial.text,
      [&] { search_into<Op>(on.where, trial.in.over(in), indices, by_offsets(marks.offsets)); },
      [&](const auto& expected) {
        add_indices<Op>(expected, arrangement::row_major(numbers{indices.length()}).places(), in,
                        trial.lines);
      });
}

// `draws` small random trials, then one in every `thinning` of some that are `n` long.
inline void for_each_cut(const environment& around, std::int64_t seed, int draws, std::int64_t n,
                         std::int64_t thinning,
                         const std::function<void(const segment_trial&)>& check) {
  dice roll(seed);
  thinning *= around.thinning;
  for (int i = 0; i * around.thinning < draws; ++i) {
    const std::int64_t length =
        i < 2 ? i
              : roll.among({32, 64, 1024, 2048, 8192, 20'000, 65'536}) + roll.among({-1, 0, 1, 77});
    check(segment_trial(std::min(length, around.max_length / 8),
                        roll.among({1, 2, 8, 20, 40, 300, 3000}), roll.one_in(4), roll));
  }
  for (std::int64_t turn = seed; const std::int64_t mean : {1, 8, 50, 1000, 20'000, 200'000}) {
    for (const bool skewed : {false, true}) {
      if (++turn % thinning == 0)
        check(segment_trial(std::min(n, around.max_length / 8), mean, skewed, roll));
    }
  }
}

template <class Specimen, bool AllMarks = false, class Where>
void segment_case(const subject<Where>& on, report& results, std::int64_t seed, int draws,
                  std::int64_t thinning) {
  results.run("segments/" + Specimen::name(), [&] {
    for_each_cut(
        on, seed, draws, 2 * shared_length<typename Specimen::accumulator>, thinning,
        [&](const segment_trial& trial) { check_segments<Specimen, AllMarks>(on, trial); });
  });
}

template <class T, class Op, class Where>
void segment_search_case(const subject<Where>& on, report& results, std::int64_t seed, int draws,
                         std::int64_t thinning) {
  results.run("segments/search " + type_name<T>() + " " + operator_name<Op>(), [&] {
    for_each_cut(on, seed, draws, 2 * shared_length<T>, thinning,
                 [&](const segment_trial& trial) { check_segment_search<T, Op>(on, trial); });
  });
}

template <class Where>
void check_segment_intervals(const subject<Where>& on) {
  const array<int> alarm(on, {0});
  for_each_cut(on, 9, 20, 2 * shared_length<interval>, 3, [&](const segment_trial& trial) {
    const array<interval> data(on, std::ssize(trial.lines.places));
    const segment_marks marks(on, trial.lines);
    // Each segment starts again from 0, so no two segments touch.
    for (std::int64_t k = 0; k < trial.lines.lines(); ++k) {
      for (std::int64_t i = 0;
           interval & each :
           data.part(trial.lines.begin(k), trial.lines.begin(k + 1) - trial.lines.begin(k))) {
        each = {i, i + 1};
        ++i;
      }
    }
    check_buffer<interval>(
        data, "inclusive_scan" + trial.text,
        [&] {
          inclusive_scan(on.where, data, data, by_offsets(marks.offsets),
                         any_order(join_intervals{alarm.begin()}));
        },
        [](const auto& expected) {
          for (interval& each : expected) each.begin = 0;
        });
    require(alarm[0] == 0, "op saw operands that do not touch in order" + trial.text);
  });
}

template <class Where>
void segment_cases(const subject<Where>& on, report& results) {
  using std::int32_t, std::int64_t, std::uint32_t, std::uint8_t;
  using float_sums = built_in_specimen<float, plus>;
  segment_case<float_sums, true>(on, results, 1, 120, 1);
  segment_case<built_in_specimen<int32_t, plus>>(on, results, 2, 40, 3);
  segment_case<built_in_specimen<uint8_t, plus, uint32_t>>(on, results, 3, 20, 5);
  segment_case<built_in_specimen<double, multiplies>>(on, results, 4, 20, 5);
  if constexpr (!takes_only_numbers<Where>) {
    segment_case<mapped_specimen>(on, results, 5, 20, 5);
    segment_case<fingerprint_specimen<24>>(on, results, 6, 40, 1);
    segment_case<packed_map_specimen>(on, results, 7, 20, 5);
    results.run("segments/only real, adjacent operands, in order",
                [&] { check_segment_intervals(on); });
  }
  segment_search_case<float, maximum>(on, results, 8, 60, 1);

  results.run("segments/nearly all empty", [&] {
    dice roll(10);
    segment_trial trial(5000, 700, false, roll);
    numbers crowded;
    for (const int64_t offset : trial.lines.offsets) {
      crowded.insert(crowded.end(),
                     static_cast<std::size_t>(std::min<int64_t>(20'000, on.max_length / 32)),
                     offset);
    }
    trial.lines.offsets = crowded;
    trial.marks = 0;
    check_segments<float_sums, true>(on, trial);
    check_segment_search<float, maximum>(on, trial);
  });

  results.run("segments/floating-point keys", [&] {
    const array<float> keys(on, {0.0F, -0.0F, NAN, NAN, 1, 1, 0x1p-149F, 0.0F});
    const array<int32_t> data(on, 8);
    data.fill(1);
    inclusive_scan(on.where, data, data, by_keys(keys));
    expect_all(data, {1, 2, 1, 1, 1, 2, 1, 1}, "by_keys");
  });

  results.run("fault/a keyed scan varies by run", [&] {
    const array<double> in(on, 250'000);
    const array<double> unkeyed(on, in.length());
    const array<double> out(on, in.length());
    const array<int32_t> keys(on, in.length());
    in.fill(0.1);
    keys.fill(7);
    inclusive_scan(on.where, in, unkeyed);
    for (int repeat = 0; repeat < 5; ++repeat) {
      inclusive_scan(on.where, in, out, by_keys(keys));
      expect_each(out, [&](int64_t i) { return unkeyed[i]; }, "repeat " + std::to_string(repeat));
    }
  });

  results.run("large/segments", [&] {
    dice roll(11);
    for (const int64_t mean : {8, 1000, 100'000}) {
      segment_trial trial(8'400'001, mean, mean == 8, roll);
      trial.out = arrangement::row_major(trial.in.shape);
      trial.in_place = false;
      check_segments<float_sums, true>(on, trial);
    }
  });
}

}  // namespace upsweep::conformance
