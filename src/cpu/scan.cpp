// The schedules that scan one line.

#include "cpu/line.hpp"
#include "cpu/schedules.hpp"

namespace upsweep::detail {
namespace {

// Scans each tile into scratch as it is read, and adds the carry on the way out.
template <class Carry>
class buffering_worker {
 public:
  static std::int64_t scratch_bytes(const number_line<Carry>& line) {
    return 2 * (line.kernels.tile_size * line.width + (line.kernels.parts + 1) * part_padding);
  }

  buffering_worker(const number_line<Carry>& line, std::byte* scratch, bool stream, bool backwards,
                   bool narrows)
      : line_(line),
        part_size_(line.kernels.tile_size / line.kernels.parts),
        stream_(stream),
        backwards_(backwards),
        narrows_(narrows) {
    held_.first_part = scratch + part_padding;
    const bool refills = line.kernels.refills && line.in.direct() && (narrows || line.out.direct());
    free_.first_part = held_.first_part + (refills ? 0 : scratch_bytes(line) / 2);
  }

  typename Carry::state exchange(std::int64_t held, const Carry& before, std::int64_t next) {
    const bool overlap = held != no_tile && writes_directly();
    if (held != no_tile && !overlap) finish(held, before);
    const tile_output<Carry> output =
        output_to(overlap ? line_.out.address(lowest(held)) : nullptr, before);
    const bool staged = !backwards_ && !line_.in.direct();
    if (staged) stage(next);
    // Threads tend to keep their turns.
    const std::int64_t hop = held == no_tile || staged ? 0 : (next - held) * line_.in.stride();
    const tile_input input{staged ? free_.first_part : line_.in.address(lowest(next)),
                           part_size_ * line_.in.result_width() + (staged ? part_padding : 0),
                           hop * line_.in.result_width()};
    const auto total = (backwards_ ? line_.kernels.fill_backwards : line_.kernels.fill)(
        input, free_, overlap ? &output : nullptr);
    std::swap(held_, free_);
    return total;
  }

  void finish(std::int64_t held, const Carry& before) const {
    if (writes_directly())
      return line_.kernels.drain(output_to(line_.out.address(lowest(held)), before));
    tile_output<Carry> output = output_to(free_.first_part, before);
    output.stream = false;
    line_.kernels.drain(output);
    if (line_.exclusive && before.empty()) line_.kernels.write_prefix(before, free_.first_part);
    for (std::int64_t i = 0; i < line_.kernels.tile_size; i += chunk_size) {
      line_.out.write(held + i, chunk_size, free_.first_part + i * line_.width);
    }
  }

 private:
  [[nodiscard]] bool writes_directly() const {
    return backwards_ || narrows_ || line_.out.direct();
  }

  // The element of a tile with the lowest address.
  [[nodiscard]] std::int64_t lowest(std::int64_t tile) const {
    return backwards_ ? tile + line_.kernels.tile_size - 1 : tile;
  }

  [[nodiscard]] tile_output<Carry> output_to(std::byte* out, const Carry& before) const {
    return {&held_, &before, out, !line_.exclusive ? 0 : backwards_ ? 1 : -1, stream_, narrows_};
  }

  void stage(std::int64_t tile) const {
    for (std::int64_t i = 0; i < line_.kernels.tile_size; i += chunk_size) {
      line_.in.copy(tile + i, chunk_size,
                    free_.first_part + i * line_.width + i / part_size_ * part_padding);
    }
  }

