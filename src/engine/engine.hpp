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
  bool has_keys = false;
  bool skips_missing = false;
  std::int64_t position = 0;
  carry_space before{};
  indexed<std::uint64_t> extreme{-1, 0};  // of a search, so far
};

// What the engine turns into a job's lines, segments and carry.
struct job_options {
  const char* name;
  std::optional<along> lines;  // which segments may cut; else axes, or one result from all elements
  bool with_total;
  bool waits;
  const void* init;  // on the host, or null
  line_in_pieces* scanner;
  element_type init_type{};
  std::optional<marked_by> segments{};
  const operand* marks = nullptr;
  std::optional<std::uint32_t> axes{};  // a bit for each that a reduction removes
  bool swaps_input = false;             // its bytes are in the other order
  bool has_times = false;               // the input's and output's 64-bit integers are times
  bool skips_missing = false;
  const operand* mask = nullptr;
};

// Each operand is its array's first element, with a `shape` as `settle_axes` leaves it. With no
// accumulator, the rule chooses. Throws as the C++ calls do, and refuses what they do not compile.
void check_and_run(job& call, const job_options& options);

// The same for a search that also stores its extremes.
void check_and_search(job& call, const job_options& options, operand extremes);

// The same for compaction, whose job has a `count`. The options name the kind of marks. If they
// give none, the input is the marks, and with `counts` the elements are positions, or ones to be
// summed.
void check_and_compact(job& call, const job_options& options, bool counts);

// The same for the recurrence, whose terms are the job's input.
void check_and_recur(job& call, const job_options& options, const operand& gains);

// Their parts. The first sets the job's accumulator, and whether it is ordered.
void choose_arithmetic(job& call, const job_options& options);
std::optional<std::uint64_t> checked_init(const job& call, const job_options& options);
// These two go on to what gaps.hpp describes.
void choose_codings(job& call, const job_options& options);
std::optional<std::uint64_t> coded_init(const job& call, std::optional<std::uint64_t> init);
// All four, and then it starts a carry in the space that `call.before` points to.
void prepare_arithmetic(job& call, const job_options& options);
void check_host_offsets(const char* name, team threads, const operand& offsets, std::int64_t length,
                        bool totals);
// Of a job that makes offsets, and whose `before` is a carry.
void check_host_counts(const char* name, const job& call);
// Calls `use` with the marks of a line of `length` elements. In reverse they have been turned
// round.
void with_marks(marked_by kind, const operand& marks, bool reverse, std::int64_t length,
                callback<const segmentation&> use);
// The job's operands are first lines.
void run_segments(job& call, const job_options& options, const layout& in_array,
                  const layout& out_array);
// Runs a job on the next piece of the line, and waits. Updates all of `seen` but its position.
void continue_line(const char* name, const job& call, line_in_pieces& seen);

extern const driver serial_driver;
const driver& gpu_driver();  // a constant would also be compiled for the device

}  // namespace upsweep::detail
