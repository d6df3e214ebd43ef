#include "tests/emulator/device.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <boost/context/fiber.hpp>
#include <cstring>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace upsweep::emulator {
namespace {

using boost::context::fiber;

// Only one grid runs at a time: streams.cpp holds a lock.
std::mt19937_64 chance(1);
sabotage damage;

std::int64_t below(std::int64_t limit) {
  return static_cast<std::int64_t>(chance() % static_cast<std::uint64_t>(limit));
}

struct recycled_stacks {
  // No multiple of a page, so that the stacks' tops do not fight over one set of the cache.
  static constexpr std::size_t bytes = (128 << 10) + 448;
  struct alignas(64) stack {
    std::array<char, bytes> memory;
  };
  static inline std::vector<std::unique_ptr<stack>> spare;

  static boost::context::stack_context allocate() {
    if (spare.empty()) spare.push_back(std::make_unique_for_overwrite<stack>());
    boost::context::stack_context context;
    context.size = bytes;
    context.sp = spare.back().release() + 1;
    spare.pop_back();
    return context;
  }

  static void deallocate(boost::context::stack_context& context) {
    spare.emplace_back(static_cast<stack*>(context.sp) - 1);
#ifdef __SANITIZE_ADDRESS__
    // A fiber never returns from its outermost frames, so their red zones would linger.
    __asan_unpoison_memory_region(spare.back().get(), bytes);
#endif
  }
};

enum class state : std::uint8_t { ready, spinning, at_barrier, finished };

struct thread {
  fiber self;
  fiber scheduler;
  state now = state::ready;
  barrier_site site{};
  std::vector<std::pair<void*, const void*>> copies;
};

struct block {
  const grid* launch = nullptr;
  std::int64_t index = 0;
  std::vector<std::max_align_t> shared;
  std::vector<thread> threads;
  std::int64_t stalled_until = 0;
  // Spinning cannot end until the count of stores has moved on from this.
  std::int64_t stuck_at = -1;
};

block* running_block = nullptr;
int running_thread = 0;
std::int64_t stores = 0;

thread& me() { return running_block->threads[static_cast<std::size_t>(running_thread)]; }

void suspend(state why) {
  thread& mine = me();
  mine.now = why;
  mine.scheduler = std::move(mine.scheduler).resume();
}

// Blocks keep their fibers from one use to the next, because a large grid starts millions of
// threads. They last as long as the process.
std::vector<std::unique_ptr<block>>& idle_blocks(int threads) {
  static auto& by_size = *new std::map<int, std::vector<std::unique_ptr<block>>>;
  return by_size[threads];
}

std::unique_ptr<block> new_block(int threads) {
  auto made = std::make_unique<block>();
  made->threads.resize(static_cast<std::size_t>(threads));
  for (thread& each : made->threads) {
    each.self = fiber(std::allocator_arg, recycled_stacks(),
                      [&each, &home = *made](fiber&& scheduler) -> fiber {
                        each.scheduler = std::move(scheduler);
                        for (;; suspend(state::finished)) home.launch->kernel(home.shared.data());
                      });
  }
  return made;
}

std::unique_ptr<block> start_block(const grid& launch, std::int64_t index) {
  auto& idle = idle_blocks(launch.threads);
  if (idle.empty()) idle.push_back(new_block(launch.threads));
  std::unique_ptr<block> started = std::move(idle.back());
  idle.pop_back();
  started->launch = &launch;
  started->index = index;
  started->stalled_until = 0;
  started->stuck_at = -1;
  // Of the exact size, so that a sanitizer sees an overrun.
  const std::size_t room = launch.shared_bytes / sizeof(std::max_align_t) + 1;
  if (started->shared.size() != room) started->shared = std::vector<std::max_align_t>(room);
  fill_with_garbage(started->shared.data(), launch.shared_bytes);
  for (thread& each : started->threads) each.now = state::ready;
  return started;
}

void release_barrier(block& waiting) {
  const thread& first = *std::ranges::find(waiting.threads, state::at_barrier, &thread::now);
  const barrier_site site = first.site;
  for (thread& each : waiting.threads) {
    if (each.now != state::at_barrier || each.site.line != site.line ||
        (each.site.file != site.file && std::strcmp(each.site.file, site.file) != 0)) {
      throw kernel_fault("only some threads reach the barrier at " + std::string(site.file) + ":" +
                         std::to_string(site.line));
    }
    each.now = state::ready;
  }
}

// Runs every thread that can run until it stops. Returns whether the block has finished.
bool take_turn(block& chosen) {
  running_block = &chosen;
  const std::int64_t stores_before = stores;
  const auto count = static_cast<int>(chosen.threads.size());
  const auto stride = static_cast<int>(below(count)) | 1;  // counts are powers of two
  std::array<int, 4> tally{};
  running_thread = static_cast<int>(below(count));
  for (int visited = 0; visited < count; ++visited) {
    running_thread = (running_thread + stride) & (count - 1);
    thread& each = chosen.threads[static_cast<std::size_t>(running_thread)];
    if (each.now == state::ready || each.now == state::spinning) {
      each.self = std::move(each.self).resume();
    }
    ++tally[static_cast<std::size_t>(each.now)];
  }
  const auto those = [&](state now) { return tally[static_cast<std::size_t>(now)]; };
  if (those(state::finished) == count) return true;
  if (those(state::ready) > 0) return false;
  if (those(state::spinning) > 0) {
    chosen.stuck_at = stores_before;
  } else {
    release_barrier(chosen);
  }
  return false;
}

}  // namespace

