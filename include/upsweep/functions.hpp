// Inputs and outputs that are functions: `generated` and `sink`.
// Include it beside a back end's header.
#pragma once

#include "upsweep/core/standard.hpp"

#if UPSWEEP_HAS_CXX20
#include "upsweep/algorithm/functions.hpp"
#endif
