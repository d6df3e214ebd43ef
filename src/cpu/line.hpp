// One line of numbers on one thread. It is a `Group` (groups.hpp) of a single line.
#pragma once

#include "cpu/plan.hpp"

namespace upsweep::detail {

// An exclusive scan is the inclusive one written a place later, so `to` needs room for one more,
// and must be `from` less one place, or apart from it.
template <class Carry>
void scan_chunk(const kernel_set<Carry>& kernels, const std::byte* from, std::byte* to,
                std::int64_t count, std::int64_t exclusive_shift, Carry& before) {
  if (exclusive_shift != 0) kernels.write_prefix(before, to);
  kernels.inclusive_scan(from, to + exclusive_shift, count, before);
}

// Straight from array to array. An exclusive scan's must be apart.
template <class Carry>
void scan_directly(const kernel_set<Carry>& kernels, const std::byte* from, const std::byte* last,
                   std::byte* to, std::int64_t count, std::int64_t exclusive_shift, Carry& before) {
  if (exclusive_shift == 0) return kernels.inclusive_scan(from, to, count, before);
  scan_chunk(kernels, from, to, count - 1, exclusive_shift, before);
  kernels.reduce(last, 1, before);
}

template <class Carry>
class number_line {
 public:
  using carry_type = Carry;

  const kernel_set<Carry>& kernels;
  decltype(kernel_set<Carry>::combine) combine;
  number_reader in;
  number_writer out;
  std::int64_t width;
  bool exclusive;
  bool streams_itself;  // the kernel, with no queue

  // With `widens`, it takes the kernels that read the input in its own type, if there are any.
  number_line(const plan& how, const Carry& start, bool widens = true)
      : kernels(how.kernels<Carry>(widens)),
        combine(kernels.combine),
        in(how.reader(widens)),
        out(how.writer()),
        width(how.width()),
        exclusive(how.call.is_exclusive()),
        streams_itself(kernels.streamed_scan != nullptr && out.direct() && how.streams() &&
                       how.call.batch == nullptr && how.call.segments == nullptr),
        exceeds_cache_(how.exceeds_cache),
        step_(how.exceeds_cache ? tuning::turn_bytes / in.result_width() : chunk_size),
        lead_(how.exceeds_cache ? tuning::turn_lead / in.result_width() : 0),
        start_(start),
        queue_(how.queue()) {}

  void rebase(const line_group& group) {
    in.rebase(group.first.in, in.stride());
    out.rebase(group.first.out, out.stride());
  }

  void restart(Carry& running) const { running = start_; }
  void clear(Carry& running) const { running = Carry(); }
  void flush() { queue_.flush(); }
  [[nodiscard]] std::int64_t step() const { return step_; }

  void reduce(std::int64_t begin, std::int64_t count, Carry& before) const {
    if (!exceeds_cache_) return reduce_stretch(kernels, in, begin, count, before);
    for_each_chunk(begin, count, step_, before, [&](std::int64_t at, std::int64_t length) {
      in.prefetch(at + lead_, length);
      reduce_stretch(kernels, in, at, length, before);
    });
  }

  void scan(std::int64_t begin, std::int64_t count, Carry& before) {
    if (count == 0) return;
    if (!exceeds_cache_ && in.direct() && out.direct() &&
        (!exclusive || in.address(0) != out.address(0))) {
      return scan_directly(kernels, in.address(begin), in.address(begin + count - 1),
                           out.address(begin), count, exclusive ? width : 0, before);
    }
    if (kernels.strided_scan != nullptr && (!exceeds_cache_ || in.stride() == -1) && !exclusive &&
        in.is_unconverted() && out.is_unconverted()) {
      return kernels.strided_scan(in.address(begin), in.stride(), out.address(begin), out.stride(),
                                  count, before);
    }
    if (streams_itself) {
      chunk_buffer spare;
      return for_each_chunk(begin, count, chunk_size, before,
                            [&](std::int64_t at, std::int64_t length) {
                              kernels.streamed_scan(in.read(at, length, spare.bytes.data()),
                                                    out.address(at), length, exclusive, before);
                            });
    }
    for_each_chunk(begin, count, step_, before, [&](std::int64_t at, std::int64_t length) {
      pass(at, length, [&](const std::byte* from, std::byte* to) {
        scan_chunk(kernels, from, to, length, exclusive ? width : 0, before);
      });
    });
  }

  // Has `kernel` make the results of at most a chunk.
  template <class Kernel>
  void pass(std::int64_t begin, std::int64_t count, const Kernel& kernel) {
    chunk_buffer spare;
    kernel(in.read(begin, count, spare.bytes.data()), queue_.room(out.offset(begin), out.stride()));
    if (exceeds_cache_) in.prefetch(begin + lead_, count);
    queue_.commit(count);
  }

 private:
  bool exceeds_cache_;
  std::int64_t step_;
  std::int64_t lead_;
  const Carry& start_;
  output_queue queue_;
};

}  // namespace upsweep::detail
