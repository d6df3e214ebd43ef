// Compares results by their bits, and says where they differ.
#pragma once

#include <cstdio>

#include "conformance/subject.hpp"

namespace upsweep::conformance {

template <class T>
std::string type_name() {
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "float" : "double";
  return detail::name_of(detail::type_of<T>);
}

template <class Op>
std::string operator_name() {
  return Op::facts.name;
}

template <class T>
std::string describe(const T& value) {
  std::array<char, 40> text{};
  if constexpr (std::is_integral_v<T>) {
    return std::to_string(+value);
  } else if constexpr (detail::real<detail::promoted<T>>) {
    std::snprintf(text.data(), text.size(), "%a", static_cast<double>(value));
    return text.data();
  } else {
    std::string bytes = "bytes";
    for (const std::byte byte :
         std::as_bytes(std::span(&value, 1)).first(std::min<std::size_t>(sizeof(T), 24))) {
      std::snprintf(text.data(), text.size(), " %02x", static_cast<unsigned>(byte));
      bytes += text.data();
    }
    return bytes;
  }
}

// A NaN equals any NaN. Structs must have no padding.
template <class T>
bool same_bits(const T& a, const T& b) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the promise
  return std::memcmp(&a, &b, sizeof(T)) == 0 || (detail::is_nan(a) && detail::is_nan(b));
}

// The types must match too.
template <class T>
void expect_value(const T& got, const T& expected, const std::string& what) {
  if (!same_bits(got, expected)) {
    throw wrong_result(what + " is " + describe(got) + ", expected " + describe(expected));
  }
}

template <class T, class Expected>
void expect_each(const array<T>& got, const Expected& expected_at, const std::string& what) {
  got.settle(what);
  for (std::int64_t i = 0; i < got.length(); ++i) {
    const T expected = static_cast<T>(expected_at(i));
    if (!same_bits(got[i], expected)) {
      expect_value(got[i], expected, what + ": output " + std::to_string(i));
    }
  }
}

template <class T>
void expect_all(const array<T>& got, std::initializer_list<std::type_identity_t<T>> expected,
                const std::string& what) {
  require(got.length() == std::ssize(expected), what + ": the case's lengths differ");
  expect_each(got, [&](std::int64_t i) { return expected.begin()[i]; }, what);
}

// The call must throw std::invalid_argument with all of `mentions` in its message.
inline void expect_refusal(const std::function<void()>& call,
                           std::initializer_list<const char*> mentions) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    const std::string message = error.what();
    for (const char* word : mentions) {
      require(message.find(word) != std::string::npos, "'" + message + "' lacks '" + word + "'");
    }
    return;
  }
  throw wrong_result(std::string("not refused: ") + *mentions.begin());
}

// The same, but a device may find the fault later, and then throws backend_error at its next wait.
template <class Where>
void expect_fault(const subject<Where>& on, const std::function<void()>& call,
                  std::initializer_list<const char*> mentions) {
  const auto call_and_wait = [&] {
    try {
      call();
      if constexpr (requires { detail::backend<Where>::wait("", on.where); })
        detail::backend<Where>::wait("wait", on.where);
    } catch (const backend_error& late) {
      if constexpr (detail::on_device<Where>) throw std::invalid_argument(late.what());
      throw;
    }
  };
  expect_refusal(call_and_wait, mentions);
}

}  // namespace upsweep::conformance
