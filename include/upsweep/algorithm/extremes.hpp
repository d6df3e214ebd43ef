#pragma once

#include "upsweep/algorithm/extreme_values.hpp"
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

// Stores indices and values.
template <class Where, class In, class Indices, class Values, class Lines, class Arithmetic>
void store_extremes(const char* call, const Where& where, In& input, Indices& given_indices,
                    Values& given_values, Lines& lines, along way, const Arithmetic& arithmetic) {
  using element = element_of<In>;
  static_assert(std::same_as<element_of<Values>, element>,
                "upsweep: the extremes are stored in the input's own type");
  const auto in = detail::input_sequence<on_device<Where>>(input);
  const auto indices = detail::output_sequence<on_device<Where>>(given_indices);
  const auto values = detail::output_sequence<on_device<Where>>(given_values);
  const layout in_array = detail::layout_of(input, in);
  const layout indices_array = detail::layout_of(given_indices, indices);
  const layout values_array = detail::layout_of(given_values, values);
  detail::check_search_outputs(call, indices, indices_array, values, values_array, [&](auto check) {
    check("in", in, in_array);
    if constexpr (is_segments<Lines>) {
      const auto offsets = detail::input_sequence<on_device<Where>>(lines.marks);
      check("by_offsets", offsets, detail::layout_of(lines.marks, offsets));
    }
  });
  backend<Where>::check(call, where, "indices", indices);
  backend<Where>::check(call, where, "values", values);

  carry_for<Arithmetic> start;
  [[maybe_unused]] const auto search_into = [&]<class Result>(std::type_identity<Result> /*type*/,
                                                              auto store) {
    using sink = consumed<Result, decltype(store)>;
    shaped_function<sink, rank_in_type<std::remove_cv_t<Indices>>> out{
        {store, 0, indices.size, 1}, row_major_like(indices_array)};
    detail::store_reductions(call, where, input, out, lines, arithmetic, start);
  };
  [[maybe_unused]] const store_found<decltype(indices), decltype(values)> to{
      {indices, merged(indices_array)}, {values, merged(values_array)}};
  if constexpr (takes_only_arrays<Where>) {
    // Its kernels have one output.
    Arithmetic again = arithmetic;
    again.stores_values = true;
    detail::store_reductions(call, where, input, given_indices, lines, arithmetic, start);
    detail::store_reductions(call, where, input, given_values, lines, again, start);
  } else if constexpr (on_device<Where>) {
    search_into(std::type_identity<indexed<element>>{}, to);
  } else {
    const extreme_places places(in_array, checked_axis(call, way, in_array.rank), way.reverse,
                                indices_array, is_segments<Lines>);
    const auto offset = [&] {
      if constexpr (is_segments<Lines>) {
        return [offsets = detail::input_sequence(lines.marks)](std::int64_t k) {
          return static_cast<std::int64_t>(offsets[k]);
        };
      } else {
        return [&](std::int64_t k) { return k * places.length(); };
      }
    }();
    search_into(std::type_identity<std::int64_t>{}, [&](std::int64_t number, std::int64_t index) {
      to.indices.store(number, index);
      if (index >= 0) to.values.store(number, in.at_offset(places.of(number, index, offset)));
    });
  }
}

template <class Op, class Where, class In, class Indices, class Values, class Lines>
void checked_search_into(const char* call, const Where& where, In& input, Indices& indices,
                         [[maybe_unused]] Values&& values, Lines& lines) {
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
  along way;
  if constexpr (is_segments<Lines>) {
    way = lines.lines;
  } else {
    way = lines;
  }
  const std::int64_t length = detail::line_length<Where>(call, input, way);
  if (length == 0 && !is_segments<Lines>) refuse(call, "in is empty along axis ", way.axis);
  check_indices(call, length, static_cast<std::uint64_t>(highest<index>));
  if constexpr (std::same_as<Values, discarded>) {
    carry_for<decltype(arithmetic)> start;
    detail::store_reductions(call, where, input, indices, lines, arithmetic, start);
  } else {
    detail::store_extremes(call, where, input, indices, values, lines, way, arithmetic);
  }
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
  detail::checked_search_into<minimum>("argmin_into", where, in, indices, detail::discarded{},
                                       lines);
}

/// `argmax`'s index within each line, or -1 for an empty segment. On a device it does not wait.
template <detail::execution_place Where, class In, class Indices,
          detail::lines_argument Lines = along>
void argmax_into(const Where& where, In&& in, Indices&& indices, Lines lines = {}) {
  detail::checked_search_into<maximum>("argmax_into", where, in, indices, detail::discarded{},
                                       lines);
}

/// The same, and stores each least element in `values`. That of an empty segment is left as it was.
template <detail::execution_place Where, class In, class Indices, detail::array_argument Values,
          detail::lines_argument Lines = along>
void argmin_into(const Where& where, In&& in, Indices&& indices, Values&& values,
                 Lines lines = {}) {
  detail::checked_search_into<minimum>("argmin_into", where, in, indices, values, lines);
}

/// The same, for the greatest.
template <detail::execution_place Where, class In, class Indices, detail::array_argument Values,
          detail::lines_argument Lines = along>
void argmax_into(const Where& where, In&& in, Indices&& indices, Values&& values,
                 Lines lines = {}) {
  detail::checked_search_into<maximum>("argmax_into", where, in, indices, values, lines);
}

}  // namespace upsweep
