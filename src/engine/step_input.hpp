// For devices, which take each of a job's two inputs by strides of its own.
#pragma once

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

// The lines of one input that a job's codes stand for.
class step_input {
 public:
  step_input(const job& coded, const operand& array, std::int64_t joint_places::* which)
      : line_(array) {
    const joint_layout& joint = coded.steps->joint;
    const operand& codes = coded.in;
    const auto stride_of = [&](dimension axis) {
      return joint.strides_of(codes.origin, axis).*which;
    };
    line_.origin += joint.places_of(codes.origin).*which;
    if (codes.shape != nullptr) {
      for (const dimension& axis : *codes.shape) shape_.append({axis.extent, stride_of(axis)});
      line_.flatten(shape_);
    } else {
      rebase(line_, 0, {codes.size, stride_of({codes.size, codes.stride})});
    }
    for (int k = 0; coded.batch != nullptr && k < coded.batch->rank; ++k) {
      batch_axis axis = coded.batch->axes[k];
      axis.in_stride = stride_of({axis.extent, axis.in_stride});
      batch_.append(axis);
    }
  }

  step_input(const step_input&) = delete;
  step_input& operator=(const step_input&) = delete;

  static step_input gains_of(const job& coded) {
    return {coded, coded.steps->gains, &joint_places::gain};
  }
  static step_input terms_of(const job& coded) {
    return {coded, coded.steps->terms, &joint_places::term};
  }

  [[nodiscard]] const operand& line() const { return line_; }
  // Its input strides may be negative, and in any order.
  [[nodiscard]] const line_batch* batch() const { return batch_.rank > 0 ? &batch_ : nullptr; }

 private:
  operand line_;
  layout shape_;
  line_batch batch_;
};

}  // namespace upsweep::detail
