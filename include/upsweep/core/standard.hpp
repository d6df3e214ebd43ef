// Before C++20 the public headers give this one error, and include nothing.
#pragma once

#if __cplusplus > 201703L
#define UPSWEEP_HAS_CXX20 1
#else
#define UPSWEEP_HAS_CXX20 0
#error "upsweep: the C++ headers need -std=c++20; the C interface, upsweep/upsweep.h, does not"
#endif
