// The GPU platform, emulated: the kernels and launch code that ship, run on fibers.
// See backend/gpu/platform/select.hpp for what a platform supplies.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <source_location>

#include "tests/emulator/device.hpp"
#include "tests/emulator/streams.hpp"

#define UPSWEEP_DEVICE inline
#define UPSWEEP_DEVICE_CALL
#define UPSWEEP_UNROLL(count)
#define UPSWEEP_UNROLL_FOLD(count)

namespace upsweep::detail::platform {

// HIP's limit, which is the lower.
constexpr std::int64_t most_blocks(int threads) { return std::int64_t{UINT32_MAX} / threads; }

template <class Function>
inline constexpr bool returns_unknown_type = false;

using emulator::block_index, emulator::thread_index;
using emulator::finish_copies, emulator::start_copy;
using emulator::load_word, emulator::store_word, emulator::take_ticket;

template <int Nanoseconds>
void pause() {
  emulator::pause();
}

// It reads, so that an address outside the array can be caught.
inline void prefetch(const void* address) { (void)*static_cast<const volatile char*>(address); }

// A fiber runs until it gives way, so these are atomic.
inline void set_bits(std::uint32_t* word, std::uint32_t bits) { *word |= bits; }
template <class Word>
void raise_to(Word* word, Word least) {
  *word = std::max(*word, least);
}

inline int lowest_bit(std::uint32_t word) { return std::countr_zero(word); }
inline int highest_bit(std::uint32_t word) { return 31 - std::countl_zero(word); }
inline int count_bits(std::uint32_t word) { return std::popcount(word); }

inline void barrier(std::source_location site = std::source_location::current()) {
  emulator::barrier({site.file_name(), static_cast<int>(site.line())});
}

using stream = emulator::stream*;
using stream_identity = std::int64_t;
using emulator::allocate, emulator::is_capturing, emulator::keep, emulator::reaches,
    emulator::release;

inline std::optional<stream_identity> identity_of(stream on) {
  ++emulator::calls.questions;
  return on != nullptr ? on->identity : 0;
}

inline std::int64_t cache_bytes() {
  ++emulator::calls.questions;
  return 1 << 20;
}

inline void* pin(void* pages, std::size_t /*bytes*/) {
  ++emulator::calls.questions;
  return pages;
}

inline void fill_with_zeros(stream on, void* memory, std::size_t bytes) {
  ++emulator::calls.fills;
  emulator::enqueue(on, [=] { std::memset(memory, 0, bytes); });
}

template <class Kernel>
void launch(stream on, std::int64_t blocks, const Kernel& kernel) {
  using shared_memory = typename Kernel::shared_memory;
  static_assert(sizeof(shared_memory) <= emulator::max_shared_bytes);
  static_assert(sizeof(Kernel) <= 4096, "a kernel's parameters are limited to 4 KB");
  ++emulator::calls.launches;
  emulator::enqueue(on, [=] {
    emulator::run_grid({blocks, Kernel::threads, sizeof(shared_memory),
                        [&](void* shared) { kernel(*static_cast<shared_memory*>(shared)); }});
  });
}

inline void copy_to_host_and_wait(stream on, void* to, const void* from, std::size_t bytes) {
  ++emulator::calls.copies;
  emulator::enqueue(on, [=] { std::memcpy(to, from, bytes); });
  emulator::synchronize(on);
}

inline void copy_to_device_and_wait(stream on, void* to, const void* from, std::size_t bytes) {
  copy_to_host_and_wait(on, to, from, bytes);
}

inline void wait(stream on) { emulator::synchronize(on); }

}  // namespace upsweep::detail::platform
