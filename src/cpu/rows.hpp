// Moves rows of neighbouring lines between the caller's arguments and packed arrays.
#pragma once

#include "cpu/output_queue.hpp"

namespace upsweep::detail {

// Where a block of rows lies in an argument.
struct row_place {
  std::int64_t origin;
  std::int64_t row_stride;
  std::int64_t column_stride;
  std::int64_t rows;
  std::int64_t columns;

  [[nodiscard]] bool packed() const { return rows == 1 || row_stride == columns * column_stride; }

  // Calls visit(offset, done, count) for stretches of at most a chunk, in row-major order.
  template <class Visit>
  void for_each_stretch(const Visit& visit) const {
    const std::int64_t length = packed() ? rows * columns : columns;
    for (std::int64_t row = 0; row < (packed() ? 1 : rows); ++row) {
      for (std::int64_t i = 0; i < length; i += chunk_size) {
        visit(origin + row * row_stride + i * column_stride, row * length + i,
              std::min(chunk_size, length - i));
      }
    }
  }
};

// `width` is that of the numbers in `to`.
inline void copy_rows(number_reader& in, const row_place& place, std::int64_t width,
                      std::byte* to) {
  place.for_each_stretch([&](std::int64_t offset, std::int64_t done, std::int64_t count) {
    in.rebase(offset, place.column_stride);
    in.copy(0, count, to + done * width);
  });
}

inline void prefetch_rows(number_reader& in, const row_place& place) {
  place.for_each_stretch([&](std::int64_t offset, std::int64_t /*done*/, std::int64_t count) {
    in.rebase(offset, place.column_stride);
    in.prefetch(0, count);
  });
}

// `make(to)` writes the packed rows: straight into the queue if it can, else into `spare`.
template <class Make>
void write_rows(output_queue& queue, const row_place& place, std::int64_t width, std::byte* spare,
                const Make& make) {
  if (place.packed() && place.rows * place.columns <= chunk_size) {
    make(queue.room(place.origin, place.column_stride));
    return queue.commit(place.rows * place.columns);
  }
  make(spare);
  place.for_each_stretch([&](std::int64_t offset, std::int64_t done, std::int64_t count) {
    std::memcpy(queue.room(offset, place.column_stride), spare + done * width,
                static_cast<std::size_t>(count * width));
    queue.commit(count);
  });
}

}  // namespace upsweep::detail
