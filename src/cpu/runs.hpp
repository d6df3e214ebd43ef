// Reduces many segments of up to a run each, as the plain loop does.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// The first segment starts at `numbers`, which are accumulators. `start` is the job's carry, and
// `of_nothing` an empty segment's result, as a word.
using run_reducer = void (*)(const void* numbers, const std::int64_t* offsets,
                             std::int64_t segments, const void* start, std::uint64_t of_nothing,
                             void* results);

run_reducer run_reducer_for(const job& call);

}  // namespace upsweep::detail
