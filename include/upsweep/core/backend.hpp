// What a back end supplies.
#pragma once

#include "upsweep/core/arithmetic.hpp"
#include "upsweep/core/carry.hpp"
#include "upsweep/core/lines.hpp"
#include "upsweep/core/sequence.hpp"

namespace upsweep::detail {

enum class scan_kind : std::uint8_t { inclusive, exclusive };

struct selection {
  bool with_rest;  // a partition
  bool is_in_place;
};

// Specialised for each `where`, with static functions. Arguments are sequences (sequence.hpp) that
// the front door has checked, and `before` is what came before `in`.
//
//   check(call, where, name, sequence)
//       Refuses what this back end cannot run. It sees the first line of each argument.
//   scan(where, in, out, kind, arithmetic, before)
//       An exclusive scan starts with the identity if `before` is empty, and its `out` may be one
//       longer than `in`, to take the total.
//   reduce(where, in, arithmetic, before) -> result
//       `in` is not empty.
//
// Hosts leave `before` advanced past a scan's input. A back end on a device says so with
// `on_device`, and adds reduce_into(where, in, out, arithmetic, before), which does not wait.
//
// For many lines, each starts from `start`, which holds init or nothing:
//
//   scan_lines(where, in, out, batch, kind, arithmetic, start)
//   reduce_lines(where, in, out, batch, arithmetic, start)
//       `in` and `out` are the first of two lines or more; a reduction's `out` is one element.
//       Only a reduction's lines can be empty.
//   scan_segments(where, in, out, segments, kind, arithmetic, start)
//       `in` is not empty.
//   reduce_segments(where, in, out, segments, arithmetic, start)
//       They are by offsets, and `out` is not empty. Offsets on a device have not been checked.
//
// For compaction, `marks` are segments by flags or keys. Any argument may be empty but `count`, and
// outputs take what fits:
//
//   select(where, in, out, count, marks, selection)
//   reduce_runs(where, in, out, keys_out, count, marks, arithmetic, start)
//
// A device that cannot write to the host's own variables adds fetch<T>(call, where, store), which
// gives `store` an output of one element, waits, and returns what it holds.
//
// piece.hpp says what a device adds for `scanner` and `distributed`.
template <class Where>
struct backend;

template <class Where>
concept execution_place = requires { sizeof(backend<Where>); };

template <class Where>
concept on_device = requires { requires backend<Where>::on_device; };

// See algorithm/slices.hpp.
template <class Where>
concept spans_ranks = requires { requires backend<Where>::spans_ranks; };

// Such a back end has arrays of its own (`resident`), and takes every other range as the host's.
template <class Where>
concept takes_device_arrays = requires { requires backend<Where>::takes_device_arrays; };

// Its kernels are built from text, and so can call no C++ function.
template <class Where>
concept takes_only_arrays = requires { requires backend<Where>::takes_only_arrays; };

template <class Where, class Sequence>
concept host_can_read =
    !on_device<Where> || (takes_device_arrays<Where> && !in_device_array<Sequence>);

// Whether the caller's floating-point mode could change what a built-in operator gives, when values
// also pass through `Types`. If one of those is the user's own, the mode is left alone.
template <class Arithmetic, class... Types>
concept needs_standard_mode =
    built_in_operator<typename Arithmetic::operator_type> &&
    ((integer<Types> || built_in_real<Types>) && ...) &&
    (built_in_real<typename combined<Arithmetic>::type> ||
     (integer<typename combined<Arithmetic>::type> && (built_in_real<Types> || ...)));

// For hosts that read `in` between steps of the arithmetic.
template <class Arithmetic, class In>
UPSWEEP_INLINE decltype(auto) read_as_caller(const In& in) {
  if constexpr (runs_users_code<In> && needs_standard_mode<Arithmetic, typename In::value_type>) {
    return in_callers_mode<In>{in};
  } else {
    return in;  // NOLINT(bugprone-return-const-ref-from-parameter)
  }
}

// For hosts. `mode` is the one that the call has put aside.
template <class In, class Out>
UPSWEEP_INLINE void move_element(const In& in, std::int64_t from, const Out& out, std::int64_t to,
                                 [[maybe_unused]] float_mode mode = suspended_mode) {
  using output = typename Out::value_type;
  if constexpr (runs_users_code<In>) {
    out[to] = detail::convert<output>(in_callers_mode<In>{in, mode}[from]);
  } else {
    out[to] = detail::convert<output>(in[from]);
  }
}

// For hosts: an output that is given positions in `in`, and stores the elements that lie there.
template <class In, class Out>
auto sink_of_positions(const In& in, const Out& out) {
  auto move = [&in, &out, mode = suspended_mode](std::int64_t to, std::int64_t from) {
    detail::move_element(in, from, out, to, mode);
  };
  return consumed<std::int64_t, decltype(move)>{move, 0, out.size, 1};
}

// What an `_into` call stores of a result: of a search's, the index.
UPSWEEP_RUNS_USER_CODE
template <class Output, class Result>
UPSWEEP_HOST_DEVICE Output reduction_output_as(const Result& result) {
  if constexpr (is_a<Result, indexed> && integer<Output>) {
    return static_cast<Output>(result.index);
  } else {
    return detail::convert<Output>(result);
  }
}

// The combination of all that `before` has seen, or the identity if that is nothing.
template <class Arithmetic>
typename Arithmetic::result result_so_far(const carry_for<Arithmetic>& before,
                                          const Arithmetic& arithmetic) {
  using op = typename Arithmetic::operator_type;
  using result = typename Arithmetic::result;
  if constexpr (has_identity<op, result>) {
    if (before.empty()) return identity<op, result>();
  }
  return arithmetic.lower(before.prefix(arithmetic));
}

// What an `_into` call stores for an empty line.
template <class Output, class Arithmetic>
Output empty_line_output([[maybe_unused]] const carry_for<Arithmetic>& start,
                         [[maybe_unused]] const Arithmetic& arithmetic) {
  if constexpr (is_search<Arithmetic>) {
    return static_cast<Output>(-1);
  } else {
    return detail::convert<Output>(result_so_far(start, arithmetic));
  }
}

}  // namespace upsweep::detail
