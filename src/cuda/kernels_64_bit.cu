#include "cuda/launcher.hpp"

void upsweep::detail::launch_64_bit_kernels(const device_job& given) {
  launch_kernels_of<std::int64_t, std::uint64_t>(given);
}
