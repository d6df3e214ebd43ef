// Selects elements of any listed type by their width, or positions.

#include "cuda/device_job.hpp"
#include "upsweep/backend/gpu/select.hpp"

namespace upsweep::detail {
namespace {

template <class Bits>
void select_as(const job& call) {
  const auto launch = [&](const auto& in) {
    simt::launch_select<simt::shipped_tuning>(
        static_cast<platform::stream>(call.where.queue), in, typed<Bits>(call.out), count_of(call),
        any_width_marks(*call.segments), call.kind == job_kind::partition);
  };
  if constexpr (sizeof(Bits) >= 4) {
    if (call.in.place == memory_kind::none) return launch(counting{{}, 0, call.in.size, 1});
  }
  launch(typed<const Bits>(call.in));
}

}  // namespace

void launch_selection(const job& call) {
  with_type(call.out.type, [&]<class T>() { select_as<bits_of<T>>(call); });
}

}  // namespace upsweep::detail
