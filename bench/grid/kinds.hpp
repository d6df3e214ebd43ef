// The types and operators of the grid.
#pragma once

#include "bench/grid/work.hpp"
#include "upsweep/core/half.hpp"
#include "upsweep/core/operators.hpp"

namespace bench::grid {

// A user's operator, with a chain of two instructions: it adds, and stops at a ceiling.
struct capped_sum {
  static constexpr upsweep::detail::operator_facts facts{.name = "own", .identity = {}};

  template <class T>
  T operator()(T a, T b) const {
    return a + b < T{1 << 29} ? a + b : T{1 << 29};
  }
};

// The main ones meet every shape, and the others some of each form.
template <class In, class Out, class Op, bool Main = false>
struct kind {
  using input = In;
  using output = Out;
  using operation = Op;
  static constexpr bool is_main = Main;
};

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint32_t, std::uint64_t,
    std::uint8_t;
using upsweep::maximum, upsweep::minimum, upsweep::multiplies, upsweep::plus;

using kinds = upsweep::detail::type_list<
    kind<int32_t, int32_t, plus, true>, kind<int64_t, int64_t, plus, true>,
    kind<float, float, plus, true>, kind<double, double, plus, true>, kind<uint8_t, uint8_t, plus>,
    kind<int16_t, int16_t, plus>, kind<upsweep::float16, upsweep::float16, plus>,
    kind<upsweep::bfloat16, float, plus>, kind<bool, int64_t, plus>, kind<uint8_t, uint64_t, plus>,
    kind<int8_t, int32_t, plus>, kind<int32_t, int64_t, plus>, kind<float, double, plus>,
    kind<int32_t, int32_t, multiplies>, kind<int64_t, int64_t, multiplies>,
    kind<float, float, multiplies>, kind<double, double, multiplies, true>,
    kind<uint8_t, uint8_t, maximum>, kind<int16_t, int16_t, minimum>,
    kind<int32_t, int32_t, maximum, true>, kind<int64_t, int64_t, minimum>,
    kind<float, float, minimum, true>, kind<double, double, maximum, true>,
    kind<uint32_t, uint32_t, upsweep::bit_and>, kind<uint8_t, uint8_t, upsweep::bit_or>,
    kind<uint64_t, uint64_t, upsweep::bit_xor>, kind<int64_t, int64_t, capped_sum, true>>;

using routine = void (*)(const work& row, const void* in, void* out);

// By kind. They are compiled as the other peers are.
routine plain_loop(int kind);

// By kind, on all threads or on one.
routine upsweep_call(int kind, bool alone);

}  // namespace bench::grid