  const number_line<Carry>& line_;
  std::int64_t part_size_;
  bool stream_;
  bool backwards_;
  bool narrows_;
  scanned_tile<Carry> held_;
  scanned_tile<Carry> free_;
};

// Scans up to a cache line of output, so that no streamed chunk ends in part of one, and moves the
// line there. Returns how many elements are left.
template <class Carry>
std::int64_t align_output(number_line<Carry>& line, std::int64_t count, Carry& before) {
  if (!line.streams_itself) return count;
  const std::int64_t head = bytes_to_line(line.out.address(0)) / line.width;
  line.scan(0, head, before);
  line.rebase({{line.in.offset(head), head}, 1});
  return count - head;
}

template <class Line>
std::vector<group_worker<Line>> workers_like(const Line& line, team threads) {
  // By way of the heap, since a worker is too large for a small stack to hold beside the line.
  const std::unique_ptr<group_worker<Line>> prototype(
      new group_worker<Line>{line, line.kernels.tile_size});
  return std::vector(static_cast<std::size_t>(threads.count), *prototype);
}

}  // namespace

void scan_alone(const plan& how) {
  with_carry(how.call, [&]<class Carry>(Carry& before) {
    number_line<Carry> line(how, before);
    line.scan(0, align_output(line, how.call.in.size, before), before);
    line.flush();
  });
}

void scan_kept_tiles(const plan& how, bool backwards) {
  with_carry(how.call, [&]<class Carry>(Carry& before) {
    // Floating-point products have no such kernels.
    if constexpr (number<typename Carry::state>) {
      number_line<Carry> line(how, before);
      const std::int64_t share = buffering_worker<Carry>::scratch_bytes(line);
      // Allocated here, so that running out of memory leaves the output untouched.
      std::vector<aligned_bytes<cache_line>> scratch(
          static_cast<std::size_t>(how.threads.count * share / cache_line));
      const operand& out = how.call.out;
      const bool narrows = line.kernels.drains_to_float16 && out.type == type_of<float16> &&
                           out.stride == 1 && out.move == nullptr;
      const bool stream = narrows ? how.exceeds_cache && !how.is_in_place() : how.streams();
      // A tile that is drained starts with the neutral element, which for a sum is -0.
      const bool starts_with_identity = line.exclusive && before.empty() && out.move == nullptr;
      scan_tiles(how.threads, line, how.call.in.size, line.kernels.tile_size, before,
                 [&](int number) {
                   return buffering_worker<Carry>(
                       line, reinterpret_cast<std::byte*>(scratch.data()) + number * share, stream,
                       backwards, narrows);
                 });
      line.flush();
      if (starts_with_identity) how.store(Carry(), 0);
    }
  });
}

void scan_split_once(const plan& how) {
  with_carry(how.call, [&]<class Carry>(Carry& before) {
    auto workers = workers_like(number_line<Carry>(how, before), how.threads);
    scan_split(how.threads, how.call.in.size, chunk_size, before, workers[0], workers[1]);
  });
}

void scan_reread_tiles(const plan& how) {
  with_carry(how.call, [&]<class Carry>(Carry& before) {
    number_line<Carry> line(how, before);
    const std::int64_t count = align_output(line, how.call.in.size, before);
    auto workers = workers_like(line, how.threads);
    scan_tiles(how.threads, line, count, line.kernels.tile_size, before,
               [&](int number) -> auto& { return entry(workers, number); });
    line.flush();
  });
}

void fill_stretches(const plan& how) {
  word_carry& before = *static_cast<word_carry*>(how.call.before);
  auto workers = workers_like(number_line<word_carry>(how, before), how.threads);
  const number_line<word_carry>& line = workers[0].group;
  const std::int64_t count = how.call.in.size;
  const std::int64_t size = divided_up(count, tuning::shares_per_thread * how.threads.count);
  const auto length_of = [&](std::int64_t k) { return std::min(size, count - k * size); };
  const std::uint64_t gap = identity_word(how.accumulator, latest_present_index);

  std::vector<word_carry> carries(static_cast<std::size_t>(divided_up(count, size)));
  for_each_tile(how.threads, std::ssize(carries), [&](int /*number*/, std::int64_t k) {
    word_carry& total = entry(carries, k) = word_carry(gap);
    for (std::int64_t left = length_of(k); left > 0 && *total.level(0) == gap;) {
      const std::int64_t length = std::min(left, chunk_size);
      left -= length;
      reduce_stretch(line.kernels, line.in, k * size + left, length, total);
    }
  });
  for (std::int64_t k = 0; k < std::ssize(carries); ++k) {
    const word_carry total = std::exchange(entry(carries, k), before);
    before.append(*total.level(0), length_of(k), line.combine);
  }
  for_each_tile(how.threads, std::ssize(carries), [&](int number, std::int64_t k) {
    auto& worker = entry(workers, number);
    worker.group.scan(k * size, length_of(k), worker.before = entry(carries, k));
    worker.group.flush();
  });
}

}  // namespace upsweep::detail