void seed_schedules(std::uint64_t seed) { chance.seed(seed); }

void set_sabotage(sabotage how) { damage = std::move(how); }

void fill_with_garbage(void* memory, std::size_t bytes) {
  std::uint64_t word = chance();
  auto* to = static_cast<char*>(memory);
  for (; bytes >= sizeof(word); bytes -= sizeof(word), to += sizeof(word)) {
    std::memcpy(to, &word, sizeof(word));
    word += 0x9E3779B97F4A7C15U;
  }
  std::memcpy(to, &word, bytes);
}

void run_grid(const grid& launch) {
  if (launch.blocks < 1 || launch.blocks > INT32_MAX) throw kernel_fault("no such grid size");
  constexpr std::array<std::size_t, 6> capacities{1, 2, 3, 5, 9, 20};
  const std::size_t capacity = capacities[chance() % capacities.size()];
  std::vector<std::int64_t> unstarted(static_cast<std::size_t>(launch.blocks));
  std::iota(unstarted.begin(), unstarted.end(), 0);
  std::shuffle(unstarted.begin(), unstarted.end(), chance);
  stores = 0;

  std::vector<std::unique_ptr<block>> resident;
  std::vector<std::size_t> able;
  for (std::int64_t turn = 0; !unstarted.empty() || !resident.empty(); ++turn) {
    for (; resident.size() < capacity && !unstarted.empty(); unstarted.pop_back()) {
      resident.push_back(start_block(launch, unstarted.back()));
    }
    able.clear();
    bool all_stuck = true;
    for (std::size_t i = 0; i < resident.size(); ++i) {
      if (resident[i]->stuck_at == stores) continue;
      all_stuck = false;
      if (resident[i]->stalled_until <= turn) able.push_back(i);
    }
    if (all_stuck) throw kernel_fault("deadlock: every running block waits for a store");
    if (able.empty()) continue;

    const std::size_t chosen = able[chance() % able.size()];
    if (take_turn(*resident[chosen])) {
      idle_blocks(launch.threads).push_back(std::move(resident[chosen]));
      resident.erase(resident.begin() + static_cast<std::ptrdiff_t>(chosen));
    } else if (below(24) == 0) {
      resident[chosen]->stalled_until = turn + below(400);
    }
  }
}

int thread_index() { return running_thread; }

std::int64_t block_index() { return running_block->index; }

void barrier(barrier_site site) {
  if (damage.skips_barrier && damage.skips_barrier(site, running_thread)) return;
  me().site = site;
  suspend(state::at_barrier);
}

void pause() { suspend(state::spinning); }

std::uint32_t take_ticket(std::uint32_t* counter, std::uint32_t count) {
  return std::exchange(*counter, *counter + 1 >= count ? 0 : *counter + 1);
}

void start_copy(void* shared, const void* global) {
  // No fiber may throw.
  if ((std::bit_cast<std::uintptr_t>(shared) | std::bit_cast<std::uintptr_t>(global)) % 16 != 0)
    std::abort();
  me().copies.emplace_back(shared, global);
}

void finish_copies() {
  for (const auto& [to, from] : me().copies) std::memcpy(to, from, 16);
  me().copies.clear();
}

void store_word(std::uint64_t* address, std::uint64_t word) {
  if (below(4) == 0) suspend(state::ready);  // so that readers meet half-written totals
  if (!damage.drops_store || !damage.drops_store(stores)) *address = word;
  ++stores;
}

std::uint64_t load_word(const std::uint64_t* address) { return *address; }

}  // namespace upsweep::emulator
