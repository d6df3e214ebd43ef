// The engine's steps for a job whose accumulator is wide (wide_numbers.hpp).
#pragma once

#include "engine/engine.hpp"

namespace upsweep::detail {

// Whether any of the types that the caller gave is wide.
bool has_wide_types(const job& call, const job_options& options);

// As `choose_arithmetic`, `start_carry` and `run_with_carry`.
void choose_wide_arithmetic(job& call, const job_options& options);
void start_wide_carry(const job& call, const job_options& options);
void run_wide(const job& call);

}  // namespace upsweep::detail
