// How much memory the process can use before the system kills it.
#pragma once

#include <cstdint>
#include <string>

namespace upsweep::cli {

// The least limit on this process's control group and those above it, which is how containers,
// systemd and Slurm ration memory. `root` is put before /proc and /sys.
std::int64_t control_group_limit(const std::string& root = "");

// With a margin for the rest of the process and for other programs.
std::int64_t spare_bytes();

// Refuses `work` on a file if it needs more than is spare. Allocation alone would succeed, and the
// process be killed when it touched the pages.
void require_memory(const std::string& path, const char* work, std::int64_t bytes);

}  // namespace upsweep::cli
