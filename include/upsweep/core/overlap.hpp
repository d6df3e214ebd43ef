// Whether an output shares bytes with an input, or with itself.
#pragma once

#include <array>
#include <numeric>

#include "upsweep/core/sequence.hpp"

namespace upsweep::detail {

enum class overlap : std::uint8_t { none, in_place, partial, undecided };

// Asks whether whole multiples of some steps, each up to its own limit, can add up to a target.
// That is hard in general, so the search is bounded; real layouts take a few tries.
class step_search {
 public:
  void allow(std::uint64_t step, std::uint64_t most) {
    if (step == 0 || most == 0) return;
    std::size_t at = 0;
    while (at < count_ && terms_[at].step > step) ++at;
    if (at == count_ || terms_[at].step != step) {
      for (std::size_t k = count_++; k > at; --k) terms_[k] = terms_[k - 1];
      terms_[at] = {step, 0, 0, 0};
    }
    terms_[at].most += most;
  }

  // Whether a sum lies from `target - slack` to `target`.
  overlap reaches(std::uint64_t target, std::uint64_t slack) {
    terms_[count_] = {0, 0, slack, 0};
    for (std::size_t k = count_; k-- > 0;) {
      terms_[k].reach = terms_[k + 1].reach + terms_[k].step * terms_[k].most;
      terms_[k].divisor = std::gcd(terms_[k + 1].divisor, terms_[k].step);
    }
    return search(0, target, slack);
  }

 private:
  // Largest step first. `reach` and `divisor` are those of this term and all after it.
  struct term {
    std::uint64_t step;
    std::uint64_t most;
    std::uint64_t reach;
    std::uint64_t divisor;
  };

  // NOLINTNEXTLINE(misc-no-recursion)
  overlap search(std::size_t k, std::uint64_t target, std::uint64_t slack) {
    if (--tries_left_ < 0) return overlap::undecided;
    const term& now = terms_[k];
    if (target > now.reach) return overlap::none;
    if (k == count_) return overlap::partial;
    if (target % now.divisor > slack) return overlap::none;
    const std::uint64_t rest = terms_[k + 1].reach;
    std::uint64_t times = target > rest ? (target - rest - 1) / now.step + 1 : 0;
    for (; times <= std::min(now.most, target / now.step); ++times) {
      const overlap found = search(k + 1, target - times * now.step, slack);
      if (found != overlap::none) return found;
    }
    return overlap::none;
  }

  std::array<term, 2 * max_rank + 1> terms_;
  std::size_t count_ = 0;
  std::int64_t tries_left_ = std::int64_t{1} << 20;
};

// The bytes of an array that is not empty.
struct footprint {
  std::uintptr_t origin;
  std::uint64_t width;
  std::uint64_t unit;  // of the strides, in bytes
  const layout& array;
  std::uintptr_t first = origin;
  std::uintptr_t end = origin + width;

  UPSWEEP_INLINE footprint(std::uintptr_t address, std::uint64_t element_bytes, const layout& axes,
                           std::uint64_t stride_bytes = 0)
      : origin(address),
        width(element_bytes),
        unit(stride_bytes != 0 ? stride_bytes : element_bytes),
        array(axes) {
    for (const dimension& axis : array) {
      const auto reach = static_cast<std::uint64_t>((axis.extent - 1) * axis.stride) * unit;
      (axis.stride < 0 ? first : end) += reach;
    }
  }

