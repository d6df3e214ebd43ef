// upsweep._native: the C interface, for the package's own use.
#include <memory>
#include <optional>

#include "arrays.hpp"
#include "errors.hpp"
#include "selection.hpp"
#include "shortcut.hpp"
#include "unlocked.hpp"

namespace upsweep::python {
namespace {

// For the members of a call that point at an array or are null.
class optional_array {
 public:
  optional_array(nb::handle given, const upsweep_array*& member) {
    if (!given.is_none()) held_.emplace(given, described_), member = &described_;
  }

 private:
  upsweep_array described_{};
  std::optional<borrowed_array> held_;
};

struct scanner {
  std::unique_ptr<upsweep_scanner, void (*)(upsweep_scanner*)> held{upsweep_scanner_create(),
                                                                    upsweep_scanner_destroy};

  scanner() {
    if (!held) throw std::bad_alloc();
  }
};

// Returns the count, of a call that has one.
std::int64_t run(upsweep_algorithm algorithm, upsweep_op op, nb::handle source, nb::handle target,
                 upsweep_type accumulator, nb::handle initial, upsweep_lines lines,
                 std::int32_t axis, bool reverse, nb::handle marks, nb::handle keys_out,
                 nb::handle gains, upsweep_backend backend, std::int32_t threads,
                 std::uintptr_t stream, nb::handle mask, const scanner* continued,
                 bool skips_missing, bool includes_initial) {
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.algorithm = algorithm;
  call.op = op;
  call.accumulator = accumulator;
  call.lines = lines;
  call.axis = axis;
  call.reverse = static_cast<std::int32_t>(reverse);
  call.backend = backend;
  call.threads = threads;
  call.scanner = continued != nullptr ? continued->held.get() : nullptr;
  call.skip_missing = skips_missing ? 1 : 0;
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
  const optional_array keys(keys_out, call.keys_out);
  const optional_array gain_array(gains, call.gains);
  const optional_array mask_array(mask, call.mask);
  if (algorithm >= UPSWEEP_SELECT && algorithm <= UPSWEEP_REDUCE_BY_KEY) return run_and_count(call);
  raise_unless_ok(includes_initial ? run_after_identity(call, run_unlocked) : run_unlocked(call));
  return 0;
}

bool results_have_gap(nb::handle results, bool are_indices, upsweep_backend backend,
                      std::uintptr_t stream) {
  upsweep_array described{};
  const borrowed_array held(results, described);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return has_gap(described, are_indices, backend == UPSWEEP_GPU, reinterpret_cast<void*>(stream));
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
      .value("recurrence", UPSWEEP_RECURRENCE)
      .value("fill_forward", UPSWEEP_FILL_FORWARD);
  nb::enum_<without_axis>(module, "WithoutAxis")
      .value("flattens", without_axis::flattens)
      .value("takes_first", without_axis::takes_first)
      .value("refuses", without_axis::refuses);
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
  nb::class_<scanner>(module, "Scanner").def(nb::init<>());
  module.def("run", &run, "algorithm"_a, "op"_a, "source"_a, "target"_a, "accumulator"_a,
             "initial"_a.none(), "lines"_a, "axis"_a, "reverse"_a, "marks"_a = nb::none(),
             "keys_out"_a = nb::none(), "gains"_a = nb::none(), "backend"_a = UPSWEEP_CPU,
             "threads"_a = 0, "stream"_a = 0, "mask"_a = nb::none(), "scanner"_a = nb::none(),
             "skips_missing"_a = false, "includes_initial"_a = false);
  module.def("select_plainly", &select_plainly, "condition"_a.none(), "source"_a.none(),
             "threads"_a.none());
  module.def("has_gap", &results_have_gap);
  module.def("shortcut", &shortcut);
}

}  // namespace
}  // namespace upsweep::python

NB_MODULE(_native, module) { upsweep::python::define(module); }
