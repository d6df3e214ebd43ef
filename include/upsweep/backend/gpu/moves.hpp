// How a thread block moves a stretch of a line between global and shared memory.
#pragma once

#include "upsweep/backend/gpu/grid.hpp"
#include "upsweep/backend/gpu/storage.hpp"
#include "upsweep/core/steps.hpp"

namespace upsweep::detail::simt {

// An array whose elements' type is known only at run time (src/cuda/any_array.hpp). It converts
// them as they move, unless it `is_exact`.
template <class Array>
concept converts = requires(const Array& array) { array.is_exact(); };

// Calls `use` with the array, or with a plain one if it turns out to need no conversion.
template <class Array, class Use>
UPSWEEP_DEVICE void with_plainest(const Array& array, const Use& use) {
  if constexpr (converts<Array>) {
    if (array.is_exact()) return use(array.exact());
  }
  use(array);
}

// How many loads of single elements a thread has in flight.
template <class Array, int Width = bytes_of<typename Array::value_type>>
inline constexpr int loads_in_flight = converts<Array> || Width > 8 ? 4 : 8;

template <class Array>
struct loaded : std::type_identity<typename Array::value_type> {};
template <converts Array>
struct loaded<Array> : std::type_identity<typename Array::stored_bits> {};

// Calls `put(k, element)` for the element at each `offset_of(k)`, after starting all the loads.
template <int Count, class Array, class OffsetOf, class Put>
UPSWEEP_DEVICE void gather(const Array& array, const OffsetOf& offset_of, const Put& put) {
  slots<typename loaded<Array>::type, Count> held;
  UPSWEEP_UNROLL(Count)
  for (int k = 0; k < Count; ++k) {
    if constexpr (converts<Array>) {
      held[k] = array.bits_at(offset_of(k));
    } else if constexpr (is_function<Array>) {
      held[k] = array.at_offset(offset_of(k));
    } else {
      held[k] = array.data[offset_of(k)];
    }
  }
  UPSWEEP_UNROLL(Count)
  for (int k = 0; k < Count; ++k) {
    if constexpr (converts<Array>) {
      put(k, array.value_of(held[k]));
    } else {
      put(k, held[k]);
    }
  }
}

// Where a stretch lies in shared memory: in padded rows, from their element `first` on.
template <class T, int RowLength, int ElementBytes, int RowBytes>
struct shared_line {
  char* rows;
  int first;

  [[nodiscard]] UPSWEEP_DEVICE int offset_of(int i) const {
    const auto at = static_cast<unsigned>(first + i);
    return static_cast<int>(at / RowLength * RowBytes + at % RowLength * ElementBytes);
  }

  // A thread moves on by whole rows, so its next offset is one addition away.
  template <int Elements>
  [[nodiscard]] UPSWEEP_DEVICE static constexpr int distance() {
    static_assert(Elements % RowLength == 0);
    return Elements / RowLength * RowBytes;
  }

  [[nodiscard]] UPSWEEP_DEVICE T& at(int offset) const {
    return *reinterpret_cast<T*>(rows + offset);
  }
  UPSWEEP_DEVICE T& operator[](int i) const { return at(offset_of(i)); }
};

// Elements that lie side by side, either way round: aligned vectors, and a few at each edge.
template <class T>
struct vector_span {
  using element = std::remove_const_t<T>;
  static constexpr int width = per_vector<element>;
  using vector =
      std::conditional_t<std::is_const_v<T>, const pack<element, width>, pack<element, width>>;

  [[nodiscard]] UPSWEEP_DEVICE static bool suits(const strided<T>& line) {
    return width > 1 && (line.stride == 1 || line.stride == -1) &&
           reinterpret_cast<std::uintptr_t>(line.data) % sizeof(T) == 0;
  }

  UPSWEEP_DEVICE vector_span(const strided<T>& line, std::int64_t first, int count)
      : direction(static_cast<int>(line.stride)),
        origin(direction > 0 ? 0 : count - 1),
        lowest(&line[first + origin]),
        lead_in(smaller(count, static_cast<int>((0 - reinterpret_cast<std::uintptr_t>(lowest)) %
                                                vector_bytes / sizeof(T)))),
        vectors((count - lead_in) / width),
        edge(platform::thread_index() + (platform::thread_index() < lead_in ? 0 : vectors * width)),
        has_edge(edge < count) {}

