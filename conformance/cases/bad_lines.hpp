// Refusals of shapes, axes and segments, and the edges that must not be refused.
#pragma once

#include "conformance/specimens.hpp"

namespace upsweep::conformance {

template <class Where>
void bad_axis_cases(const subject<Where>& on, report& results) {
  using std::int64_t;
  using matrix = view<float>;

  results.run("refusal/shapes and axes", [&] {
    const array<float> data(on, 600);
    const array<int64_t> indices(on, 4);
    const matrix in(&data[0], {3, 4});
    const matrix out(&data[12], {3, 4});
    expect_refusal([&] { inclusive_scan(on.where, in, matrix(&data[12], {4, 3})); },
                   {"inclusive_scan", "{3, 4}", "{4, 3}"});
    expect_refusal([&] { exclusive_scan(on.where, in, data.part(12, 12)); },
                   {"exclusive_scan", "{12}"});
    expect_refusal([&] { inclusive_scan(on.where, in, out, along{.axis = 2}); },
                   {"axis is 2", "2 dimensions"});
    expect_refusal([&] { inclusive_scan(on.where, in, out, along{.axis = -3}); }, {"axis is -3"});
    expect_refusal([&] { inclusive_scan(on.where, data, data, along{.axis = 1}); },
                   {"axis is 1", "1 dimension"});
    expect_refusal([&] { reduce_into(on.where, in, data.part(12, 4)); },
                   {"reduce_into", "must have shape {3}"});
    expect_refusal([&] { argmax_into(on.where, in, indices); }, {"argmax_into", "{3}"});
    expect_refusal([&] { argmax_into(on.where, matrix(&data[0], {4, 0}), indices); }, {"empty"});
    expect_refusal([&] { offsets(on.where, in, data.part(12, 13)); }, {"offsets", "one dimension"});
    on.wait();
    require(data.untouched() && indices.untouched(), "a refused call wrote");
  });

  if constexpr (!takes_only_numbers<Where>) {
    results.run("refusal/empty lines with no identity", [&] {
      const array<std::uint32_t> out(on, 3);
      expect_refusal(
          [&] {
            reduce_into(on.where, view<std::uint32_t>(out.begin(), {3, 0}), out,
                        compose_packed_maps{});
          },
          {"reduce_into", "init"});
    });
  }

  results.run("refusal/overlaps of several dimensions", [&] {
    const array<float> data(on, 100);
    const matrix square(&data[0], {6, 6});
    const auto refused = [&](const matrix& in, const matrix& out, const char* words) {
      expect_refusal([&] { inclusive_scan(on.where, in, out); }, {"overlaps", words});
    };
    refused(square, matrix(&data[0], {6, 6}, {1, 6}), " in ");
    refused(square, matrix(&data[35], {6, 6}), " in ");
    refused(matrix(&data[0], {6, 3}, {6, 1}), matrix(&data[2], {6, 3}, {6, 1}), " in ");
    refused(square, matrix(&data[40], {6, 6}, {5, 1}), "itself");
    refused(square, matrix(&data[40], {6, 6}, {0, 1}), "itself");
    refused(square, matrix(&data[40], {6, 6}, {3, 2}), "itself");
    expect_refusal([&] { reduce_into(on.where, square, data.part(0, 6)); }, {"overlaps"});
    expect_refusal([&] { reduce_into(on.where, square, matrix(&data[5], {6}, {6})); },
                   {"overlaps"});
    on.wait();
    require(data.untouched(), "a refused call wrote");
  });

  results.run("axes/interleaved arrays that share no byte", [&] {
    const array<float> data(on, 6 * 500);
    data.fill(1);
    const matrix left(&data[0], {500, 3}, {6, 1});
    inclusive_scan(on.where, left, matrix(&data[3], {500, 3}, {6, 1}), along{.axis = 0});
    reduce_into(on.where, left, matrix(&data[5], {500}, {6}));
    expect_each(
        data, [](int64_t i) { return i % 6 < 3    ? 1
                                     : i % 6 == 5 ? 3
                                                  : i / 6 + 1; }, "two halves");
    // Rows that cross without meeting.
    data.fill(0);
    data[20] = 1;
    inclusive_scan(on.where, matrix(&data[20], {2, 3}, {0, 0}), matrix(&data[0], {2, 3}, {3, 2}));
    expect_each(
        data,
        [](int64_t i) {
          return i == 0 || i == 3 || i == 20 ? 1 : i == 2 || i == 5 ? 2 : i == 4 || i == 7 ? 3 : 0;
        },
        "crossing rows");
  });
}

template <class Where>
void bad_segment_cases(const subject<Where>& on, report& results) {
  using std::int32_t, std::int64_t;

  results.run("refusal/segments", [&] {
    const array<int32_t> data(on, 24);
    const array<std::uint8_t> flags(on, 7);
    const array<int64_t> offsets(on, {0, 3, 8});
    const auto in = data.part(0, 8);
    const auto out = data.part(8, 8);
    expect_refusal([&] { inclusive_scan(on.where, in, out, by_keys(data.part(15, 9))); },
                   {"by_keys", "8", "9"});
    expect_refusal([&] { inclusive_scan(on.where, in, out, by_flags(flags)); },
                   {"by_flags", "8", "7"});
    expect_refusal([&] { inclusive_scan(on.where, in, out, by_offsets(offsets.part(0, 0))); },
                   {"by_offsets", "empty"});
    expect_refusal([&] { inclusive_scan(on.where, in, out, by_offsets(offsets.part(0, 1))); },
                   {"by_offsets", "8"});
    expect_refusal([&] { reduce_into(on.where, in, data.part(8, 3), by_offsets(offsets)); },
                   {"2 segments", "3"});
    expect_refusal([&] { reduce_into(on.where, in, data.part(0, 2), by_offsets(offsets)); },
                   {"overlaps"});
    expect_refusal(
        [&] {
          inclusive_scan(on.where, view<int32_t>(in.data(), {2, 4}), out, by_offsets(offsets));
        },
        {"{2, 4}", "{8}"});
    on.wait();
    require(data.untouched(), "a refused call wrote");
  });

  results.run("fault/output written over the keys", [&] {
    const array<int32_t> in(on, 8);
    const array<int32_t> keys(on, 9);
    for (const int64_t shift : {0, 1}) {
      expect_refusal(
          [&] { inclusive_scan(on.where, in, keys.part(shift, 8), by_keys(keys.part(0, 8))); },
          {"overlaps", "by_keys"});
    }
    on.wait();
    require(keys.untouched(), "a refused call wrote");
  });

  results.run("refusal/offsets that decrease or leave the array", [&] {
    const int64_t n = std::min<int64_t>(50'000, on.max_length);
    const array<int32_t> in(on, n);
    in.fill(1);
    const int64_t farthest = std::numeric_limits<int64_t>::max();
    for (const numbers& wrong : std::vector<numbers>{{0, n / 2, 9, n},
                                                     {1, 2, 3, n},
                                                     {0, 2, 3, n - 1},
                                                     {0, 2, 3, n + 50},
                                                     {0, -50, 3, n},
                                                     {0, farthest, -farthest, n},
                                                     {n, n / 2, 9, 0},
                                                     {-1, 2, 3, n},
                                                     {n / 2, 9, n, 9},
                                                     {-farthest, farthest, -farthest, farthest}}) {
      const array<int32_t> out(on, n);
      const array<int32_t> totals(on, 3);
      const array<int64_t> offsets(on, 4);
      std::copy(wrong.begin(), wrong.end(), offsets.begin());
      const auto scan = [&] { inclusive_scan(on.where, in, out, by_offsets(offsets)); };
      const auto total = [&] { reduce_into(on.where, in, totals, by_offsets(offsets)); };
      const bool is_a_slice =
          std::ranges::is_sorted(wrong) && wrong.front() >= 0 && wrong.back() <= n;
      if constexpr (detail::on_device<Where>) {
        expect_fault(on, scan, {"by_offsets"});
        if (!is_a_slice) expect_fault(on, total, {"by_offsets"});
        out.settle(list_text(wrong));
        totals.settle(list_text(wrong));
      } else {
        expect_refusal(scan, {"inclusive_scan", "by_offsets"});
        if (!is_a_slice) expect_refusal(total, {"reduce_into", "by_offsets"});
        require(out.untouched() && totals.untouched(), "a refused call wrote");
      }
    }
  });
}

}  // namespace upsweep::conformance
