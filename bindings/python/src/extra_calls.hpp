// What NumPy asks for beyond one call of the C interface. The shortcut and `run` share these.
#pragma once

#include <cmath>

#include "arrays.hpp"
#include "errors.hpp"

namespace upsweep::python {

// For a scan along an axis on which `out` is one longer, and starts with the identity.
template <class Run>
upsweep_status run_after_identity(const upsweep_call& whole, const Run& run) {
  const std::int32_t axis = whole.axis;
  upsweep_call scan = whole;
  scan.out.shape = whole.in.shape;
  scan.out.offset = whole.out.strides[axis];
  if (const upsweep_status status = run(scan); status != UPSWEEP_OK) return status;

  // That is the reduction of nothing.
  axes none{};
  axes others{};
  std::size_t kept = 0;
  for (std::int32_t k = 0; k < whole.in.rank; ++k) {
    none.shape[static_cast<std::size_t>(k)] = k == axis ? 0 : whole.in.shape[k];
    if (k == axis) continue;
    others.shape[kept] = whole.out.shape[k];
    others.strides[kept++] = whole.out.strides[k];
  }
  upsweep_call first = whole;
  first.algorithm = UPSWEEP_REDUCE, first.scanner = nullptr;
  first.in.shape = none.shape.data();
  first.out.shape = others.shape.data(), first.out.strides = others.strides.data();
  --first.out.rank;
  return run(first);
}

// Whether the results of a search or an extreme show a line with nothing but missing values. It
// waits for a GPU.
inline bool has_gap(const upsweep_array& results, bool searches, bool on_gpu = false,
                    void* stream = nullptr) {
  const upsweep_type type = results.type;
  if (std::count(results.shape, results.shape + results.rank, 0) > 0) return false;
  if (results.rank == 0 && results.byte_swapped == 0 && !on_gpu) {
    if (searches && type == UPSWEEP_INT64) return *static_cast<std::int64_t*>(results.data) < 0;
    if (type == UPSWEEP_FLOAT32) return std::isnan(*static_cast<float*>(results.data));
    if (type == UPSWEEP_FLOAT64) return std::isnan(*static_cast<double*>(results.data));
  }
  any_number worst;
  std::int64_t index = 0;
  const auto reduce = [&](upsweep_call call, void* result, upsweep_type result_type) {
    call.lines = UPSWEEP_WHOLE, call.threads = 1;
    call.out.data = result, call.out.type = result_type;
    raise_unless_ok(upsweep_run(&call));
  };
  upsweep_call over_results = UPSWEEP_CALL_INIT;
  over_results.algorithm = UPSWEEP_REDUCE;
  over_results.in = results;
  if (on_gpu) over_results.backend = UPSWEEP_GPU, over_results.queue = stream;
  over_results.op = searches ? UPSWEEP_MINIMUM : UPSWEEP_MAXIMUM;  // where what is missing spreads
  reduce(over_results, searches ? static_cast<void*>(&index) : &worst,
         searches ? UPSWEEP_INT64 : type);
  if (!searches) {
    upsweep_call of_worst = UPSWEEP_CALL_INIT;
    of_worst.algorithm = UPSWEEP_ARGMAX, of_worst.skip_missing = 1;
    of_worst.in.data = &worst, of_worst.in.type = type;
    reduce(of_worst, &index, UPSWEEP_INT64);
  }
  return index < 0;
}

}  // namespace upsweep::python
