// Sums may wrap, but the results of `offsets` are positions, and may not.
#pragma once

#include "upsweep/core/backend.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::detail {

// What both the accumulator and the output can hold. Positions and counts travel as 64 bits.
struct position_range {
  std::int64_t least;
  std::uint64_t most;
  element_type narrower;

  static constexpr position_range of(element_type type) {
    const std::uint64_t most =
        type.is_bool() ? 1
                       : ~std::uint64_t{0} >> (64 - 8 * type.width + (type.is_signed() ? 1 : 0));
    return {type.is_signed() ? static_cast<std::int64_t>(~most) : 0, most, type};
  }

  static constexpr position_range of(element_type accumulator, element_type out) {
    const position_range a = of(accumulator);
    const position_range b = of(out);
    return {std::max(a.least, b.least), std::min(a.most, b.most),
            a.most < b.most ? accumulator : out};
  }

  // `position` is in the range.
  [[nodiscard]] UPSWEEP_HOST_DEVICE bool allows(std::uint64_t position, std::uint64_t count,
                                                bool is_signed_count) const {
    return is_signed_count && count >> 63 != 0
               ? 0 - count <= position - static_cast<std::uint64_t>(least)
               : count <= most - position;
  }

  // Whether no `length` counts of this type can leave it, from 0.
  [[nodiscard]] constexpr bool holds_any(element_type counts, std::int64_t length) const {
    const position_range each = of(counts);
    const auto times = static_cast<std::uint64_t>(length);
    return times == 0 ||
           (each.most <= most / times && 0 - static_cast<std::uint64_t>(each.least) <=
                                             (0 - static_cast<std::uint64_t>(least)) / times);
  }
};

template <class In, class Out, class Arithmetic>
concept sums_counts = std::same_as<typename Arithmetic::operator_type, plus> &&
                      type_of<typename In::value_type>.is_integer() &&
                      type_of<typename Arithmetic::result>.is_integer() &&
                      type_of<typename Out::value_type>.is_integer();

inline std::string unheld_position_text(element_type type) {
  return " does not fit " + name_of(type) + "; pass a wider type, such as int64";
}

// Before anything is written. `start` is the first position.
template <class Where, class Counts>
void check_host_positions(const char* call, [[maybe_unused]] const Where& where,
                          const Counts& counts, position_range range, std::uint64_t start) {
  using count = typename Counts::value_type;
  if (counts.size == 0 || (start == 0 && range.holds_any(type_of<count>, counts.size))) return;
  if constexpr (!on_device<Where>) {
    const auto total = [&](auto op) {
      carry_for<decltype(op)> before;
      return static_cast<std::uint64_t>(backend<Where>::reduce(where, counts, op, before));
    };
    // No count is above their OR, which is negative if any of them is. Most calls end here.
    const auto length = static_cast<std::uint64_t>(counts.size);
    const std::uint64_t bound = total(detail::make_arithmetic<count>(bit_or{}));
    if (bound <= (~std::uint64_t{0} >> 1) / length &&
        (range.allows(start, bound * length, false) ||
         range.allows(start, total(detail::make_arithmetic<std::uint64_t>(plus{})), false))) {
      return;
    }
  }
  for (std::int64_t i = 0; i < counts.size; ++i) {
    const auto step = static_cast<std::uint64_t>(static_cast<count>(counts[i]));
    if (!range.allows(start, step, std::is_signed_v<count>))
      refuse(call, "the offset after count ", i, unheld_position_text(range.narrower));
    start += step;
  }
}

template <class Out, class Arithmetic>
inline constexpr position_range range_of_positions =
    position_range::of(type_of<typename Arithmetic::result>, type_of<typename Out::value_type>);

// These two go round a scan that makes offsets. Counts that the host can read are checked before
// it. A device checks others after it, with check_positions(where, in, out, range, start) or in
// the scan itself.
template <class Where, class In, class Out, class Arithmetic>
void check_before_offsets([[maybe_unused]] const char* call, [[maybe_unused]] const Where& where,
                          [[maybe_unused]] const In& in, const Out& /*out*/,
                          [[maybe_unused]] const Arithmetic& op,
                          [[maybe_unused]] const carry_for<Arithmetic>& before) {
  if constexpr (sums_counts<In, Out, Arithmetic> && host_can_read<Where, In> &&
                !(on_device<Where> && is_a<In, transformed>)) {
    detail::check_host_positions(call, where, in, range_of_positions<Out, Arithmetic>,
                                 static_cast<std::uint64_t>(result_so_far(before, op)));
  }
}

template <class Where, class In, class Out, class Arithmetic>
void check_after_offsets([[maybe_unused]] const Where& where, [[maybe_unused]] const In& in,
                         [[maybe_unused]] const Out& out, [[maybe_unused]] const Arithmetic& op,
                         [[maybe_unused]] const carry_for<Arithmetic>& start) {
  if constexpr (sums_counts<In, Out, Arithmetic> && requires {
                  backend<Where>::check_positions(where, in, out, position_range{}, 0U);
                }) {
    backend<Where>::check_positions(where, in, out, range_of_positions<Out, Arithmetic>,
                                    static_cast<std::uint64_t>(result_so_far(start, op)));
  }
}

// What a device found wrong with a call that did not wait. The next call on its queue reports it.
enum class late_fault : std::uint8_t { none, segment_offsets, position };

// Not a refusal, since the output has been written. Of a position, `type` is what did not hold it.
[[noreturn]] inline void report_late_fault(const char* place, late_fault fault, element_type type) {
  throw backend_error(
      std::string("upsweep::") + place + ": the results of a call are void: " +
      (fault == late_fault::position
           ? "one of its offsets" + unheld_position_text(type)
           : "by_offsets must rise inside in, and for a scan run from 0 to its length"));
}

}  // namespace upsweep::detail
