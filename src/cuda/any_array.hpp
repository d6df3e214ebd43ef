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
    return change.kind == conversion::way::none && change.gaps.is_plain;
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
  struct stored_bits {
    std::uint64_t bits;
    std::uint8_t mask;
  };
  [[nodiscard]] UPSWEEP_DEVICE stored_bits bits_at(std::int64_t offset) const {
    const std::uint8_t* const mask = change.gaps.mask;
    return {simt::bits_at(address(offset), width()),
            mask != nullptr ? mask[first + offset] : std::uint8_t{1}};
  }
  [[nodiscard]] UPSWEEP_DEVICE value_type value_of(stored_bits stored) const {
    const auto value = from_bits(change.applied<real<T>, true>(stored.bits));
    const any_gaps& gaps = change.gaps;
    if (gaps.is_plain) return value;
    return stored.mask == 0 || gaps.skips(stored.bits, width()) ? from_bits(gaps.stand_in)
                                                                : gaps.encoded(value);
  }

  [[nodiscard]] UPSWEEP_DEVICE static value_type from_bits(std::uint64_t bits) {
    return bit_cast<value_type>(static_cast<bits_of<T>>(bits));
  }

  struct output_element {
    const any_array& array;
    std::byte* address;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    UPSWEEP_DEVICE void operator=(value_type value) const {
      const std::uint64_t bits = array.change.applied<real<T>, false>(
          bit_cast<bits_of<T>>(array.change.gaps.decoded(value)));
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
  any_gaps of_input;
  std::int64_t first = 0;
  std::int64_t size = indices.size;
  std::int64_t stride = indices.stride;

  struct element {
    const any_findings& array;
    std::int64_t offset;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    UPSWEEP_DEVICE void operator=(const indexed<T>& found) const {
      const any_gaps& gaps = array.of_input;
      const bool is_gap = gaps.coding.skips_missing && bit_cast<bits_of<T>>(found.value) ==
                                                           static_cast<bits_of<T>>(gaps.stand_in);
      if (!array.takes_values) return array.indices.at_offset(offset) = is_gap ? -1 : found.index;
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
