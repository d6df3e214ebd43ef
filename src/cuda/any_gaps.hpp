// An operand's coding and mask (engine/gaps.hpp), chosen at run time so that they need no kernels.
#pragma once

#include "engine/gaps.hpp"

namespace upsweep::detail {

struct any_gaps {
  const std::uint8_t* mask = nullptr;  // it has the input's strides
  std::uint64_t stand_in = 0;          // in the kernel's accumulator
  std::uint64_t infinity = 0;          // its bits in the input, which are 0 for times
  number_coding coding{};
  bool ties = false;
  bool is_plain = true;

  [[nodiscard]] UPSWEEP_HOST_DEVICE bool skips(std::uint64_t bits, int width) const {
    const std::uint64_t sign = std::uint64_t{1} << (8 * width - 1);
    return coding.skips_missing && (infinity != 0 ? (bits & ~sign) > infinity : bits == sign);
  }

  // Keys are signed integers, so these leave any other `T` as it is.
  template <class T>
  [[nodiscard]] UPSWEEP_HOST_DEVICE T encoded(T bits) const {
    if constexpr (integer<T> && std::is_signed_v<T>) {
      if (coding.as_keys && infinity != 0) return key_of(bit_cast<real_like<T>>(bits), ties);
      if constexpr (can_be_missing<T>) {
        if (coding.as_keys) return key_of(bits, ties);
      }
    }
    return bits;
  }

  template <class T>
  [[nodiscard]] UPSWEEP_HOST_DEVICE T decoded(T key) const {
    if constexpr (integer<T> && std::is_signed_v<T>) {
      if (coding.as_keys && infinity != 0) return bit_cast<T>(from_key<real_like<T>>(key));
      if constexpr (can_be_missing<T>) {
        if (coding.as_keys) return from_key<T>(key);
      }
    }
    return key;
  }

 private:
  template <class T>
  using real_like = std::conditional_t<sizeof(T) == sizeof(float), float, double>;
};

}  // namespace upsweep::detail
