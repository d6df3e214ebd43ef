// Lines along an axis, in any layout: each gives the bits that it would give alone.
#pragma once

#include "conformance/specimens.hpp"

namespace upsweep::conformance {

// Calls `run` with the specimen's operator, and its init if that is wanted or needed.
template <class Specimen, class Run>
void with_operator(bool with_init, const Run& run) {
  if constexpr (Specimen::has_identity) {
    if (!with_init) return run(Specimen{}.op);
  }
  run(Specimen{}.op, Specimen::init());
}

template <class Specimen, class Where>
void check_axis(const subject<Where>& on, const axis_trial& trial) {
  using in_type = typename Specimen::in_type;
  using out_type = typename Specimen::out_type;
  const array<in_type> in(on, trial.in.room, trial.misalignment % 5);
  const array<out_type> out(on, trial.out.room, trial.misalignment);
  const array<out_type> totals(on, trial.totals.room, trial.misalignment % 3);
  Specimen::fill(in, trial.in.room);
  const line_list lines = line_list::of(trial, trial.in);
  const numbers out_places = trial.places_in(trial.out);
  const bool with_init = trial.with_init || !Specimen::has_identity;
  const line_results<Specimen> results(in, lines, with_init);

  const auto check = [&](const array<out_type>& buffer, const char* what,
                         const std::function<void()>& call,
                         const std::function<void(const array<out_type>&)>& expect) {
    check_buffer<out_type>(buffer, what + (" of " + trial.text()), call, expect);
  };
  const auto source = [&] {
    if constexpr (std::same_as<in_type, out_type>) {
      if (trial.in_place) std::copy(in.begin(), in.end(), out.begin());
      if (trial.in_place) return trial.in.over(out);
    }
    return trial.in.over(in);
  };
  view<in_type> from = trial.in.over(in);
  const view<out_type> to = trial.out.over(out);
  with_operator<Specimen>(with_init, [&](const auto&... op) {
    check(
        totals, "reduce_into",
        [&] {
          reduce_into(on.where, Specimen::input(from), trial.totals.over(totals), trial.lines,
                      op...);
        },
        [&](const auto& expected) { results.add_totals(expected, trial.totals.places()); });
    from = source();
    check(
        out, "inclusive_scan",
        [&] { inclusive_scan(on.where, Specimen::input(from), to, trial.lines, op...); },
        [&](const auto& expected) { results.add_scans(expected, out_places, false); });
    from = source();
    check(
        out, "exclusive_scan",
        [&] { exclusive_scan(on.where, Specimen::input(from), to, trial.lines, op...); },
        [&](const auto& expected) { results.add_scans(expected, out_places, true); });
  });
  if constexpr (!Specimen::has_identity) {
    if (trial.with_init) return;
    const line_results<Specimen> bare(in, lines, false);
    from = source();
    check(
        out, "inclusive_scan without init",
        [&] { inclusive_scan(on.where, from, to, trial.lines, Specimen{}.op); },
        [&](const auto& expected) { bare.add_scans(expected, out_places, false); });
    if (trial.length() == 0) return;
    check(
        totals, "reduce_into without init",
        [&] {
          reduce_into(on.where, trial.in.over(in), trial.totals.over(totals), trial.lines,
                      Specimen{}.op);
        },
        [&](const auto& expected) { bare.add_totals(expected, trial.totals.places()); });
  }
}

template <class T, class Op, class Where>
void check_axis_search(const subject<Where>& on, const axis_trial& trial) {
  if (trial.length() == 0) return;
  const array<T> in(on, trial.in.room, trial.misalignment);
  const array<std::int64_t> indices(on, trial.totals.room);
  fill_for_search(in, trial.in.room + trial.misalignment);
  check_buffer<std::int64_t>(
      indices, "the indices of " + trial.text(),
      [&] {
        search_into<Op>(on.where, trial.in.over(in), trial.totals.over(indices), trial.lines);
      },
      [&](const auto& expected) {
        add_indices<Op>(expected, trial.totals.places(), in, line_list::of(trial, trial.in));
      });
}

// Every kind of shape that a back end may schedule in a way of its own, at about `n` elements.
inline std::vector<axis_trial> scheduled_shapes(std::int64_t n, dice& roll) {
  std::vector<axis_trial> trials;
  for (const std::int64_t narrow : {2, 3, 5, 16, 37, 100, 1100}) {
    const std::int64_t wide = n / narrow + narrow % 2;
    for (const int axis : {0, 1}) {
      trials.push_back(axis_trial::plain({wide, narrow}, {axis, roll.one_in(4)}, roll));
      trials.push_back(axis_trial::plain({narrow, wide}, {axis, roll.one_in(4)}, roll));
    }
    trials.push_back(
        axis_trial::drawn({wide / 3, narrow, 3}, static_cast<int>(roll.below(2)), roll));
  }
  trials.push_back(axis_trial::plain({n}, {0, true}, roll));
  // Three of every four channels, so the nearest neighbours are too few for a vector.
  axis_trial channels = axis_trial::plain({n / 400 + 1, 100, 4}, {0}, roll);
  channels.in.shape[2] = channels.out.shape[2] = channels.totals.shape[1] = 3;
  trials.push_back(channels);
  return trials;
}

// `draws` small random trials, then one in every `thinning` of the scheduled shapes.
inline void for_each_trial(const environment& around, std::int64_t seed, int draws, std::int64_t n,
                           std::size_t thinning,
                           const std::function<void(const axis_trial&)>& check) {
  dice roll(seed);
  thinning *= static_cast<std::size_t>(around.thinning);
  for (int i = 0; i * around.thinning < draws; ++i) {
    check(axis_trial::drawn(
        roll, std::min<std::int64_t>(around.max_length / 8, i % 8 == 7 ? 100'000 : 6000)));
  }
  const std::vector<axis_trial> trials = scheduled_shapes(std::min(n, around.max_length / 8), roll);
  for (auto i = static_cast<std::size_t>(seed) % thinning; i < trials.size(); i += thinning)
    check(trials[i]);
}

// Enough to be shared among threads.
template <class T>
inline constexpr std::int64_t shared_length = (std::int64_t{5} << 18) / std::int64_t{sizeof(T)};

template <class Specimen, class Where>
void axis_case(const subject<Where>& on, report& results, std::int64_t seed, int draws,
               std::size_t thinning) {
  results.run("axes/" + Specimen::name(), [&] {
    for_each_trial(on, seed, draws, shared_length<typename Specimen::accumulator>, thinning,
                   [&](const axis_trial& trial) { check_axis<Specimen>(on, trial); });
  });
}

template <class T, class Op, class Where>
void axis_search_case(const subject<Where>& on, report& results, std::int64_t seed, int draws,
                      std::size_t thinning) {
  results.run("axes/search " + type_name<T>() + " " + operator_name<Op>(), [&] {
    for_each_trial(on, seed, draws, shared_length<T>, thinning,
                   [&](const axis_trial& trial) { check_axis_search<T, Op>(on, trial); });
  });
}

template <class Where>
void check_whole_array(const subject<Where>& on, const arrangement& given) {
  const array<float> in(on, given.room);
  const line_list line{given.places(), {0, product_of(given.shape)}};
  const array<float> total(host(), 1);
  fill_lively<plus>(in, given.room);
  line_results<built_in_specimen<float, plus>>(in, line, false).add_totals(total, {0});
  expect_value(reduce(on.where, given.over(in)), total[0], "reduce of " + given.text());
  if (line.places.empty()) return;
  const array<std::int64_t> index(host(), 1);
  fill_for_search(in, given.room);
  add_indices<maximum>(index, {0}, in, line);
  expect_value(argmax(on.where, given.over(in)).index, index[0], "argmax of " + given.text());
  line_results<built_in_specimen<float, maximum>>(in, line, false).add_totals(total, {0});
  expect_value(reduce(on.where, given.over(in), maximum{}), total[0], "maximum of " + given.text());
}

template <class Where>
void axis_cases(const subject<Where>& on, report& results) {
  using std::int32_t, std::int64_t, std::uint32_t, std::uint8_t;
  using float_sums = built_in_specimen<float, plus>;
  axis_case<float_sums>(on, results, 1, 300, 1);
  axis_case<built_in_specimen<int32_t, plus>>(on, results, 2, 100, 2);
  axis_case<built_in_specimen<uint8_t, plus, uint32_t>>(on, results, 3, 60, 3);
  axis_case<built_in_specimen<double, multiplies>>(on, results, 4, 40, 5);
  axis_case<built_in_specimen<float16, plus, float16, float>>(on, results, 5, 40, 5);
  if constexpr (!takes_only_numbers<Where>) {
    axis_case<mapped_specimen>(on, results, 6, 60, 3);
    axis_case<fingerprint_specimen<24>>(on, results, 7, 100, 1);
    axis_case<packed_map_specimen>(on, results, 8, 60, 3);
  }
  axis_search_case<float, maximum>(on, results, 9, 200, 1);

  results.run("axes/reduce and argmax read in row-major order", [&] {
    for_each_trial(on, 10, 100, shared_length<float>, 5,
                   [&](const axis_trial& trial) { check_whole_array(on, trial.in); });
  });

  results.run("axes/sixteen dimensions, and none", [&] {
    dice roll(11);
    for (const int axis : {0, 7, 15}) {
      check_axis<float_sums>(
          on, axis_trial::drawn({2, 1, 2, 2, 1, 2, 2, 3, 2, 1, 2, 2, 2, 1, 2, 2}, axis, roll));
    }
    check_whole_array(on, arrangement::row_major({}));
  });

  results.run("axes/a long axis of a few lines", [&] {
    dice roll(12);
    for (const int64_t lines : {2, 3, 9}) {
      check_axis<float_sums>(
          on, axis_trial::plain({(lines == 2 ? 1'048'576 : 70'000) + 1057, lines}, {0}, roll));
    }
  });

  results.run("fault/a partial tile along an axis", [&] {
    const array<float> data(on, 2 * 1025);
    const view<float> matrix = view(data.begin(), {1025, 2});
    data.fill(1);
    inclusive_scan(on.where, matrix, matrix, along{.axis = 0});
    expect_each(data, [](int64_t i) { return i / 2 + 1; }, "down the columns");
  });

  // Past any cache, where stores take another route.
  results.run("large/along an axis", [&] {
    dice roll(13);
    for (const axis_trial& trial :
         {axis_trial::plain({2051, 4099}, {0}, roll), axis_trial::plain({2051, 4099}, {1}, roll),
          axis_trial::plain({530'000, 16}, {0}, roll), axis_trial::plain({500'000, 17}, {1}, roll),
          axis_trial::plain({4'200'001, 2}, {0}, roll),
          axis_trial::plain({8'400'001}, {0, true}, roll)}) {
      axis_trial apart = trial;
      apart.in_place = false;
      check_axis<float_sums>(on, apart);
    }
  });

  results.run("huge/byte offsets past 32 bits", [&] {
    constexpr int64_t lines = 100 * 108 * 100;
    constexpr int64_t length = 1000;
    const array<float> data(on, lines * length);
    const array<int64_t> indices(on, lines);
    std::vector<int64_t> expected(lines);
    std::vector<float> best(lines, -1);
    for (int64_t i = 0; i < length; ++i) {
      for (std::size_t line = 0; line < lines; ++line) {
        const int64_t at = i * lines + static_cast<int64_t>(line);
        data[at] = static_cast<float>(noise(at) >> 48);
        if (data[at] > best[line]) best[line] = data[at], expected[line] = i;
      }
    }
    argmax_into(on.where, arrangement::column_major({100, 108, 100, length}).over(data),
                arrangement::column_major({100, 108, 100}).over(indices));
    expect_each(
        indices, [&](int64_t line) { return expected[static_cast<std::size_t>(line)]; }, "argmax");
  });
}

}  // namespace upsweep::conformance
