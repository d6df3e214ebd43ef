// Usage: conformance_openmp [PREFIX...]
// With no prefix, all cases but the large and huge ones.

#include "conformance/runners.hpp"
#include "conformance/selection.hpp"
#include "upsweep/openmp.hpp"

int main(int argc, char** argv) try {
  using namespace upsweep::conformance;
  const upsweep::openmp where{.threads = omp_get_max_threads()};
  console screen;
  report results = screen.begin("openmp, threads: " + std::to_string(where.max_threads()),
                                selection({argv + 1, argv + argc}));
  run_on_threads(where, this_machine(), results);
  return screen.finish();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
