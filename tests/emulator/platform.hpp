// The GPU platform, emulated: the kernels and launch code that ship, run on fibers.
// See backend/gpu/platform/select.hpp for what a platform supplies.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <source_location>

#include "tests/emulator/device.hpp"
#include "tests/emulator/streams.hpp"

#define UPSWEEP_DEVICE inline
#define UPSWEEP_UNROLL(count)
#define UPSWEEP_UNROLL_FOLD(count)

namespace upsweep::detail::platform {

inline constexpr int tile_bytes = 32768;

// HIP's limit, which is the lower.
constexpr std::int64_t most_blocks(int threads) { return std::int64_t{UINT32_MAX} / threads; }

template <class Function>
inline constexpr bool returns_unknown_type = false;

using emulator::block_index, emulator::thread_index, emulator::pause;
using emulator::load_word, emulator::store_word, emulator::take_ticket;

// A fiber runs until it gives way, so these are atomic.
inline void set_bits(std::uint32_t* word, std::uint32_t bits) { *word |= bits; }
inline void raise_to(std::uint64_t* word, std::uint64_t least) { *word = std::max(*word, least); }

inline int lowest_bit(std::uint32_t word) { return std::countr_zero(word); }
inline int highest_bit(std::uint32_t word) { return 31 - std::countl_zero(word); }

inline void barrier(std::source_location site = std::source_location::current()) {
  emulator::barrier({site.file_name(), static_cast<int>(site.line())});
}

using stream = emulator::stream*;
using emulator::allocate, emulator::is_capturing, emulator::reaches, emulator::release;

inline std::uint64_t* allocate_on_host(std::size_t words) { return new std::uint64_t[words]; }

inline void fill_with_zeros(stream on, void* memory, std::size_t bytes) {
  emulator::enqueue(on, [=] { std::memset(memory, 0, bytes); });
}

template <class Kernel>
void launch(stream on, std::int64_t blocks, const Kernel& kernel) {
  using shared_memory = typename Kernel::shared_memory;
  static_assert(sizeof(shared_memory) <= emulator::max_shared_bytes);
  static_assert(sizeof(Kernel) <= 4096, "a kernel's parameters are limited to 4 KB");
  emulator::enqueue(on, [=] {
    emulator::run_grid({blocks, Kernel::threads, sizeof(shared_memory),
                        [&](void* shared) { kernel(*static_cast<shared_memory*>(shared)); }});
  });
}

inline void copy_to_host_and_wait(stream on, void* to, const void* from, std::size_t bytes) {
  emulator::enqueue(on, [=] { std::memcpy(to, from, bytes); });
  emulator::synchronize(on);
}

inline void copy_to_device_and_wait(stream on, void* to, const void* from, std::size_t bytes) {
  copy_to_host_and_wait(on, to, from, bytes);
}

inline void wait(stream on) { emulator::synchronize(on); }

}  // namespace upsweep::detail::platform
