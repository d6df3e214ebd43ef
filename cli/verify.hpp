// Runs the conformance suite for a person: progress, a tally, and the smallest failure.
#pragma once

#include <cstdio>

#include "conformance/environment.hpp"
#include "conformance/report.hpp"

namespace upsweep::cli {

using suite_runner = std::function<void(const conformance::environment&, conformance::report&)>;

struct verified_backend {
  std::string label;
  suite_runner run;         // empty if it is unavailable
  std::string description;  // of its hardware, or of why it is unavailable
};

struct case_choice {
  std::string prefix;
  bool large = false;
};

// False if a case failed. It is an error if none could run. `heading` goes before any output.
bool verify(const std::vector<verified_backend>& subjects, const case_choice& choice,
            std::FILE* out, std::string heading = "");

}  // namespace upsweep::cli
