// The one kernel that converts, for every pair of types and every layout.
#pragma once

#include "engine/conversions.hpp"
#include "upsweep/backend/gpu/grid.hpp"
#include "upsweep/core/layout.hpp"

namespace upsweep::detail {

// Holds any number exactly, so converting from it gives what converting the number would.
struct widest_number {
  enum class family : std::uint8_t { natural, whole, real };

  family kind;
  std::uint64_t bits;

  template <class T>
  UPSWEEP_DEVICE void take(T value) {
    if constexpr (integer<T>) {
      kind = std::is_signed_v<T> ? family::whole : family::natural;
      bits = static_cast<std::uint64_t>(value);
    } else {
      kind = family::real;
      bits = detail::bit_cast<std::uint64_t>(detail::convert<double>(value));
    }
  }

  template <class T>
  [[nodiscard]] UPSWEEP_DEVICE T as() const {
    if (kind == family::real) return detail::convert<T>(detail::bit_cast<double>(bits));
    return kind == family::whole ? detail::convert<T>(static_cast<std::int64_t>(bits))
                                 : detail::convert<T>(bits);
  }
};

template <class List>
struct convert_kernel_for;

template <class... Types>
struct convert_kernel_for<type_list<Types...>> {
  static constexpr int threads = 256;
  using shared_memory = char;

  const void* from;
  void* to;
  int from_type;
  int through_type;
  int to_type;
  std::int64_t count;
  std::int64_t step;
  line_batch elements;

  UPSWEEP_DEVICE void operator()(shared_memory& /*unused*/) const {
    for (std::int64_t i = platform::block_index() * threads + platform::thread_index(); i < count;
         i += step) {
      const line_offsets at = elements.offsets_of(i);
      widest_number value{};
      (read<Types>(at.in, value), ...);
      (narrow<Types>(value), ...);
      (write<Types>(at.out, value), ...);
    }
  }

 private:
  template <class T>
  UPSWEEP_DEVICE void read(std::int64_t offset, widest_number& value) const {
    if (from_type == number_index<T>) value.take(static_cast<const T*>(from)[offset]);
  }

  template <class T>
  UPSWEEP_DEVICE void narrow(widest_number& value) const {
    if (through_type == number_index<T>) value.take(value.as<T>());
  }

  template <class T>
  UPSWEEP_DEVICE void write(std::int64_t offset, const widest_number& value) const {
    if (to_type == number_index<T>) static_cast<T*>(to)[offset] = value.as<T>();
  }
};

using convert_kernel = convert_kernel_for<listed_elements>;

}  // namespace upsweep::detail
