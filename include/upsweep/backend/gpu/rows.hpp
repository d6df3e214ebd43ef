// Chooses the kernel for many lines. Rows that follow one another with no gap are segments of one
// line, which fill every tile and move in vectors whatever their length.
#pragma once

#include "upsweep/backend/gpu/any_integers.hpp"
#include "upsweep/backend/gpu/lines.hpp"
#include "upsweep/backend/gpu/segment_calls.hpp"

namespace upsweep::detail::simt {

template <writes What, class Pass>
void launch_rows_or_lines(platform::stream on, Pass pass, const line_batch& batch) {
  constexpr bool scans = What == writes::scans;
  const std::int64_t length = pass.in.size;
  // Reversed rows are taken from the last to the first.
  const std::int64_t direction = pass.in.stride < 0 ? -1 : 1;
  const batch_axis rows = batch.axes[0];
  const bool is_packed =
      batch.rank == 1 && length > 0 && length <= Pass::tuning::longest_packed_row &&
      magnitude(pass.in.stride) == 1 && rows.in_stride == length &&
      (!scans || continues(rows.out_stride * direction, length, pass.out.stride));
  if (!is_packed) return simt::launch_lines<What>(on, pass, batch);

  const std::int64_t first_row = direction < 0 ? rows.extent - 1 : 0;
  detail::rebase(pass.in, first_row * rows.in_stride, {rows.extent * length, direction});
  detail::rebase(pass.out, first_row * rows.out_stride,
                 scans ? dimension{pass.in.size, pass.out.stride}
                       : dimension{rows.extent, rows.out_stride * direction});
  using numbers = std::conditional_t<scans, no_setup, segment_numbers<any_integers>>;
  segment_call<Pass, numbers>(on, pass, static_cast<int>(length)).finish({});
}

}  // namespace upsweep::detail::simt
