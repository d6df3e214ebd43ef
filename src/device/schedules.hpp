// A job, as launches and transfers. A host's array that outgrows a buffer goes through in portions,
// twice: the totals of all its blocks stay on the device, and give each portion its carry.
#pragma once

#include "device/stage.hpp"

namespace upsweep::detail::device {

void run_lines(const queue& on, const job& call);
void run_segments(const queue& on, const job& call);

inline void run_on(const queue& on, const job& call) {
  call.segments != nullptr ? run_segments(on, call) : run_lines(on, call);
}

}  // namespace upsweep::detail::device
