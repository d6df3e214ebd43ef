// Turns the C interface's structs and enumerations into the engine's.
#pragma once

#include "engine/engine.hpp"
#include "upsweep/core/errors.hpp"
#include "upsweep/upsweep.h"

struct upsweep_scanner : upsweep::detail::line_in_pieces {};

namespace upsweep::detail {

const driver& driver_for(const char* name, upsweep_backend backend);

void translate_and_run(const upsweep_call& given);

}  // namespace upsweep::detail
