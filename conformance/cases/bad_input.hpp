// Refusals, and the edges that must not be refused.
#pragma once

#include "conformance/cases/known_faults.hpp"
#include "conformance/compare.hpp"

namespace upsweep::conformance {

template <class Where>
void bad_input_cases(const subject<Where>& on, report& results) {
  using std::int32_t, std::int64_t;

  results.run("refusal/lengths that differ", [&] {
    const array<int32_t> in(on, {1, 2, 3});
    const array<int32_t> out(on, 5);
    expect_refusal([&] { inclusive_scan(on.where, in, out); }, {"inclusive_scan", "out", "3", "5"});
    expect_refusal([&] { exclusive_scan(on.where, in, out.part(0, 2)); }, {"exclusive_scan", "2"});
    expect_refusal([&] { offsets(on.where, in, out.part(0, 3)); }, {"offsets", "one more"});
    expect_refusal([&] { offsets(on.where, in.part(0, 0), out.part(0, 0)); }, {"offsets"});
    on.wait();
    require(out.untouched(), "a refused call wrote");
  });

  results.run("refusal/overlaps", [&] {
    const array<int32_t> data(on, 64);
    const auto refused = [&](const auto& in, const auto& out) {
      expect_refusal([&] { inclusive_scan(on.where, in, out); }, {"overlaps", "inclusive_scan"});
    };
    const auto line = [&](int64_t first, int64_t stride) {
      return view(&data[first], {8}, {stride});
    };
    refused(line(0, 1), line(1, 1));
    refused(line(7, 1), line(0, 1));
    refused(line(0, 1), line(7, -1));
    refused(line(0, 1), line(0, 2));
    refused(line(0, 4), line(1, 3));
    refused(line(3, 0), line(0, 1));
    refused(line(8, 1), line(0, 0));
    refused(view(static_cast<std::int16_t*>(data.bytes()), {8}), line(0, 1));
    expect_refusal([&] { offsets(on.where, data.part(1, 8), data.part(0, 9)); }, {"overlaps"});
    expect_refusal([&] { offsets(on.where, data.part(8, 8), data.part(0, 9)); }, {"overlaps"});
    on.wait();
    require(data.untouched(), "a refused call wrote");
  });

  results.run("refusal/outputs of _into calls", [&] {
    const array<int32_t> data(on, 300);
    const array<int32_t> out(on, 2);
    const array<std::int8_t> narrow(on, 1);
    expect_refusal([&] { reduce_into(on.where, data, out); }, {"reduce_into", "2"});
    expect_refusal([&] { reduce_into(on.where, data, data.part(0, 1)); }, {"overlaps"});
    expect_refusal([&] { argmax_into(on.where, data, narrow); }, {"argmax_into", "300", "127"});
    expect_refusal([&] { argmax_into(on.where, data.part(0, 0), narrow); }, {"empty"});
    on.wait();
    require(data.untouched() && out.untouched() && narrow.untouched(), "a refused call wrote");
  });

  results.run("refusal/an init that minimum or maximum cannot hold", [&] {
    const array<std::uint32_t> in(on, {1, 2});
    const array<std::uint32_t> out(on, 2);
    expect_refusal([&] { inclusive_scan(on.where, in, out, maximum{}, -1); }, {"init", "-1"});
    expect_refusal([&] { (void)reduce<std::uint32_t>(on.where, in, minimum{}, int64_t{1} << 32); },
                   {"init", "4294967296"});
    on.wait();
    require(out.untouched(), "a refused call wrote");
    expect_value(reduce(on.where, in, maximum{}, 7), std::uint32_t{7}, "with an init that fits");
  });

  results.run("refusal/empty input", [&] {
    const array<int32_t> nothing(on, 0);
    const array<int32_t> total(on, {99});
    offsets(on.where, nothing, total);
    expect_all(total, {0}, "offsets");
    expect_refusal([&] { (void)argmax(on.where, nothing); }, {"argmax", "empty"});
    expect_refusal([&] { (void)argmin(on.where, nothing); }, {"argmin", "empty"});
    if constexpr (!takes_only_numbers<Where>) {
      expect_refusal([&] { (void)reduce(on.where, array<word_pair>(on, 0), compose_maps{}); },
                     {"reduce", "init"});
    }
  });
}

}  // namespace upsweep::conformance
