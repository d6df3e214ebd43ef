#pragma once

#include <array>
#include <concepts>
#include <limits>
#include <ranges>

#include "upsweep/core/errors.hpp"
#include "upsweep/core/layout.hpp"

namespace upsweep {
namespace detail {

inline constexpr int any_rank = -1;

// A length or stride, from any integer type.
struct extent {
  template <std::integral Integer>
  extent(Integer given) : value(static_cast<std::int64_t>(given)) {  // NOLINT(*-explicit-*)
    if ((value < 0) != (given < Integer{1} && given != Integer{0}) ||
        static_cast<Integer>(value) != given) {
      refuse("view", "the extent ", given, " overflows 63 bits");
    }
  }

  std::int64_t value;
};

template <class Range>
concept extent_range =
    std::ranges::random_access_range<const Range> && std::ranges::sized_range<const Range> &&
    std::convertible_to<std::ranges::range_value_t<const Range>, extent>;

struct row_major {};

// Checks a view's axes, and settles the strides that are left open or mean nothing.
inline void settle_axes(const void* data, std::int64_t element_bytes, bool has_strides,
                        dimension* axes, int rank) {
  const std::int64_t most = std::numeric_limits<std::int64_t>::max() / element_bytes - 1;
  std::int64_t count = 1;
  bool empty = false;
  for (int k = rank - 1; k >= 0; --k) {
    const std::int64_t length = axes[k].extent;
    if (length < 0) refuse("view", "the length of axis ", k, " is ", length);
    if (!has_strides) axes[k].stride = count;
    empty = empty || length == 0;
    if (length > 0 && __builtin_mul_overflow(count, length, &count)) {
      refuse("view", "with length ", length, " on axis ", k,
             ", the element count overflows 63 bits");
    }
  }
  if (!empty && data == nullptr) refuse("view", "a null pointer with ", count, " elements");
  std::int64_t left = most;
  for (int k = 0; k < rank; ++k) {
    auto& [length, stride] = axes[k];
    std::int64_t reach = 0;
    if (empty || length == 1) {
      stride = 1;
    } else if (__builtin_mul_overflow(stride, length - 1, &reach) || reach > left ||
               reach < -left) {
      refuse("view", "length ", length, " with stride ", stride, " on axis ", k,
             " overflows 63 bits");
    } else {
      left -= magnitude(reach);
    }
  }
}

}  // namespace detail

/// An array of up to 16 dimensions: `view(pointer, {shape}, {strides})`. Strides count elements,
/// and are row-major if left out. They may be negative, and zero on an input. The shape and the
/// strides may also be ranges of integers. `view<T>` holds a view of any rank.
template <class T, int Rank = detail::any_rank>
class view {
  static_assert(Rank <= detail::max_rank, "upsweep: a view has at most 16 dimensions");

  template <std::size_t Count>
  using braced = detail::extent[Count];  // NOLINT(*-avoid-c-arrays): the type counts the values

 public:
  template <std::size_t Count>
  view(T* data, const braced<Count>& shape) : data_(data) {
    describe(shape, detail::row_major{});
  }

  template <std::size_t Count>
  view(T* data, const braced<Count>& shape, const braced<Count>& strides) : data_(data) {
    describe(shape, strides);
  }

  template <detail::extent_range Shape>
  view(T* data, const Shape& shape) : data_(data) {
    describe(shape, detail::row_major{});
  }

  template <detail::extent_range Shape, detail::extent_range Strides>
  view(T* data, const Shape& shape, const Strides& strides) : data_(data) {
    describe(shape, strides);
  }

  /// Adds const, or forgets the rank.
  template <class Other, int OtherRank>
    requires(std::same_as<T, Other> || std::same_as<T, const Other>) &&
                (Rank == OtherRank || Rank == detail::any_rank)
  view(const view<Other, OtherRank>& other)  // NOLINT(*-explicit-*)
      : data_(other.data()), rank_(other.rank()) {
    for (int k = 0; k < rank_; ++k)
      axes_[static_cast<std::size_t>(k)] = {other.extent(k), other.stride(k)};
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] int rank() const { return Rank == detail::any_rank ? rank_ : Rank; }
  [[nodiscard]] std::int64_t extent(int axis) const { return at(axis).extent; }
  [[nodiscard]] std::int64_t stride(int axis) const { return at(axis).stride; }

 private:
  [[nodiscard]] const detail::dimension& at(int axis) const {
    if (axis < 0 || axis >= rank())
      detail::refuse("view", "there is no axis ", axis, " among ", rank());
    return axes_[static_cast<std::size_t>(axis)];
  }

  template <class Shape, class Strides>
  void describe(const Shape& shape, [[maybe_unused]] const Strides& strides) {
    constexpr bool has_strides = !std::same_as<Strides, detail::row_major>;
    const auto given = std::ranges::ssize(shape);
    if (Rank == detail::any_rank ? given > detail::max_rank : given != Rank) {
      detail::refuse("view", "the shape has ", given, " dimensions; this view takes ",
                     Rank == detail::any_rank ? "at most " : "", axes_.size());
    }
    rank_ = static_cast<int>(given);
    if constexpr (has_strides) {
      if (std::ranges::ssize(strides) != given) {
        detail::refuse("view", "there are ", given, " lengths and ", std::ranges::ssize(strides),
                       " strides");
      }
    }
    for (int k = 0; k < rank(); ++k) {
      detail::dimension& axis = axes_[static_cast<std::size_t>(k)];
      axis.extent = detail::extent(std::ranges::begin(shape)[k]).value;
      if constexpr (has_strides) axis.stride = detail::extent(std::ranges::begin(strides)[k]).value;
    }
    detail::settle_axes(data_, sizeof(T), has_strides, axes_.data(), rank());
  }

  T* data_;
  int rank_ = 0;
  std::array<detail::dimension,
             static_cast<std::size_t>(Rank == detail::any_rank ? detail::max_rank : Rank)>
      axes_{};
};

// With the rank in the type, a call on one dimension compiles no kernel for more.
// NOLINTBEGIN(*-avoid-c-arrays)
template <class T, std::size_t Count>
view(T*, const detail::extent (&)[Count]) -> view<T, static_cast<int>(Count)>;
template <class T, std::size_t Count>
view(T*, const detail::extent (&)[Count], const detail::extent (&)[Count])
    -> view<T, static_cast<int>(Count)>;
// NOLINTEND(*-avoid-c-arrays)

}  // namespace upsweep
