#include <cstdio>
#include <upsweep/upsweep.hpp>
#include <vector>

int main() try {
  std::printf("%d.%d.%d\n", UPSWEEP_VERSION_MAJOR, UPSWEEP_VERSION_MINOR, UPSWEEP_VERSION_PATCH);
  const std::vector ones(1 << 20, 1);
  return upsweep::reduce(upsweep::cpu{}, ones) == std::ssize(ones) ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
