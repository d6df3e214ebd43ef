// A reduction's mask. With its elements it is a pair of inputs, as the recurrence has.
#pragma once

#include "engine/arguments.hpp"

namespace upsweep::detail {

class masked_input {
 public:
  // Makes the job's input a sequence of codes, which refers to this.
  masked_input(job& call, const job_options& options, const layout& in_array,
               const layout& out_array)
      : arrays_{joint_, *options.mask, call.in} {
    const char* const name = options.name;
    operand& mask = arrays_.gains;
    const layout given = take_array(name, *call.where.on, "mask", mask);
    if (!mask.type.is_bool()) refuse(name, "mask has type ", name_of(mask.type), ", not bool");
    const layout mask_array = broadcast_to(name, "mask", given, "in", in_array);
    check_separate(name, "out", call.out, out_array, "mask", mask, given);
    check_apart(name, call.in, in_array, call.out, out_array);
    codes_ = in_array;
    if (in_array.count() == 0) return;
    if (in_array.count() > most_elements)
      refuse(name, "in has ", in_array.count(), " elements; a mask takes at most ", most_elements);
    if (call.where.on->is_device()) check_on_device(name, call, in_array, mask_array);
    if (options.swaps_input) read_swapped(arrays_.terms);

    codes_ = join_layouts(mask_array, in_array, in_array, joint_);
    const dimension last = codes_.rank > 0 ? codes_.axes[codes_.rank - 1] : dimension{1, 1};
    call.in = counting_operand(0, last.extent, last.stride);
    call.steps = &arrays_;
  }

  masked_input(const masked_input&) = delete;
  masked_input& operator=(const masked_input&) = delete;

  // What stands for the input's layout.
  [[nodiscard]] const layout& codes() const { return codes_; }

 private:
  // Codes need a spare bit for each axis.
  static constexpr std::int64_t most_elements = std::int64_t{1} << (62 - max_rank);

  // Their kernels find both at one offset.
  void check_on_device(const char* name, const job& call, const layout& in_array,
                       const layout& mask_array) const {
    check_argument(name, call.where, "in", call.in);
    check_argument(name, call.where, "mask", arrays_.gains);
    const bool is_alike =
        host_can_reach(call.where, call.in) == host_can_reach(call.where, arrays_.gains) &&
        std::ranges::equal(in_array, mask_array, [](dimension a, dimension b) {
          return a.extent == 1 || a.stride == b.stride;
        });
    if (!is_alike)
      refuse(name,
             "on a device, mask must have the shape and strides of in, and lie where in does");
  }

  joint_layout joint_;
  step_arrays arrays_;
  layout codes_;
};

}  // namespace upsweep::detail
