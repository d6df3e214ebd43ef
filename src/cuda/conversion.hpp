// A change of type that is chosen at run time, so that one kernel serves every type of array.
#pragma once

#include "cuda/any_gaps.hpp"
#include "engine/conversions.hpp"
#include "upsweep/backend/gpu/any_integers.hpp"

namespace upsweep::detail {

// Holds any number exactly, so converting from it gives what converting the number would.
class widest_number {
  template <class Use>
  [[nodiscard]] UPSWEEP_HOST_DEVICE auto with_value(const Use& use) const {
    if (family_ >= number_family::real) return use(bit_cast<double>(bits_));
    return family_ == number_family::whole ? use(static_cast<std::int64_t>(bits_)) : use(bits_);
  }

  template <class T>
  [[nodiscard]] UPSWEEP_HOST_DEVICE T as() const {
    return with_value([](auto value) { return detail::convert<T>(value); });
  }

 public:
  // `bits` has zeros above the number.
  UPSWEEP_HOST_DEVICE widest_number(std::uint64_t bits, element_type type) : family_(type.family) {
    if (family_ == number_family::whole) {
      const std::uint64_t sign = std::uint64_t{1} << (8 * type.width - 1);
      bits_ = (bits ^ sign) - sign;
    } else if (family_ < number_family::real || type.width == 8) {
      bits_ = bits;
    } else {
      const auto low = static_cast<std::uint16_t>(bits);
      const float value = type.width == 4 ? bit_cast<float>(static_cast<std::uint32_t>(bits))
                          : type.index == number_index<float16> ? binary16_format::widened(low)
                                                                : brain16_format::widened(low);
      bits_ = bit_cast<std::uint64_t>(convert<double>(value));
    }
  }

  [[nodiscard]] UPSWEEP_HOST_DEVICE std::uint64_t bits_as(element_type type) const {
    if (type.family == number_family::boolean) return as<bool>() ? 1 : 0;
    if (type.family == number_family::real) {
      return type.width == 4 ? bit_cast<std::uint32_t>(as<float>())
                             : bit_cast<std::uint64_t>(as<double>());
    }
    if (type.family == number_family::half) {
      const float odd = with_value([](auto value) { return detail::rounded_to_odd(value); });
      return type.index == number_index<float16> ? binary16_format::rounded(odd)
                                                 : brain16_format::rounded(odd);
    }
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * type.width);
    if (family_ < number_family::real) return bits_ & all;
    if (type.family == number_family::natural) {
      const auto wide = as<std::uint64_t>();
      return wide < all ? wide : all;
    }
    const auto most = static_cast<std::int64_t>(all >> 1);
    const auto wide = as<std::int64_t>();
    return static_cast<std::uint64_t>(wide > most ? most : wide < ~most ? ~most : wide) & all;
  }

 private:
  number_family family_;
  std::uint64_t bits_;
};

// Each kernel holds one copy of this, and the usual changes do not come here.
[[gnu::noinline]] UPSWEEP_HOST_DEVICE inline std::uint64_t converted_bits(std::uint64_t bits,
                                                                          element_type from,
                                                                          element_type to) {
  return widest_number(bits, from).bits_as(to);
}

// From one type to another by way of a third, the caller's accumulator. Kernels have none narrower
// than 32 bits.
struct conversion {
  enum class way : std::uint8_t { none, integers, float16, bfloat16, other };

  element_type from;
  element_type through;
  element_type to;
  std::uint64_t sign_bit = simt::sign_bit_of(from);
  way kind = choose_way();
  any_gaps gaps{};

  // `Real` says whether the kernel's side is floating point, which rules some ways out. The result
  // may have anything above its own bits.
  template <bool Real, bool Reads>
  [[nodiscard]] UPSWEEP_DEVICE std::uint64_t applied(std::uint64_t bits) const {
    if constexpr (!Real) {
      if (kind <= way::integers) return (bits ^ sign_bit) - sign_bit;
    } else if (kind == way::none) {
      return bits;
    } else if (kind != way::other) {
      if constexpr (Reads) {
        const auto half = static_cast<std::uint16_t>(bits);
        return bit_cast<std::uint32_t>(kind == way::float16 ? binary16_format::widened(half)
                                                            : brain16_format::widened(half));
      } else {
        const auto value = bit_cast<float>(static_cast<std::uint32_t>(bits));
        return kind == way::float16 ? binary16_format::rounded(value)
                                    : brain16_format::rounded(value);
      }
    }
    if (from.index != through.index) bits = converted_bits(bits, from, through);
    return through.index != to.index ? converted_bits(bits, through, to) : bits;
  }

 private:
  [[nodiscard]] way choose_way() const {
    if (share_bits(from, through) && share_bits(through, to)) return way::none;
    if (from.is_integer() && through.is_integer() && to.is_integer()) {
      const bool keeps_low_bits = through.wraps() && through.width >= to.width;
      if (to.wraps() && (keeps_low_bits || through == from)) return way::integers;
    }
    const element_type other = from == through ? to : from;
    if (through != type_of<float> || !other.is_half() || (from != through && to != through))
      return way::other;
    return other == type_of<float16> ? way::float16 : way::bfloat16;
  }
};

}  // namespace upsweep::detail
