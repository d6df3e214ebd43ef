// The `openmp` back end, with `cpu` and `serial`. Link upsweep::openmp.
#pragma once

#include "upsweep/upsweep.hpp"

#ifndef _OPENMP
#error "upsweep: openmp.hpp needs OpenMP; link upsweep::openmp, or compile with -fopenmp"
#elif UPSWEEP_HAS_CXX20
#include "upsweep/backend/openmp/backend.hpp"
#endif
