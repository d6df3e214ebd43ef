// Sends packed rows of results to their places in the output.
#pragma once

#include "cpu/output_queue.hpp"

namespace upsweep::detail {

// From rows that lie `pitch` apart.
inline void write_rows(output_queue& queue, const row_place& place, const std::byte* from,
                       std::int64_t pitch) {
  const std::int64_t bytes = place.columns * queue.width();
  if (!queue.streams() || magnitude(place.column_stride) != 1 || bytes < 4 * cache_line)
    return queue.writer().write_rows(place, from, pitch);
  for (std::int64_t row = 0; row < place.rows; ++row) {
    std::memcpy(queue.room(place.origin + row * place.row_stride, place.column_stride),
                from + row * pitch * queue.width(), static_cast<std::size_t>(bytes));
    queue.commit(place.columns);
  }
}

// `make(to)` writes at most a chunk of them, and may run on for a vector.
template <class Make>
void make_rows(output_queue& queue, const row_place& place, const Make& make) {
  if (place.packed()) {
    make(queue.room(place.origin, place.column_stride));
    return queue.commit(place.rows * place.columns);
  }
  with_chunk([&](std::byte* spare) {
    make(spare);
    write_rows(queue, place, spare, place.columns);
  });
}

}  // namespace upsweep::detail
