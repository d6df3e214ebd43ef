#include "cli/number_text.hpp"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "upsweep/core/half.hpp"

namespace upsweep::cli {
namespace {

template <class Integer>
bool parse_integer(const std::string& text, Integer least, Integer most, Integer& value) {
  const char* last = text.data() + text.size();
  const bool has_plus = text.starts_with('+') && !text.starts_with("+-");
  const auto [end, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), last, value);
  return error == std::errc{} && end == last && value >= least && value <= most;
}

// By strtod, which unlike from_chars reads hexadecimal and decimal alike.
template <class Real>
bool parse_real(const std::string& text, Real (*convert)(const char*, char**), Real& value) {
  char* end = nullptr;
  errno = 0;
  value = convert(text.c_str(), &end);
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  return end != text.c_str() && *end == '\0' && !out_of_range;
}

template <class Stored, class Shown = Stored>
std::string format_as(const std::byte* element) {
  Stored stored{};
  std::memcpy(&stored, element, sizeof(Stored));
  const Shown value = stored;
  if (std::isnan(value)) return "nan";  // its sign differs between back ends
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

// As Python reads it.
template <class Part>
std::string format_complex(const std::byte* element) {
  const std::string imaginary = format_as<Part>(element + sizeof(Part));
  return format_as<Part>(element) + (imaginary.starts_with('-') ? "" : "+") + imaginary + 'j';
}

}  // namespace

typed_number parse_init(const std::string& text, const element_type& type) {
  typed_number number;
  std::string wanted = "a number that " + std::string(type.name) + " can hold";
  const auto integer = [&]<class Integer>(Integer least, Integer most, Integer& value) {
    wanted = "a whole number from " + std::to_string(least) + " to " + std::to_string(most) +
             ", since the result is " + std::string(type.name);
    return parse_integer(text, least, most, value);
  };
  const int unused_bits = 64 - (type.kind == 'b' ? 1 : 8 * type.width);

  bool parsed = false;
  if (type.is_inexact()) {
    const bool is_single = type.id == UPSWEEP_FLOAT32 || type.id == UPSWEEP_COMPLEX64;
    if (type.kind == 'c') wanted = "a real" + wanted.substr(1);
    number.type = is_single ? UPSWEEP_FLOAT32 : UPSWEEP_FLOAT64;
    parsed = is_single ? parse_real(text, std::strtof, number.value.single)
                       : parse_real(text, std::strtod, number.value.real);
  } else if (type.kind == 'i' || type.is_time()) {
    number.type = type.is_time() ? UPSWEEP_TIME64 : UPSWEEP_INT64;
    parsed = integer(INT64_MIN >> unused_bits, INT64_MAX >> unused_bits, number.value.whole);
  } else {
    number.type = UPSWEEP_UINT64;
    parsed = integer(std::uint64_t{0}, UINT64_MAX >> unused_bits, number.value.natural);
  }
  if (!parsed) throw std::runtime_error("--init must be " + wanted + ", not '" + text + "'");
  return number;
}

std::string format_number(const std::byte* element, const element_type& type) {
  switch (type.id) {
    case UPSWEEP_INT8:
      return format_as<std::int8_t, std::int64_t>(element);
    case UPSWEEP_INT16:
      return format_as<std::int16_t, std::int64_t>(element);
    case UPSWEEP_INT32:
      return format_as<std::int32_t, std::int64_t>(element);
    case UPSWEEP_INT64:
      return format_as<std::int64_t>(element);
    case UPSWEEP_BOOL:
    case UPSWEEP_UINT8:
      return format_as<std::uint8_t, std::uint64_t>(element);
    case UPSWEEP_UINT16:
      return format_as<std::uint16_t, std::uint64_t>(element);
    case UPSWEEP_UINT32:
      return format_as<std::uint32_t, std::uint64_t>(element);
    case UPSWEEP_UINT64:
      return format_as<std::uint64_t>(element);
    case UPSWEEP_FLOAT16:
      return format_as<float16, float>(element);
    case UPSWEEP_FLOAT32:
      return format_as<float>(element);
    case UPSWEEP_COMPLEX64:
      return format_complex<float>(element);
    case UPSWEEP_COMPLEX128:
      return format_complex<double>(element);
    case UPSWEEP_TIME64: {
      const std::string count = format_as<std::int64_t>(element);
      return count == std::to_string(INT64_MIN) ? "NaT" : count;
    }
    default:
      return format_as<double>(element);
  }
}

}  // namespace upsweep::cli
