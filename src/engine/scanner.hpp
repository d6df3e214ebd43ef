#pragma once

#include "engine/engine.hpp"
#include "upsweep/core/piece.hpp"

namespace upsweep::detail {

// Runs a job on the next piece of the line, and waits. Updates all of `seen` but its position.
void continue_line(const char* name, const job& call, line_in_pieces& seen);

}  // namespace upsweep::detail
