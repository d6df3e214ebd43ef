#include "cuda/launcher.hpp"

void upsweep::detail::launch_real_kernels(const device_job& given) {
  launch_kernels_of<float, double>(given);
}
