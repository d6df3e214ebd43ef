// The conformance suite's cases of one line on `distributed`, over `cpu` or the emulated GPU.
//
// Usage: mpirun -n RANKS PROGRAM LONGEST [PREFIX...]

#include "conformance/selection.hpp"
#include "conformance/suite.hpp"
#include "tests/mpi/spread.hpp"

#ifdef UPSWEEP_GPU_PLATFORM_HEADER
#include "conformance/runners/gpu_rig.hpp"
#endif

namespace {

using namespace upsweep;
using namespace upsweep::conformance;

// The ranks add the same to every type, and `local` has been through them all. So of the built-in
// cases, these take each operator and each width.
template <class Local>
void run_cases(const Local& local, const environment& around, report& results) {
  if constexpr (compiles_the_suite<Local>) {
    const subject on(spread<Local>{local}, around);
    pinned_cases(on, results);
    order_cases(on, results);
    built_in_cases_of<float, plus>(on, results);
    built_in_cases_of<double, multiplies>(on, results);
    built_in_cases_of<float, maximum>(on, results);
    built_in_cases_of<std::int64_t, plus>(on, results);
    built_in_cases_of<std::int8_t, minimum>(on, results);
    built_in_cases_of<std::uint16_t, bit_xor>(on, results);
    built_in_cases_of<std::uint32_t, bit_and>(on, results);
    built_in_cases_of<bool, bit_or>(on, results);
    mapped_cases(on, results);
    user_operator_cases(on, results);
    integer_fault_cases(on, results);
    operator_fault_cases(on, results);
    float_fault_cases(on, results);
    float_mode_cases(on, results);
    limit_cases(on, results);
    one_line_recurrence_cases(on, results);
    if constexpr (!detail::on_device<Local>) {
      accumulator_cases(on, results);
      bad_input_cases(on, results);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  if (argc < 2) throw std::invalid_argument("usage: PROGRAM LONGEST [PREFIX...]");
  const world me;
  environment around;
  around.max_length = std::stoll(argv[1]);

  // A rank that left a case early would be out of step with the rest, so a failure ends the run.
  console screen;
  const auto selected = selection({argv + 2, argv + argc});
  report shown = me.rank == 0 ? screen.begin(std::to_string(me.size) + " ranks", {}) : report();
  report results(selected, [&](const case_result& result) {
    if (result.what == outcome::failed)
      throw std::runtime_error("FAILED " + result.name + ": " + result.reason);
    shown.run(result.name, [&] {
      if (result.what == outcome::skipped) throw cannot_run(result.reason);
    });
  });
#ifdef UPSWEEP_GPU_PLATFORM_HEADER
  const owned_stream stream;
  const subject<gpu> device = subject_on(stream, around);
  run_cases(device.where, device, results);
#else
  run_cases(cpu{.threads = 2}, around, results);
#endif
  MPI_Finalize();
  return me.rank == 0 ? screen.finish() : 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  std::fflush(stdout);
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
