#include "cpu/fresh_pages.hpp"

#include <sys/mman.h>

#include <span>

namespace upsweep::detail {

#ifdef __linux__
void map_fresh_output(const plan& how) {
  // MADV_POPULATE_WRITE, which older headers lack. Older kernels refuse it, and nothing is lost.
  constexpr int populate_for_writing = 23;
  const operand& line = how.call.out;
  if (!how.exceeds_cache || how.threads.is_alone() || !how.call.is_scan() || line.move != nullptr ||
      magnitude(line.stride) != 1)
    return;
  const std::span out(line.address(line.stride < 0 ? 1 - line.size : 0),
                      static_cast<std::size_t>(line.size * line.type.width));
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(out.data()) % tuning::huge_page_bytes;
  if (out.size() < head + tuning::huge_page_bytes) return;
  const auto pages = static_cast<std::int64_t>((out.size() - head) / tuning::huge_page_bytes);
  const auto page = [&](std::int64_t k) {
    return &out[head + static_cast<std::size_t>(k) * tuning::huge_page_bytes];
  };
  unsigned char is_resident = 0;
  if (mincore(page(pages / 2), 1, &is_resident) != 0 || (is_resident & 1) != 0) return;
  // Only the start of each, or a mapped file that is larger than memory would be written twice.
  for_each_tile(how.threads, pages,
                [&](int /*number*/, std::int64_t k) { madvise(page(k), 1, populate_for_writing); });
}
#else
void map_fresh_output(const plan& /*how*/) {}
#endif

}  // namespace upsweep::detail
