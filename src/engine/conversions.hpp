// Conversions between listed types that are known only at run time.
#pragma once

#include <bit>

#include "upsweep/core/catalogue.hpp"

namespace upsweep::detail {

static_assert(std::endian::native == std::endian::little,
              "a word holds a number in its first bytes");

// Between packed arrays that do not overlap.
using converter = void (*)(const void* from, void* to, std::int64_t count);

converter converter_for(element_type from, element_type to);

// The result is in the low bytes.
inline std::uint64_t converted_word(element_type from, const void* value, element_type to) {
  std::uint64_t word = 0;
  converter_for(from, to)(value, &word, 1);
  return word;
}

// Whether converting between them changes no bit.
constexpr bool share_bits(element_type a, element_type b) {
  return a.index == b.index || (a.wraps() && b.wraps() && a.width == b.width);
}

// Any byte but 0 is a true `bool`, as it is to NumPy.
template <class T>
UPSWEEP_INLINE T element_at(const T* place) {
  if constexpr (std::same_as<T, bool>) {
    return *reinterpret_cast<const std::uint8_t*>(place) != 0;
  } else {
    return *place;
  }
}

// Pairs of types whose conversions give the same bits have one form, and so share their code.
template <class From, class To>
struct conversion_form {
  static constexpr bool wraps = type_of<From>.wraps() && type_of<To>.wraps();
  using from = std::conditional_t<wraps && (sizeof(From) >= sizeof(To) || !std::is_signed_v<From>),
                                  bits_of<From>, From>;
  using to = std::conditional_t<integer<From> && type_of<To>.wraps(), bits_of<To>, To>;
};

// Calls visit<T>() for the listed type.
template <class Visit>
void with_type(element_type type, const Visit& visit) {
  listed_elements::for_each([&]<class T>() {
    if (type.index == number_index<T>) visit.template operator()<T>();
  });
}

}  // namespace upsweep::detail
