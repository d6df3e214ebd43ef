// Runs a grid of thread blocks on fibers, under a seeded and hostile schedule: blocks start out
// of order, stall for long and run as few as one at a time, and each thread runs as far ahead of
// its neighbours as barriers allow. It shows logic and progress, not memory ordering.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>

namespace upsweep::emulator {

inline constexpr std::size_t max_shared_bytes = 48 << 10;

// A deadlock, or a barrier that only some threads of a block reach.
struct kernel_fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct grid {
  std::int64_t blocks;
  int threads;
  std::size_t shared_bytes;
  std::function<void(void* shared)> kernel;
};

struct barrier_site {
  const char* file;
  int line;
};

// Breaks kernels on purpose, to show that the emulator notices.
struct sabotage {
  std::function<bool(barrier_site, int thread)> skips_barrier;
  std::function<bool(std::int64_t store)> drops_store;  // stores count from 0 in each launch
};

void seed_schedules(std::uint64_t seed);
void set_sabotage(sabotage how);
void run_grid(const grid& launch);
void fill_with_garbage(void* memory, std::size_t bytes);

// For kernels.
int thread_index();
std::int64_t block_index();
void barrier(barrier_site site);
void pause();
std::uint32_t take_ticket(std::uint32_t* counter, std::uint32_t count);
// Nothing arrives until the thread finishes its copies.
void start_copy(void* shared, const void* global);
void finish_copies();
void store_word(std::uint64_t* address, std::uint64_t word);
std::uint64_t load_word(const std::uint64_t* address);

}  // namespace upsweep::emulator
