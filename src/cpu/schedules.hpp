// The ways to run a job, among which plan.cpp chooses. Unless one says so, no line is empty.
#pragma once

#include "cpu/plan.hpp"
#include "upsweep/backend/cpu/shares.hpp"

namespace upsweep::detail {

// One line, on the calling thread.
void scan_alone(const plan& how);
// One thread scans from the front, and another overtakes it by totalling. Not in place.
void scan_split_once(const plan& how);
// Each thread scans a tile into scratch while it writes out the one before.
void scan_kept_tiles(const plan& how, bool backwards);
// Each thread totals a tile while it scans the one before, which it reads again from cache.
void scan_reread_tiles(const plan& how);
// For `latest_present`, whose totals take a glance: each thread scans long stretches of its own.
void fill_stretches(const plan& how);
// It may be empty.
void reduce_line(const plan& how);

// Each line takes the path that it would take alone. Those of a reduction may be empty.
void scan_each_line(const plan& how, const group_plan& groups);
void reduce_each_line(const plan& how, const group_plan& groups);
// Contiguous lines that fill a vector, under an operator whose grouping is free.
void reduce_listed_lines(const plan& how);
// Short lines with no gaps between them, from one array to another.
void scan_listed_lines(const plan& how);
// A lane for each line. A search's accumulator is as wide as a signed integer that holds any index.
void run_panels(const plan& how, const group_plan& groups);
// The same, each in one call from array to array. Returns false if they cannot go that way.
bool run_whole_panels(const plan& how, int axis);
// For columns that lie side by side in the accumulator's type, less than a chunk of them at a time.
void search_by_blocks(const plan& how, const group_plan& groups);
// The same, for the extremes that skip NaN. Each group fills a vector.
void skip_down_columns(const plan& how, const group_plan& groups);
// For `latest_present`, whose carry is the row of output above.
void fill_panels(const plan& how, const group_plan& groups);
// Accumulators have 4 bytes or more, and each lane takes a neighbour along `axis`.
void run_short_lines(const plan& how, int axis);
// A few rows at a time are split into lines, in cache.
void run_bundles(const plan& how, const group_plan& groups);

void scan_segments(const plan& how);
// They may be empty.
void reduce_segments(const plan& how, const segment_list& some);

// For the recurrence. One line may be scanned or reduced. A panel has at most a chunk of lines.
void recur_line(const plan& how);
void recur_each_line(const plan& how, const group_plan& groups);
void recur_panels(const plan& how, const group_plan& groups);
void recur_segments(const plan& how);

// In these, the input may be empty.
void reduce_runs(const plan& how);
void select(const plan& how);

}  // namespace upsweep::detail
