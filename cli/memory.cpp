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

void require_memory(const std::string& path, const char* work, std::int64_t bytes) {
  if (bytes <= 128 << 20) return;  // streaming is never refused
  const std::int64_t spare = spare_bytes();
  if (bytes <= spare) return;
  const auto mebibytes = [](std::int64_t count) { return std::to_string(count >> 20) + " MiB"; };
  throw std::runtime_error(path + ": " + work + " needs " + mebibytes(bytes) + " of memory, and " +
                           mebibytes(spare) + " are spare");
}

}  // namespace upsweep::cli
