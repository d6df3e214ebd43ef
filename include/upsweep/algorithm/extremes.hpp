#pragma once

#include "upsweep/algorithm/reduce.hpp"

namespace upsweep {
namespace detail {

template <class In, class Op>
auto make_search() {
  static_assert(
      requires(const promoted<element_of<In>>& x) { x < x; },
      "upsweep: argmin and argmax need elements that have operator<; use mapped(in, key)");
  return search_arithmetic<element_of<In>, Op>{};
}

template <class Op, class Where, class In>
indexed<element_of<In>> checked_search(const char* call, const Where& where, In& input) {
  const auto arithmetic = make_search<In, Op>();
  const mode_for<decltype(arithmetic)> mode(input);
  if constexpr (spans_ranks<Where>) {
    const auto found = detail::reduce_slice(call, where, input, arithmetic, no_init{});
    if (!found) refuse(call, "in is empty on every rank");
    return *found;
  } else {
    return detail::with_whole_array<false>(call, where, input, [&](const auto& in) {
      if (in.size == 0) refuse(call, "in is empty");
      carry_for<decltype(arithmetic)> before;
      return backend<Where>::reduce(where, in, arithmetic, before);
    });
  }
}

template <class Op, class Where, class In, class Indices, class Lines>
void checked_search_into(const char* call, const Where& where, In& input, Indices& indices,
                         Lines& lines) {
  using index = element_of<Indices>;
  static_assert(!spans_ranks<Where>,
                "upsweep: distributed gives every rank the result; use argmin or argmax");
  static_assert(integer<index> && !std::same_as<index, bool>,
                "upsweep: argmin_into and argmax_into write integers; pass std::int64_t indices");
  static_assert(
      std::same_as<Lines, along> || std::is_signed_v<index>,
      "upsweep: an empty segment's index is -1; pass signed indices, such as std::int64_t");
  const auto arithmetic = make_search<In, Op>();
  const mode_for<decltype(arithmetic)> mode(input, indices);
  std::int64_t length = 0;
  if constexpr (std::same_as<Lines, along>) {
    length = detail::line_length<Where>(call, input, lines);
    if (length == 0) refuse(call, "in is empty along axis ", lines.axis);
  } else {
    length = detail::input_sequence<on_device<Where>>(input).size;
  }
  check_indices(call, length, static_cast<std::uint64_t>(highest<index>));
  carry_for<decltype(arithmetic)> start;
  detail::store_reductions(call, where, input, indices, lines, arithmetic, start);
}

}  // namespace detail

/// The first NaN, or else the first of the least elements, in row-major order. Empty input is
/// refused.
template <detail::execution_place Where, class In>
[[nodiscard]] auto argmin(const Where& where, In&& in) {
  return detail::checked_search<minimum>("argmin", where, in);
}

/// The first NaN, or else the first of the greatest elements, in row-major order. Empty input is
/// refused.
template <detail::execution_place Where, class In>
[[nodiscard]] auto argmax(const Where& where, In&& in) {
  return detail::checked_search<maximum>("argmax", where, in);
}

/// `argmin`'s index within each line, or -1 for an empty segment. On a device it does not wait.
template <detail::execution_place Where, class In, class Indices,
          detail::lines_argument Lines = along>
void argmin_into(const Where& where, In&& in, Indices&& indices, Lines lines = {}) {
  detail::checked_search_into<minimum>("argmin_into", where, in, indices, lines);
}

/// `argmax`'s index within each line, or -1 for an empty segment. On a device it does not wait.
template <detail::execution_place Where, class In, class Indices,
          detail::lines_argument Lines = along>
void argmax_into(const Where& where, In&& in, Indices&& indices, Lines lines = {}) {
  detail::checked_search_into<maximum>("argmax_into", where, in, indices, lines);
}

}  // namespace upsweep
