// A stand-in for Metal, which runs the real shading-language text and the real host code on Linux.
//
// It does what Metal is known or allowed to do, at its worst. Work runs only when it is waited for,
// groups and threads run backwards, subnormals are flushed, and memory starts as garbage. What
// Metal drops in silence it drops too, and what is an error there ends the process here.
#pragma once

#include <cstdint>

namespace upsweep::stand_in {

// In the order in which they are listed.
enum device_kind : std::uint8_t {
  integrated,
  sound,
  rounds_to_zero,
  fuses,
  regroups,
  device_kinds
};

struct controls {
  bool has_math_mode = true;  // as from macOS 15 on
  bool fails_next_command_buffer = false;

  std::int64_t dispatches = 0;
  std::int64_t blits = 0;
  std::int64_t shared_bytes = 0;  // allocated where the host can see them
  std::int64_t tally = 0;         // calls of stand_in_tally
  std::int64_t live_objects = 0;
};

extern controls state;

}  // namespace upsweep::stand_in
