// The schedules that take a recurrence a line at a time.

#include "cpu/schedules.hpp"
#include "cpu/step_readers.hpp"

namespace upsweep::detail {
namespace {

// A `Line` (tiles.hpp).
template <class T>
class step_line {
 public:
  using carry_type = step_carry<T>;

  compose_steps combine;

  step_line(const plan& how, const operand& gains)
      : how_(how),
        kernels_(how.table.recurrence->of<T>()),
        in_(how, gains),
        stride_(in_.strides_along({how.call.in.size, how.call.in.stride})),
        out_(how.writer()),
        queue_(out_, how.width(), how.streams()) {
    in_.rebase(0, stride_);
  }

  void rebase(line_offsets first) {
    in_.rebase(first.in, stride_);
    out_.rebase(first.out, out_.stride());
  }

  void flush() { queue_.flush(); }

  void reduce(std::int64_t begin, std::int64_t count, carry_type& before) {
    take(begin, count, false, before);
  }
  void scan(std::int64_t begin, std::int64_t count, carry_type& before) {
    take(begin, count, true, before);
  }

  void scan_afresh(std::int64_t begin, std::int64_t count) {
    const affine<T>* const init = init_of<T>(how_.call);
    carry_type before = init != nullptr ? carry_type(*init) : carry_type();
    scan(begin, count, before);
  }

  // In both, the thread will probably read the chunk at `later` soon.
  affine<T> fold_block(std::int64_t begin, std::int64_t later, folded_block<T>& block) {
    affine<T> total{};
    read(begin, chunk_size, [&](step_pointers<T> at) {
      total = kernels_.fold_block(at, lead(in_.gains, later), block);
    });
    return total;
  }

  void write_block(std::int64_t begin, std::int64_t later, const folded_block<T>& block,
                   const carry_type& before) {
    write(begin, chunk_size,
          [&](T* out) { kernels_.write_block(block, before, lead(in_.terms, later), out); });
  }

  // Neighbours that are short go through together.
  void scan_segments(const segment_list& some) {
    const std::int64_t* const offsets = some.offsets;
    for (std::int64_t k = 0, end = 0; k < some.count; k = end) {
      while (end < some.count && offsets[end + 1] - offsets[end] <= radix &&
             offsets[end + 1] - offsets[k] <= chunk_size)
        ++end;
      if (end == k) {
        scan_afresh(offsets[k], offsets[k + 1] - offsets[k]);
        ++end;
      } else if (offsets[end] > offsets[k]) {
        pass(offsets[k], offsets[end] - offsets[k], [&](step_pointers<T> at) {
          kernels_.scan_segments(at, offsets + k, end - k, init_of<T>(how_.call));
        });
      }
    }
  }

 private:
  void take(std::int64_t begin, std::int64_t count, bool writes, carry_type& before) {
    for_each_chunk(begin, count, chunk_size, before, [&](std::int64_t first, std::int64_t length) {
      const std::int64_t later = first + tuning::step_lead;
      const auto kernel = [&](step_pointers<T> at) {
        kernels_.take_line(at, length, {lead(in_.gains, later), lead(in_.terms, later)}, before);
      };
      writes ? pass(first, length, kernel) : read(first, length, kernel);
    });
  }

  // The lowest address of the chunk from `first` on, if that is contiguous.
  [[nodiscard]] std::uintptr_t lead(const number_reader& from, std::int64_t first) const {
    if (!how_.exceeds_cache || !from.is_unconverted() || magnitude(from.stride()) != 1) return 0;
    return reinterpret_cast<std::uintptr_t>(from.address(0)) +
           static_cast<std::uintptr_t>(from.stride() > 0 ? first : -first - chunk_size) * sizeof(T);
  }

  // These three give a kernel at most a chunk.
  void read(std::int64_t begin, std::int64_t count, const auto& kernel) {
    chunk_buffer spare_gains;
    chunk_buffer spare_terms;
    const auto from = [&](const number_reader& array, chunk_buffer& spare) {
      return reinterpret_cast<const T*>(array.read(begin, count, spare.bytes.data()));
    };
    kernel(step_pointers<T>{
        stride_.gain == 0 ? in_.repeated_gain(count) : from(in_.gains, spare_gains),
        from(in_.terms, spare_terms), nullptr});
  }

  void write(std::int64_t begin, std::int64_t count, const auto& kernel) {
    if (out_.direct() && !queue_.streams())
      return kernel(reinterpret_cast<T*>(out_.address(begin)));
    kernel(reinterpret_cast<T*>(queue_.room(out_.offset(begin), out_.stride())));
    queue_.commit(count);
  }

  void pass(std::int64_t begin, std::int64_t count, const auto& kernel) {
    read(begin, count, [&](step_pointers<T> at) {
      write(begin, count, [&](T* out) { kernel(step_pointers<T>{at.gains, at.terms, out}); });
    });
  }

