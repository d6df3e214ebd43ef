// The conformance suite on `opencl`, on the best device.
//
// Usage: conformance_opencl [OPTION...] [PREFIX...]
//   --host          pass host arrays, in place of buffers on a queue that is out of order
//   --gpu-kernels   take the kernels for GPUs, whatever the device
//   --least-able    take the device to have no double and to flush subnormals
//   --limit=BYTES   move host arrays in pieces no larger than this
//   --longest=N     skip or shorten what has more elements
//   --thin=N        take one in N of the shapes and segments
// With no prefix, all cases but the large and huge ones.

#include "conformance/runners.hpp"
#include "conformance/selection.hpp"
#include "src/device/opencl/limits.hpp"
#include "upsweep/opencl.hpp"

int main(int argc, char** argv) try {
  using namespace upsweep::conformance;
  namespace cl = upsweep::detail::cl;
  environment around = this_machine();
  bool in_buffers = true;
  cl::forced_limits limits;
  std::vector<std::string> prefixes;
  for (const std::string word : std::span(argv + 1, argv + argc)) {
    const auto number = [&] { return std::stoll(word.substr(word.find('=') + 1)); };
    if (word == "--host") {
      in_buffers = false;
    } else if (word == "--gpu-kernels") {
      limits.is_processor = false;
    } else if (word == "--least-able") {
      limits.no_double = limits.no_subnormals = true;
    } else if (word.starts_with("--limit=")) {
      limits.buffer_bytes = number();
    } else if (word.starts_with("--longest=")) {
      around.max_length = number();
    } else if (word.starts_with("--thin=")) {
      around.thinning = static_cast<int>(number());
    } else {
      prefixes.push_back(word);
    }
  }
  cl::force_limits(limits);

  console screen;
  report results = screen.begin("opencl, " + upsweep::opencl{}.description(), selection(prefixes));
  run_on_opencl(in_buffers, around, results);
  for (const std::string& prefix : prefixes) {
    require(
        std::ranges::any_of(results.results(),
                            [&](const case_result& each) { return each.name.starts_with(prefix); }),
        "no case starts with " + prefix);
  }
  return screen.finish();
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}
