// A user's plug-in, with the static library inside it.

#include <upsweep/upsweep.hpp>
#include <vector>

extern "C" float count_up() {
  std::vector<float> ones(1 << 23, 1);
  upsweep::inclusive_scan(upsweep::cpu{}, ones, ones);
  return ones.back();
}
