#include "cpu/plain_products.hpp"

#include <atomic>
#include <cfenv>
#include <limits>

#include "upsweep/core/float_mode.hpp"
#include "upsweep/core/tuning.hpp"

namespace upsweep::detail {
namespace {

constexpr int range_flags = FE_OVERFLOW | FE_UNDERFLOW;

bool has_left_range() { return std::fetestexcept(range_flags) != 0; }

// Lowers this thread's flags, and then puts them back as they were.
class lowered_flags {
 public:
  lowered_flags() : were_raised_(has_left_range()) {
    if (!were_raised_) return;
    std::fegetexceptflag(&saved_, range_flags);
    std::feclearexcept(range_flags);
  }
  lowered_flags(const lowered_flags&) = delete;
  lowered_flags& operator=(const lowered_flags&) = delete;

  ~lowered_flags() {
    if (were_raised_) {
      std::fesetexceptflag(&saved_, range_flags);
    } else if (has_left_range()) {
      std::feclearexcept(range_flags);
    }
  }

 private:
  bool were_raised_;
  std::fexcept_t saved_{};
};

// Under Valgrind, for one, they never rise.
bool flags_work() {
  const auto is_noticed = [](float given) {
    const lowered_flags flags;
    volatile float x = given;
    x = x * x;
    return has_left_range();
  };
  return is_noticed(std::numeric_limits<float>::max()) &&
         is_noticed(std::numeric_limits<float>::min());
}

// Stands between a call and its pool, to read the flags of each thread.
class watch {
 public:
  explicit watch(const thread_pool* pool) : pool_(pool), outer_(std::exchange(current, this)) {}
  watch(const watch&) = delete;
  watch& operator=(const watch&) = delete;
  ~watch() { current = outer_; }

  bool has_seen_none() {
    look();
    return !has_seen_;
  }

  static const thread_pool stand_in;

 private:
  void look() {
    if (has_left_range()) has_seen_ = true;
  }

  static int usable(int wanted) { return current->pool_->usable(wanted); }

  static void run(int threads, callback<int> work) {
    watch& self = *current;
    self.look();  // a pool may lower the caller's flags
    self.pool_->run(threads, [&](int number) {
      const lowered_flags flags;
      work(number);
      self.look();
    });
  }

  static inline thread_local watch* current = nullptr;
  const thread_pool* pool_;
  watch* outer_;
  std::atomic<bool> has_seen_{false};
};

const thread_pool watch::stand_in{"cpu", &watch::usable, &watch::run};

// Calls `work` with a team that stands for `threads`. Returns true if all its arithmetic stayed in
// range, and false if not, or, without calling it, if that cannot be known.
bool stays_in_range(team threads, callback<team> work) {
  if (!float_mode::current().is_standard()) return false;
  static const bool can_tell = flags_work();
  if (!can_tell) return false;
  const lowered_flags flags;
  watch watching(threads.pool);
  work({&watch::stand_in, threads.count});
  return watching.has_seen_none();
}

// A reduction of the start of the first line.
job trial_of(job call, std::int64_t length) {
  call.kind = job_kind::reduce;
  call.in.size = length, call.out.size = 0;
  call.batch = nullptr;
  return call;
}

template <class T>
bool run_plainly(job call, std::int64_t count) {
  auto& before = *static_cast<carry<scaled<T>, true>*>(call.before);
  if (before.position() > 0) return false;
  carry<T, true> plain;
  call.multiplies_plainly = true;
  call.before = &plain;
  const auto attempt = [&](job tried) {
    return stays_in_range(call.where.threads, [&](team watched) {
      plain = before.empty() ? carry<T, true>() : carry<T, true>(unsplit(*before.level(0)));
      tried.where.threads = watched;
      run(tried);
    });
  };
  const std::int64_t trial = std::min({call.in.size, count / radix, tuning::product_trial});
  if (call.segments == nullptr && trial >= tuning::product_trial / 2 &&
      !attempt(trial_of(call, trial)))
    return false;
  if (!attempt(call)) return false;
  if (plain.position() > 0) before = {};
  for (int k = plain.depth() - 1; k >= 0; --k) {
    const std::int64_t covered = plain.position() & (radix - 1) << (radix_bits * k);
    if (covered > 0) before.advance(k, split(*plain.level(k)), covered, scaled_product<T>);
  }
  return true;
}

}  // namespace

bool run_as_plain_products(const job& call) {
  const std::int64_t count = call.in.size * (call.batch != nullptr ? call.batch->count() : 1);
  if (count < tuning::least_plain_product) return false;
  // A user's code could lower the flags.
  if (call.in.move != nullptr || call.out.move != nullptr ||
      (call.segments != nullptr && call.segments->marks.place == memory_kind::callback) ||
      (call.count != nullptr && (call.count->move != nullptr || call.keys_out->move != nullptr)))
    return false;
  // After a failure the output is written again, so the input must still be there.
  if (call.out.size > 0 && call.in.address() == call.out.address()) return false;
  return call.accumulator.width == sizeof(float) ? run_plainly<float>(call, count)
                                                 : run_plainly<double>(call, count);
}

}  // namespace upsweep::detail
