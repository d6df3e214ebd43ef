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
  alignas(cache_line) std::array<std::byte, chunk_size * sizeof(std::uint64_t) + cache_line> bytes;
};

// Out of line, or each caller's frame would keep a chunk for every use.
template <class Use>
[[gnu::noinline]] void with_chunk(const Use& use) {
  chunk_buffer spare;
  use(spare.bytes.data());
}

// Up to `most`, a power of two. Chunks end where the order's blocks end.
template <class Carry>
std::int64_t chunk_length(std::int64_t left, std::int64_t most, const Carry& before) {
  return std::min(left, most - (Carry::ordered ? before.position() & (most - 1) : 0));
}

// Calls visit(begin, count) for each chunk.
template <class Carry, class Visit>
void for_each_chunk(std::int64_t begin, std::int64_t count, std::int64_t most, const Carry& before,
                    const Visit& visit) {
  for (const std::int64_t end = begin + count; begin < end;) {
    const std::int64_t length = chunk_length(end - begin, most, before);
    visit(begin, length);
    begin += length;
  }
}

// Where a block of rows lies in an argument, in elements from its first.
struct row_place {
  std::int64_t origin;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t rows;
  std::int64_t columns;

  [[nodiscard]] bool packed() const { return rows == 1 || row_stride == columns * column_stride; }

  // Calls visit(part, row, column) for parts of at most a chunk, which keep neighbours together.
  template <class Visit>
  void for_each_chunk(const Visit& visit) const {
    if (rows * columns <= chunk_size) return visit(*this, 0, 0);
    const bool is_turned = magnitude(row_stride) < magnitude(column_stride);
    const std::int64_t across =
        std::min(columns, chunk_size / (is_turned ? std::min(rows, radix) : 1));
    const std::int64_t down = chunk_size / across;
    for (std::int64_t row = 0; row < rows; row += down) {
      for (std::int64_t column = 0; column < columns; column += across) {
        visit(
            row_place{origin + row * row_stride + column * column_stride, row_stride, column_stride,
                      std::min(down, rows - row), std::min(across, columns - column)},
            row, column);
      }
    }
  }
};

// Calls `visit` with blocks that hold `count` elements of an array from `begin` on, in row-major
// order. The array has two dimensions or more.
template <class Visit>
void for_each_block(const layout& array, std::int64_t begin, std::int64_t count,
                    const Visit& visit) {
  const dimension across = array.axes[array.rank - 1];
  const dimension down = array.axes[array.rank - 2];
  for (const std::int64_t end = begin + count; begin < end;) {
    const std::int64_t columns = std::min(end - begin, across.extent - begin % across.extent);
    const std::int64_t rows =
        columns < across.extent
            ? 1
            : std::min((end - begin) / columns, down.extent - begin / columns % down.extent);
    visit(row_place{place_of(array, begin), down.stride, across.stride, rows, columns});
    begin += rows * columns;
  }
}

// What reading and writing a line have in common. Offsets count from the operand's first element.
class number_access {
 public:
  // Whether its elements lie in memory as the kernels take them.
  [[nodiscard]] bool is_unconverted() const { return first_ != nullptr && convert_ == nullptr; }
  // Whether its line does too.
  [[nodiscard]] bool direct() const {
    return is_unconverted() && stride_ == 1 && given_->shape == nullptr;
  }
  [[nodiscard]] std::int64_t stride() const { return stride_; }
  [[nodiscard]] std::int64_t offset(std::int64_t index) const { return origin_ + index * stride_; }

  // Makes it another line of the same operand.
  void rebase(std::int64_t origin, std::int64_t stride) { origin_ = origin, stride_ = stride; }

  // Only for an array.
  [[nodiscard]] std::byte* place(std::int64_t offset) const { return first_ + offset * width_; }
  [[nodiscard]] std::byte* address(std::int64_t index) const { return place(offset(index)); }

 protected:
  number_access(const kernel_table& table, const operand& given, element_type from, element_type to)
      : given_(&given),
        first_(given.move == nullptr ? given.address() : nullptr),
        stride_(given.stride),
        width_(given.type.width),
        convert_(table.converter_for(from, to)),
        lines_(table.lines) {}

  [[nodiscard]] block_copier copier() const { return entry(lines_->copiers, given_->type.index); }

  // Converts rows, each side with its own bytes from one to the next.
  void convert_rows(const row_place& part, const std::byte* from, std::int64_t from_pitch,
                    std::byte* to, std::int64_t to_pitch, bool both_packed) const {
    if (both_packed) return convert_(from, to, part.rows * part.columns);
    for (std::int64_t row = 0; row < part.rows; ++row)
      convert_(from + row * from_pitch, to + row * to_pitch, part.columns);
  }

  // Whether rows can be converted where they lie, with no call for only a few elements.
  [[nodiscard]] bool converts_in_place(const row_place& part, std::int64_t pitch) const {
    return first_ != nullptr && part.column_stride == 1 &&
           (part.columns >= radix || part.rows == 1 || (part.packed() && pitch == part.columns));
  }

  const operand* given_;
  std::byte* first_;  // null behind a callback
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

  void copy(std::int64_t begin, std::int64_t count, std::byte* to) const {
    if (given_->shape == nullptr)
      return copy_rows({offset(begin), 0, stride_, 1, count}, to, count);
    for_each_block(*given_->shape, begin, count, [&](row_place block) {
      block.origin += origin_;
      copy_rows(block, to, block.columns);
      to += block.rows * block.columns * result_width_;
    });
  }

