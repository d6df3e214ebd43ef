// `gpu` with another tuning.
#pragma once

#include "upsweep/gpu.hpp"

namespace upsweep::conformance {

template <class Tuning>
struct tuned : gpu {};

template <int Bytes>
struct with_tile_bytes : detail::simt::shipped_tuning {
  static constexpr int tile_bytes = Bytes;
};

}  // namespace upsweep::conformance

template <class Tuning>
struct upsweep::detail::backend<upsweep::conformance::tuned<Tuning>> : gpu_backend<Tuning> {};
