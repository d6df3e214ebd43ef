// The platform: all that the kernels and their launch code know of CUDA, HIP or the test emulator.
// Each supplies, in upsweep::detail::platform:
//
//   on the device   UPSWEEP_DEVICE, UPSWEEP_DEVICE_CALL (which need not be inlined),
//                   UPSWEEP_UNROLL, UPSWEEP_UNROLL_FOLD (for a loop of unknown length that runs the
//                   operator), thread_index, block_index, barrier, pause, take_ticket, store_word,
//                   load_word, set_bits, raise_to, lowest_bit, highest_bit, count_bits, prefetch,
//                   start_copy (of 16 bytes) and finish_copies
//   on the host     stream, identity_of, most_blocks, cache_bytes, returns_unknown_type, reaches,
//                   is_capturing, allocate, release, keep (which is never released), pin,
//                   fill_with_zeros, launch, wait, copy_to_host_and_wait, copy_to_device_and_wait
#pragma once

#if defined(UPSWEEP_GPU_PLATFORM_HEADER)
#include UPSWEEP_GPU_PLATFORM_HEADER
#elif defined(__HIP__)
#include "upsweep/backend/gpu/platform/hip.hpp"
#elif defined(__CUDACC__)
#include "upsweep/backend/gpu/platform/cuda.hpp"
#else
#error "upsweep: compile files that include <upsweep/gpu.hpp> as CUDA (nvcc) or HIP"
#endif
