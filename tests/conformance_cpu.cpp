// Usage: conformance_cpu ISA THREADS [PREFIX...]
//
// ISA is a name, "best" or "others"; THREADS is one digit for each thread count to try. With no
// prefix, all cases but the large and huge ones. Only 3 threads take every shape of many lines.

#include <oneapi/tbb/global_control.h>

#include "conformance/runners.hpp"
#include "conformance/selection.hpp"
#include "src/cpu/simd/dispatch.hpp"
#include "upsweep/backend/cpu/backend.hpp"

int main(int argc, char** argv) try {
  using namespace upsweep::conformance;
  if (argc < 3) {
    std::fputs("usage: conformance_cpu ISA THREADS [PREFIX...]\n", stderr);
    return 2;
  }
  // Without this, oneTBB would run no more threads than there are cores.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, 9);
  const std::string_view wanted = argv[1];
  std::vector<std::string_view> isas = upsweep::detail::available_isas();
  if (wanted == "best") {
    isas.resize(1);
  } else if (wanted == "others") {
    isas.erase(isas.begin());
    if (isas.empty()) return 77;
  } else {
    isas = {wanted};
  }

  console screen;
  for (const std::string_view isa : isas) {
    upsweep::detail::use_isa(isa);
    for (const char digit : std::string_view(argv[2])) {
      report results =
          screen.begin("cpu, " + std::string(upsweep::cpu_isa()) + ", threads: " + digit,
                       selection({argv + 3, argv + argc}));
      environment around = this_machine();
      around.thinning = digit == '3' ? 1 : 3;
      run_on_threads(upsweep::cpu{.threads = digit - '0'}, around, results);
    }
  }
  return screen.finish();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
