// The standard library's calls, with `where` in place of the policy. Where Thrust has the same
// arguments in another order, that is taken too. All wait for their results, as those do.
#pragma once

#include "upsweep/algorithm/compaction.hpp"
#include "upsweep/algorithm/extremes.hpp"
#include "upsweep/algorithm/iterators.hpp"
#include "upsweep/algorithm/scan.hpp"
#include "upsweep/core/piece.hpp"

namespace upsweep {
namespace detail {

// In place of a function that transforms.
struct unchanged {};

template <class Function, class Iterator>
concept maps_one = std::invocable<Function&, const value_of<Iterator>&>;

template <class Where, class Iterator, class Function>
auto transformed_input(const char* call, Iterator first, Iterator last,
                       [[maybe_unused]] Function function) {
  const std::int64_t size = detail::length_between(call, first, last);
  if constexpr (std::same_as<Function, unchanged>) {
    return detail::input_from<Where>(first, size);
  } else {
    return upsweep::mapped(detail::input_from<Where>(first, size), std::move(function));
  }
}

template <scan_kind Kind, class Where, class In, class Out, class Function, class Op, class Init>
Out scan_between(const Where& where, In first, In last, Out result, Function function, Op op,
                 const Init& init) {
  const char* const call =
      Kind == scan_kind::inclusive ? "stl::inclusive_scan" : "stl::exclusive_scan";
  auto in = detail::transformed_input<Where>(call, first, last, std::move(function));
  using element = element_of<decltype(in)>;
  const auto size = static_cast<std::int64_t>(last - first);
  auto out =
      detail::output_from<Where, accumulator_for<deduced, element, element, Init>>(result, size);
  // Named, since the standard lets floating point be stored in integers.
  using accumulator = accumulator_for<deduced, element, element_of<decltype(out)>, Init>;
  detail::checked_scan<accumulator, Kind>(call, where, in, out, along{}, std::move(op), init);
  detail::wait_for(call, where);
  return detail::moved_on(result, size);
}

template <class Where, class In, class Op, class T>
T reduce_as(const Where& where, In&& in, Op op, T init) {
  using named = std::conditional_t<number<promoted<T>>, deduced, T>;
  return detail::convert<T>(upsweep::reduce<named>(where, in, std::move(op), std::move(init)));
}

template <class First, class Second, class Function>
struct read_pairs {
  read_through<First> first;
  read_through<Second> second;
  mutable Function function;

  // Written out, since nvcc deduces nothing from a __device__ lambda in a host's code.
  using result = std::invoke_result_t<Function&, value_of<First>, value_of<Second>>;

  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE std::remove_cvref_t<result> operator()(std::int64_t i) const {
    return function(first(i), second(i));
  }
};

struct product_of_pair {
  UPSWEEP_RUNS_USER_CODE
  template <class A, class B>
  UPSWEEP_HOST_DEVICE auto operator()(const A& a, const B& b) const {
    if constexpr (number<A> && number<B>) {
      using common = decltype(a * b);
      return multiplies{}(static_cast<common>(a), static_cast<common>(b));
    } else {
      return a * b;
    }
  }
};

// On positions. The first of equals stays.
template <class Iterator, class Compare, bool Greatest>
struct better_position {
  Iterator first;
  mutable Compare less;