  // Into rows that lie `pitch` apart.
  void copy_rows(const row_place& rows, std::byte* to, std::int64_t pitch) const {
    if (convert_ == nullptr) return fetch(rows, to, pitch);
    if (converts_in_place(rows, pitch)) {
      return convert_rows(rows, place(rows.origin), rows.row_stride * width_, to,
                          pitch * result_width_, rows.packed() && pitch == rows.columns);
    }
    with_chunk([&](std::byte* raw) {
      rows.for_each_chunk([&](const row_place& part, std::int64_t row, std::int64_t column) {
        fetch(part, raw, part.columns);
        convert_rows(part, raw, part.columns * width_, to + (row * pitch + column) * result_width_,
                     pitch * result_width_, pitch == part.columns);
      });
    });
  }

  // In both, the elements may lie outside the array.
  void prefetch(std::int64_t begin, std::int64_t count) const {
    if (given_->shape == nullptr) prefetch_row(offset(begin), stride_, count);
  }

  void prefetch_rows(const row_place& rows) const {
    if (rows.packed())
      return prefetch_row(rows.origin, rows.column_stride, rows.rows * rows.columns);
    for (std::int64_t row = 0; row < rows.rows; ++row)
      prefetch_row(rows.origin + row * rows.row_stride, rows.column_stride, rows.columns);
  }

 private:
  void prefetch_row(std::int64_t offset, std::int64_t stride, std::int64_t count) const {
    if (first_ == nullptr || magnitude(stride) * width_ > cache_line) return;
    const auto step = static_cast<std::uintptr_t>(stride < 0 ? -cache_line : cache_line);
    std::uintptr_t at = reinterpret_cast<std::uintptr_t>(first_) +
                        static_cast<std::uintptr_t>(offset) * static_cast<std::uintptr_t>(width_);
    for (std::int64_t left = count * magnitude(stride) * width_; left > 0;
         left -= cache_line, at += step) {
      prefetch_address(at);
    }
  }

  void fetch(const row_place& rows, std::byte* to, std::int64_t pitch) const {
    if (first_ != nullptr) {
      return copier()(place(rows.origin), {rows.row_stride, rows.column_stride}, to, {pitch, 1},
                      rows.rows, rows.columns);
    }
    if (rows.packed() && pitch == rows.columns)
      return read_by_callback(*given_, rows.origin, rows.column_stride, rows.rows * pitch, to);
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      read_by_callback(*given_, rows.origin + row * rows.row_stride, rows.column_stride,
                       rows.columns, to + row * pitch * width_);
    }
  }

  std::int64_t result_width_;
};

class number_writer : public number_access {
 public:
  number_writer(const kernel_table& table, const operand& out, element_type results)
      : number_access(table, out, results, out.type), result_width_(results.width) {}

  void write(std::int64_t begin, std::int64_t count, const std::byte* numbers) const {
    write_rows({offset(begin), 0, stride_, 1, count}, numbers, count);
  }

  // From rows that lie `pitch` apart.
  void write_rows(const row_place& rows, const std::byte* numbers, std::int64_t pitch) const {
    if (convert_ == nullptr) return put(rows, numbers, pitch);
    if (converts_in_place(rows, pitch)) {
      return convert_rows(rows, numbers, pitch * result_width_, place(rows.origin),
                          rows.row_stride * width_, rows.packed() && pitch == rows.columns);
    }
    with_chunk([&](std::byte* converted) {
      rows.for_each_chunk([&](const row_place& part, std::int64_t row, std::int64_t column) {
        convert_rows(part, numbers + (row * pitch + column) * result_width_, pitch * result_width_,
                     converted, part.columns * width_, pitch == part.columns);
        put(part, converted, part.columns);
      });
    });
  }

  // Whole cache lines of an array with stride 1 or -1, at most a chunk, past the cache.
  void stream(std::int64_t begin, std::int64_t count, const std::byte* numbers) const {
    if (stride() == 1) return lines_->stream_lines(numbers, address(begin), count * width_);
    with_chunk([&](std::byte* reversed) {
      copier()(numbers + (count - 1) * width_, {0, -1}, reversed, {0, 1}, 1, count);
      lines_->stream_lines(reversed, address(begin + count - 1), count * width_);
    });
  }

  void finish_streaming() const { lines_->finish_streaming(); }

  [[nodiscard]] bool can_stream() const {
    return is_unconverted() &&
           reinterpret_cast<std::uintptr_t>(first_) % static_cast<std::size_t>(width_) == 0;
  }

 private:
  void put(const row_place& rows, const std::byte* numbers, std::int64_t pitch) const {
    if (first_ != nullptr) {
      return copier()(numbers, {pitch, 1}, place(rows.origin),
                      {rows.row_stride, rows.column_stride}, rows.rows, rows.columns);
    }
    for (std::int64_t row = 0; row < rows.rows; ++row) {
      write_host(*given_, rows.origin + row * rows.row_stride, rows.column_stride, rows.columns,
                 numbers + row * pitch * width_);
    }
  }

  std::int64_t result_width_;
};

// Folds a stretch of the input into a carry, on the calling thread.
template <class Carry>
void reduce_stretch(const kernel_set<Carry>& kernels, const number_reader& in, std::int64_t begin,
                    std::int64_t count, Carry& before) {
  if (count == 0) return;
  if (in.direct()) return kernels.reduce(in.address(begin), count, before);
  chunk_buffer spare;
  for (const std::int64_t end = begin + count; begin < end;) {
    const std::int64_t length = chunk_length(end - begin, chunk_size, before);
    kernels.reduce(in.read(begin, length, spare.bytes.data()), length, before);
    begin += length;
    if constexpr (std::same_as<Carry, word_carry>) {
      if (kernels.is_final != nullptr && kernels.is_final(*before.level(0)))
        return before.append(*before.level(0), end - begin, kernels.combine);
    }
  }
}

}  // namespace upsweep::detail
