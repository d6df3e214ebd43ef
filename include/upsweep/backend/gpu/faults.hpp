// How a call that does not wait tells of bad arguments: its kernels write to a word of the host's,
// which the next call on the stream reads.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "upsweep/backend/gpu/grid.hpp"
#include "upsweep/backend/gpu/mailbox.hpp"
#include "upsweep/backend/gpu/pass.hpp"
#include "upsweep/core/positions.hpp"

namespace upsweep::detail::simt {

struct fault_signal {
  std::uint64_t* word;
  std::uint64_t code;

  UPSWEEP_DEVICE void raise() const { platform::store_word(word, code); }
};

class fault_words {
 public:
  // Never destroyed, since kernels may outlive statics.
  static fault_words& all() {
    static auto& words = *new fault_words;
    return words;
  }

  fault_signal signal(platform::stream on, late_fault fault, element_type type = type_of<bool>) {
    const std::scoped_lock lock(guard_);
    const auto [found, is_new] = words_.try_emplace(on);
    if (is_new) *found->second.on_host<std::uint64_t>() = 0;
    is_used_ = true;
    return {found->second.on_device<std::uint64_t>(),
            static_cast<std::uint64_t>(type.index) << 8 | static_cast<std::uint64_t>(fault)};
  }

  void report(platform::stream on) {
    volatile std::uint64_t* const word = is_used_ ? find(on) : nullptr;
    if (word == nullptr || *word == 0) return;
    // The kernel's other blocks may be about to raise it again.
    if (!platform::is_capturing(on)) platform::wait(on);
    const std::uint64_t code = *word;
    *word = 0;
    if (code == 0) return;  // another thread has told of it
    report_late_fault("gpu", static_cast<late_fault>(code & 0xFF),
                      entry(listed_types, static_cast<int>(code >> 8)));
  }

 private:
  std::uint64_t* find(platform::stream on) {
    const std::scoped_lock lock(guard_);
    const auto found = words_.find(on);
    return found != words_.end() ? found->second.on_host<std::uint64_t>() : nullptr;
  }

  std::atomic<bool> is_used_{false};
  std::mutex guard_;
  std::map<platform::stream, mailbox> words_;
};

// Runs after the scan. Positions are right up to the first step that leaves the range, so each step
// can be checked alone. `Numbers` gives count(i) and position(i), extended to 64 bits.
template <class Numbers>
struct check_positions_kernel {
  static constexpr int threads = 256;
  static constexpr int batch = 8;
  using shared_memory = char;

  Numbers numbers;
  std::int64_t length;
  position_range range;
  bool has_signed_counts;
  int lost_bits;  // if the offsets have taken the counts' place, 64 less their width; else -1
  fault_signal fault;

  UPSWEEP_DEVICE void operator()(shared_memory& /*unused*/) const {
    bool fits = true;
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) {
      const std::int64_t i =
          (platform::block_index() * batch + k) * threads + platform::thread_index();
      if (i < length) fits &= range.allows(numbers.position(i), count(i), has_signed_counts);
    }
    if (!fits) fault.raise();
  }

 private:
  [[nodiscard]] UPSWEEP_DEVICE std::uint64_t count(std::int64_t i) const {
    if (lost_bits < 0) return numbers.count(i);
    const std::uint64_t step = (numbers.position(i + 1) - numbers.position(i)) << lost_bits;
    return has_signed_counts
               ? static_cast<std::uint64_t>(static_cast<std::int64_t>(step) >> lost_bits)
               : step >> lost_bits;
  }
};

template <class Numbers>
void launch_position_check(platform::stream on, const Numbers& numbers, std::int64_t length,
                           position_range range, element_type counts, int width_in_place) {
  using kernel = check_positions_kernel<Numbers>;
  if (length == 0) return;
  platform::launch(on, divided_up(length, kernel::threads * kernel::batch),
                   kernel{numbers, length, range, counts.is_signed(),
                          width_in_place > 0 ? 64 - 8 * width_in_place : -1,
                          fault_words::all().signal(on, late_fault::position, range.narrower)});
}

template <class In, class Out>
struct typed_positions {
  In in;
  Out out;

  [[nodiscard]] UPSWEEP_DEVICE std::uint64_t count(std::int64_t i) const {
    return static_cast<std::uint64_t>(simt::element_at(in, i));
  }
  [[nodiscard]] UPSWEEP_DEVICE std::uint64_t position(std::int64_t i) const {
    return static_cast<std::uint64_t>(out[i]);
  }
};

// Offsets that went to a sink cannot be read back, so a second scan gives them to this.
template <class In>
struct position_check {
  In counts;
  position_range range;
  fault_signal fault;

  UPSWEEP_DEVICE void operator()(std::int64_t i, std::uint64_t position) const {
    const auto count = static_cast<std::uint64_t>(simt::element_at(counts, i));
    if (!range.allows(position, count, std::is_signed_v<typename In::value_type>)) fault.raise();
  }
};

}  // namespace upsweep::detail::simt
