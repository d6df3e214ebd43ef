// CUB's calls, in a file of their own because they take long to compile. Each sizes and allocates
// its scratch once, outside the timing.
#pragma once

#include "bench/gpu/row.hpp"

namespace bench::cub_peers {

std::string version();

// Its default scan, and for floating point its deterministic one too.
template <class In, class Out>
std::vector<entrant> scans(const In* in, Out* out, std::int64_t n);

template <class In, class Out>
entrant sum(const In* in, Out* out, std::int64_t n);

template <class T>
entrant argmax(const T* in, std::int64_t* index, std::int64_t n);

template <class T>
entrant scan_by_key(const std::int32_t* keys, const T* in, T* out, std::int64_t n);

// CUB's, and then Thrust's, which allocate and wait.
std::vector<entrant> selections(const std::int32_t* in, const std::uint8_t* flags,
                                std::int32_t* out, std::int64_t* count, std::int64_t n);
std::vector<entrant> sums_by_key(const std::int32_t* keys, const float* in, std::int32_t* keys_out,
                                 float* out, std::int64_t* count, std::int64_t n);

}  // namespace bench::cub_peers
