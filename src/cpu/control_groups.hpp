// The limits that a container or a cluster's scheduler has set, through Linux's control groups.
#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>

namespace upsweep::detail {

// The least that limit_in(directory, is_version_2) gives for the process's group and those above.
template <class LimitIn>
std::int64_t least_limit(const std::string& root, const std::string& controller,
                         const LimitIn& limit_in) {
  std::int64_t least = INT64_MAX;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // "0::PATH" in version 2, and "N:CONTROLLER,CONTROLLER:PATH" in version 1
    const std::size_t path = line.find(":/");
    if (path == std::string::npos) continue;
    const bool is_version_2 = line.starts_with("0::");
    std::string controllers = line.substr(0, path + 1);
    std::ranges::replace(controllers, ',', ':');
    if (!is_version_2 && controllers.find(':' + controller + ':') == std::string::npos) continue;
    const std::string mount = root + "/sys/fs/cgroup" + (is_version_2 ? "" : '/' + controller);
    for (std::string group = mount + line.substr(path + 1); group.size() >= mount.size();
         group.erase(group.rfind('/'))) {
      least = std::min(least, limit_in(group, is_version_2));
    }
  }
  return least;
}

// Rounded up.
inline std::int64_t quota_of_cores(const std::string& root = "") {
  return least_limit(root, "cpu", [](const std::string& group, bool is_version_2) -> std::int64_t {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (is_version_2) {
      std::ifstream(group + "/cpu.max") >> quota >> period;
    } else {
      std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
      std::ifstream(group + "/cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT64_MAX;
  });
}

}  // namespace upsweep::detail
