// A line of integers whose type is known only at run time, read as 64 bits.
#pragma once

#include "upsweep/backend/gpu/platform/select.hpp"
#include "upsweep/core/catalogue.hpp"

namespace upsweep::detail::simt {

// With zeros above them.
UPSWEEP_DEVICE std::uint64_t bits_at(const void* address, int width) {
  if (width == 1) return *static_cast<const std::uint8_t*>(address);
  if (width == 2) return *static_cast<const std::uint16_t*>(address);
  if (width == 4) return *static_cast<const std::uint32_t*>(address);
  return *static_cast<const std::uint64_t*>(address);
}

UPSWEEP_DEVICE void store_bits(void* address, int width, std::uint64_t bits) {
  if (width == 1) *static_cast<std::uint8_t*>(address) = static_cast<std::uint8_t>(bits);
  if (width == 2) *static_cast<std::uint16_t*>(address) = static_cast<std::uint16_t>(bits);
  if (width == 4) *static_cast<std::uint32_t*>(address) = static_cast<std::uint32_t>(bits);
  if (width == 8) *static_cast<std::uint64_t*>(address) = bits;
}

inline std::uint64_t sign_bit_of(element_type type) {
  return type.is_signed() ? std::uint64_t{1} << (8 * type.width - 1) : 0;
}

struct any_integers {
  using value_type = std::int64_t;

  const std::byte* first = nullptr;
  std::int64_t size = 0;
  std::int64_t step = 0;  // in bytes
  int width = 0;
  std::uint64_t sign_bit = 0;

  UPSWEEP_DEVICE std::int64_t operator[](std::int64_t i) const {
    return static_cast<std::int64_t>((bits_at(first + i * step, width) ^ sign_bit) - sign_bit);
  }
};

}  // namespace upsweep::detail::simt
