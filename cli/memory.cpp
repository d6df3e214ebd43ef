#include "cli/memory.hpp"

#include "conformance/console.hpp"
#include "src/cpu/control_groups.hpp"

namespace upsweep::cli {

std::int64_t control_group_limit(const std::string& root) {
  return detail::least_limit(root, "memory", [](const std::string& group, bool is_version_2) {
    std::int64_t limit = 0;
    const char* file = is_version_2 ? "/memory.max" : "/memory.limit_in_bytes";
    return std::ifstream(group + file) >> limit ? limit : INT64_MAX;
  });
}

std::int64_t spare_bytes() {
  return std::min(conformance::spare_host_bytes(), control_group_limit() / 4 * 3);
}

}  // namespace upsweep::cli