  [[nodiscard]] bool spans_cross(const footprint& other) const {
    return first < other.end && other.first < end;
  }
};

// For footprints whose spans cross. Steps up from the start of one and down from the end of the
// other meet where the two share a byte.
[[gnu::cold]] inline overlap interleaved_overlap(const footprint& a, const footprint& b) {
  step_search steps;
  for (const footprint* each : {&a, &b}) {
    for (const dimension& axis : each->array) {
      steps.allow(static_cast<std::uint64_t>(magnitude(axis.stride)) * each->unit,
                  static_cast<std::uint64_t>(axis.extent - 1));
    }
  }
  return steps.reaches(b.end - 1 - a.first, a.width + b.width - 2);
}

// Two elements meet if steps along one axis are undone by steps along those with smaller strides.
[[gnu::noinline]] inline overlap overlap_within_any(const layout& array) {
  if (array.count() == 0) return overlap::none;
  const layout sorted = in_memory_order(array);
  step_search inner;
  std::uint64_t inner_reach = 0;
  for (int k = sorted.rank - 1; k >= 0; --k) {
    const auto step = static_cast<std::uint64_t>(magnitude(sorted.axes[k].stride));
    const auto most = static_cast<std::uint64_t>(sorted.axes[k].extent - 1);
    if (most == 0) continue;
    if (step == 0) return overlap::partial;
    if (step <= inner_reach) {
      step_search steps = inner;
      steps.allow(step, most - 1);
      const overlap found = steps.reaches(inner_reach - step, 0);
      if (found != overlap::none) return found;
    }
    inner.allow(step, 2 * most);
    inner_reach += step * most;
  }
  return overlap::none;
}

// Most outputs are row-major, which is quicker to see.
UPSWEEP_INLINE overlap overlap_within(const layout& array) {
  std::int64_t inner_reach = 0;
  for (int k = array.rank - 1; k >= 0; --k) {
    const auto [extent, stride] = array.axes[k];
    if (extent != 1 && stride <= inner_reach) return overlap_within_any(array);
    inner_reach += (extent - 1) * stride;
  }
  return overlap::none;
}

template <class T>
std::uintptr_t address_of(const T& element) {
  return reinterpret_cast<std::uintptr_t>(std::addressof(element));
}

// Whether an element of a line touches an array, by a walk that reads nothing.
template <class Sequence>
overlap overlap_by_walk(const Sequence& line, const footprint& other) {
  const layout single{};
  for (std::int64_t i = 0; i < line.size; ++i) {
    const footprint element(detail::address_of(line[i]), sizeof(typename Sequence::value_type),
                            single);
    const overlap found =
        element.spans_cross(other) ? interleaved_overlap(element, other) : overlap::none;
    if (found != overlap::none) return found;
  }
  return overlap::none;
}

// Stretches of one container meet only if one holds an end of the other.
template <class Sequence, class Other>
bool holds_an_end_of(const Sequence& line, const Other& other) {
  const layout single{};
  const auto holds = [&](std::int64_t end) {
    const footprint element(detail::address_of(other[end]), sizeof(typename Other::value_type),
                            single);
    return detail::overlap_by_walk(line, element) != overlap::none;
  };
  return holds(0) || holds(other.size - 1);
}

// Whether each input element is the output element at its index. A line of output may be longer.
inline bool lies_in_place(const layout& in, const layout& out) {
  if (in.rank == 1 && out.rank == 1) {
    return in.axes[0].extent <= out.axes[0].extent &&
           (in.axes[0].extent == 1 || in.axes[0].stride == out.axes[0].stride);
  }
  return std::ranges::equal(merged(in), merged(out), [](const dimension& a, const dimension& b) {
    return a.extent == b.extent && a.stride == b.stride;
  });
}

inline overlap overlap_of(const footprint& read, const footprint& written) {
  if (!read.spans_cross(written)) return overlap::none;
  if (read.width == written.width && read.origin == written.origin &&
      lies_in_place(read.array, written.array)) {
    return overlap::in_place;
  }
  return interleaved_overlap(read, written);
}

template <class In>
inline constexpr bool is_member_of_array = false;
template <class T, class Member, class Class>
inline constexpr bool is_member_of_array<transformed<strided<T>, Member Class::*>> =
    std::is_object_v<Member> && std::is_base_of_v<Class, T>;

// Only the member is read, so the output may be another member of the same structs, or that one.
template <class In, class Out>
overlap overlap_with_member(const In& in, layout in_bytes, const Out& out, layout out_bytes) {
  constexpr std::int64_t in_width = sizeof(typename In::value_type);
  constexpr std::int64_t out_width = sizeof(typename Out::value_type);
  for (int k = 0; k < in_bytes.rank; ++k)
    in_bytes.axes[k].stride *= std::int64_t{sizeof(*in.base.data)};
  for (int k = 0; k < out_bytes.rank; ++k) out_bytes.axes[k].stride *= out_width;
  return overlap_of({detail::address_of(in[0]), in_width, in_bytes, 1},
                    {detail::address_of(out[0]), out_width, out_bytes, 1});
}

UPSWEEP_INLINE overlap overlap_between(const operand& in, const layout& in_array,
                                       const operand& out, const layout& out_array) {
  if (in_array.count() == 0 || out_array.count() == 0 || in.buffer.whole != out.buffer.whole ||
      in.place == memory_kind::none)
    return overlap::none;
  const auto bytes_of = [](const operand& first, const layout& array) {
    const auto width = static_cast<std::uint64_t>(first.type.width);
    const std::uintptr_t base = first.place == memory_kind::handle
                                    ? static_cast<std::uintptr_t>(first.buffer.first_byte)
                                    : reinterpret_cast<std::uintptr_t>(first.memory);
    return footprint(base + static_cast<std::uintptr_t>(first.origin) * width, width, array);
  };
  return overlap_of(bytes_of(in, in_array), bytes_of(out, out_array));
}

// Each array is given by the sequence made from it and by its layout.
template <class In, class Out>
UPSWEEP_INLINE overlap overlap_between(const In& in, const layout& in_array, const Out& out,
                                       const layout& out_array) {
  constexpr std::size_t in_width = sizeof(typename In::value_type);
  constexpr std::size_t out_width = sizeof(typename Out::value_type);
  if (in_array.count() == 0 || out_array.count() == 0) return overlap::none;
  if constexpr (is_function<In> || is_function<Out>) {
    return overlap::none;
  } else if constexpr (is_a<In, transformed>) {
    const overlap whole = detail::overlap_between(in.base, in_array, out, out_array);
    if constexpr (is_member_of_array<In> && is_a<Out, strided>) {
      if (whole == overlap::partial)
        return detail::overlap_with_member(in, in_array, out, out_array);
    }
    return whole;
  } else if constexpr (is_a<In, strided> && is_a<Out, strided>) {
    return overlap_of({reinterpret_cast<std::uintptr_t>(in.data), in_width, in_array},
                      {reinterpret_cast<std::uintptr_t>(out.data), out_width, out_array});
  } else if constexpr (is_a<In, resident> && is_a<Out, resident>) {
    return overlap_between(operand{in}, in_array, operand{out}, out_array);
  } else if constexpr (is_a<In, resident> || is_a<Out, resident>) {
    return overlap::none;
  } else if constexpr (std::is_lvalue_reference_v<decltype(in[0])>) {
    std::int64_t same = 0;
    while (same < in.size && same < out.size &&
           detail::address_of(in[same]) == detail::address_of(out[same])) {
      ++same;
    }
    if (in_width == out_width && same == in_array.count()) return overlap::in_place;
    if constexpr (is_a<In, strided>) {
      return detail::overlap_by_walk(out, footprint(detail::address_of(in[0]), in_width, in_array));
    } else if constexpr (is_a<Out, strided>) {
      return detail::overlap_by_walk(in,
                                     footprint(detail::address_of(out[0]), out_width, out_array));
    } else {
      return detail::holds_an_end_of(in, out) || detail::holds_an_end_of(out, in) ? overlap::partial
                                                                                  : overlap::none;
    }
  } else {
    return overlap::none;  // computed values have no address to compare
  }
}

// For two lines. Arrays that lie apart, as most do, are settled without making layouts.
template <class In, class Out>
UPSWEEP_INLINE overlap overlap_between(const In& in, const Out& out) {
  if constexpr (is_a<In, strided> && is_a<Out, strided>) {
    if (in.dense() && out.dense()) {
      const auto address = [](const void* pointer) {
        return reinterpret_cast<std::uintptr_t>(pointer);
      };
      if (address(in.data + in.size) <= address(out.data) ||
          address(out.data + out.size) <= address(in.data)) {
        return overlap::none;
      }
    }
  }
  return [&]() __attribute__((noinline)) {
    return detail::overlap_between(in, line_layout(in.size, in.stride), out,
                                   line_layout(out.size, out.stride));
  }();
}

}  // namespace upsweep::detail
