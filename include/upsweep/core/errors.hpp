#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

namespace upsweep {

/// A device or its run-time failed. `what()` carries the vendor's message.
class backend_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

// The back end was not built, or has no driver or device.
class unavailable : public backend_error {
 public:
  using backend_error::backend_error;
};

template <class Part>
void append_text(std::string& message, const Part& part) {
  if constexpr (std::is_integral_v<Part> && sizeof(Part) > sizeof(long long)) {
    message += std::to_string(static_cast<long double>(part));
  } else if constexpr (std::is_arithmetic_v<Part>) {
    message += std::to_string(part);
  } else {
    message += part;
  }
}

// Out of line, so that a check costs its caller one comparison.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const char* call, Parts... parts) {
  std::string message = std::string("upsweep::") + call + ": ";
  (append_text(message, parts), ...);
  throw std::invalid_argument(message);
}

}  // namespace detail
}  // namespace upsweep
