// Compaction. Outputs take what fits, and elements past the result are never touched.
#pragma once

#include "upsweep/algorithm/compaction_checks.hpp"
#include "upsweep/algorithm/segments.hpp"

namespace upsweep {
namespace detail {

// In place of `count`.
struct returned {};

template <class Where>
constexpr void check_compacts() {
  static_assert(!spans_ranks<Where>,
                "upsweep: distributed has no compaction; pass its local back end, for each rank's "
                "own slice");
}

template <class Where, class Argument>
auto input_line(const char* call, const Where& where, const char* name, Argument& argument) {
  auto line = detail::input_sequence<on_device<Where>>(argument);
  detail::check_one_dimension(call, name, argument, line);
  backend<Where>::check(call, where, name, line);
  return line;
}

template <class Where, class Argument>
auto output_line(const char* call, const Where& where, const char* name, Argument& argument) {
  auto line = detail::output_sequence<on_device<Where>>(argument);
  detail::check_one_dimension(call, name, argument, line);
  backend<Where>::check(call, where, name, line);
  return line;
}

template <class T>
constexpr std::uint64_t greatest_count() {
  static_assert(integer<T> && listed_number<T> && !std::same_as<T, bool>,
                "upsweep: count and lengths hold integers; pass std::int64_t");
  return static_cast<std::uint64_t>(highest<T>);
}

// Calls `run` with where the count goes. `others` are the call's other arguments.
template <class Where, class Count, class Run>
auto with_count(const char* call, const Where& where, [[maybe_unused]] Count& given,
                [[maybe_unused]] std::int64_t length, const Run& run,
                [[maybe_unused]] auto... others) {
  if constexpr (!std::same_as<Count, returned>) {
    const auto count = detail::output_line(call, where, "count", given);
    detail::check_count(call, count, greatest_count<element_of<Count>>(), length, others...);
    run(count);
  } else if constexpr (requires {
                         backend<Where>::template fetch<std::int64_t>(call, where, run);
                       }) {
    return backend<Where>::template fetch<std::int64_t>(call, where, run);
  } else {
    std::int64_t count = 0;
    run(strided<std::int64_t>{&count, 1, 1});
    return count;
  }
}

// Only a change of type does arithmetic.
template <class From, class To>
using mode_for_moving =
    standard_mode<!std::same_as<From, To> && (built_in_real<From> || built_in_real<To>)>;

template <class From, class To>
constexpr void check_moves() {
  static_assert(converts<To, From>,
                "upsweep: the elements do not convert to the output's type; use mapped(in, f)");
}

template <class Where, class In, class Keep>
auto flags_of(const char* call, const Where& where, const In& in, Keep& keep) {
  if constexpr (input_argument<Keep>) {
    return detail::input_line(call, where, "keep", keep);
  } else {
    static_assert(std::invocable<Keep&, const typename In::value_type&>,
                  "upsweep: keep must be a predicate on one element, or a flag for each");
    transformed<In, std::decay_t<Keep>> flags{in, keep, in.size, in.stride};
    backend<Where>::check(call, where, "keep", flags);
    return flags;
  }
}

// With `OutHasLength` false, all that is known of `out` is that it has room for the result.
template <bool OutHasLength = true, class Where, class Input, class Output, class Count, class Keep>
auto checked_select(const char* call, const Where& where, Input& input, Output& output,
                    Count&& count, Keep& keep, bool with_rest) {
  check_compacts<Where>();
  check_moves<element_of<Input>, element_of<Output>>();
  const mode_for_moving<element_of<Input>, element_of<Output>> mode(input, output);
  const auto in = detail::input_line(call, where, "in", input);
  const auto out = detail::output_line(call, where, "out", output);
  using flags = decltype(detail::flags_of(call, where, in, keep));
  check_mark_type<marked_by::flags, typename flags::value_type>();
  const segments<marked_by::flags, flags> marks{
      detail::flags_of(call, where, in, keep), {}, in.size};
  const auto named_in = detail::named("in", in);
  const auto named_out = detail::named("out", out);
  const auto named_keep = detail::named("keep", marks.marks);
  detail::check_same_length(call, named_in, named_keep);
  selection how{false, false};
  if constexpr (OutHasLength) {
    how = detail::checked_selection(call, named_in, named_out, with_rest, true);
    if constexpr (input_argument<Keep>) detail::check_output(call, named_out, named_keep);
  } else {
    how.is_in_place = detail::overlap_between(in, out) == overlap::in_place;
  }
  return detail::with_count(
      call, where, count, in.size,
      [&](const auto& to) { backend<Where>::select(where, in, out, to, marks, how); }, named_in,
      named_out, named_keep);
}

template <class Where, class Keys, class Output, class Count>
auto checked_unique(const char* call, const Where& where, Keys& given_keys, Output& output,
                    Count&& count) {
  check_compacts<Where>();
  check_mark_type<marked_by::keys, element_of<Keys>>();
  check_moves<element_of<Keys>, element_of<Output>>();
  const mode_for_moving<element_of<Keys>, element_of<Output>> mode(given_keys, output);
  auto keys = detail::input_line(call, where, "keys", given_keys);
  const auto out = detail::output_line(call, where, "keys_out", output);
  const segments<marked_by::keys, decltype(keys)> marks{keys, {}, keys.size};
  const auto named_keys = detail::named("keys", keys);
  const auto named_out = detail::named("keys_out", out);
  // A key that has been stored is read again, which a function would then change twice.
  const selection how = detail::checked_selection(call, named_keys, named_out, false,
                                                  !is_a<decltype(keys), transformed>);
  return detail::with_count(
      call, where, count, keys.size,
      [&](const auto& to) { backend<Where>::select(where, keys, out, to, marks, how); }, named_keys,
      named_out);
}

template <class Named, class Where, class Keys, class Input, class KeysOutput, class Output,
          class Count, class Op, class Init>
auto checked_runs(const char* call, const Where& where, Keys& given_keys, Input& input,
                  KeysOutput& keys_output, const char* out_name, Output& output, Count&& count,
                  Op op, const Init& init) {
  using accumulator = accumulator_for<Named, element_of<Input>, element_of<Output>, Init>;
  check_compacts<Where>();
  check_mark_type<marked_by::keys, element_of<Keys>>();
  check_moves<element_of<Keys>, element_of<KeysOutput>>();
  check_types<accumulator, element_of<Input>, Op, Init>();
  check_output_type<Named, accumulator, element_of<Output>>();
  const auto arithmetic = detail::make_arithmetic<accumulator>(std::move(op));
  const mode_for<decltype(arithmetic), element_of<Input>, element_of<Output>> mode(input, output,
                                                                                   init);
  const auto start = detail::starting_carry<element_of<Output>>(call, arithmetic, init);

  auto keys = detail::input_line(call, where, "keys", given_keys);
  const auto in = detail::input_line(call, where, "in", input);
  const auto keys_out = detail::output_line(call, where, "keys_out", keys_output);
  const auto out = detail::output_line(call, where, out_name, output);
  const segments<marked_by::keys, decltype(keys)> marks{std::move(keys), {}, in.size};
  const auto named_keys = detail::named("keys", marks.marks);
  const auto named_in = detail::named("in", in);
  const auto named_keys_out = detail::named("keys_out", keys_out);
  const auto named_out = detail::named(out_name, out);
  detail::check_same_length(call, named_in, named_keys);
  detail::check_output(call, named_keys_out, named_keys, named_in);
  detail::check_output(call, named_out, named_keys, named_in, named_keys_out);
  const auto run = [&](const auto& to) {
    backend<Where>::reduce_runs(where, in, out, keys_out, to, marks, arithmetic, start);
  };
  return detail::with_count(call, where, count, in.size, run, named_keys, named_in, named_keys_out,
                            named_out);
}

template <class Where, class Keys, class KeysOutput, class Lengths, class Count>
auto checked_run_lengths(const char* call, const Where& where, Keys& keys, KeysOutput& keys_out,
                         Lengths& lengths, Count&& count) {
  const counting ones{{}, 1, detail::input_sequence<on_device<Where>>(keys).size, 0};
  check_counts(call, "lengths", ones.size, greatest_count<element_of<Lengths>>());
  return detail::checked_runs<std::int64_t>(call, where, keys, ones, keys_out, "lengths", lengths,
                                            count, plus{}, no_init{});
}

}  // namespace detail

/// Stores the kept elements in order, and returns how many there are. `keep` is a predicate on an
/// element, or a flag for each. `out` may be exactly `in`.
template <detail::execution_place Where, class In, class Out, class Keep>
std::int64_t select(const Where& where, In&& in, Out&& out, Keep&& keep) {
  return detail::checked_select("select", where, in, out, detail::returned{}, keep, false);
}

/// Stores the kept elements and then the rest, both in order, and returns how many are kept.
template <detail::execution_place Where, class In, class Out, class Keep>
std::int64_t partition(const Where& where, In&& in, Out&& out, Keep&& keep) {
  return detail::checked_select("partition", where, in, out, detail::returned{}, keep, true);
}

/// Stores the first key of each run of equal ones, and returns how many runs there are. `keys_out`
/// may be exactly `keys`.
template <detail::execution_place Where, class Keys, class KeysOut>
std::int64_t unique(const Where& where, Keys&& keys, KeysOut&& keys_out) {
  return detail::checked_unique("unique", where, keys, keys_out, detail::returned{});
}

/// As `unique`, and stores each run's length, in a type that must hold the number of keys.
template <detail::execution_place Where, class Keys, class KeysOut, class Lengths>
std::int64_t run_lengths(const Where& where, Keys&& keys, KeysOut&& keys_out, Lengths&& lengths) {
  return detail::checked_run_lengths("run_lengths", where, keys, keys_out, lengths,
                                     detail::returned{});
}

/// As `unique`, and stores the reduction of each run of `in`, with the bits of `reduce_into`.
template <class Accumulator = detail::deduced, detail::execution_place Where, class Keys, class In,
          class KeysOut, class Out, class Op,
          class Init = detail::promoted<detail::element_of<Out>>>
std::int64_t reduce_by_key(const Where& where, Keys&& keys, In&& in, KeysOut&& keys_out, Out&& out,
                           Op op, Init init) {
  return detail::checked_runs<Accumulator>("reduce_by_key", where, keys, in, keys_out, "out", out,
                                           detail::returned{}, std::move(op), init);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class Keys, class In,
          class KeysOut, class Out, class Op = plus>
std::int64_t reduce_by_key(const Where& where, Keys&& keys, In&& in, KeysOut&& keys_out, Out&& out,
                           Op op = {}) {
  return upsweep::reduce_by_key<Accumulator>(where, keys, in, keys_out, out, std::move(op),
                                             detail::no_init{});
}

/// The `_into` forms store the number in `count`, which has one element. A device does not wait.
template <detail::execution_place Where, class In, class Out, class Count, class Keep>
void select_into(const Where& where, In&& in, Out&& out, Count&& count, Keep&& keep) {
  detail::checked_select("select_into", where, in, out, count, keep, false);
}

template <detail::execution_place Where, class In, class Out, class Count, class Keep>
void partition_into(const Where& where, In&& in, Out&& out, Count&& count, Keep&& keep) {
  detail::checked_select("partition_into", where, in, out, count, keep, true);
}

template <detail::execution_place Where, class Keys, class KeysOut, class Count>
void unique_into(const Where& where, Keys&& keys, KeysOut&& keys_out, Count&& count) {
  detail::checked_unique("unique_into", where, keys, keys_out, count);
}

template <detail::execution_place Where, class Keys, class KeysOut, class Lengths, class Count>
void run_lengths_into(const Where& where, Keys&& keys, KeysOut&& keys_out, Lengths&& lengths,
                      Count&& count) {
  detail::checked_run_lengths("run_lengths_into", where, keys, keys_out, lengths, count);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class Keys, class In,
          class KeysOut, class Out, class Count, class Op,
          class Init = detail::promoted<detail::element_of<Out>>>
void reduce_by_key_into(const Where& where, Keys&& keys, In&& in, KeysOut&& keys_out, Out&& out,
                        Count&& count, Op op, Init init) {
  detail::checked_runs<Accumulator>("reduce_by_key_into", where, keys, in, keys_out, "out", out,
                                    count, std::move(op), init);
}

template <class Accumulator = detail::deduced, detail::execution_place Where, class Keys, class In,
          class KeysOut, class Out, class Count, class Op = plus>
void reduce_by_key_into(const Where& where, Keys&& keys, In&& in, KeysOut&& keys_out, Out&& out,
                        Count&& count, Op op = {}) {
  upsweep::reduce_by_key_into<Accumulator>(where, keys, in, keys_out, out, count, std::move(op),
                                           detail::no_init{});
}

}  // namespace upsweep
