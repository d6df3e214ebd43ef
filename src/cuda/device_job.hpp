// What the driver hands to the compiled kernels.
#pragma once

#include "cuda/any_marks.hpp"
#include "cuda/conversion.hpp"
#include "upsweep/backend/gpu/census.hpp"
#include "upsweep/backend/gpu/marks.hpp"
#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// Its accumulator has 32 or 64 bits, and every array is on the device.
struct device_job {
  const job& call;
  conversion reading;
  conversion writing;
};

// In files of their own, which compile side by side.
void launch_32_bit_kernels(const device_job& given);
void launch_64_bit_kernels(const device_job& given);
void launch_real_kernels(const device_job& given);
void launch_complex_kernels(const job& call, const std::uint8_t* mask);
void launch_selection(const job& call);
void launch_recurrence(const job& call);
void mark_heads(platform::stream on, const segmentation& cut, std::int64_t length,
                const simt::head_table& heads);

template <class T>
strided<T> typed(const operand& line) {
  return {reinterpret_cast<T*>(line.address()), line.size, line.stride};
}

inline simt::any_integers integers_in(const operand& line) {
  return {line.address(), line.size, line.stride * line.type.width, line.type.width,
          simt::sign_bit_of(line.type)};
}

inline segments<marked_by::offsets, simt::any_integers> offsets_in(const segmentation& cut) {
  return {integers_in(cut.marks), {0, cut.is_mirrored}};
}

inline simt::count_output count_of(const job& call) {
  return {call.count->address(), call.count->type.width};
}

}  // namespace upsweep::detail
