// Shows a run on a terminal.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "conformance/report.hpp"

namespace upsweep::conformance {

// What can be had without swapping or meeting a container's limit, where the system says.
inline std::int64_t spare_host_bytes() {
  std::int64_t spare = std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE) / 4 * 3;
  std::ifstream summary("/proc/meminfo");
  for (std::string word; summary >> word;) {
    if (word == "MemAvailable:" && summary >> spare) spare *= 1024;
  }
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::int64_t limit = 0; std::ifstream(path) >> limit) spare = std::min(spare, limit);
  }
  return spare / 4 * 3;
}

// Prints each failure and skip under `label`, and keeps a tally over several runs. If
// UPSWEEP_NAME_CASES is set it also names each case before it runs, so that a hang has a name.
class console {
 public:
  report begin(const std::string& label, std::function<bool(const std::string&)> selected) {
    std::printf("%s\n", label.c_str());
    std::fflush(stdout);
    const auto select = [selected = std::move(selected)](const std::string& name) {
      if (selected && !selected(name)) return false;
      if (std::getenv("UPSWEEP_NAME_CASES") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
        std::printf("  running %s\n", name.c_str());
        std::fflush(stdout);
      }
      return true;
    };
    return report(select, [this](const case_result& result) { note(result); });
  }

  // The exit status: 77, which CTest reads as skipped, if nothing could run.
  [[nodiscard]] int finish() const {
    std::printf("%d passed, %d failed, %d skipped\n", passed_, failed_, skipped_);
    if (failed_ > 0 || passed_ + skipped_ == 0) return 1;
    return passed_ == 0 ? 77 : 0;
  }

 private:
  void note(const case_result& result) {
    if (result.what == outcome::passed) {
      ++passed_;
      return;
    }
    const bool failed = result.what == outcome::failed;
    ++(failed ? failed_ : skipped_);
    std::printf("  %s %s: %s\n", failed ? "FAILED" : "skipped", result.name.c_str(),
                result.reason.c_str());
    std::fflush(stdout);
  }

  int passed_ = 0;
  int failed_ = 0;
  int skipped_ = 0;
};

}  // namespace upsweep::conformance
