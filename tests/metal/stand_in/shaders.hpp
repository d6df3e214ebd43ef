// Compiles the Metal Shading Language with the C++ compiler, and runs grids of it.
#pragma once

#include <array>
#include <string>

#include "tests/metal/stand_in/controls.hpp"

namespace upsweep::stand_in {

inline constexpr std::size_t buffer_slots = 31;

using entry_point = void (*)(void* const* buffers, void* group_memory, unsigned in_grid,
                             unsigned in_group);

// A shared library's handle; or null, and then `log` says why.
void* compile(const std::string& source, device_kind kind, std::string& log);

// Null if there is no such kernel.
entry_point entry_called(void* library, const std::string& name);

struct grid {
  entry_point entry = nullptr;
  std::array<void*, buffer_slots> buffers{};
  std::uint64_t group_bytes = 0;
  std::uint64_t groups = 0;
  std::uint64_t group_size = 0;
};

void run(const grid& launch, device_kind kind);

}  // namespace upsweep::stand_in
