// Hands a job to a host's back end that is made of templates.
#pragma once

#include "engine/arguments.hpp"

namespace upsweep::detail {

// For scans, reductions and searches. `Backend` is as in core/backend.hpp.
template <class Backend, class Where, class In, class Out, class Arithmetic>
void run_typed(const Where& where, const job& call, const In& in, const Out& out,
               const Arithmetic& op, carry_for<Arithmetic>& before) {
  const segmentation* const cut = call.segments;
  if constexpr (!is_search<Arithmetic>) {
    if (call.is_scan()) {
      if (call.batch != nullptr)
        return Backend::scan_lines(where, in, out, *call.batch, call.scan(), op, before);
      if (cut == nullptr) return Backend::scan(where, in, out, call.scan(), op, before);
      return with_typed_segments(*cut, in.size, [&](const auto& marks) {
        Backend::scan_segments(where, in, out, marks, call.scan(), op, before);
      });
    }
  }
  if (call.batch != nullptr) return Backend::reduce_lines(where, in, out, *call.batch, op, before);
  if (cut != nullptr) {
    return Backend::reduce_segments(where, in, out,
                                    typed_segments<marked_by::offsets>(*cut, in.size), op, before);
  }
  out[0] = reduction_output_as<typename Out::value_type>(Backend::reduce(where, in, op, before));
}

}  // namespace upsweep::detail
