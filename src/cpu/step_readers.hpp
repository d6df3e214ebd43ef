// Reads the two inputs of a recurrence as accumulators.
#pragma once

#include "cpu/plan.hpp"
#include "cpu/simd/step_kernels.hpp"

namespace upsweep::detail {

template <class T>
class step_readers {
 public:
  number_reader gains;
  number_reader terms;

  // `gain_array` must outlive it.
  step_readers(const plan& how, const operand& gain_array)
      : gains(how.table, gain_array, type_of<T>),
        terms(how.table, how.call.steps->terms, type_of<T>),
        call_(how.call) {}

  [[nodiscard]] joint_places strides_along(dimension codes) const {
    return call_.steps->joint.strides_of(call_.in.origin, codes);
  }

  // Moves both to the line whose first code lies so far from the job's.
  void rebase(std::int64_t offset, joint_places stride) {
    const joint_places first = call_.steps->joint.places_of(call_.in.origin + offset);
    gains.rebase(first.gain, stride.gain);
    terms.rebase(first.term, stride.term);
  }

  // `count` copies, at most a chunk, of the first gain of the line. They last until the next call.
  const T* repeated_gain(std::int64_t count) {
    if (gains.offset(0) != repeated_offset_) repeats_ = 0, repeated_offset_ = gains.offset(0);
    if (repeats_ == 0) gains.copy(0, repeats_ = 1, reinterpret_cast<std::byte*>(repeated_.data()));
    if (count > repeats_) {
      std::fill(repeated_.begin() + repeats_, repeated_.begin() + count, T{repeated_[0]});
      repeats_ = count;
    }
    return repeated_.data();
  }

 private:
  const job& call_;
  std::int64_t repeated_offset_ = 0;
  std::int64_t repeats_ = 0;
  alignas(cache_line) std::array<T, chunk_size> repeated_;
};

// Null if there is none.
template <class T>
const affine<T>* init_of(const job& call) {
  const auto& init = static_cast<const step_carry<T>*>(call.before)->level(0);
  return init ? &*init : nullptr;
}

}  // namespace upsweep::detail
