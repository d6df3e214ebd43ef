// A sequence (sequence.hpp) whose element type is known only at run time.
#pragma once

#include "upsweep/core/catalogue.hpp"
#include "upsweep/core/float_mode.hpp"
#include "upsweep/core/layout.hpp"

namespace upsweep::detail {

// With `none`, each element is its own offset, as a 64-bit integer.
enum class memory_kind : std::uint8_t { pointer, callback, handle, none };

// The memory that a handle stands for: a sub-buffer has its parent's, from some byte on.
struct buffer_identity {
  const void* whole = nullptr;
  std::int64_t first_byte = 0;
};

// How an operand's numbers stand for a job's accumulators (src/engine/gaps.hpp).
struct number_coding {
  bool skips_missing = false;  // a NaN or NaT is read as the identity
  bool as_keys = false;        // the job compares integers that sort as the numbers should

  [[nodiscard]] bool is_plain() const { return !skips_missing && !as_keys; }
};

struct operand {
  element_type type{};
  memory_kind place = memory_kind::pointer;
  number_coding coding{};
  float_mode mode{};       // what an input's `move` runs in
  void* memory = nullptr;  // an array, what `move` is given, or a vendor's handle
  std::int64_t origin = 0;
  std::int64_t size = 0;
  std::int64_t stride = 1;
  // Of an array whose dimensions do not merge. Offsets then count in row-major order.
  const layout* shape = nullptr;
  // Copies elements from an input into `packed`, or from there into an output.
  void (*move)(const void* memory, std::int64_t offset, std::int64_t stride, std::int64_t count,
               void* packed) = nullptr;
  buffer_identity buffer{};

  // Only for a pointer.
  [[nodiscard]] std::byte* address(std::int64_t offset = 0) const {
    return static_cast<std::byte*>(memory) + (origin + offset) * type.width;
  }

  [[nodiscard]] operand window(std::int64_t offset, std::int64_t count) const {
    operand part = *this;
    part.origin += offset;
    part.size = count;
    return part;
  }

  // Makes it the whole of the array that it starts.
  void flatten(const layout& array) { size = array.count(), stride = 1, shape = &array; }
};

// GCC clears a larger one with a string instruction, whose start would show in a short call.
static_assert(sizeof(operand) <= 80);

// As `counting` (sequence.hpp).
inline operand counting_operand(std::int64_t first, std::int64_t size, std::int64_t step) {
  return {type_of<std::int64_t>, memory_kind::none, {}, {}, nullptr, first, size, step};
}

}  // namespace upsweep::detail
