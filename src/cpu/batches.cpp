// The schedules for many lines that use the kernels for one.

#include "cpu/bundle.hpp"
#include "cpu/schedules.hpp"
#include "upsweep/backend/cpu/shares.hpp"

namespace upsweep::detail {

void scan_each_line(const plan& how, const group_plan& groups) {
  with_carry(how.call, [&]<class Carry>(const Carry& start) {
    run_groups<group_work::scan>(groups, [&] { return number_line<Carry>(how, start); });
  });
}

void run_bundles(const plan& how, const group_plan& groups) {
  with_any_carry(how.call, [&]<class Carry>(const Carry& start) {
    if constexpr (!std::same_as<Carry, search_carry>) {
      if (how.call.is_scan())
        return run_groups<group_work::scan>(groups,
                                            [&] { return bundle<Carry>(how, groups, start); });
    }
    run_groups<group_work::reduce>(groups, [&] { return bundle<Carry>(how, groups, start); });
  });
}

void scan_lines_as_segments(const plan& how) {
  const std::int64_t length = how.call.in.size;
  std::uint64_t pattern = 0;
  for (std::int64_t bit = 0; bit < 64; bit += length) pattern |= std::uint64_t{1} << bit;
  const auto mark = [&](std::int64_t begin, std::int64_t count, std::uint32_t* words) {
    const std::int64_t step = start_bits::word_bits % length;
    std::int64_t into_line = begin % length;
    for (std::int64_t left = count; left > 0; left -= start_bits::word_bits) {
      *words++ = static_cast<std::uint32_t>(
          pattern >> into_line & ((std::uint64_t{1} << std::min(left, start_bits::word_bits)) - 1));
      into_line += step - (into_line + step >= length ? length : 0);
    }
  };
  const auto no_offsets = [](auto... /*arguments*/) {};
  const segmentation lines{marked_by::flags, {}, mark, no_offsets};
  job all = how.call;
  all.in.size = all.out.size = length * all.batch->count();
  all.batch = nullptr;
  all.segments = &lines;
  run(all);
}

}  // namespace upsweep::detail
