// The recurrence, on arrays of any floating-point type.

#include "cuda/any_array.hpp"
#include "cuda/device_job.hpp"
#include "engine/carries.hpp"
#include "upsweep/backend/gpu/backend.hpp"

namespace upsweep::detail {
namespace {

// An array, or one number.
template <class T>
struct any_gains : any_array<const T> {
  bool is_single;
  T single;

  [[nodiscard]] UPSWEEP_DEVICE T at_offset(std::int64_t offset) const {
    return is_single ? single : any_array<const T>::at_offset(offset);
  }
};

template <class T>
void launch_as(const job& call) {
  using on_gpu = backend<gpu>;
  const auto read = [](const operand& array) {
    return any_array<const T>(array, {array.type, type_of<T>, type_of<T>});
  };
  const step_arrays& arrays = *call.steps;
  // What is prefetched for a single gain must still be memory.
  const any_gains<T> gains{read(arrays.single_gain ? arrays.terms : arrays.gains),
                           arrays.single_gain.has_value(),
                           from_word<T>(arrays.single_gain.value_or(0))};
  const steps<T, any_gains<T>, any_array<const T>> in{
      {gains, read(arrays.terms), arrays.joint}, call.in.origin, call.in.size, call.in.stride};
  const any_array<T> out(call.out, {type_of<T>, type_of<T>, call.out.type});
  const gpu where{static_cast<platform::stream>(call.where.queue)};
  const step_arithmetic<T> op;
  const auto start =
      call.has_init ? step_carry<T>(*static_cast<const affine<T>*>(call.before)) : step_carry<T>();
  if (call.batch != nullptr)
    return on_gpu::scan_lines(where, in, out, *call.batch, scan_kind::inclusive, op, start);
  if (call.segments != nullptr)
    return on_gpu::scan_segments(where, in, out, *call.segments, scan_kind::inclusive, op, start);
  on_gpu::scan(where, in, out, scan_kind::inclusive, op, start);
}

}  // namespace

void launch_recurrence(const job& call) {
  with_step_type(call, [&]<class T>() { launch_as<T>(call); });
}

}  // namespace upsweep::detail
