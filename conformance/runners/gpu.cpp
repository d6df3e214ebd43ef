// Compiled as CUDA, as HIP and for the emulator.

#include "conformance/runners.hpp"
#include "conformance/runners/gpu_full_size.hpp"
#include "conformance/runners/gpu_streams.hpp"
#include "conformance/suite.hpp"

std::string upsweep::conformance::gpu_name() { return device_name(); }

void upsweep::conformance::check_gpu_works() { platform::wait(nullptr); }

void upsweep::conformance::run_on_gpu(const environment& around, report& results) {
  stream_cases(results);
  const owned_stream stream;
  const subject<gpu> on = subject_on(stream, around);
  run_suite(on, results);
  full_size_cases(on, results).five_faults();
  full_size_cases(on, results).bits();
}
