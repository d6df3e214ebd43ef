// Upsweep across MPI ranks. Link upsweep::mpi. For a GPU on each rank, also include gpu.hpp.
#pragma once

#include "upsweep/core/standard.hpp"
#include "upsweep/version.h"

#if UPSWEEP_HAS_CXX20
#include "upsweep/algorithm/all.hpp"
#include "upsweep/backend/mpi/backend.hpp"
#endif
