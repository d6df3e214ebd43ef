#include "cli/commands.hpp"

#include <sys/utsname.h>

#include <cstring>

#include "cli/output_file.hpp"
#include "cli/pipeline.hpp"
#include "cli/row_major_walk.hpp"
#include "conformance/runners.hpp"
#include "upsweep/backend/cpu/backend.hpp"

namespace upsweep::cli {
namespace {

#ifdef __clang__
constexpr const char* compiler = __VERSION__;
#else
constexpr const char* compiler = "GCC " __VERSION__;
#endif

std::string indented(const std::string& text, std::size_t spaces) {
  std::string lines;
  for (const char c : text) {
    lines += c;
    if (c == '\n') lines.append(spaces, ' ');
  }
  return lines;
}

// So that a report says what it is of.
std::string origin_of_report() {
  utsname system{};
  if (uname(&system) < 0) throw_system_error("the system", "cannot name");
  return std::string("Upsweep ") + upsweep_version() + ", built by " + compiler + ", on " +
         system.sysname + " " + system.release + " " + system.machine;
}

// The two are read side by side.
void check_mask(const input_file& mask, const input_file& in) {
  const auto refuse = [&](const std::string& cause) {
    throw std::runtime_error(mask.path() + ": " + cause);
  };
  if (mask.header().type.id != UPSWEEP_BOOL)
    refuse("it holds " + std::string(mask.header().type.name) + ", and a mask holds bool");
  if (mask.header().shape != in.header().shape) refuse("its shape is not that of " + in.path());
  if (mask.header().column_major != in.header().column_major)
    refuse("its order, C or Fortran, is not that of " + in.path());
}

// Null if the suite was not compiled for it.
suite_runner runner_for(upsweep_backend backend, [[maybe_unused]] bool in_buffers) {
  using namespace conformance;
  if (backend == UPSWEEP_SERIAL) return run_on_serial;
  if (backend == UPSWEEP_CPU) return std::bind_front(run_on_threads, cpu{});
#ifdef UPSWEEP_CONFORMS_ON_GPU
  if (backend == UPSWEEP_GPU) return run_on_gpu;
#endif
#ifdef UPSWEEP_CONFORMS_ON_OPENCL
  if (backend == UPSWEEP_OPENCL) return std::bind_front(run_on_opencl, in_buffers);
#endif
#ifdef UPSWEEP_CONFORMS_ON_METAL
  if (backend == UPSWEEP_METAL) return std::bind_front(run_on_metal, in_buffers);
#endif
  return nullptr;
}

}  // namespace

void write_scan(const request& asked) {
  input_file in(asked.input);
  const plan job = make_plan(asked, in.header());
  in.check_replaceable_by(asked.output);
  require_available(asked.backend);

  const std::string header = format_npy_header(job.result);
  const auto start = static_cast<std::int64_t>(header.size());
  const int width = job.result.type.width;
  pipeline work(asked, job, in, {.seekable = is_replaceable(asked.output)});
  output_file out(asked.output, start + job.result.elements() * width);
  out.write(0, header.data(), start);
  work.run([&](std::int64_t first, std::int64_t count, const std::byte* results) {
    out.write(start + first * width, results, count * width);
  });
  out.commit();
}

void print_reduction(const request& asked) {
  input_file in(asked.input);
  const plan job = make_plan(asked, in.header());
  std::optional<input_file> mask;
  if (asked.mask) check_mask(mask.emplace(*asked.mask), in);
  require_available(asked.backend);

  // Nothing is printed until all is known, so that a failure leaves no partial answer.
  const std::int64_t total = job.result.elements();
  const int width = job.result.type.width;
  pipeline work(asked, job, in, {.bytes_held = total * width}, mask ? &*mask : nullptr);
  std::vector<std::byte> all(static_cast<std::size_t>(total * width));
  work.run([&](std::int64_t first, std::int64_t count, const std::byte* results) {
    std::memcpy(all.data() + first * width, results, static_cast<std::size_t>(count * width));
  });

  for (std::int64_t i = 0; asked.searches() && i < total; ++i) {
    std::int64_t index = 0;
    std::memcpy(&index, all.data() + i * width, sizeof(index));
    if (index < 0) throw std::runtime_error(in.path() + ": a line has nothing but missing values");
  }
  row_major_walk walk(job.result.column_major ? job.result.shape : std::vector{total}, 0);
  for (std::int64_t i = 0; i < total; ++i) {
    print_line(format_number(all.data() + walk.next() * width, job.result.type));
  }
}

void print_devices() {
  constexpr std::size_t column = 8;
  for (const named_backend& backend : backends) {
    const backend_state state = probe(backend);
    std::string name(backend.name);
    name.resize(column, ' ');
    print_line(name + (state.available ? "" : "unavailable: ") +
               indented(state.description, column));
  }
}

bool verify_backends(const std::optional<named_backend>& only, const case_choice& choice) {
  if (only) require_available(*only);
  std::vector<verified_backend> subjects;
  for (const named_backend& backend : backends) {
    if (only && only->id != backend.id) continue;
    const backend_state state = probe(backend);
    const std::string name(backend.name);
    const std::string description = indented(state.description, 2);
    subjects.push_back(
        {name, state.available ? runner_for(backend.id, false) : nullptr, description});
    if (state.available && backend.takes_buffers()) {
      subjects.push_back({name + " in buffers", runner_for(backend.id, true), description});
    }
  }
  return verify(subjects, choice, stdout, origin_of_report() + "\n");
}

}  // namespace upsweep::cli
