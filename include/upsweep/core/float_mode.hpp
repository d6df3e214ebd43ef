// The processor's rounding, flushing and trapping. Built-in arithmetic runs in the standard mode,
// whatever the process has chosen, and users' code in the caller's.
#pragma once

#include <cfenv>
#include <utility>

#include "upsweep/core/portable.hpp"

namespace upsweep::detail {

struct float_mode {
  std::uint32_t departures = 0;  // the control bits that differ from the standard mode's

  [[nodiscard]] bool is_standard() const { return departures == 0; }

#if defined(__x86_64__)
  // SSE's control bits in the low half and x87's, for long double, in the high.
  static constexpr std::uint32_t controls = 0x0F3F'FFC0;
  static constexpr std::uint32_t standard = 0x033F'1F80;

  UPSWEEP_INLINE static float_mode current() {
    std::uint32_t sse = 0;
    std::uint16_t x87 = 0;
    asm volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87));
    return {((sse | std::uint32_t{x87} << 16) & controls) ^ standard};
  }

  void set() const {
    std::uint32_t sse = 0;
    asm volatile("stmxcsr %0" : "=m"(sse));
    sse = (sse & 0x3F) | ((departures ^ standard) & 0xFFFF);
    const auto x87 = static_cast<std::uint16_t>((departures ^ standard) >> 16 | 0x40);
    // A flag that is up would spring an x87 trap as soon as that is unmasked.
    if ((x87 & 0x3F) != 0x3F) asm volatile("fnclex");
    asm volatile("ldmxcsr %0\n\tfldcw %1" : : "m"(sse), "m"(x87) : "memory");
  }
#elif defined(__aarch64__)
  UPSWEEP_INLINE static float_mode current() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return {static_cast<std::uint32_t>(bits)};
  }

  void set() const { asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{departures}) : "memory"); }
#else
  static float_mode current() { return {static_cast<std::uint32_t>(fegetround() ^ FE_TONEAREST)}; }

  void set() const { fesetround(static_cast<int>(departures) ^ FE_TONEAREST); }
#endif
};

// The caller's mode, while a call on this thread has put it aside.
inline thread_local constinit float_mode suspended_mode{};

// Holds this thread in the standard mode, if that is `Needed`.
template <bool Needed = true>
class standard_mode {
 public:
  UPSWEEP_INLINE explicit standard_mode(const auto&... arguments) {
    if constexpr (Needed) callers_ = float_mode::current();
    if (callers_.is_standard()) [[likely]]
      return;
    suspended_mode = callers_;
    float_mode{}.set();
    (cover(arguments), ...);
  }
  standard_mode(const standard_mode&) = delete;
  standard_mode& operator=(const standard_mode&) = delete;

  UPSWEEP_INLINE ~standard_mode() {
    if (callers_.is_standard()) [[likely]]
      return;
    callers_.set();
    suspended_mode = {};
  }

  // Compilers move arithmetic across a change of mode, but not across this, if it reaches `object`.
  UPSWEEP_INLINE void cover(const auto& object) const {
    if (!callers_.is_standard()) asm volatile("" : : "r"(__builtin_addressof(object)) : "memory");
  }

 private:
  float_mode callers_;
};

// Goes back to the mode that a `standard_mode` put aside, on any of the call's threads.
class callers_mode {
 public:
  explicit callers_mode(float_mode callers) : is_changed_(!callers.is_standard()) {
    if (!is_changed_) return;
    suspended_ = std::exchange(suspended_mode, {});
    callers.set();
  }
  callers_mode(const callers_mode&) = delete;
  callers_mode& operator=(const callers_mode&) = delete;

  ~callers_mode() {
    if (!is_changed_) return;
    float_mode{}.set();
    suspended_mode = suspended_;
  }

 private:
  bool is_changed_;
  float_mode suspended_;
};

}  // namespace upsweep::detail
