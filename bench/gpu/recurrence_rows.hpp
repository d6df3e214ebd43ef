// The rows for the recurrence. They are checked with gains of 0 and 1, which any grouping gets
// right.
#pragma once

#include "bench/gpu/rows.hpp"
#include "upsweep/recurrence.hpp"

namespace bench {

inline row table_recurrence(table shape) {
  const std::int64_t n = shape.count();
  float* const a = arrays::all().in.as<float>();
  float* const b = a + large;
  float* const out = arrays::all().out.as<float>();
  return {"recurrence float, " + std::to_string(shape.rows) + " x " +
              std::to_string(shape.columns) + ", axis " + std::to_string(shape.lines.axis),
          n,
          {{"upsweep",
            [=](std::int64_t /*start*/) {
              upsweep::recurrence(upsweep::gpu{}, shape.over(a), shape.over(b), shape.over(out),
                                  shape.lines);
            }}},
          [=](bool for_checking) {
            if (!for_checking) return fill_at_random(a, 2 * large);
            fill_for_checking(b, n, shape.stride());
            for_each_index(n, [=] __device__(std::int64_t i) { a[i] = noise(i) % 50'000 != 0; });
          },
          [=] {
            return holds_for_all(n, [=] __device__(std::int64_t i) {
              return out[i] == (shape(i) < 0 ? 0 : a[i] * out[shape(i)]) + b[i];
            });
          },
          n * 12};
}

}  // namespace bench
