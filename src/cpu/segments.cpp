// Scans segments, and rows that are like them: long ones as lines, and many short ones in one loop.

#include "cpu/line.hpp"
#include "cpu/lists.hpp"
#include "cpu/schedules.hpp"
#include "cpu/stretches.hpp"

namespace upsweep::detail {
namespace {

// Out of line, so that its buffers are off the stack while threads share a longer segment.
template <class Carry>
[[gnu::noinline]] void scan_some_segments(const plan& how, const segment_list& some,
                                          const Carry& start) {
  const batch_kernels* const kernels = how.batch_kernels(true);
  const line_start from = kernels != nullptr ? how.start() : line_start{};
  number_line<Carry> line(how, start);
  const bool is_direct = line.in.direct() && line.out.direct() && !how.is_in_place();
  const auto scan_short = [&](std::int64_t k, const line_list& list) {
    const std::int64_t begin = list.begins[0];
    if (line.out.direct()) return kernels->scan_listed(list, from, line.out.address(begin));
    std::int64_t taken = 0;
    with_chunk([&](std::byte* results) {
      taken = kernels->scan_listed(list, from, results);
      line.out.write(begin, some.offsets[k + taken] - begin, results);
    });
    return taken;
  };
  const auto scan_long = [&](std::int64_t /*k*/, std::int64_t begin, std::int64_t length) {
    Carry before = start;
    line.scan(begin, length, before);
  };
  for_each_listed(line.in, is_direct, some, kernels != nullptr ? tuning::longest_listed_scan : -1,
                  how.exceeds_cache, scan_short, scan_long);
  line.flush();
}

template <class Carry>
void share_one_segment(const plan& how, const segment_list& one, Carry before) {
  const std::int64_t begin = one.offsets[0];
  job segment = how.call;
  segment.where.threads = one.threads;
  segment.in = segment.in.window(begin * segment.in.stride, one.offsets[1] - begin);
  segment.out = segment.out.window(begin * segment.out.stride, segment.in.size);
  segment.segments = nullptr;
  segment.before = &before;
  run(segment);
}

}  // namespace

void scan_segments(const plan& how) {
  const auto scan = [&](const segment_list& some) {
    with_carry(how.call, [&](const auto& start) {
      some.threads.is_alone() ? scan_some_segments(how, some, start)
                              : share_one_segment(how, some, start);
    });
  };
  share_segments(how.threads, *how.call.segments, scan);
}

void scan_listed_lines(const plan& how) {
  const line_batch& batch = *how.call.batch;
  const std::int64_t length = how.call.in.size;
  const auto scan_listed = how.batch_kernels(true)->scan_listed;
  const line_start from = how.start();
  const number_reader in = how.reader(true);
  const number_writer out = how.writer();
  const auto scan = [&](line_offsets first, std::int64_t count) {
    list_rows(in.place(first.in), length, count, length, in.result_width(), how.exceeds_cache,
              [&](std::int64_t done, const line_list& lines) {
                scan_listed(lines, from, out.place(first.out + done * length));
              });
  };
  for_each_stretch(batch, batch.rank - 1, how.threads, length * how.width(), scan);
}

}  // namespace upsweep::detail
