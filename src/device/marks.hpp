// What segments and selections do alike with marks.
#pragma once

#include "device/stage.hpp"

namespace upsweep::detail::device {

// Each is the marks themselves if the device reads those. The host's go to it as flags, so that
// keys may be of any type, or as 64-bit offsets.
operand marks_for_walking(const segmentation& cut);
operand marks_as_offsets(const segmentation& cut);

// Uploads a portion of one of those, for the next launches.
void point_at_marks(launcher& kernels, stage& held, const operand& marks, marked_by kind,
                    bool is_mirrored, const portion& part);

// Of 64-bit integers in one of our buffers.
void scan_in_place(const queue& on, void* memory, std::int64_t count, int op);

}  // namespace upsweep::detail::device
