#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <tuple>

namespace upsweep::detail {

template <class... Types>
struct type_list {
  static constexpr std::size_t size = sizeof...(Types);

  template <class T>
  static constexpr int index_of = [] {
    int index = 0;
    return ((std::same_as<T, Types> || (++index, false)) || ...) ? index : -1;
  }();

  template <int Index>
  using at = std::tuple_element_t<static_cast<std::size_t>(Index), std::tuple<Types...>>;

  template <class... More>
  using with = type_list<Types..., More...>;

  // Calls `visit.template operator()<T>()` for each type in turn.
  template <class Visit>
  static constexpr void for_each(Visit&& visit) {
    (visit.template operator()<Types>(), ...);
  }

  // An array of what that call returns for each.
  template <class Make>
  static constexpr auto table(const Make& make) {
    return std::array { make.template operator()<Types>()... };
  }
};

template <class Table>
constexpr auto& entry(Table& table, std::int64_t index) {
  return table[static_cast<std::size_t>(index)];
}

}  // namespace upsweep::detail
