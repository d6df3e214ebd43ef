#include "engine/arithmetic.hpp"

#include "engine/wide.hpp"
#include "engine/wide_numbers.hpp"
#include "upsweep/backend/compiled/erase.hpp"

namespace upsweep::detail {
namespace {

template <class T, class Op>
std::uint64_t on_words(std::uint64_t a, std::uint64_t b) {
  return to_word(Op{}(from_word<T>(a), from_word<T>(b)));
}

template <class T, class Op>
bool word_beats(std::uint64_t later, std::uint64_t earlier) {
  return search_arithmetic<T, Op>::beats(from_word<T>(later), from_word<T>(earlier));
}

constexpr auto arithmetics = table_by_arithmetic<decltype(word_arithmetic::combine)>(
    []<class T, class Op>() { return &on_words<shared_accumulator<T, Op>, Op>; });

constexpr auto searches = listed_numbers::table(
    []<class T>() { return std::array{&word_beats<T, minimum>, &word_beats<T, maximum>}; });

}  // namespace

word_arithmetic word_arithmetic::of(const job& call) {
  if (!is_gap_operator(call.op))
    return {entry(entry(arithmetics, promoted_type(call.accumulator).index), call.op)};
  word_arithmetic found{&on_words<std::int64_t, time_sum>};
  if (call.op == latest_present_index)
    with_missable_type(call.accumulator,
                       [&]<class T>() { found = {&on_words<T, latest_present>}; });
  return found;
}

word_search::word_search(const job& call)
    : beats(entry(
          searches,
          promoted_type(call.accumulator).index)[call.op == operator_index<maximum> ? 1 : 0]) {}

void run_with_carry(const job& call) {
  if (is_wide(call.accumulator)) return run_wide(call);
  if (!call.where.on->is_device() || call.recurs) return run(call);
  job on_device = call;
  with_carry(call, [&]<class Carry>(const Carry& start) {
    if constexpr (Carry::ordered) {
      run_from(on_device, arithmetic_for(start), start);
    } else {
      // A search's state is two words.
      std::array<std::uint64_t, 2> state{
          start.level(0).value_or(identity_word(call.accumulator, call.op))};
      on_device.has_init = !start.empty();
      on_device.before = state.data();
      run(on_device);
    }
  });
}

}  // namespace upsweep::detail
