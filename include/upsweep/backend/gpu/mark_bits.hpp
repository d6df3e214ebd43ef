// How a thread block makes a bit of each flag or key in a stretch.
#pragma once

#include "upsweep/backend/gpu/moves.hpp"
#include "upsweep/backend/gpu/pass.hpp"

namespace upsweep::detail::simt {

// Elements `from` to `to` of the stretch, `Width` in each load.
template <int Threads, int Width, class Array, class Test>
UPSWEEP_DEVICE void mark_in_loads(const Array& array, bool looks_back, const Test& test,
                                  std::uint32_t* words, std::int64_t begin, int from, int to) {
  using stored = typename Array::value_type;
  constexpr int batch = bytes_of<stored> > vector_bytes ? 1 : Width > 4 ? 2 : 4;
  using group = std::conditional_t<(Width > 1), pack<stored, Width>, slots<stored, 1>>;
  UPSWEEP_UNROLL(1)
  for (int first = from + platform::thread_index() * Width; first < to;
       first += batch * Threads * Width) {
    slots<group, batch> here;
    slots<stored, batch> before;
    UPSWEEP_UNROLL(batch)
    for (int b = 0; b < batch; ++b) {
      const std::int64_t i = begin + smaller(first + b * Threads * Width, to - Width);
      if constexpr (Width > 1) {
        here[b] = *reinterpret_cast<const group*>(&array[i]);
      } else {
        here[b][0] = array[i];
      }
      before[b] = looks_back && i > 0 ? array[i - 1] : here[b][0];
    }
    UPSWEEP_UNROLL(batch)
    for (int b = 0; b < batch; ++b) {
      const int i = first + b * Threads * Width;
      std::uint32_t found = looks_back && begin + i == 0 ? 1 : 0;
      UPSWEEP_UNROLL(Width)
      for (int k = 0; k < Width; ++k)
        found |= (test(k > 0 ? here[b][k - 1] : before[b], here[b][k]) ? 1U : 0U) << k;
      if (found != 0 && i < to) platform::set_bits(&words[i / run_size], found << i % run_size);
    }
  }
}

// Sets a bit, in words of shared memory that are 0, wherever test(earlier, element) holds. Unless
// it `looks_back`, `earlier` means nothing. If it does, the line's first element is marked.
template <int Threads, class Array, class Test>
UPSWEEP_DEVICE void mark_where(const Array& array, bool looks_back, const Test& test,
                               std::uint32_t* words, std::int64_t begin, int count) {
  constexpr int width = per_vector<typename Array::value_type>;
  int in_vectors = 0;
  if constexpr (width > 1 && is_a<Array, strided>) {
    if (array.dense() && reinterpret_cast<std::uintptr_t>(array.data) % vector_bytes == 0)
      in_vectors = count / width * width;
    simt::mark_in_loads<Threads, width>(array, looks_back, test, words, begin, 0, in_vectors);
  }
  simt::mark_in_loads<Threads, 1>(array, looks_back, test, words, begin, in_vectors, count);
}

// `begin` is a multiple of 32.
template <int Threads, marked_by Kind, class Marks>
UPSWEEP_DEVICE void mark_stretch(const segments<Kind, Marks>& cut, std::uint32_t* words,
                                 std::int64_t begin, int count) {
  using stored = root_type<Marks>;
  using mark = typename Marks::value_type;
  if (platform::thread_index() < 0) simt::require_device_function(cut.marks);
  const auto test = [&](const stored& earlier, const stored& element) -> bool {
    if constexpr (Kind == marked_by::flags) {
      const mark flag = simt::element_from(cut.marks, cut.lines.reverse ? earlier : element);
      if (platform::thread_index() < 0) simt::require_device_conversion<bool>(flag);
      return detail::convert<bool>(flag);
    } else if constexpr (number<promoted<mark>>) {
      return detail::keys_differ(simt::element_from(cut.marks, earlier),
                                 simt::element_from(cut.marks, element));
    } else {
      // A user's comparison is named here, so that nvcc refuses one that only hosts can call.
      return !(simt::element_from(cut.marks, earlier) == simt::element_from(cut.marks, element));
    }
  };
  simt::mark_where<Threads>(simt::root_of(cut.marks), detail::looks_back(cut), test, words, begin,
                            count);
}

template <int Threads, marked_by Kind, class Marks>
UPSWEEP_DEVICE void prefetch_marks(const segments<Kind, Marks>& cut, std::int64_t begin,
                                   int count) {
  simt::prefetch_stretch<Threads>(simt::root_of(cut.marks), begin, count);
}

}  // namespace upsweep::detail::simt
