// Compaction, against plain loops.
#pragma once

#include "conformance/cases/segments.hpp"
#include "upsweep/compaction.hpp"

namespace upsweep::conformance {

struct is_odd {
  UPSWEEP_HOST_DEVICE bool operator()(std::int32_t x) const { return (x & 1) != 0; }
};

// Some of `n` elements, and the outputs that a call is given for them.
struct selection_trial {
  std::int64_t n;
  numbers kept;
  arrangement in;
  std::int64_t stride_out;
  bool in_place;
  bool stores_count;
  std::string text;

  // One in `rarity` is kept, or if that is negative, dropped. With 0, none is kept.
  selection_trial(std::int64_t length, std::int64_t rarity, dice& roll)
      : n(length),
        in(roll.one_in(4) ? arrangement::drawn({n}, roll, false) : arrangement::row_major({n})),
        stride_out(roll.among({1, 1, 1, 2})),
        in_place(roll.one_in(3)),
        stores_count(roll.one_in(2)),
        short_by_(roll.among({0, 0, -5, 1, n / 3, n})) {
    for (std::int64_t i = 0; i < n && rarity != 0; ++i) {
      if (roll.one_in(std::abs(rarity)) == (rarity > 0)) kept.push_back(i);
    }
    text = " of " + in.text() + ", keeping " + std::to_string(kept.size()) + ", room for " +
           std::to_string(room()) + " by " + std::to_string(stride_out) +
           (in_place ? ", or in place" : "");
  }

  [[nodiscard]] std::int64_t room() const {
    return std::max<std::int64_t>(0, std::ssize(kept) - short_by_);
  }
  [[nodiscard]] std::int64_t place(std::int64_t i) const { return in.origin + i * in.strides[0]; }

  // As the starts of runs.
  [[nodiscard]] line_list runs() const {
    line_list made{in.places(), kept};
    if (n > 0 && (kept.empty() || kept[0] != 0)) made.offsets.insert(made.offsets.begin(), 0);
    made.offsets.push_back(n);
    return made;
  }

