// Moves numbers between the caller's arguments and the accumulator arrays that kernels take.
#pragma once

#include "cpu/simd/line_kernels.hpp"
#include "engine/host_memory.hpp"

namespace upsweep::detail {

using tuning::chunk_size;

// Memory in whole cache lines or pages, which a vector does not clear.
template <std::size_t Bytes>
struct alignas(Bytes) aligned_bytes {
  aligned_bytes() {}  // NOLINT(modernize-use-equals-default)
  std::array<std::byte, Bytes> bytes;
};

struct chunk_buffer {
  alignas(cache_line) std::array<std::byte, (chunk_size + 1) * sizeof(std::uint64_t)> bytes;
};

// Out of line, or each caller's frame would keep a chunk for every use.
template <class Use>
[[gnu::noinline]] void with_chunk(const Use& use) {
  chunk_buffer spare;
  use(spare.bytes.data());
}

// Calls visit(begin, count) for each chunk of up to `most`, a power of two. They end where the
// order's blocks end.
template <class Carry, class Visit>
void for_each_chunk(std::int64_t begin, std::int64_t count, std::int64_t most, const Carry& before,
                    const Visit& visit) {
  for (const std::int64_t end = begin + count; begin < end;) {
    const std::int64_t length =
        std::min(end - begin, most - (Carry::ordered ? before.position() & (most - 1) : 0));
    visit(begin, length);
    begin += length;
  }
}

// What reading and writing a line have in common. Offsets count from the operand's first element.
class number_access {
 public:
  [[nodiscard]] bool is_array() const { return is_array_; }
  [[nodiscard]] bool converts() const { return convert_ != nullptr; }
  [[nodiscard]] bool direct() const { return is_array_ && !converts() && stride_ == 1; }
  [[nodiscard]] std::int64_t stride() const { return stride_; }
  [[nodiscard]] std::int64_t offset(std::int64_t index) const { return origin_ + index * stride_; }

  // Makes it another line of the same operand.
  void rebase(std::int64_t origin, std::int64_t stride) { origin_ = origin, stride_ = stride; }

  // Only for an array.
  [[nodiscard]] std::byte* address(std::int64_t index) const {
    return first_ + offset(index) * width_;
  }

 protected:
  number_access(const kernel_table& table, const operand& given, element_type from, element_type to)
      : given_(&given),
        is_array_(given.move == nullptr && given.shape == nullptr),
        first_(is_array_ ? given.address() : nullptr),
        stride_(given.stride),
        width_(given.type.width),
        convert_(table.converter_for(from, to)),
        lines_(table.lines) {}

  [[nodiscard]] const move_kernels& moves() const {
    return *entry(lines_->moves, given_->type.index);
  }

  const operand* given_;
  bool is_array_;
  std::byte* first_;
  std::int64_t origin_ = 0;
  std::int64_t stride_;
  std::int64_t width_;
  converter convert_;
  const line_kernel_table* lines_;
};

class number_reader : public number_access {
 public:
  number_reader(const kernel_table& table, const operand& in, element_type wanted)
      : number_access(table, in, in.type, wanted), result_width_(wanted.width) {}

  [[nodiscard]] std::int64_t result_width() const { return result_width_; }

  // At most a chunk. Returns where the numbers are: in the source if direct, else in `spare`.
  const std::byte* read(std::int64_t begin, std::int64_t count, std::byte* spare) const {
    if (direct()) return address(begin);
    copy(begin, count, spare);
    return spare;
  }

  // At most a chunk.
  void copy(std::int64_t begin, std::int64_t count, std::byte* to) const {
    if (convert_ == nullptr) return fetch(begin, count, to);
    if (is_array_ && stride() == 1) return convert_(address(begin), to, count);
    with_chunk([&](std::byte* raw) {
      fetch(begin, count, raw);
      convert_(raw, to, count);
    });
  }

  // The elements may lie outside the array.
  void prefetch(std::int64_t begin, std::int64_t count) const {
    if (!is_array_ || magnitude(stride()) * width_ > cache_line) return;
    const auto step = static_cast<std::uintptr_t>(stride() < 0 ? -cache_line : cache_line);
    std::uintptr_t at =
        reinterpret_cast<std::uintptr_t>(first_) +
        static_cast<std::uintptr_t>(offset(begin)) * static_cast<std::uintptr_t>(width_);
    for (std::int64_t left = count * magnitude(stride()) * width_; left > 0;
         left -= cache_line, at += step) {
      prefetch_address(at);
    }
  }

 private:
  void fetch(std::int64_t begin, std::int64_t count, std::byte* to) const {
    if (is_array_ && stride() == -1) return moves().reverse(address(begin + count - 1), to, count);
    read_host(*given_, offset(begin), stride(), count, to);
  }

  std::int64_t result_width_;
};

class number_writer : public number_access {
 public:
  number_writer(const kernel_table& table, const operand& out, element_type results)
      : number_access(table, out, results, out.type) {}

  // At most a chunk.
  void write(std::int64_t begin, std::int64_t count, const std::byte* numbers) const {
    if (convert_ == nullptr) return put(begin, count, numbers);
    if (is_array_ && stride() == 1) return convert_(numbers, address(begin), count);
    with_chunk([&](std::byte* converted) {
      convert_(numbers, converted, count);
      put(begin, count, converted);
    });
  }

  // Whole cache lines of an array with stride 1 or -1, at most a chunk, past the cache.
  void stream(std::int64_t begin, std::int64_t count, const std::byte* numbers) const {
    if (stride() == 1) return lines_->stream_lines(numbers, address(begin), count * width_);
    with_chunk([&](std::byte* reversed) {
      moves().reverse(numbers, reversed, count);
      lines_->stream_lines(reversed, address(begin + count - 1), count * width_);
    });
  }

  void finish_streaming() const { lines_->finish_streaming(); }

  // In place, the cache lines have just been read, so ordinary stores fetch nothing.
  [[nodiscard]] bool gains_by_streaming(const number_reader& in) const {
    return is_array_ && !converts() && (!in.is_array() || in.address(0) != address(0)) &&
           reinterpret_cast<std::uintptr_t>(address(0)) % static_cast<std::size_t>(width_) == 0;
  }

 private:
  void put(std::int64_t begin, std::int64_t count, const std::byte* numbers) const {
    if (is_array_ && stride() == -1)
      return moves().reverse(numbers, address(begin + count - 1), count);
    write_host(*given_, offset(begin), stride(), count, numbers);
  }
};

// Folds a stretch of the input into a carry, on the calling thread.
template <class Carry>
void reduce_stretch(const kernel_set<Carry>& kernels, const number_reader& in, std::int64_t begin,
                    std::int64_t count, Carry& before) {
  if (count == 0) return;
  if (in.direct()) return kernels.reduce(in.address(begin), count, before);
  chunk_buffer spare;
  for_each_chunk(begin, count, chunk_size, before, [&](std::int64_t at, std::int64_t length) {
    kernels.reduce(in.read(at, length, spare.bytes.data()), length, before);
  });
}

}  // namespace upsweep::detail
