// What the command line asked of a subcommand that reads arrays.
#pragma once

#include <optional>
#include <string>

#include "cli/backends.hpp"
#include "cli/element_type.hpp"

namespace upsweep::cli {

struct request {
  upsweep_algorithm algorithm = UPSWEEP_INCLUSIVE_SCAN;
  std::string input;
  std::string output;
  std::optional<std::string> marks;  // the file of flags or keys
  std::optional<std::string> mask;   // the file that says which elements count
  upsweep_op op = UPSWEEP_PLUS;
  bool reverse = false;
  bool skips_missing = false;
  std::optional<int> axis;
  std::optional<std::string> init;
  std::optional<element_type> dtype;
  named_backend backend{UPSWEEP_CPU, "cpu"};
  int threads = 0;

  [[nodiscard]] bool scans() const {
    return algorithm == UPSWEEP_INCLUSIVE_SCAN || algorithm == UPSWEEP_EXCLUSIVE_SCAN ||
           algorithm == UPSWEEP_FILL_FORWARD;
  }
  [[nodiscard]] bool searches() const {
    return algorithm == UPSWEEP_ARGMIN || algorithm == UPSWEEP_ARGMAX;
  }
};

}  // namespace upsweep::cli
