#include "cpu/marks.hpp"

namespace upsweep::detail {

std::int64_t mark_elements(const compaction_table& kernels, const segmentation& cut,
                           std::int64_t begin, std::int64_t count, std::uint64_t* words) {
  const operand& marks = cut.marks;
  const bool is_direct =
      marks.place == memory_kind::pointer && marks.stride == 1 && !cut.is_mirrored;
  const bool by_keys = cut.kind == marked_by::keys;
  // The first key has none before it.
  const std::int64_t through_flags = !is_direct              ? count
                                     : by_keys && begin == 0 ? std::min(count, word_bits)
                                                             : 0;
  std::int64_t marked = 0;
  alignas(cache_line) std::array<std::uint8_t, 2 * tuning::chunk_size> flags;
  for (std::int64_t i = 0; i < through_flags; i += std::ssize(flags)) {
    const std::int64_t length = std::min<std::int64_t>(std::ssize(flags), through_flags - i);
    cut.read_flags(begin + i, length, flags.data());
    marked +=
        kernels.mark_flags[number_index<std::uint8_t>](flags.data(), length, words + i / word_bits);
  }
  if (through_flags == count) return marked;
  return marked + entry(by_keys ? kernels.mark_keys : kernels.mark_flags, marks.type.index)(
                      marks.address(begin + through_flags), count - through_flags,
                      words + through_flags / word_bits);
}

}  // namespace upsweep::detail
