// The `opencl` back end, with `serial` to compare against. Link upsweep::opencl.
#pragma once

#include "upsweep/core/standard.hpp"
#include "upsweep/version.h"

#if UPSWEEP_HAS_CXX20
#include "upsweep/algorithm/all.hpp"
#include "upsweep/backend/opencl/backend.hpp"
#include "upsweep/backend/serial/backend.hpp"
#endif
