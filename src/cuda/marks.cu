// Finds the heads of segments, for marks of any listed type.

#include "cuda/device_job.hpp"

namespace upsweep::detail {

void mark_heads(platform::stream on, const segmentation& cut, std::int64_t length,
                const simt::head_table& heads) {
  if (cut.kind == marked_by::offsets) return simt::mark_heads(on, offsets_in(cut), length, heads);
  simt::mark_elements(on, any_width_marks(cut), length, heads);
}

}  // namespace upsweep::detail
