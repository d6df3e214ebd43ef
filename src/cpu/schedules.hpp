// The ways to run a job, among which plan.cpp chooses. Unless one says so, no line is empty.
#pragma once

#include "cpu/plan.hpp"

namespace upsweep::detail {

// One line, on the calling thread.
void scan_alone(const plan& how);
// Each thread scans a tile into scratch while it writes out the one before.
void scan_kept_tiles(const plan& how, bool backwards);
// Each thread totals a tile while it scans the one before, which it reads again from cache.
void scan_reread_tiles(const plan& how);
// It may be empty.
void reduce_line(const plan& how);

// Each line takes the path that it would take alone. Those of a reduction may be empty.
void scan_each_line(const plan& how, const group_plan& groups);
void reduce_each_line(const plan& how, const group_plan& groups);
// A lane for each line. A search's accumulator is as wide as a signed integer that holds any index.
void run_panels(const plan& how, const group_plan& groups);
// A few rows at a time are split into lines, in cache.
void run_bundles(const plan& how, const group_plan& groups);
// Lines of up to a run, with no gaps between them.
void scan_lines_as_segments(const plan& how);

void scan_segments(const plan& how);
// They may be empty.
void reduce_segments(const plan& how);

// For many segments of up to a run. The first starts at `numbers`, which are accumulators. `start`
// is the job's carry, and `of_nothing` an empty segment's result, as a word.
using run_reducer = void (*)(const void* numbers, const std::int64_t* offsets,
                             std::int64_t segments, const void* start, std::uint64_t of_nothing,
                             void* results);

run_reducer run_reducer_for(const job& call);

}  // namespace upsweep::detail
