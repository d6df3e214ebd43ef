// Turns what callers pass into sequences and layouts.
#pragma once

#include "upsweep/core/mapped.hpp"
#include "upsweep/core/sequence.hpp"
#include "upsweep/core/view.hpp"

namespace upsweep::detail {

template <class T>
concept mdspan_like = requires(const T& array) {
  typename std::integral_constant<std::size_t, T::rank()>;
  array.extent(0);
  array.data_handle();
};

template <class T>
inline constexpr bool is_view = false;
template <class T, int Rank>
inline constexpr bool is_view<view<T, Rank>> = true;

// Specialised for arrays whose sequences are `resident`.
template <class T>
inline constexpr bool is_device_array = false;

struct device_array_access {
  static const auto& first_line(const auto& array) { return array.first_line_; }
  static const layout& layout_of(const auto& array) { return array.array_; }
};

// A `computed` or `consumed` sequence in the shape of an array.
template <class Sequence, int Rank>
struct shaped_function {
  Sequence first_line;
  layout array;
};

template <class T>
inline constexpr bool is_shaped_function = false;
template <class Sequence, int Rank>
inline constexpr bool is_shaped_function<shaped_function<Sequence, Rank>> = true;

// What an argument's type says of its rank.
template <class Argument>
inline constexpr int rank_in_type = is_device_array<Argument> ? any_rank : 1;
template <class T, int Rank>
inline constexpr int rank_in_type<view<T, Rank>> = Rank;
template <class Sequence, int Rank>
inline constexpr int rank_in_type<shaped_function<Sequence, Rank>> = Rank;
template <mdspan_like Array>
inline constexpr int rank_in_type<Array> = static_cast<int>(Array::rank());
template <class In, class Function>
inline constexpr int rank_in_type<mapped_input<In, Function>> =
    rank_in_type<std::remove_cvref_t<In>>;

template <class Argument>
concept one_dimensional = rank_in_type<std::remove_cvref_t<Argument>> == 1;

template <class Array>
constexpr bool has_plain_strided_elements() {
  using handle = std::remove_cvref_t<decltype(std::declval<const Array&>().data_handle())>;
  bool plain = std::is_pointer_v<handle>;
  if constexpr (requires { typename Array::reference; }) {
    plain = plain && std::same_as<typename Array::reference, std::remove_pointer_t<handle>&>;
  }
  if constexpr (requires { Array::is_always_strided(); })
    plain = plain && Array::is_always_strided();
  return plain;
}

template <mdspan_like Array>
auto as_view(const Array& array) {
  static_assert(
      has_plain_strided_elements<Array>(),
      "upsweep: an mdspan needs a strided layout and an accessor that gives plain references");
  auto* data = array.data_handle();
  return [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    // A layout of the user's own may start anywhere.
    if constexpr (requires { array.mapping()(Axis...); }) {
      if (((array.extent(Axis) != 0) && ...)) data += array.mapping()((Axis * 0)...);
    }
    using extents = std::array<extent, sizeof...(Axis)>;
    return view<std::remove_pointer_t<decltype(data)>, int{sizeof...(Axis)}>(
        data, extents{array.extent(Axis)...}, extents{array.stride(Axis)...});
  }(std::make_index_sequence<Array::rank()>());
}

template <class Iterator>
concept reversed_contiguous = is_a<Iterator, std::reverse_iterator> &&
                              std::contiguous_iterator<typename Iterator::iterator_type>;

template <class Range>
auto range_sequence(Range& range) {
  using iterator = std::ranges::iterator_t<Range>;
  using element = std::remove_reference_t<std::iter_reference_t<iterator>>;
  const auto size = static_cast<std::int64_t>(std::ranges::size(range));
  if constexpr (std::ranges::contiguous_range<Range>) {
    return strided<element>{std::ranges::data(range), size, 1};
  } else if constexpr (reversed_contiguous<iterator>) {
    return strided<element>{size > 0 ? std::addressof(*std::ranges::begin(range)) : nullptr, size,
                            -1};
  } else {
    return iterated<iterator>{std::ranges::begin(range), size, 1};
  }
}

template <bool OnDevice = false, class Argument>
auto input_sequence(Argument& argument);

// thrust::device_vector and its kin, whose data() is a pointer in a wrapper.
template <class Container>
concept device_container = requires(Container& container) {
  requires std::is_pointer_v<decltype(container.data().get())>;
  container.size();
};

template <class Argument, class Plain = std::remove_cvref_t<Argument>>
concept input_argument =
    is_view<Plain> || is_device_array<Plain> || mdspan_like<Plain> || device_container<Plain> ||
    is_a<Plain, mapped_input> || is_a<Plain, computed> || std::ranges::range<Argument>;

// Of an array of several dimensions, the first line along the last.
template <bool OnDevice, class Argument>
auto as_sequence(Argument& argument) {
  using plain = std::remove_cv_t<Argument>;
  if constexpr (is_function<plain> || is_a<plain, strided>) {
    return plain(argument);
  } else if constexpr (is_shaped_function<plain>) {
    return argument.first_line;
  } else if constexpr (is_view<plain>) {
    const int last = argument.rank() - 1;
    return strided<std::remove_pointer_t<decltype(argument.data())>>{
        argument.data(), last < 0 ? 1 : argument.extent(last),
        last < 0 ? 1 : argument.stride(last)};
  } else if constexpr (is_device_array<plain>) {
    static_assert(OnDevice, "upsweep: only opencl and metal take buffers");
    return device_array_access::first_line(argument);
  } else if constexpr (mdspan_like<plain>) {
    const auto array = detail::as_view(argument);
    return detail::as_sequence<OnDevice>(array);
  } else if constexpr (OnDevice && device_container<Argument>) {
    auto* const data = argument.data().get();
    return strided<std::remove_reference_t<decltype(*data)>>{
        data, static_cast<std::int64_t>(argument.size()), 1};
  } else if constexpr (is_a<plain, mapped_input>) {
    auto base = detail::input_sequence<OnDevice>(argument.in);
    static_assert(
        std::invocable<decltype(argument.function)&, const typename decltype(base)::value_type&>,
        "upsweep: the function given to mapped must take one element of its input");
    return transformed<decltype(base), decltype(argument.function)>{base, argument.function,
                                                                    base.size, base.stride};
  } else {
    static_assert(std::ranges::random_access_range<Argument> && std::ranges::sized_range<Argument>,
                  "upsweep: pass a sized random-access range, an mdspan or view(pointer, {shape})");
    return detail::range_sequence(argument);
  }
}

// Const and mutable inputs become one type, so they share one instantiation of each kernel.
template <bool OnDevice, class Argument>
auto input_sequence(Argument& argument) {
  auto sequence = detail::as_sequence<OnDevice>(argument);
  static_assert(!is_a<decltype(sequence), consumed>, "upsweep: a sink is an output");
  if constexpr (is_a<decltype(sequence), strided>) {
    return strided<const typename decltype(sequence)::value_type>{sequence.data, sequence.size,
                                                                  sequence.stride};
  } else {
    return sequence;
  }
}

template <bool OnDevice, class Argument>
auto output_sequence(Argument& argument) {
  auto sequence = detail::as_sequence<OnDevice>(argument);
  if constexpr (is_a<decltype(sequence), consumed>) {
    if constexpr (!OnDevice) sequence.mode = suspended_mode;
  } else {
    static_assert(std::same_as<decltype(sequence[0]), typename decltype(sequence)::value_type&>,
                  "upsweep: the output must yield mutable references: no const range, no mapped, "
                  "no std::vector<bool>");
  }
  return sequence;
}

template <class Argument>
using element_of =
    typename decltype(detail::as_sequence<true>(std::declval<Argument&>()))::value_type;

// `sequence` is the one made from `argument`.
template <class Argument, class Sequence>
layout layout_of([[maybe_unused]] const Argument& argument,
                 [[maybe_unused]] const Sequence& sequence) {
  if constexpr (is_view<Argument>) {
    layout array;
    for (int k = 0; k < argument.rank(); ++k)
      array.append({argument.extent(k), argument.stride(k)});
    return array;
  } else if constexpr (is_device_array<Argument>) {
    return device_array_access::layout_of(argument);
  } else if constexpr (is_shaped_function<Argument>) {
    return argument.array;
  } else if constexpr (mdspan_like<Argument>) {
    return detail::layout_of(detail::as_view(argument), sequence);
  } else if constexpr (is_a<Argument, mapped_input>) {
    return detail::layout_of(argument.in, sequence);
  } else {
    return line_layout(sequence.size, sequence.stride);
  }
}

inline void check_one_dimension(const char* call, const char* name, const layout& array) {
  if (array.rank != 1)
    refuse(call, name, " has shape ", shape_text(array), "; it must have one dimension");
}

// For arguments that can only be one line.
template <class Argument, class Sequence>
UPSWEEP_INLINE void check_one_dimension([[maybe_unused]] const char* call,
                                        [[maybe_unused]] const char* name,
                                        [[maybe_unused]] const Argument& argument,
                                        [[maybe_unused]] const Sequence& sequence) {
  static_assert(
      one_dimensional<Argument> || rank_in_type<Argument> == any_rank,
      "upsweep: with offsets, compaction, samples, a scanner or distributed, and as marks, "
      "arrays must have one dimension; pass view(pointer, {n})");
  if constexpr (!one_dimensional<Argument>)
    check_one_dimension(call, name, detail::layout_of(argument, sequence));
}

}  // namespace upsweep::detail
