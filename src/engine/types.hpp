// Resolves a job's types, and refuses what in C++ would not compile.
#pragma once

#include "engine/engine.hpp"

namespace upsweep::detail {

// Sets the job's accumulator, and whether it is ordered.
void choose_arithmetic(job& call, const job_options& options);

// As an accumulator, in a word.
std::optional<std::uint64_t> checked_init(const job& call, const job_options& options);

}  // namespace upsweep::detail
