// Reduces segments of up to a run each, as the plain loop does.

#include "cpu/schedules.hpp"
#include "upsweep/backend/cpu/short_line.hpp"

namespace upsweep::detail {
namespace {

template <class T, class Arithmetic>
void reduce_runs(const void* numbers, const std::int64_t* offsets, std::int64_t segments,
                 const void* start, std::uint64_t of_nothing, void* results) {
  using result = std::conditional_t<is_search<Arithmetic>, std::int64_t, T>;
  carry_for<Arithmetic> typed;
  if constexpr (Arithmetic::ordered) {
    typed = *static_cast<const carry_for<Arithmetic>*>(start);
  } else if constexpr (!is_search<Arithmetic>) {
    if (const auto& init = static_cast<const word_carry*>(start)->level(0))
      typed = carry_for<Arithmetic>(from_word<T>(*init));
  }
  for (std::int64_t k = 0; k < segments; ++k) {
    const strided<const T> run{static_cast<const T*>(numbers) + (offsets[k] - offsets[0]),
                               offsets[k + 1] - offsets[k], 1};
    static_cast<result*>(results)[k] =
        run.size == 0 ? from_word<result>(of_nothing)
                      : reduction_output_as<result>(reduce_one_run(run, Arithmetic{}, typed));
  }
}

constexpr auto reductions = table_by_arithmetic<run_reducer>([]<class T, class Op>() {
  return &reduce_runs<shared_accumulator<T, Op>, arithmetic_of<T, Op>>;
});

constexpr auto searches = listed_numbers::table([]<class T>() {
  return std::array<run_reducer, 2>{&reduce_runs<T, search_arithmetic<T, minimum>>,
                                    &reduce_runs<T, search_arithmetic<T, maximum>>};
});

}  // namespace

run_reducer run_reducer_for(const job& call) {
  const element_type type = promoted_type(call.accumulator);
  if (call.is_search())
    return entry(searches, type.index)[call.op == operator_index<maximum> ? 1 : 0];
  // With the order waived, a floating-point sum has a word for its carry.
  if (type.is_real() && call.op == operator_index<plus> && !call.ordered) {
    return type == type_of<float> ? &reduce_runs<float, plain_arithmetic<float, plus, false>>
                                  : &reduce_runs<double, plain_arithmetic<double, plus, false>>;
  }
  return entry(entry(reductions, type.index), call.op);
}

}  // namespace upsweep::detail
