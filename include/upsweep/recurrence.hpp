// `recurrence`. Include it beside a back end's header.
#pragma once

#include "upsweep/core/standard.hpp"

#if UPSWEEP_HAS_CXX20
#include "upsweep/algorithm/recurrence.hpp"
#endif
