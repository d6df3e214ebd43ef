// The subcommands. Each throws on an error.
#pragma once

#include "cli/request.hpp"
#include "cli/verify.hpp"

namespace upsweep::cli {

void write_scan(const request& asked);

// For reduce, argmin and argmax.
void print_reduction(const request& asked);

// For select, partition and unique.
void write_selection(const request& asked);

// For run-lengths, and reduce by keys.
void print_runs(const request& asked);

void print_devices();

// With no back end named, all that are available. False if a case failed.
bool verify_backends(const std::optional<named_backend>& only, const case_choice& choice);

}  // namespace upsweep::cli
