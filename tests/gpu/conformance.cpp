// The conformance suite on `gpu`: CUDA, HIP or the emulator.
//
// Usage: PROGRAM [PREFIX...]    With no prefix, all cases but the large and huge ones.

#include "conformance/runners.hpp"
#include "conformance/selection.hpp"

int main(int argc, char** argv) try {
  using namespace upsweep::conformance;
  if (gpu_name().empty()) {
    std::puts("skipped the gpu conformance suite: there is no GPU");
    return 77;
  }
  console screen;
  // It stops at a fault, which the failures of all later cases would bury.
  const auto chosen = selection({argv + 1, argv + argc});
  report results = screen.begin("gpu, " + gpu_name(), [&](const std::string& name) {
    if (chosen(name)) check_gpu_works();
    return chosen(name);
  });
  run_on_gpu(this_machine(), results);
  return screen.finish();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
