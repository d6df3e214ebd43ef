#include "cuda/launcher.hpp"

void upsweep::detail::launch_32_bit_kernels(const device_job& given) {
  launch_kernels_of<std::int32_t, std::uint32_t>(given);
}
