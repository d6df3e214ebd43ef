// Hands tiles to workers and the carry from each tile to the next.

#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "upsweep/backend/cpu/threads.hpp"

namespace upsweep::detail {
namespace {

// Whoever finds the next step ready runs it, so a worker that the system has paused holds nobody
// up once its tile is totalled. That keeps more threads than cores from forming a convoy.
class relay final : public tile_relay {
 public:
  relay(team threads, std::int64_t tiles)
      : tiles_(tiles), waiting_(static_cast<std::size_t>(threads.count), nullptr) {}

  std::int64_t claim() override {
    const std::int64_t tile = claimed_.fetch_add(1, std::memory_order_relaxed);
    return tile < tiles_ && !failed_ ? tile : no_tile;
  }

  bool in_turn(std::int64_t tile, callback<> step) override {
    offer(tile, step);
    const auto settled = [&] { return turn_ > tile || failed_; };
    for (int tries = 0; tries < tuning::yields_before_sleep && !settled(); ++tries) {
      std::this_thread::yield();
    }
    if (!settled()) {
      std::unique_lock lock(mutex_);
      moved_.wait(lock, settled);
    }
    return !failed_;
  }

  void fail() {
    const std::scoped_lock lock(mutex_);
    record_failure();
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // A worker has one tile at most without its carry, so a slot for each worker is enough.
  const callback<>*& slot(std::int64_t tile) {
    return waiting_[static_cast<std::size_t>(tile) % waiting_.size()];
  }

  void offer(std::int64_t tile, const callback<>& step) {
    const std::scoped_lock lock(mutex_);
    if (failed_) return;
    slot(tile) = &step;
    try {
      while (const callback<>* next = std::exchange(slot(turn_), nullptr)) {
        (*next)();
        ++turn_;
      }
      moved_.notify_all();
    } catch (...) {
      record_failure();
    }
  }

  // Under the lock, so no step is running when its owner sees the failure and leaves.
  void record_failure() {
    if (!failure_) failure_ = std::current_exception();
    failed_ = true;
    moved_.notify_all();
  }

  std::int64_t tiles_;
  std::atomic<std::int64_t> claimed_{0};
  std::atomic<std::int64_t> turn_{0};
  std::atomic<bool> failed_{false};
  std::mutex mutex_;
  std::condition_variable moved_;
  std::vector<const callback<>*> waiting_;
  std::exception_ptr failure_;
};

}  // namespace

void run_workers(team threads, std::int64_t tiles, callback<tile_relay&, int> worker) {
  relay shared(threads, tiles);
  const auto work = [&](int number) {
    try {
      worker(shared, number);
    } catch (...) {
      shared.fail();
    }
  };
  threads.is_alone() ? work(0) : threads.pool->run(threads.count, work);
  shared.rethrow();
}

}  // namespace upsweep::detail
