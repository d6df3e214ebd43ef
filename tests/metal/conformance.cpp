// The conformance suite on `metal`: a Mac's own device, or elsewhere the stand-in.
//
// Usage: conformance_metal buffers|host THINNING [PREFIX...]
// It takes one in THINNING of the shapes. With no prefix, all cases but the large and huge ones.

#include "conformance/runners.hpp"
#include "conformance/selection.hpp"
#include "upsweep/metal.hpp"

int main(int argc, char** argv) try {
  using namespace upsweep::conformance;
  require(argc >= 3, "usage: conformance_metal buffers|host THINNING [PREFIX...]");
  environment around = this_machine();
  around.thinning = std::stoi(argv[2]);
  console screen;
  report results =
      screen.begin("metal, " + upsweep::metal{}.description(), selection({argv + 3, argv + argc}));
  run_on_metal(std::string_view(argv[1]) == "buffers", around, results);
  return screen.finish();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
