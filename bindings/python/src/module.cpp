// upsweep._native: the C interface, for the package's own use.
#include <optional>

#include "arrays.hpp"
#include "errors.hpp"
#include "selection.hpp"
#include "shortcut.hpp"
#include "unlocked.hpp"

namespace upsweep::python {
namespace {

// Returns the count, of a call that has one.
std::int64_t run(upsweep_algorithm algorithm, upsweep_op op, nb::handle source, nb::handle target,
                 upsweep_type accumulator, nb::handle initial, upsweep_lines lines,
                 std::int32_t axis, bool reverse, nb::handle marks, nb::handle keys_out,
                 nb::handle gains, upsweep_backend backend, std::int32_t threads,
                 std::uintptr_t stream) {
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.algorithm = algorithm;
  call.op = op;
  call.accumulator = accumulator;
  call.lines = lines;
  call.axis = axis;
  call.reverse = static_cast<std::int32_t>(reverse);
  call.backend = backend;
  call.threads = threads;
  call.queue = reinterpret_cast<void*>(stream);  // NOLINT(performance-no-int-to-ptr)

  const borrowed_array in(source, call.in);
  const borrowed_array out(target, call.out);
  std::optional<borrowed_array> segments;
  if (!marks.is_none()) segments.emplace(marks, call.marks);
  if (!initial.is_none()) {
    upsweep_array value{};
    const borrowed_array held_by_the_caller(initial, value);
    call.init = value.data;
    call.init_type = value.type;
  }
  upsweep_array keys{};
  std::optional<borrowed_array> borrowed_keys;
  if (!keys_out.is_none()) borrowed_keys.emplace(keys_out, keys), call.keys_out = &keys;
  upsweep_array gain_array{};
  std::optional<borrowed_array> borrowed_gains;
  if (!gains.is_none()) borrowed_gains.emplace(gains, gain_array), call.gains = &gain_array;
  if (algorithm >= UPSWEEP_SELECT && algorithm <= UPSWEEP_REDUCE_BY_KEY) return run_and_count(call);
  raise_unless_ok(run_unlocked(call));
  return 0;
}

void define_enumerations(const nb::module_& module) {
  nb::enum_<upsweep_type> types(module, "Type");
  types.value("none", UPSWEEP_NO_TYPE);
  for (const element& each : elements) types.value(each.name, each.type);
  nb::enum_<upsweep_algorithm>(module, "Algorithm")
      .value("inclusive_scan", UPSWEEP_INCLUSIVE_SCAN)
      .value("exclusive_scan", UPSWEEP_EXCLUSIVE_SCAN)
      .value("offsets", UPSWEEP_OFFSETS)
      .value("reduce", UPSWEEP_REDUCE)
      .value("argmin", UPSWEEP_ARGMIN)
      .value("argmax", UPSWEEP_ARGMAX)
      .value("select", UPSWEEP_SELECT)
      .value("select_indices", UPSWEEP_SELECT_INDICES)
      .value("run_lengths", UPSWEEP_RUN_LENGTHS)
      .value("reduce_by_key", UPSWEEP_REDUCE_BY_KEY)
      .value("recurrence", UPSWEEP_RECURRENCE);
  nb::enum_<upsweep_op>(module, "Op")
      .value("plus", UPSWEEP_PLUS)
      .value("multiplies", UPSWEEP_MULTIPLIES)
      .value("minimum", UPSWEEP_MINIMUM)
      .value("maximum", UPSWEEP_MAXIMUM);
  nb::enum_<upsweep_lines>(module, "Lines")
      .value("along_last", UPSWEEP_ALONG_LAST)
      .value("along_axis", UPSWEEP_ALONG_AXIS)
      .value("along_axes", UPSWEEP_ALONG_AXES)
      .value("whole", UPSWEEP_WHOLE)
      .value("by_offsets", UPSWEEP_BY_OFFSETS)
      .value("by_flags", UPSWEEP_BY_FLAGS)
      .value("by_keys", UPSWEEP_BY_KEYS);
  nb::enum_<upsweep_backend>(module, "Backend")
      .value("cpu", UPSWEEP_CPU)
      .value("serial", UPSWEEP_SERIAL)
      .value("gpu", UPSWEEP_GPU)
      .value("opencl", UPSWEEP_OPENCL)
      .value("metal", UPSWEEP_METAL);
}

void define(nb::module_& module) {
  using namespace nb::literals;
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  // The shortcuts keep the package alive to the end, on purpose.
  nb::set_leak_warnings(false);
  define_enumerations(module);
  module.attr("VERSION") = upsweep_version();
  module.attr("MAX_RANK") = UPSWEEP_MAX_RANK;
  module.attr("HAS_CUDA") = UPSWEEP_PYTHON_HAS_CUDA != 0;
  module.def("run", &run, "algorithm"_a, "op"_a, "source"_a, "target"_a, "accumulator"_a,
             "initial"_a.none(), "lines"_a, "axis"_a, "reverse"_a, "marks"_a.none(),
             "keys_out"_a.none(), "gains"_a.none(), "backend"_a, "threads"_a, "stream"_a);
  module.def("select_plainly", &select_plainly, "condition"_a.none(), "source"_a.none(),
             "threads"_a.none());
  module.def("shortcut", &shortcut);
}

}  // namespace
}  // namespace upsweep::python

NB_MODULE(_native, module) { upsweep::python::define(module); }
