// Runs a job whose types were never known to a compiler.
#pragma once

#include "engine/carries.hpp"

namespace upsweep::detail {

// One long line that arrives in pieces.
struct line_in_pieces {
  bool has_begun = false;
  bool searches = false;
  int op = 0;
  element_type accumulator{};
  std::int64_t position = 0;
  carry_space before{};
  indexed<std::uint64_t> extreme{};  // of a search, so far
};

// What the engine turns into a job's lines, segments and carry.
struct job_options {
  const char* name;
  std::optional<along> lines;  // else segments, or one result from all elements
  bool with_total;
  bool waits;
  const void* init;  // on the host, or null
  line_in_pieces* scanner;
  element_type init_type{};
  std::optional<marked_by> segments{};
  const operand* marks = nullptr;
};

// Each operand is its array's first element, with a `shape` as `settle_axes` leaves it. With no
// accumulator, the rule chooses. Throws as the C++ calls do, and refuses what they do not compile.
void check_and_run(job& call, const job_options& options);

extern const driver serial_driver;
const driver& gpu_driver();  // a constant would also be compiled for the device

}  // namespace upsweep::detail