  const plan& how_;
  const step_kernels<T>& kernels_;
  step_readers<T> in_;
  joint_places stride_;
  number_writer out_;
  output_queue queue_;
};

constexpr std::int64_t tile_size = radix * chunk_size;

// For scan_tiles. It folds each block of a tile into the scratch that it has just written out.
template <class T>
class step_worker {
 public:
  step_line<T> line;

  step_worker(const plan& how, const operand& gains) : line(how, gains), blocks_(radix) {}

  affine<T> exchange(std::int64_t held, step_carry<T>& carried, std::int64_t next) {
    step_carry<T> total;
    for (std::int64_t k = 0; k < radix; ++k) {
      // Threads tend to keep their turns.
      const std::int64_t ahead = k * chunk_size + tuning::step_lead;
      const std::int64_t later =
          next + ahead + (ahead < tile_size || held == no_tile ? 0 : next - held - tile_size);
      if (held != no_tile) write(held, k, later, carried);
      entry(totals_, k) = line.fold_block(next + k * chunk_size, later, entry(blocks_, k));
      total.append(entry(totals_, k), chunk_size, line.combine);
    }
    return total.prefix(line.combine);
  }

  void finish(std::int64_t held, step_carry<T>& carried) {
    for (std::int64_t k = 0; k < radix; ++k) write(held, k, held, carried);
    line.flush();
  }

 private:
  void write(std::int64_t tile, std::int64_t k, std::int64_t later, step_carry<T>& carried) {
    line.write_block(tile + k * chunk_size, later, entry(blocks_, k), carried);
    carried.append(entry(totals_, k), chunk_size, line.combine);
  }

  std::vector<folded_block<T>> blocks_;
  std::array<affine<T>, std::size_t{radix}> totals_{};
};

// Threads that share lines. Made before anything is written, since they allocate.
template <class T>
class shared_lines {
 public:
  shared_lines(const plan& how, team threads)
      : how_(how), gains_(gains_of(how.call)), threads_(threads) {
    workers_.reserve(static_cast<std::size_t>(threads.count));
    for (int k = 0; k < threads.count; ++k) workers_.emplace_back(how, gains_);
  }

  void take(line_offsets first, std::int64_t count, step_carry<T>& before) {
    for (step_worker<T>& each : workers_) each.line.rebase(first);
    if (!how_.call.is_scan()) {
      return reduce_tiles(
          threads_, [&](int number) -> auto& { return entry(workers_, number).line; }, count,
          tile_size, before);
    }
    scan_tiles(threads_, workers_[0].line, count, tile_size, before,
               [&](int number) -> auto& { return entry(workers_, number); });
    workers_[0].line.flush();
  }

 private:
  const plan& how_;
  operand gains_;
  team threads_;
  std::vector<step_worker<T>> workers_;
};

// Out of line, so that its buffers are off the stack while threads share a line.
template <class T>
[[gnu::noinline]] void with_line(const plan& how, const auto& use) {
  const operand gains = gains_of(how.call);
  step_line<T> line(how, gains);
  use(line);
  line.flush();
}

template <class T>
step_carry<T>& carry_of(const job& call) {
  return *static_cast<step_carry<T>*>(call.before);
}

}  // namespace

void recur_line(const plan& how) {
  const job& call = how.call;
  with_step_type(call, [&]<class T>() {
    step_carry<T>& before = carry_of<T>(call);
    if (!how.threads.is_alone())
      return shared_lines<T>(how, how.threads).take({}, call.in.size, before);
    with_line<T>(how, [&](step_line<T>& line) {
      call.is_scan() ? line.scan(0, call.in.size, before) : line.reduce(0, call.in.size, before);
    });
  });
}

void recur_each_line(const plan& how, const group_plan& groups) {
  with_step_type(how.call, [&]<class T>() {
    if (groups.shares_each_group()) {
      shared_lines<T> together(how, how.threads);
      for (std::int64_t index = 0; index < groups.groups(); ++index) {
        step_carry<T> before = carry_of<T>(how.call);
        together.take(groups.group(index).first, groups.length, before);
      }
      return;
    }
    share_groups(groups, [&](int /*number*/, std::int64_t index, std::int64_t last) {
      with_line<T>(how, [&](step_line<T>& line) {
        for (; index < last; ++index)
          line.rebase(groups.group(index).first), line.scan_afresh(0, groups.length);
      });
    });
  });
}

void recur_segments(const plan& how) {
  const job& call = how.call;
  with_step_type(call, [&]<class T>() {
    share_segments(how.threads, *call.segments, [&](const segment_list& some) {
      if (some.threads.is_alone())
        return with_line<T>(how, [&](step_line<T>& line) { line.scan_segments(some); });
      const std::int64_t begin = some.offsets[0];
      step_carry<T> before = carry_of<T>(call);
      shared_lines<T>(how, some.threads)
          .take({begin * call.in.stride, begin * call.out.stride}, some.offsets[1] - begin, before);
    });
  });
}

}  // namespace upsweep::detail
