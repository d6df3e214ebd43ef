// The schedules that reduce or search contiguous lines, or a line at a time.

#include "cpu/line_reducer.hpp"
#include "cpu/schedules.hpp"
#include "cpu/stretches.hpp"

namespace upsweep::detail {
namespace {

batch_kernels::list_kernel list_kernel_of(const plan& how) {
  const batch_kernels* const kernels = how.batch_kernels(true);
  if (kernels == nullptr) return nullptr;
  return how.call.is_search() ? kernels->search_listed : kernels->reduce_listed;
}

template <class Carry>
void reduce_some_segments(const plan& how, const segment_list& some, const Carry& start) {
  const std::int64_t result_width = how.call.result_type().width;
  const auto reduce_listed = list_kernel_of(how);
  const line_start from = reduce_listed != nullptr ? how.start() : line_start{};
  line_reducer<Carry> lines(how);
  const number_reader in = how.reader(true);
  const number_writer out = how.writer();
  const std::int64_t longest = how.is_real_sum_or_product() ? tuning::longest_listed_scan
                               : in.direct() ? tuning::longest_listed_bytes / in.result_width()
                                             : chunk_size;
  std::array<std::uint64_t, tuning::segments_at_once> result_space;
  auto* const results =
      out.direct() ? out.address(some.first) : reinterpret_cast<std::byte*>(result_space.data());
  for_each_listed(
      in, in.direct(), some, reduce_listed != nullptr ? longest : -1, how.exceeds_cache,
      [&](std::int64_t k, const line_list& list) {
        return reduce_listed(list, from, results + k * result_width);
      },
      [&](std::int64_t k, std::int64_t begin, std::int64_t length) {
        Carry total = start;
        lines.take(begin * in.stride(), length, some.threads, total);
        how.kernels<Carry>().write_prefix(total, results + k * result_width);
      });
  if (!out.direct()) out.write(some.first, some.count, results);
}

}  // namespace

void reduce_line(const plan& how) {
  with_any_carry(how.call, [&]<class Carry>(Carry& before) {
    line_reducer<Carry>(how).take(0, how.call.in.size, how.threads, before);
    if (how.call.out.size > 0) how.store(before, 0);
  });
}

void reduce_each_line(const plan& how, const group_plan& groups) {
  with_any_carry(how.call, [&]<class Carry>(const Carry& start) {
    const auto reduce = [&](std::int64_t first, std::int64_t last, team threads) {
      line_reducer<Carry> lines(how);
      output_queue queue = how.queue();
      for (std::int64_t line = first; line < last; ++line) {
        const line_offsets at = groups.batch.offsets_of(line);
        Carry total = start;
        lines.take(at.in, groups.length, threads, total);
        how.kernels<Carry>().write_prefix(total, queue.room(at.out, groups.across().out_stride));
        queue.commit(1);
      }
      queue.flush();
    };
    if (how.threads.is_alone() || groups.shares_each_group())
      return reduce(0, groups.groups(), how.threads);
    share_groups(groups, [&](int /*number*/, std::int64_t first, std::int64_t last) {
      reduce(first, last, {});
    });
  });
}

void reduce_listed_lines(const plan& how) {
  const line_batch& batch = *how.call.batch;
  const batch_axis across = batch.axes[batch.rank - 1];
  const std::int64_t length = how.call.in.size;
  const auto reduce_listed = list_kernel_of(how);
  const line_start from = how.start();
  const number_reader in = how.reader(true);
  const number_writer out = how.writer();
  const bool writes_directly = out.is_unconverted() && across.out_stride == 1;
  const auto reduce = [&](line_offsets first, std::int64_t count) {
    std::array<std::uint64_t, tuning::rows_listed_at_once> results;
    list_rows(in.place(first.in), across.in_stride, count, length, in.result_width(),
              how.exceeds_cache, [&](std::int64_t done, const line_list& lines) {
                const std::int64_t origin = first.out + done * across.out_stride;
                if (writes_directly) return (void)reduce_listed(lines, from, out.place(origin));
                reduce_listed(lines, from, results.data());
                out.write_rows({origin, 0, across.out_stride, 1, lines.count},
                               reinterpret_cast<const std::byte*>(results.data()), 0);
              });
  };
  for_each_stretch(batch, batch.rank - 1, how.threads, length * in.result_width(), reduce);
}

void reduce_segments(const plan& how, const segment_list& some) {
  with_any_carry(how.call, [&](const auto& start) { reduce_some_segments(how, some, start); });
}

}  // namespace upsweep::detail
