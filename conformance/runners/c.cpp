#include "conformance/runners.hpp"
#include "conformance/runners/c_calls.hpp"
#include "conformance/suite.hpp"

void upsweep::conformance::run_through_c(int backend, const environment& around, report& results) {
  run_suite(subject(c::place{static_cast<upsweep_backend>(backend)}, around), results);
}
