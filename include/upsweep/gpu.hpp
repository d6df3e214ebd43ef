// The `gpu` back end, for CUDA and HIP, with `serial` to compare against. Header-only.
#pragma once

#include "upsweep/core/standard.hpp"
#include "upsweep/version.h"

#if UPSWEEP_HAS_CXX20
#include "upsweep/algorithm/all.hpp"
#include "upsweep/backend/gpu/backend.hpp"
#include "upsweep/backend/serial/backend.hpp"
#endif
