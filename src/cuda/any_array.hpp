// An array of any listed type, which kernels read or write as `T`s (backend/gpu/moves.hpp).
#pragma once

#include "cuda/conversion.hpp"
#include "upsweep/core/arithmetic.hpp"
#include "upsweep/core/sequence.hpp"

namespace upsweep::detail {

// `T` is const in an input.
template <class T>
struct any_array {
  using value_type = std::remove_const_t<T>;
  static constexpr bool reads = std::is_const_v<T>;

  std::byte* data;
  std::int64_t first;  // in elements from `data`
  std::int64_t size;
  std::int64_t stride;
  conversion change;

  any_array(const operand& line, const conversion& how)
      : data(line.address()), first(0), size(line.size), stride(line.stride), change(how) {}

  [[nodiscard]] UPSWEEP_DEVICE bool is_exact() const {
    return change.kind == conversion::way::none;
  }
  [[nodiscard]] UPSWEEP_DEVICE strided<T> exact() const {
    return {reinterpret_cast<T*>(data) + first, size, stride};
  }

  [[nodiscard]] UPSWEEP_HOST_DEVICE int width() const {
    return reads ? change.from.width : change.to.width;
  }
  [[nodiscard]] UPSWEEP_DEVICE std::byte* address(std::int64_t offset) const {
    return data + (first + offset) * width();
  }

  // An input is read in two steps, so that many loads can be in flight.
  [[nodiscard]] UPSWEEP_DEVICE std::uint64_t bits_at(std::int64_t offset) const {
    return simt::bits_at(address(offset), width());
  }
  [[nodiscard]] UPSWEEP_DEVICE value_type value_of(std::uint64_t bits) const {
    return bit_cast<value_type>(static_cast<bits_of<T>>(change.applied<real<T>, true>(bits)));
  }

  struct output_element {
    const any_array& array;
    std::byte* address;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    UPSWEEP_DEVICE void operator=(value_type value) const {
      const std::uint64_t bits = array.change.applied<real<T>, false>(bit_cast<bits_of<T>>(value));
      simt::store_bits(address, array.width(), bits);
    }
  };

  [[nodiscard]] UPSWEEP_DEVICE auto at_offset(std::int64_t offset) const {
    if constexpr (reads) {
      return value_of(bits_at(offset));
    } else {
      return output_element{*this, address(offset)};
    }
  }
  UPSWEEP_DEVICE auto operator[](std::int64_t i) const { return at_offset(i * stride); }
};

// The output of a search, which takes its indices or else its values.
template <class T>
struct any_findings {
  using value_type = indexed<T>;

  any_array<std::int64_t> indices;
  any_array<T> values;
  bool takes_values;
  std::int64_t first = 0;
  std::int64_t size = indices.size;
  std::int64_t stride = indices.stride;

  struct element {
    const any_findings& array;
    std::int64_t offset;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    UPSWEEP_DEVICE void operator=(const indexed<T>& found) const {
      if (!array.takes_values) return array.indices.at_offset(offset) = found.index;
      if (found.index >= 0) array.values.at_offset(offset) = found.value;
    }
  };

  [[nodiscard]] UPSWEEP_DEVICE element at_offset(std::int64_t offset) const {
    return {*this, first + offset};
  }
  UPSWEEP_DEVICE element operator[](std::int64_t i) const { return at_offset(i * stride); }
};

// The input of a whole reduction: a line, or an array whose dimensions do not merge.
template <class T>
struct any_whole_array : any_array<const T> {
  layout array;

  any_whole_array(const operand& line, const conversion& how)
      : any_array<const T>(line, how), array(line.shape != nullptr ? *line.shape : layout{}) {}
};

}  // namespace upsweep::detail
