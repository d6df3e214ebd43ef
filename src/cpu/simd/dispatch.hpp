// Lets the conformance suite visit every instruction set in one process.
#pragma once

#include <string_view>
#include <vector>

namespace upsweep::detail {

// Those that are both compiled in and supported here, best first.
std::vector<std::string_view> available_isas();

// Applies to calls that start afterwards, on any thread.
void use_isa(std::string_view name);

}  // namespace upsweep::detail
