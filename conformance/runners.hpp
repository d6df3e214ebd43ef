// The suite, compiled once for each back end, for the tests and for `upsweep verify`.
//
// Each runs the cases that `results` selects. The devices' bring their own memory, so of `around`
// they take only the limits.
#pragma once

#include "conformance/environment.hpp"
#include "conformance/report.hpp"
#include "upsweep/core/team.hpp"

namespace upsweep::conformance {

void run_on_serial(const environment& around, report& results);
// A `cpu` or an `openmp` converts to the team, and is no more than that.
void run_on_threads(detail::team threads, const environment& around, report& results);

// In a library of its own. Through `upsweep_run`, on an `upsweep_backend`, with arrays on the host.
void run_through_c(int backend, const environment& around, report& results);

// There if UPSWEEP_CONFORMS_ON_OPENCL is defined. On the best device, with arguments in buffers on
// a queue that is out of order, or else on the host.
void run_on_opencl(bool in_buffers, const environment& limits, report& results);

// There if UPSWEEP_CONFORMS_ON_METAL is defined. With arguments in private buffers, or on the host.
void run_on_metal(bool in_buffers, const environment& limits, report& results);

// There if UPSWEEP_CONFORMS_ON_GPU is defined. The name is empty if there is no GPU.
std::string gpu_name();
// Throws if a kernel's fault has left the device unusable, as it then is for the whole process.
void check_gpu_works();
void run_on_gpu(const environment& around, report& results);

}  // namespace upsweep::conformance
