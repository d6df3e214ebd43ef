// The suite's own operators and functions, as texts that OpenCL and Metal both take.
#pragma once

#include "conformance/suite.hpp"
#include "upsweep/backend/compiled/source_op.hpp"

namespace upsweep::conformance {

inline const std::string word_pair_type = "typedef struct { ulong first, second; } T;";

template <class T>
std::string text_of(compose_marks /*op*/) {
  return "T op(T first, T then) { int composed = 0;"
         "  for (int at = 0; at < 6; at += 2) composed |= (then >> 2 * (first >> at & 3) & 3) << "
         "at;"
         "  return composed; }";
}

template <class T>
std::string text_of(compose_maps /*op*/) {
  return word_pair_type +
         "T op(T f, T g) { return (T){g.first * f.first, g.first * f.second + g.second}; }";
}

template <std::same_as<word_pair> T>
std::string text_of(plus /*op*/) {
  return word_pair_type + "T op(T a, T b) { return (T){a.first + b.first, a.second + b.second}; }";
}

template <class T>
std::string text_of(compose_packed_maps /*op*/) {
  return "T op(T f, T g) { return (g >> 16) * (f >> 16) << 16 | ((g >> 16) * f + g & 0xFFFF); }";
}

template <class T>
std::string text_of(mix_fingerprints /*op*/) {
  const std::string words = std::to_string(sizeof(T) / sizeof(typename T::word));
  return std::string("typedef struct { ") + (sizeof(typename T::word) == 1 ? "uchar" : "uint") +
         " words[" + words + "]; } T; T op(T a, T b) { for (int i = 0; i < " + words +
         "; ++i) a.words[i] = a.words[i] * 0x2C1B3C6DU + (b.words[i] ^ b.words[i] >> 3); return a; "
         "}";
}

// It cannot reach the alarm, so it spoils its result and all that come of it.
template <class T>
std::string text_of(join_intervals /*op*/) {
  return "typedef struct { long begin, end; } T; T op(T a, T b) {"
         "  return a.end != b.begin || a.begin >= a.end || b.begin >= b.end ? (T){-7, -7} : "
         "(T){a.begin, b.end}; }";
}

template <std::same_as<keyed_value> T>
std::string text_of(maximum /*op*/) {
  return "typedef struct { int key, payload; } T; T op(T a, T b) { return a.key < b.key ? b : a; }";
}

inline std::string text_of(is_newline /*function*/) { return "T op(X c) { return c == '\\n'; }"; }
inline std::string text_of(is_odd /*function*/) { return "T op(X x) { return x & 1; }"; }
inline std::string text_of(halved /*function*/) { return "T op(X x) { return x * 0.5f; }"; }
inline std::string text_of(doubled /*function*/) { return "T op(X x) { return x + x; }"; }

template <class Arithmetic>
auto translated(const Arithmetic& given) {
  using result = typename Arithmetic::result;
  if constexpr (requires { text_of<result>(given.op); }) {
    return detail::plain_arithmetic<result, source_op<result>, Arithmetic::ordered>{
        {text_of<result>(given.op)}};
  } else {
    return given;
  }
}

}  // namespace upsweep::conformance
