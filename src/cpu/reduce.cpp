// The schedules that reduce or search a line at a time.

#include "cpu/schedules.hpp"
#include "upsweep/backend/cpu/shares.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::detail {
namespace {

template <class Reduce, class Combine>
struct reducing_line {
  Reduce reduce;
  Combine combine;
};

// Takes any line of a job's input.
template <class Carry>
class line_reducer {
 public:
  explicit line_reducer(const plan& how)
      : how_(how), kernels_(how.kernels<Carry>(true)), in_(how.reader(true)) {}

  void take(std::int64_t origin, std::int64_t count, team most_threads, Carry& before) {
    in_.rebase(origin, in_.stride());
    if constexpr (std::same_as<Carry, search_carry>) {
      if (count > 0) search(count, most_threads, before);
    } else {
      share(count, most_threads, before,
            [&](std::int64_t begin, std::int64_t length, Carry& total) {
              reduce_stretch(kernels_, in_, begin, length, total);
            });
    }
  }

 private:
  [[nodiscard]] std::int64_t tile_size() const {
    return Carry::ordered ? kernels_.tile_size : tuning::reduced_tile_bytes / in_.result_width();
  }

  template <class Reduce>
  void share(std::int64_t count, team most_threads, Carry& before, const Reduce& reduce) const {
    const team threads = threads_for(most_threads, count, in_.result_width());
    if (threads.is_alone()) return reduce(0, count, before);
    const auto line_for = [&](int /*number*/) {
      return reducing_line<const Reduce&, decltype(kernels_.combine)>{reduce, kernels_.combine};
    };
    reduce_tiles(threads, line_for, count, tile_size(), before);
  }

  // Takes the extreme of each tile at full speed, then looks for its index in the best tile.
  void search(std::int64_t count, team most_threads, search_carry& before) const {
    const std::int64_t tile = tile_size();
    search_carry all;
    share(count, most_threads, all,
          [&](std::int64_t begin, std::int64_t left, search_carry& total) {
            for (; left > 0; begin += tile, left -= tile) {
              word_carry extreme;
              reduce_stretch(how_.kernels<word_carry>(), in_, begin, std::min(tile, left), extreme);
              total.append({0, extreme.position(), *extreme.level(0)}, extreme.position(),
                           kernels_.combine);
            }
          });

    const search_state best = *all.level(0);
    const auto find = entry(how_.table.any_grouping->find, how_.accumulator.index);
    chunk_buffer spare;
    for (std::int64_t at = best.index; at < count; at += chunk_size) {
      const std::int64_t length = std::min(chunk_size, count - at);
      const std::int64_t found = find(in_.read(at, length, spare.bytes.data()), length, best.value);
      if (found < length)
        return before.append({at + found, count, best.value}, count, kernels_.combine);
    }
    refuse(how_.call.op == operator_index<maximum> ? "argmax" : "argmin",
           "in changed between two reads; a mapped function must be pure");
  }

  const plan& how_;
  const kernel_set<Carry>& kernels_;
  number_reader in_;
};

// Segments of up to a run go through one loop, since a call for each would cost more than they do.
template <class Carry>
void reduce_some_segments(const plan& how, std::int64_t first, std::int64_t last, team threads,
                          const Carry& start) {
  const std::int64_t stride = how.call.in.stride;
  const std::int64_t result_width = how.call.result_type().width;
  const run_reducer reduce_runs = run_reducer_for(how.call);
  line_reducer<Carry> lines(how);
  number_reader in = how.reader();
  const number_writer out = how.writer();
  std::array<std::int64_t, tuning::segments_at_once + 1> offset_space;
  std::array<std::uint64_t, tuning::segments_at_once> result_space;
  chunk_buffer spare;
  std::int64_t* const offsets = offset_space.data();
  auto* const results = reinterpret_cast<std::byte*>(result_space.data());
  std::uint64_t of_nothing = 0;
  how.kernels<Carry>().write_prefix(start, &of_nothing);
  const auto is_short = [&](std::int64_t k) { return offsets[k + 1] - offsets[k] <= radix; };

  for (; first < last; first += tuning::segments_at_once) {
    const std::int64_t count = std::min(tuning::segments_at_once, last - first);
    how.call.segments->read_offsets(first, count + 1, offsets);
    for (std::int64_t k = 0, end = 1; k < count; k = end++) {
      if (is_short(k)) {
        while (end < count && is_short(end) && offsets[end + 1] - offsets[k] <= chunk_size) ++end;
        const std::int64_t length = offsets[end] - offsets[k];
        reduce_runs(length > 0 ? in.read(offsets[k], length, spare.bytes.data()) : nullptr,
                    offsets + k, end - k, &start, of_nothing, results + k * result_width);
      } else {
        Carry total = start;
        lines.take(offsets[k] * stride, offsets[k + 1] - offsets[k], threads, total);
        how.kernels<Carry>().write_prefix(total, results + k * result_width);
      }
    }
    out.write(first, count, results);
  }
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

void reduce_segments(const plan& how) {
  const auto offset_at = [&](std::int64_t k, std::int64_t& offset) {
    how.call.segments->read_offsets(k, 1, &offset);
  };
  share_offsets(how.threads, how.call.out.size, offset_at,
                [&](std::int64_t first, std::int64_t last, team threads) {
                  with_any_carry(how.call, [&](const auto& start) {
                    reduce_some_segments(how, first, last, threads, start);
                  });
                });
}

}  // namespace upsweep::detail