  [[nodiscard]] UPSWEEP_DEVICE vector& at(int v) const {
    return reinterpret_cast<vector*>(lowest + lead_in)[v];
  }

  // Where the element at `lowest + place` is in the stretch.
  [[nodiscard]] UPSWEEP_DEVICE int position(int place) const { return origin + direction * place; }

  // Those of the elements of the thread's first vector.
  template <class Shared>
  [[nodiscard]] UPSWEEP_DEVICE slots<int, width> offsets_in(const Shared& shared) const {
    slots<int, width> offsets;
    const int place = lead_in + smaller(platform::thread_index(), larger(vectors - 1, 0)) * width;
    UPSWEEP_UNROLL(width)
    for (int k = 0; k < width; ++k) offsets[k] = shared.offset_of(position(place + k));
    return offsets;
  }

  int direction;
  int origin;
  T* lowest;
  int lead_in;
  int vectors;
  int edge;  // the place of this thread's element outside the vectors
  bool has_edge;
};

template <int Threads, class T, class Shared>
UPSWEEP_DEVICE void load_vectors(const vector_span<const T>& span, const Shared& to) {
  constexpr int width = per_vector<T>;
  constexpr int batch = width > 4 ? 2 : 4;
  const int step = span.direction * Shared::template distance<Threads * width>();
  const slots<int, width> offsets = span.offsets_in(to);
  const T edge = span.lowest[span.has_edge ? span.edge : 0];
  UPSWEEP_UNROLL(1)
  for (int v = platform::thread_index(), moved = 0; v < span.vectors; v += batch * Threads) {
    slots<pack<T, width>, batch> held;
    UPSWEEP_UNROLL(batch)
    for (int b = 0; b < batch; ++b) {
      if (v + b * Threads < span.vectors) held[b] = span.at(v + b * Threads);
    }
    UPSWEEP_UNROLL(batch)
    for (int b = 0; b < batch; ++b, moved += step) {
      if (v + b * Threads >= span.vectors) break;
      UPSWEEP_UNROLL(width)
      for (int k = 0; k < width; ++k) to.at(offsets[k] + moved) = held[b][k];
    }
  }
  if (span.has_edge) to[span.position(span.edge)] = edge;
}

template <int Threads, class T, class Shared>
UPSWEEP_DEVICE void store_vectors(const vector_span<T>& span, const Shared& from) {
  constexpr int width = per_vector<T>;
  const int step = span.direction * Shared::template distance<Threads * width>();
  const slots<int, width> offsets = span.offsets_in(from);
  UPSWEEP_UNROLL(1)
  for (int v = platform::thread_index(), moved = 0; v < span.vectors; v += Threads, moved += step) {
    pack<T, width> held;
    UPSWEEP_UNROLL(width)
    for (int k = 0; k < width; ++k) held[k] = from.at(offsets[k] + moved);
    span.at(v) = held;
  }
  if (span.has_edge) span.lowest[span.edge] = from[span.position(span.edge)];
}

// Loads `count` elements, at least one, from the line's `first` on.
template <int Threads, class Line, class Shared>
UPSWEEP_DEVICE void load_stretch(const Line& any_line, std::int64_t first, int count,
                                 const Shared& to) {
  simt::with_plainest(any_line, [&]<class Plain>(const Plain& line) {
    if constexpr (is_a<Plain, strided>) {
      using span = vector_span<const typename Plain::value_type>;
      if (span::suits(line)) return simt::load_vectors<Threads>(span(line, first, count), to);
    }
    constexpr int batch = loads_in_flight<Plain>;
    constexpr int step = Shared::template distance<Threads>();
    const std::int64_t gap = Threads * line.stride;
    int i = platform::thread_index();
    std::int64_t from = (first + i) * line.stride;
    int offset = to.offset_of(i);
    UPSWEEP_UNROLL(1)
    for (; i + (batch - 1) * Threads < count; i += batch * Threads) {
      simt::gather<batch>(
          line, [&](int k) { return from + k * gap; },
          [&](int k, const auto& element) { to.at(offset + k * step) = element; });
      from += batch * gap, offset += batch * step;
    }
    UPSWEEP_UNROLL(1)
    for (; i < count; i += Threads, from += gap, offset += step)
      to.at(offset) = line.at_offset(from);
  });
}

template <int Threads, class Line, class Shared>
UPSWEEP_DEVICE void store_stretch(const Line& any_line, std::int64_t first, int count,
                                  const Shared& from) {
  simt::with_plainest(any_line, [&]<class Plain>(const Plain& line) {
    if constexpr (is_a<Plain, strided>) {
      using span = vector_span<typename Plain::value_type>;
      if (span::suits(line)) return simt::store_vectors<Threads>(span(line, first, count), from);
    }
    int i = platform::thread_index();
    std::int64_t to = (first + i) * line.stride;
    UPSWEEP_UNROLL(1)
    for (int offset = from.offset_of(i); i < count; i += Threads) {
      line.at_offset(to) = from.at(offset);
      to += Threads * line.stride, offset += Shared::template distance<Threads>();
    }
  });
}

inline constexpr int cache_line_bytes = 128;

template <class Array>
concept has_memory = !is_function<Array> || is_steps<Array>;

template <class Array>
UPSWEEP_HOST_DEVICE int width_of([[maybe_unused]] const Array& array) {
  if constexpr (converts<Array>) {
    return array.width();
  } else {
    return bytes_of<typename Array::value_type>;
  }
}

template <class Array>
UPSWEEP_DEVICE void prefetch_at([[maybe_unused]] const Array& array,
                                [[maybe_unused]] std::int64_t offset) {
  if constexpr (converts<Array>) {
    platform::prefetch(array.address(offset));
  } else if constexpr (is_steps<Array>) {
    const joint_places at = array.function.joint.places_of(array.origin + offset);
    simt::prefetch_at(array.function.gains, at.gain);
    simt::prefetch_at(array.function.terms, at.term);
  } else if constexpr (is_a<Array, transformed>) {
    simt::prefetch_at(array.base, offset);
  } else if constexpr (!is_function<Array>) {
    platform::prefetch(array.data + offset);
  }
}

// Asks the cache for `count` elements that lie side by side, unless the line ends among them.
template <int Threads, class Line>
UPSWEEP_DEVICE void prefetch_stretch(const Line& line, std::int64_t first, int count) {
  if (!has_memory<Line> || (line.stride != 1 && line.stride != -1) || first + count > line.size)
    return;
  const std::int64_t lowest = line.stride > 0 ? first : 1 - first - count;
  const int step = larger(1, cache_line_bytes / simt::width_of(line));
  UPSWEEP_UNROLL(1)
  for (int i = platform::thread_index() * step; i < count; i += Threads * step)
    simt::prefetch_at(line, lowest + i);
}

// Calls `prefetch(tile)` for the tile `lead` after the thread block's, whose number its ticket will
// be near. The first tiles have nobody to do that for them.
template <class Pass, class Prefetch>
UPSWEEP_DEVICE void prefetch_tiles(std::int64_t tiles, std::int64_t lead,
                                   const Prefetch& prefetch) {
  if constexpr (Pass::tuning::lead > 0) {
    // A grid's size fits 31 bits.
    const auto block = static_cast<std::uint32_t>(platform::block_index());
    const auto step = static_cast<std::uint32_t>(lead);
    const auto count = static_cast<std::uint32_t>(tiles);
    UPSWEEP_UNROLL(1)
    for (auto at = block < step ? block : block + step; at <= block + step && at < count;
         at += step)
      prefetch(at);
  }
}

// How many tiles lie between one and the tile that it prefetches.
template <class Tuning, class Array>
std::int64_t lead_in_tiles(const Array& array, std::int64_t tiles, std::int64_t tile_elements) {
  constexpr std::int64_t all_start_at_once = 64;  // so the run-time need not be asked
  if (Tuning::lead == 0 || !has_memory<Array> || tiles <= all_start_at_once) return tiles;
  return std::clamp<std::int64_t>(
      platform::cache_bytes() / 64 * Tuning::lead / (tile_elements * simt::width_of(array)), 1,
      tiles);
}

}  // namespace upsweep::detail::simt
