// Keeps built kernels, so that each is built once.
#pragma once

#include <map>
#include <memory>
#include <mutex>

namespace upsweep::detail::device {

// `Program` has a mutex, `guard`, and a handle that starts as null, `built`.
template <class Key, class Program>
class program_cache {
 public:
  // Never destroyed: by then the driver may be gone.
  static program_cache& get() {
    static auto& all = *new program_cache;
    return all;
  }

  template <class Build>
  std::shared_ptr<Program> find(const Key& key, const Build& build) {
    std::unique_lock lock(guard_);
    auto& kept = programs_[key];
    if (kept == nullptr) kept = std::make_shared<Program>();
    std::shared_ptr<Program> found = kept;
    // Only those who want this program wait for it.
    lock.unlock();
    const std::scoped_lock building(found->guard);
    if (found->built == nullptr) found->built = build();
    return found;
  }

  template <class Predicate>
  void drop_if(const Predicate& is_unwanted) {
    const std::scoped_lock lock(guard_);
    std::erase_if(programs_, [&](const auto& kept) { return is_unwanted(kept.first); });
  }

 private:
  std::mutex guard_;
  std::map<Key, std::shared_ptr<Program>> programs_;
};

}  // namespace upsweep::detail::device
