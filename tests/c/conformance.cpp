// The conformance suite through `upsweep_run`, which Python, Julia and the command call.
//
// Usage: conformance_c BACKEND THINNING [PREFIX...]
// It takes one in THINNING of the shapes. With no prefix, all cases but the large and huge ones.

#include "cli/backends.hpp"
#include "conformance/runners.hpp"
#include "conformance/selection.hpp"

int main(int argc, char** argv) try {
  using namespace upsweep;
  const auto* backend =
      std::ranges::find(cli::backends, argc < 3 ? "" : argv[1], &cli::named_backend::name);
  conformance::require(backend != cli::backends.end(),
                       "usage: conformance_c BACKEND THINNING [PREFIX...]");
  const cli::backend_state state = cli::probe(*backend);
  if (!state.available) {
    std::printf("skipped the suite through C on %s: %s\n", argv[1], state.description.c_str());
    return 77;
  }
  conformance::environment around = conformance::this_machine();
  around.thinning = std::stoi(argv[2]);
  conformance::console screen;
  conformance::report results =
      screen.begin("C, " + std::string(backend->name) + ", " + state.description,
                   conformance::selection({argv + 3, argv + argc}));
  conformance::run_through_c(backend->id, around, results);
  return screen.finish();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
