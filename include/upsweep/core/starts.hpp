// Erases the type of marks that the host can read.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// An `offset_reader` (job.hpp).
template <class Offsets>
void read_offsets(const segments<marked_by::offsets, Offsets>& cut, std::int64_t first,
                  std::int64_t count, std::int64_t* __restrict into) {
  // A fixed trip count lets GCC vectorise at -O2.
  constexpr std::int64_t batch = 8;
  std::int64_t k = 0;
  for (; cut.marks.stride == 1 && !cut.lines.reverse && k + batch <= count; k += batch) {
    for (std::int64_t j = 0; j < batch; ++j)
      into[k + j] = static_cast<std::int64_t>(cut.marks.at_offset(first + k + j));
  }
  for (; k < count; ++k) into[k] = detail::offset_at(cut, first + k);
}

// Both are a `flag_reader` (job.hpp).
template <class Offsets>
void read_flags(const segments<marked_by::offsets, Offsets>& cut, std::int64_t begin,
                std::int64_t count, std::uint8_t* __restrict into) {
  std::fill_n(into, count, 0);
  const auto is_earlier = [&](std::int64_t k) { return detail::offset_at(cut, k) < begin; };
  for (std::int64_t k = *std::ranges::partition_point(
           std::views::iota(std::int64_t{0}, cut.marks.size), is_earlier);
       k < cut.marks.size && detail::offset_at(cut, k) < begin + count; ++k) {
    into[detail::offset_at(cut, k) - begin] = 1;
  }
}

template <marked_by Kind, class Marks>
void read_flags(const segments<Kind, Marks>& cut, std::int64_t begin, std::int64_t count,
                std::uint8_t* __restrict into) {
  constexpr std::int64_t batch = 64;
  std::int64_t i = 0;
  if (begin == 0 && count > 0 && detail::looks_back(cut)) into[i++] = 1;
  for (; cut.marks.stride == 1 && i + batch <= count; i += batch) {
    detail::prefetch_ahead<batch>(cut.marks, begin + i);
    for (std::int64_t j = 0; j < batch; ++j)
      into[i + j] = detail::starts_segment<1>(cut, begin + i + j) ? 1 : 0;
  }
  for (; i < count; ++i) into[i] = detail::starts_segment(cut, begin + i) ? 1 : 0;
}

// Calls `use` with a segmentation that refers to `cut`.
template <marked_by Kind, class Marks, class Use>
UPSWEEP_INLINE auto with_segmentation(const segments<Kind, Marks>& cut, const Use& use) {
  using mark = typename Marks::value_type;
  const float_mode mode = detail::mode_of_marks(cut);
  const auto flags = [&](std::int64_t begin, std::int64_t count, std::uint8_t* into) {
    const callers_mode callers(mode);
    detail::read_flags(cut, begin, count, into);
  };
  const auto offsets = [&](std::int64_t first, std::int64_t count, std::int64_t* into) {
    if constexpr (Kind == marked_by::offsets) detail::read_offsets(cut, first, count, into);
  };
  operand marks{.place = memory_kind::callback, .size = cut.marks.size};
  if constexpr (is_a<Marks, strided> && listed_element<mark>) {
    marks = {type_of<mark>,  memory_kind::pointer, {}, {}, const_cast<mark*>(cut.marks.data), 0,
             cut.marks.size, cut.marks.stride};
  }
  return use(segmentation{Kind, cut.lines.reverse, marks, flags, offsets});
}

}  // namespace upsweep::detail
