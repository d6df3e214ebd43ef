// Scans, reductions and argmin/argmax on the `serial` and `cpu` back ends.
#pragma once

#include "upsweep/core/standard.hpp"
#include "upsweep/version.h"

#if UPSWEEP_HAS_CXX20
#include "upsweep/algorithm/all.hpp"
#include "upsweep/backend/cpu/backend.hpp"
#include "upsweep/backend/serial/backend.hpp"
#endif
