// Values at the limits of their types: offsets that would wrap, and an init that would.
#pragma once

#include "conformance/compare.hpp"

namespace upsweep::conformance {

template <class Where>
void limit_cases(const subject<Where>& on, report& results) {
  using std::int32_t, std::int64_t;
  constexpr int32_t most = detail::highest<int32_t>;

  results.run("fault/row pointers that wrap int32", [&] {
    const int64_t n = on.max_length >= 1 << 17 ? 1 << 17 : 1 << 10;
    const auto count = static_cast<int32_t>((int64_t{1} << 34) / n);  // the total wraps to 0
    const array<int32_t> counts(on, n);
    const array<int32_t> starts(on, n + 1);
    counts.fill(count);
    expect_fault(on, [&] { offsets(on.where, counts, starts); }, {"int32"});
    if (!detail::on_device<Where>) require(starts.untouched(), "a refused call wrote");
    starts.fill(count);
    expect_fault(on, [&] { offsets(on.where, starts.part(0, n), starts); }, {"int32"});
    if (!detail::on_device<Where>) expect_each(starts, [&](int64_t) { return count; }, "counts");
  });

  results.run("offsets/up to the ends of their type", [&] {
    const array<int32_t> starts(on, 5);
    const array<int32_t> fitting(on, {most - 1, 1, -most, -most - 1});
    offsets(on.where, fitting, starts);
    expect_all(starts, {0, most - 1, most, 0, -most - 1}, "offsets");
    const array<int32_t> over_and_back(on, {most, 1, -1, 0});
    expect_fault(on, [&] { offsets(on.where, over_and_back, starts); }, {"int32"});
    const array<int32_t> under(on, {0, 0, -most, -2});
    expect_fault(on, [&] { offsets(on.where, under, starts); }, {"int32"});
    // A fault is told once.
    offsets(on.where, fitting, starts);
    expect_all(starts, {0, most - 1, most, 0, -most - 1}, "offsets after a fault");
  });

  results.run("fault/an init that the accumulator cannot hold", [&] {
    const array<std::uint8_t> small(on, {1, 2});
    const array<std::uint64_t> sums(on, 2);
    expect_value(reduce(on.where, small, plus{}, int64_t{-10}), int64_t{-7}, "reduce");
    expect_refusal([&] { inclusive_scan(on.where, small, sums, plus{}, int64_t{-10}); },
                   {"init is -10"});
    require(sums.untouched(), "a refused call wrote");
  });
}

}  // namespace upsweep::conformance
