// The engine's rules for numbers, as text for kernels. The arguments must be cheap to repeat.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail::device {

std::string kernel_name(element_type type);

// As `convert` does it, for numbers.
std::string converted(element_type to, element_type from, const std::string& x);

// Whether `b`, which is later, takes the place of `a`. `key` is how floats become integers.
std::string beats(element_type type, int op, const std::string& key, const std::string& a,
                  const std::string& b);
// As `wide_choice::prefers`.
std::string complex_beats(const job& call, const std::string& a, const std::string& b);

// The body of a function that combines `a` and `b`.
std::string built_in(const job& call, element_type type, bool flushes);

// The rest are for engine/gaps.hpp. `x` has a type that can be missing, or a complex one.
std::string missing(element_type type, const std::string& x);
// The identity. For complex extremes that skip, it is a NaN.
std::string stand_in(const job& call, element_type accumulator);
// The input `x` as an accumulator, and the key `value` as an output.
std::string coded_value(const job& call);
std::string decoded_value(const job& call);

}  // namespace upsweep::detail::device
