// Numbers to and from text, without loss.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "cli/element_type.hpp"

namespace upsweep::cli {

struct typed_number {
  upsweep_type type = UPSWEEP_NO_TYPE;
  union {
    std::int64_t whole;
    std::uint64_t natural;
    float single;
    double real;
  } value{};
};

// Refuses text that is no value of `type`, which is not float16.
typed_number parse_init(const std::string& text, const element_type& type);

// The fewest digits that read back as the same value. A float16 is shown as its float, and a
// time as its count of units.
std::string format_number(const std::byte* element, const element_type& type);

}  // namespace upsweep::cli