  UPSWEEP_RUNS_USER_CODE
  UPSWEEP_HOST_DEVICE std::int64_t operator()(std::int64_t earlier, std::int64_t later) const {
    using element = typename read_through<Iterator>::result;
    const Iterator low = detail::moved_on(first, Greatest ? earlier : later);
    const Iterator high = detail::moved_on(first, Greatest ? later : earlier);
    return less(static_cast<element>(*low), static_cast<element>(*high)) ? later : earlier;
  }
};

template <class Op, class Where, class In, class... Compare>
In extreme_between(const char* call, const Where& where, In first, In last, Compare... less) {
  static_assert(!spans_ranks<Where>,
                "upsweep: no iterator reaches another rank; use argmin or argmax");
  const std::int64_t size = detail::length_between(call, first, last);
  if (size == 0) return last;
  std::int64_t index = 0;
  if constexpr (sizeof...(Compare) == 0) {
    auto in = detail::input_from<Where>(first, size);
    index = detail::checked_search<Op>(call, where, in).index;
  } else {
    index =
        upsweep::reduce(where, counting{{}, 0, size, 1},
                        better_position<In, Compare..., std::same_as<Op, maximum>>{first, less...});
  }
  return detail::moved_on(first, index);
}

template <class Where, class In, class Out, class Keep>
Out copy_kept(const Where& where, In first, In last, Out result, Keep keep) {
  const std::int64_t size = detail::length_between("stl::copy_if", first, last);
  auto in = detail::input_from<Where>(first, size);
  auto out = detail::output_from<Where, value_of<In>, false>(result, size);
  if constexpr (is_a<decltype(out), strided>) {
    if (out.data == nullptr) out.size = 0;  // an empty container's, where nothing is kept
  }
  return detail::moved_on(result, detail::checked_select<false>("stl::copy_if", where, in, out,
                                                                returned{}, keep, false));
}

}  // namespace detail

namespace stl {

template <detail::execution_place Where, class In, class Out, class Op = plus>
Out inclusive_scan(const Where& where, In first, In last, Out result, Op op = {}) {
  return detail::scan_between<detail::scan_kind::inclusive>(
      where, first, last, result, detail::unchanged{}, op, detail::no_init{});
}

template <detail::execution_place Where, class In, class Out, class Op, class T>
Out inclusive_scan(const Where& where, In first, In last, Out result, Op op, T init) {
  if constexpr (!std::invocable<T&, const detail::value_of<In>&, const detail::value_of<In>&> &&
                !std::invocable<T&, const Op&, const Op&>) {
    return detail::scan_between<detail::scan_kind::inclusive>(where, first, last, result,
                                                              detail::unchanged{}, op, init);
  } else {
    return detail::scan_between<detail::scan_kind::inclusive>(where, first, last, result,
                                                              detail::unchanged{}, init, op);
  }
}

template <detail::execution_place Where, class In, class Out, class T = detail::no_init,
          class Op = plus>
Out exclusive_scan(const Where& where, In first, In last, Out result, T init = {}, Op op = {}) {
  return detail::scan_between<detail::scan_kind::exclusive>(where, first, last, result,
                                                            detail::unchanged{}, op, init);
}

template <detail::execution_place Where, class In, class Out, class Op, class Function>
Out transform_inclusive_scan(const Where& where, In first, In last, Out result, Op op,
                             Function function) {
  if constexpr (detail::maps_one<Function, In>) {
    return detail::scan_between<detail::scan_kind::inclusive>(where, first, last, result, function,
                                                              op, detail::no_init{});
  } else {
    return detail::scan_between<detail::scan_kind::inclusive>(where, first, last, result, op,
                                                              function, detail::no_init{});
  }
}

template <detail::execution_place Where, class In, class Out, class Op, class Function, class T>
Out transform_inclusive_scan(const Where& where, In first, In last, Out result, Op op,
                             Function function, T init) {
  if constexpr (detail::maps_one<Function, In>) {
    return detail::scan_between<detail::scan_kind::inclusive>(where, first, last, result, function,
                                                              op, init);
  } else {
    return detail::scan_between<detail::scan_kind::inclusive>(where, first, last, result, op, init,
                                                              function);
  }
}

template <detail::execution_place Where, class In, class Out, class T, class Op, class Function>
Out transform_exclusive_scan(const Where& where, In first, In last, Out result, T init, Op op,
                             Function function) {
  if constexpr (detail::maps_one<T, In>) {
    return detail::scan_between<detail::scan_kind::exclusive>(where, first, last, result, init,
                                                              function, op);
  } else {
    return detail::scan_between<detail::scan_kind::exclusive>(where, first, last, result, function,
                                                              op, init);
  }
}

template <detail::execution_place Where, class In, class T, class Op = plus>
[[nodiscard]] T reduce(const Where& where, In first, In last, T init, Op op = {}) {
  return detail::reduce_as(
      where, detail::transformed_input<Where>("stl::reduce", first, last, detail::unchanged{}), op,
      init);
}

template <detail::execution_place Where, class In>
[[nodiscard]] detail::value_of<In> reduce(const Where& where, In first, In last) {
  return stl::reduce(where, first, last, detail::value_of<In>{});
}

template <detail::execution_place Where, class In, class T, class Op, class Function>
[[nodiscard]] auto transform_reduce(const Where& where, In first, In last, T init, Op op,
                                    Function function) {
  const char* const call = "stl::transform_reduce";
  if constexpr (detail::maps_one<T, In>) {
    return detail::reduce_as(where, detail::transformed_input<Where>(call, first, last, init),
                             function, op);
  } else {
    return detail::reduce_as(where, detail::transformed_input<Where>(call, first, last, function),
                             op, init);
  }
}

template <detail::execution_place Where, class In, class Other, class T, class Op, class Function>
[[nodiscard]] T transform_reduce(const Where& where, In first, In last, Other other, T init, Op op,
                                 Function function) {
  return detail::reduce_as(
      where,
      upsweep::generated(detail::length_between("stl::transform_reduce", first, last),
                         detail::read_pairs<In, Other, Function>{{first}, {other}, function}),
      op, init);
}

template <detail::execution_place Where, class In, class Other, class T>
[[nodiscard]] T transform_reduce(const Where& where, In first, In last, Other other, T init) {
  return stl::transform_reduce(where, first, last, other, init, plus{}, detail::product_of_pair{});
}

template <detail::execution_place Where, class In>
[[nodiscard]] In min_element(const Where& where, In first, In last) {
  return detail::extreme_between<minimum>("stl::min_element", where, first, last);
}

template <detail::execution_place Where, class In, class Compare>
[[nodiscard]] In min_element(const Where& where, In first, In last, Compare less) {
  return detail::extreme_between<minimum>("stl::min_element", where, first, last, less);
}

template <detail::execution_place Where, class In>
[[nodiscard]] In max_element(const Where& where, In first, In last) {
  return detail::extreme_between<maximum>("stl::max_element", where, first, last);
}

template <detail::execution_place Where, class In, class Compare>
[[nodiscard]] In max_element(const Where& where, In first, In last, Compare less) {
  return detail::extreme_between<maximum>("stl::max_element", where, first, last, less);
}

template <detail::execution_place Where, class In, class Out, class Predicate>
Out copy_if(const Where& where, In first, In last, Out result, Predicate keep) {
  return detail::copy_kept(where, first, last, result, keep);
}

template <detail::execution_place Where, class In, class Stencil, class Out, class Predicate>
Out copy_if(const Where& where, In first, In last, Stencil stencil, Out result, Predicate keep) {
  return detail::copy_kept(
      where, first, last, result,
      upsweep::mapped(detail::input_from<Where>(stencil, static_cast<std::int64_t>(last - first)),
                      keep));
}

}  // namespace stl
}  // namespace upsweep
