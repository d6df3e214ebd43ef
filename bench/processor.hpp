// Heads a run's figures, since they hold only for the machine that gave them.
#pragma once

#include <cstdio>
#include <fstream>
#include <string>
#include <thread>

#include "upsweep/backend/cpu/backend.hpp"

namespace bench {

inline void print_processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line) && !line.empty();) {
    for (const std::string field : {"cpu family\t: ", "model\t\t: ", "model name\t: "}) {
      if (line.starts_with(field))
        std::printf("%s %s, ", field.substr(0, field.find('\t')).c_str(), &line[field.size()]);
    }
  }
  std::printf("%s, %u cores; medians in G elements/s\n", std::string(upsweep::cpu_isa()).c_str(),
              std::thread::hardware_concurrency());
}

}  // namespace bench
