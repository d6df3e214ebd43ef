// Scans segments of numbers: long ones as lines, and stretches of short ones in one go.

#include "cpu/line.hpp"
#include "cpu/schedules.hpp"
#include "upsweep/backend/cpu/shares.hpp"

namespace upsweep::detail {
namespace {

// Out of line, so that its line is off the stack while threads share a longer segment.
template <class Carry>
[[gnu::noinline]] void scan_segment_alone(const plan& how, std::int64_t begin, std::int64_t end,
                                          const Carry& start) {
  Carry before = start;
  number_line<Carry> line(how, start);
  line.scan(begin, end - begin, before);
  line.flush();
}

template <class Carry>
void scan_segments_from(const plan& how, start_marker mark, const Carry& start) {
  // In the order, the kernel for short segments can only take a run.
  const std::int64_t longest_short =
      how.is_real_sum_or_product() ? radix : tuning::longest_short_segment / (how.width() / 8 + 1);
  const batch_kernels* kernels = how.batch_kernels();
  segment_cursor blank{};
  if (kernels != nullptr) blank.from = how.start();
  const number_reader narrow = how.reader(true);
  const bool widens = how.widening != nullptr && narrow.direct() && !how.exceeds_cache;

  const auto whole = [&](const start_bits& bits, std::int64_t at, std::int64_t end) {
    number_line<Carry> line(how, start, false);
    const std::int64_t step = std::max(line.step(), short_segment_step);
    while (at < end) {
      const std::int64_t long_start =
          kernels != nullptr ? bits.first_long(at, end, longest_short) : at;
      segment_cursor cursor = blank;
      cursor.starts = bits.words;
      cursor.bit = at - bits.origin;
      for (; at < long_start; at += step) {
        const std::int64_t count = std::min(step, long_start - at);
        cursor.may_read_on = line.in.direct() && at + step <= end;
        line.pass(at, count, [&](const std::byte* from, std::byte* to) {
          kernels->scan_short_segments(from, to, count, cursor);
        });
      }
      if (long_start == end) break;
      at = bits.first_from(long_start + 1);
      Carry before = start;
      if (widens && line.out.direct()) {
        scan_directly(how.kernels<Carry>(true), narrow.address(long_start), narrow.address(at - 1),
                      line.out.address(long_start), at - long_start,
                      line.exclusive ? line.width : 0, before);
      } else {
        line.scan(long_start, at - long_start, before);
      }
    }
    line.flush();
  };
  const auto one = [&](std::int64_t begin, std::int64_t end, team threads) {
    if (threads.is_alone()) return scan_segment_alone(how, begin, end, start);
    Carry before = start;
    job segment = how.call;
    segment.where.threads = threads;
    segment.in = segment.in.window(begin * segment.in.stride, end - begin);
    segment.out = segment.out.window(begin * segment.out.stride, end - begin);
    segment.segments = nullptr;
    segment.before = &before;
    run(segment);
  };
  share_segments(how.threads, how.call.in.size, mark, whole, one);
}

}  // namespace

void scan_segments(const plan& how) {
  with_carry(how.call, [&](const auto& start) {
    scan_segments_from(how, how.call.segments->mark_starts, start);
  });
}

}  // namespace upsweep::detail
