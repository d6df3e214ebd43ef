// `compose_steps` on vectors.
//
// Plain arithmetic differs from it only by making a NaN of an infinite gain and a zero, and a NaN
// reaches all that depends on it. So kernels try that first, and are `Exact` only after a NaN.

// Highway's guard, for a file that is included twice for each instruction set.
#if defined(UPSWEEP_SIMD_STEPS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef UPSWEEP_SIMD_STEPS_INL_HPP
#undef UPSWEEP_SIMD_STEPS_INL_HPP
#else
#define UPSWEEP_SIMD_STEPS_INL_HPP
#endif

#include "cpu/simd/lanes-inl.hpp"
#include "cpu/simd/step_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace upsweep::detail::HWY_NAMESPACE {

template <class Tag>
struct step_lanes {
  using vector = hn::Vec<Tag>;

  template <bool Exact>
  static HWY_INLINE vector amplify(vector gain, vector x) {
    const vector product = hn::Mul(gain, x);
    if constexpr (!Exact) return product;
    return hn::IfThenZeroElse(hn::And(hn::IsInf(gain), hn::Eq(x, hn::Zero(Tag()))), product);
  }

  // Puts an earlier step before `gain` and `value`.
  template <bool Exact>
  static HWY_INLINE void precede(vector first_gain, vector first_value, vector& gain,
                                 vector& value) {
    value = hn::Add(amplify<Exact>(gain, first_value), value);
    if constexpr (Exact) {
      gain = hn::IfThenElse(hn::IsInf(first_gain), amplify<true>(first_gain, gain),
                            amplify<true>(gain, first_gain));
    } else {
      gain = hn::Mul(gain, first_gain);
    }
  }

  static HWY_INLINE bool has_nan(vector v) { return !hn::AllFalse(Tag(), hn::IsNaN(v)); }
};

}  // namespace upsweep::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
