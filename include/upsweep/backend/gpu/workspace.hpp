// The memory through which one call's tiles meet: a ticket counter, and words for their totals.
//
// A stream keeps it from call to call, so that a call is only a launch. Nothing is cleared between
// calls: the counter comes round to 0 by itself, and each word names the call that wrote it.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "upsweep/backend/gpu/scratch.hpp"

namespace upsweep::detail::simt {

// Enough for 2^28 floats. A call that needs more runs so long that an allocation does not show.
inline constexpr std::int64_t kept_words = 1 << 19;

// Nothing tells when a stream has gone, so kept memory is never freed, and later streams get none.
inline constexpr std::size_t most_keeping_streams = 32;

struct kept_workspace {
  std::mutex in_use;
  std::uint64_t* words = nullptr;
  std::uint32_t calls = 0;

  // Null if the stream can keep none. A graph may run on any stream, and beside itself.
  static kept_workspace* of(platform::stream on) {
    static std::mutex guard;
    static auto& all = *new std::map<platform::stream_identity, kept_workspace>;
    if (platform::is_capturing(on)) return nullptr;
    const std::optional<platform::stream_identity> identity = platform::identity_of(on);
    if (!identity) return nullptr;
    const std::scoped_lock lock(guard);
    return all.size() < most_keeping_streams || all.contains(*identity) ? &all[*identity] : nullptr;
  }
};

class workspace {
 public:
  // With no words there is no counter either, and the run-time is not called.
  workspace(platform::stream on, std::int64_t words) {
    if (words == 0) return;
    kept_workspace* const kept = words < kept_words ? kept_workspace::of(on) : nullptr;
    if (kept == nullptr) {
      counter_ = own_.emplace(on, bytes_in(1 + words)).as<std::uint64_t>();
      platform::fill_with_zeros(on, counter_, bytes_in(1 + words));
    } else {
      lock_ = std::unique_lock(kept->in_use);
      if (kept->words == nullptr)
        kept->words = static_cast<std::uint64_t*>(platform::keep(on, bytes_in(kept_words)));
      if (kept->calls == UINT32_MAX) kept->calls = 0;
      if (kept->calls == 0) platform::fill_with_zeros(on, kept->words, bytes_in(kept_words));
      counter_ = kept->words;
      epoch_ = ++kept->calls;
    }
    next_ = counter_ + 1;
  }

  [[nodiscard]] std::uint32_t* counter() const {
    return reinterpret_cast<std::uint32_t*>(counter_);
  }

  // No word holds it in its upper half yet.
  [[nodiscard]] std::uint32_t epoch() const { return epoch_; }

  std::uint64_t* take(std::int64_t words) { return std::exchange(next_, next_ + words); }

  // Call it after the last launch, so that a failure is reported.
  void release() {
    if (own_) own_->release();
  }

 private:
  static std::size_t bytes_in(std::int64_t words) {
    return static_cast<std::size_t>(words) * sizeof(std::uint64_t);
  }

  std::unique_lock<std::mutex> lock_;
  std::optional<scratch> own_;
  std::uint64_t* counter_ = nullptr;
  std::uint64_t* next_ = nullptr;
  std::uint32_t epoch_ = 1;
};

}  // namespace upsweep::detail::simt
