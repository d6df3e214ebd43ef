// One row of the benchmark: contestants that are checked, and then timed in turn with events.
#pragma once

#include "bench/gpu/data.hpp"
#include "bench/race.hpp"
#include "conformance/compare.hpp"

namespace bench {

using upsweep::conformance::type_name;

// Puts one call on the default stream, with its arrays starting so many elements in.
using call = std::function<void(std::int64_t start)>;

struct entrant {
  std::string name;
  call run;
};

struct row {
  std::string title;
  std::int64_t count;             // of elements
  std::vector<entrant> entrants;  // Upsweep first
  std::function<void(bool for_checking)> fill;
  std::function<bool()> is_right;
  std::int64_t bytes_moved = 0;  // if not 0, a copy that moves as many is timed too
  bool stays_in_cache = false;   // or else calls on short arrays take new memory each time
};

// A program's `main`. Its arguments, if any, are words of which a row's title must hold one.
int run_rows(int argc, char** argv, void (*rows)());

bool is_wanted(const std::string& title);

void print_times(const std::vector<contestant>& field, const std::vector<double>& seconds);

// Prints the medians and ratios, or what went wrong.
void run(const row& work);

}  // namespace bench