 private:
  std::int64_t short_by_;
};

// Lengths about every tile's edge, and then some that threads share.
inline void for_each_selection(const environment& around, std::int64_t seed, int draws,
                               std::int64_t long_one,
                               const std::function<void(const selection_trial&)>& check) {
  dice roll(seed);
  const numbers rarities{0, 1, 2, 2, 10, 10, 50, 1000, 100'000, -10, -5000};
  for (int i = 0; i * around.thinning < draws; ++i) {
    const std::int64_t n =
        i < 3 ? i
              : roll.among({32, 64, 1024, 2048, 3072, 7168, 8192, 20'000, 65'536}) +
                    roll.among({-1, 0, 1, 77});
    check(selection_trial(std::min(n, around.max_length / 8), roll.among(rarities), roll));
  }
  for (std::int64_t turn = seed; const std::int64_t rarity : rarities) {
    if (++turn % (draws >= 100 ? 1 : 4) == 0)
      check(selection_trial(std::min(long_one, around.max_length / 8), rarity, roll));
  }
}

// Makes the call that returns its count, or else `into(count)`.
template <class Where>
void expect_count(const subject<Where>& on, const selection_trial& trial, std::int64_t expected,
                  const auto& returning, const auto& into) {
  if (!trial.stores_count) return expect_value(returning(), expected, "the count" + trial.text);
  const array<std::int32_t> count(on, 1);
  into(count);
  expect_all(count, {static_cast<std::int32_t>(expected)}, "the count" + trial.text);
}

// Checks a call that stores the elements at `positions`, as many as have room.
template <class T, class Where>
void check_moves(const subject<Where>& on, const selection_trial& trial, const std::string& what,
                 const array<T>& in, const numbers& positions, std::int64_t room, bool in_place,
                 const std::function<void(const view<T>&, const view<T>&)>& call) {
  const array<T> out(on, in_place ? in.length() : room * trial.stride_out, trial.n % 5);
  if (in_place) std::copy(in.begin(), in.end(), out.begin());
  const view<T> to =
      in_place ? trial.in.over(out) : view<T>(out.begin(), {room}, {trial.stride_out});
  check_buffer<T>(
      out, what + trial.text, [&] { call(in_place ? to : trial.in.over(in), to); },
      [&](const auto& expected) {
        for (std::int64_t k = 0; k < std::min(std::ssize(positions), to.extent(0)); ++k)
          expected[in_place ? trial.place(k) : k * trial.stride_out] =
              in[trial.place(detail::entry(positions, k))];
      });
}

template <class T, class Where>
void check_select_and_partition(const subject<Where>& on, const selection_trial& trial,
                                const array<T>& in, const auto& keep) {
  const std::int64_t kept = std::ssize(trial.kept);
  check_moves<T>(on, trial, "select", in, trial.kept, trial.room(), trial.in_place,
                 [&](auto from, auto to) {
                   expect_count(
                       on, trial, kept, [&] { return select(on.where, from, to, keep); },
                       [&](const auto& count) { select_into(on.where, from, to, count, keep); });
                 });
  numbers all = trial.kept;
  std::ranges::set_difference(arrangement::row_major({trial.n}).places(), trial.kept,
                              std::back_inserter(all));
  check_moves<T>(on, trial, "partition", in, all, trial.n + trial.n % 2, false,
                 [&](auto from, auto to) {
                   expect_count(
                       on, trial, kept, [&] { return partition(on.where, from, to, keep); },
                       [&](const auto& count) { partition_into(on.where, from, to, count, keep); });
                 });
}

template <class Specimen, class Flag, class Where>
void selection_case(const subject<Where>& on, report& results, std::int64_t seed, int draws) {
  using T = typename Specimen::in_type;
  results.run("compaction/select " + std::to_string(sizeof(T)) + "-byte elements", [&] {
    for_each_selection(on, seed, draws, 2 * shared_length<T>, [&](const selection_trial& trial) {
      const array<T> in(on, trial.in.room, trial.n % 3);
      const array<Flag> flags(on, trial.n, trial.n % 2);
      Specimen::fill(in, trial.n);
      flags.generate([](std::int64_t i) {
        return i % 2 == 0 ? 0.0 : std::is_integral_v<Flag> ? 0 : -0.0;
      });
      for (const std::int64_t i : trial.kept)
        flags[i] = static_cast<Flag>(1 << (i % (sizeof(Flag) > 1 ? 15 : 8)));
      check_select_and_partition(on, trial, in, flags);
    });
  });
}

// Keys that come round again. Where they are floating point, runs of zeros have both signs, and a
// run of one may be a NaN beside another.
template <class Key>
void fill_keys(const array<Key>& keys, const line_list& runs) {
  for (std::int64_t k = 0; k < runs.lines(); ++k) {
    for (std::int64_t i = runs.begin(k); i < runs.begin(k + 1); ++i) {
      Key& key = keys[runs.place(i)];
      key = static_cast<Key>(k % 3 << (sizeof(Key) > 2 ? 16 : 0));
      if constexpr (!std::is_integral_v<Key>) {
        if (k % 3 == 0 && i % 2 == 0) key = -key;
        if (runs.begin(k + 1) - runs.begin(k) == 1 && k % 7 < 3) key = NAN;
      }
    }
  }
}

template <class Key, class Where>
void check_unique(const subject<Where>& on, const selection_trial& trial) {
  const line_list runs = trial.runs();
  const numbers starts(runs.offsets.begin(), runs.offsets.end() - 1);
  const array<Key> keys(on, trial.in.room, trial.n % 3);
  fill_keys(keys, runs);
  check_moves<Key>(on, trial, "unique", keys, starts, trial.room(), trial.in_place,
                   [&](auto from, auto to) {
                     expect_count(
                         on, trial, runs.lines(), [&] { return unique(on.where, from, to); },
                         [&](const auto& count) { unique_into(on.where, from, to, count); });
                   });
}

template <class Where>
void check_run_lengths(const subject<Where>& on, const selection_trial& trial) {
  const line_list runs = trial.runs();
  const array<std::int32_t> keys(on, trial.in.room);
  const array<std::uint32_t> lengths(on, trial.room() + trial.n % 2);
  fill_keys(keys, runs);
  const auto call = [&](auto from, auto to) {
    expect_count(
        on, trial, runs.lines(), [&] { return run_lengths(on.where, from, to, lengths); },
        [&](const auto& count) { run_lengths_into(on.where, from, to, lengths, count); });
  };
  check_buffer<std::uint32_t>(
      lengths, "the lengths" + trial.text,
      [&] {
        check_moves<std::int32_t>(on, trial, "run_lengths", keys,
                                  {runs.offsets.begin(), runs.offsets.end() - 1}, trial.room(),
                                  false, call);
      },
      [&](const auto& expected) {
        for (std::int64_t k = 0; k < std::min(runs.lines(), expected.length()); ++k)
          expected[k] = static_cast<std::uint32_t>(runs.begin(k + 1) - runs.begin(k));
      });
}

template <class Specimen, class Where>
void check_reduce_by_key(const subject<Where>& on, const selection_trial& trial) {
  using out_type = typename Specimen::out_type;
  const line_list runs = trial.runs();
  const array<std::int32_t> keys(on, trial.in.room);
  const array<typename Specimen::in_type> in(on, trial.in.room, trial.n % 7);
  const array<out_type> totals(on, trial.room() + trial.n % 2);
  fill_keys(keys, runs);
  Specimen::fill(in, trial.n);
  const view values = trial.in.over(in);
  const bool with_init = trial.n % 3 == 0;
  const auto call = [&](auto from, auto to) {
    const auto with = [&](const auto&... op) {
      expect_count(
          on, trial, runs.lines(),
          [&] { return reduce_by_key(on.where, from, Specimen::input(values), to, totals, op...); },
          [&](const auto& count) {
            reduce_by_key_into(on.where, from, Specimen::input(values), to, totals, count, op...);
          });
    };
    with_init ? with(Specimen{}.op, Specimen::init()) : with(Specimen{}.op);
  };
  check_buffer<out_type>(
      totals, "reduce_by_key" + trial.text,
      [&] {
        check_moves<std::int32_t>(on, trial, "the keys", keys,
                                  {runs.offsets.begin(), runs.offsets.end() - 1}, trial.room(),
                                  false, call);
      },
      [&](const auto& expected) {
        line_list fitting = runs;
        fitting.offsets.resize(
            static_cast<std::size_t>(std::min(runs.lines(), expected.length()) + 1));
        line_results<Specimen>(in, fitting, with_init)
            .add_totals(expected, arrangement::row_major({fitting.lines()}).places());
      });
}

template <class Where>
void bad_compaction_cases(const subject<Where>& on, report& results) {
  results.run("refusal/compaction", [&] {
    const array<std::int32_t> data(on, 900);
    const array<std::uint8_t> flags(on, 300);
    const array<std::int8_t> narrow(on, 1);
    const auto part = [&](std::int64_t first, std::int64_t count) {
      return view<std::int32_t>(&data[first], {count});
    };
    const auto in = part(0, 300);
    const auto out = part(300, 300);
    const auto more = part(600, 299);
    expect_refusal([&] { select(on.where, part(0, 8), out, flags); }, {"select", "8", "300"});
    expect_refusal([&] { select(on.where, in, part(1, 300), flags); }, {"overlaps"});
    expect_refusal([&] { select(on.where, in, part(0, 100), flags); }, {"overlaps"});
    expect_refusal([&] { select(on.where, in, out, out); }, {"overlaps"});
    expect_refusal([&] { select(on.where, in, view<std::int32_t>(&data[300], {2, 9}), flags); },
                   {"one dimension"});
    expect_refusal([&] { select(on.where, in, view<std::int32_t>(&data[300], {9}, {0}), flags); },
                   {"itself"});
    expect_refusal([&] { partition(on.where, in, in, flags); }, {"partition", "overlaps"});
    expect_refusal([&] { partition(on.where, in, more, flags); }, {"300", "299"});
    expect_refusal([&] { select_into(on.where, in, out, part(600, 2), flags); }, {"count", "2"});
    expect_refusal([&] { select_into(on.where, in, out, part(599, 1), flags); },
                   {"count", "overlaps"});
    expect_refusal([&] { select_into(on.where, in, out, narrow, flags); }, {"count", "300", "127"});
    expect_refusal([&] { unique(on.where, in, part(1, 300)); }, {"unique", "overlaps"});
    expect_refusal([&] { run_lengths(on.where, in, in, more); }, {"run_lengths", "overlaps"});
    expect_refusal([&] { run_lengths(on.where, in, out, narrow); }, {"300", "127"});
    expect_refusal([&] { reduce_by_key(on.where, in, more, out, part(899, 1)); },
                   {"reduce_by_key", "299"});
    expect_refusal([&] { reduce_by_key(on.where, in, out, more, out); }, {"overlaps"});
    expect_refusal([&] { reduce_by_key(on.where, in, out, more, more); }, {"overlaps"});
    on.wait();
    require(data.untouched() && narrow.untouched(), "a refused call wrote");
  });
}

template <class Where>
void compaction_cases(const subject<Where>& on, report& results) {
  using std::int32_t, std::int64_t, std::uint8_t, std::uint16_t;
  selection_case<built_in_specimen<int32_t, plus>, uint8_t>(on, results, 1, 100);
  selection_case<built_in_specimen<uint8_t, plus>, uint8_t>(on, results, 2, 30);
  selection_case<built_in_specimen<uint16_t, plus>, float>(on, results, 3, 30);
  selection_case<built_in_specimen<int64_t, plus>, uint16_t>(on, results, 4, 30);
  const auto add = [&](const std::string& name, int64_t seed, int draws, const auto& check) {
    results.run("compaction/" + name, [&] {
      for_each_selection(on, seed, draws, 2 * shared_length<float>,
                         [&](const auto& trial) { check(on, trial); });
    });
  };
  add("unique integers", 5, 100, check_unique<int32_t, Where>);
  add("unique floats", 6, 40, check_unique<float, Where>);
  add("run lengths", 7, 40, check_run_lengths<Where>);
  add("float sums by key", 8, 100, check_reduce_by_key<built_in_specimen<float, plus>, Where>);
  add("widening sums by key", 9, 20,
      check_reduce_by_key<built_in_specimen<uint8_t, plus, std::uint32_t>, Where>);
  if constexpr (!takes_only_numbers<Where>) {
    selection_case<fingerprint_specimen<24>, uint8_t>(on, results, 10, 30);
    add("24-byte values by key", 11, 20, check_reduce_by_key<fingerprint_specimen<24>, Where>);
    add("select by a predicate", 12, 40,
        [](const subject<Where>& place, const selection_trial& trial) {
          const array<int32_t> in(place, trial.in.room);
          in.generate([](int64_t i) { return noise(i) << 1; });
          for (const int64_t i : trial.kept) in[trial.place(i)] |= 1;
          check_select_and_partition(place, trial, in, is_odd{});
        });
  }
  bad_compaction_cases(on, results);

  results.run("large/compaction", [&] {
    dice roll(13);
    for (const int64_t rarity : {2, 1000, -100'000}) {
      selection_trial trial(4'300'001, rarity, roll);
      trial.in = arrangement::row_major({trial.n});
      trial.stride_out = 1;
      check_unique<int32_t>(on, trial);
      check_reduce_by_key<built_in_specimen<float, plus>>(on, trial);
    }
  });

  results.run("huge/compaction", [&] {
    const int64_t n = (int64_t{1} << 32) + 3000;
    const array<uint8_t> keys(on, n);
    const array<uint8_t> keys_out(on, 3);
    const array<int64_t> lengths(on, 3);
    keys.fill(1);
    keys[n - 9] = 0;
    expect_value(run_lengths(on.where, keys, keys_out, lengths), int64_t{3}, "the runs");
    expect_all(keys_out, {1, 0, 1}, "the keys");
    expect_all(lengths, {n - 9, 1, 8}, "the lengths");
    expect_value(select(on.where, keys, keys_out, keys), n - 1, "the count");
    keys.generate([](int64_t i) { return i + (i >> 32); });
    keys[0] = 1;
    expect_value(unique(on.where, keys, keys), n - 1, "the count in place");
    expect_each(
        keys, [&](int64_t i) { return i = std::min(i + 1, n - 1), i + (i >> 32); }, "unique");
  });
}

}  // namespace upsweep::conformance
