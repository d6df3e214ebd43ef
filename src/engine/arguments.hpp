// What the engine does with any job's arrays.
#pragma once

#include "engine/arithmetic.hpp"
#include "engine/byte_order.hpp"
#include "engine/engine.hpp"
#include "engine/wide_numbers.hpp"
#include "upsweep/algorithm/checks.hpp"

namespace upsweep::detail {

// Makes the operand its array's first line, and returns the array.
inline const layout& take_array(const char* name, const driver& on, const char* argument,
                                operand& first) {
  const layout& array = *std::exchange(first.shape, nullptr);
  rebase(first, 0, array.rank > 0 ? array.axes[array.rank - 1] : dimension{1, 1});
  if (std::int64_t bytes = 0; __builtin_mul_overflow(first.origin, 2 * first.type.width, &bytes))
    refuse(name, argument, " has offset ", first.origin, ", which overflows");
  if (first.place == memory_kind::handle) {
    if (on.find_buffer == nullptr)
      refuse(name, argument, " is in a buffer; only opencl and metal take one");
    first.buffer = on.find_buffer(first, array);
  } else if (array.count() == 0) {
    first.origin = 0;
  } else if (const int part = first.type.width >> (first.type.is_complex ? 1 : 0);
             (reinterpret_cast<std::intptr_t>(first.memory) & (part - 1)) != 0) {
    refuse(name, argument, " is not aligned for ", type_name(first.type));
  }
  return array;
}

// As NumPy does: axes are matched from the last, and one of a single element serves any.
inline layout broadcast_to(const char* name, const char* argument, const layout& array,
                           const char* other, const layout& whole) {
  layout wide = with_no_strides(whole);
  bool fits = array.rank <= whole.rank;
  for (int k = 0; fits && k < array.rank; ++k) {
    if (array.axes[k].extent == 1) continue;
    dimension& axis = wide.axes[k + whole.rank - array.rank];
    fits = axis.extent == array.axes[k].extent;
    axis.stride = array.axes[k].stride;
  }
  if (!fits) {
    refuse(name, argument, " has shape ", shape_text(array), ", which does not broadcast to ",
           other, "'s, ", shape_text(whole));
  }
  return wide;
}

inline bool host_can_reach(const placement& where, const operand& line) {
  return !where.on->is_device() || !where.on->is_on_device(line);
}

inline void check_argument(const char* name, const placement& where, const char* argument,
                           const operand& line) {
  if (where.on->is_device() && line.place != memory_kind::none)
    where.on->check(name, where.queue, argument, line);
}

// Runs `body` in the standard mode, on a device that is open, and waits if the options say so.
template <class Body>
UPSWEEP_INLINE void on_place(const placement& where, const job_options& options, const Body& body) {
  if (const int threads = where.threads.count; threads < 0)
    refuse(options.name, "threads is ", threads, "; pass 0 for all");
  const driver& on = *where.on;
  if (on.is_device()) on.open(where.queue);
  const bool waits = options.waits && on.is_device();
  if (waits) on.wait(options.name, where.queue);  // refuses a graph's capture while it is empty
  const standard_mode mode;
  body();
  if (waits) on.wait(options.name, where.queue);
}

// The marks of a segmentation as a sequence of offsets or of flags, in which a mirror is undone.
template <marked_by Kind>
struct any_marks {
  using value_type = std::conditional_t<Kind == marked_by::offsets, std::int64_t, std::uint8_t>;
  static constexpr std::int64_t stride = 1;

  const segmentation& cut;
  std::int64_t size = cut.marks.size;

  [[nodiscard]] value_type at_offset(std::int64_t k) const {
    value_type mark = 0;
    if constexpr (Kind == marked_by::offsets) {
      cut.read_offsets(k, 1, &mark);
    } else {
      cut.read_flags(k, 1, &mark);
    }
    return mark;
  }
  value_type operator[](std::int64_t k) const { return at_offset(k); }
};

template <marked_by Kind>
segments<Kind, any_marks<Kind>> typed_segments(const segmentation& cut, std::int64_t length) {
  return {{cut}, {}, length};
}

// Calls `use` with a `segments` that reads through `cut`.
template <class Use>
auto with_typed_segments(const segmentation& cut, std::int64_t length, const Use& use) {
  if (cut.kind == marked_by::offsets) return use(typed_segments<marked_by::offsets>(cut, length));
  return use(typed_segments<marked_by::flags>(cut, length));
}

}  // namespace upsweep::detail
