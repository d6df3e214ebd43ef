#include "conformance/runners.hpp"
#include "conformance/runners/metal_rig.hpp"
#include "conformance/runners/source_device.hpp"

void upsweep::conformance::run_on_metal(bool in_buffers, const environment& limits,
                                        report& results) {
  const metal_rig rig;
  environment around = limits;
  around.max_bytes /= in_buffers ? 2 : 1;  // a buffer is a copy
  run_on_source_device({{&detail::metal_driver, rig.where().queue},
                        [&](std::span<std::byte> memory) { return rig.upload(memory); },
                        std::bind_front(&metal_rig::download, &rig)},
                       in_buffers, around, results);
}
