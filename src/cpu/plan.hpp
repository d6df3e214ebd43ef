// What every schedule knows of a job. plan.cpp fills it in, and chooses the schedule.
#pragma once

#include "cpu/output_queue.hpp"
#include "cpu/simd/gap_kernels.hpp"
#include "engine/gaps.hpp"
#include "upsweep/backend/cpu/groups.hpp"

namespace upsweep::detail {

struct plan {
  const job& call;
  const kernel_table& table;
  element_type accumulator;  // what the kernels combine or compare
  const void* widening;      // a kernel_set that takes the input as it is, or null
  team threads;
  bool exceeds_cache;

  [[nodiscard]] std::int64_t width() const { return accumulator.width; }
  [[nodiscard]] std::int64_t lanes() const {
    return std::max<std::int64_t>(
        1, table.lines->vector_bytes >> std::countr_zero(static_cast<unsigned>(accumulator.width)));
  }
  // Kernels for batches keep the order for these even where it has been waived.
  [[nodiscard]] bool is_real_sum_or_product() const {
    return accumulator.is_real() && call.op <= operator_index<multiplies>;
  }
  [[nodiscard]] bool is_in_place() const {
    const operand& in = call.recurs ? call.steps->terms : call.in;
    if (in.move != nullptr || call.out.move != nullptr) return false;
    return in.address(call.recurs ? call.steps->joint.places_of(call.in.origin).term : 0) ==
           call.out.address();
  }

  // With `widens`, these leave the input in its own type if they can.
  template <class Carry>
  [[nodiscard]] const kernel_set<Carry>& kernels(bool widens = false) const {
    if constexpr (std::same_as<Carry, word_carry>) {
      if (is_gap_operator(call.op)) {
        return call.op == time_sum_index ? *table.gaps->time_sum
                                         : *table.gaps->of(accumulator).latest_present;
      }
    }
    const kernel_sets& all = std::same_as<Carry, search_carry> ? table.any_grouping->searches
                             : !Carry::ordered                 ? table.any_grouping->scans
                             : number<typename Carry::state>   ? *table.in_order
                                                               : *table.scaled_products;
    return *static_cast<const kernel_set<Carry>*>(
        widens && widening != nullptr ? widening : entry(entry(all, accumulator.index), call.op));
  }
  [[nodiscard]] number_reader reader(bool widens = false) const {
    return {table, call.in, widens ? read_type() : accumulator};
  }
  [[nodiscard]] element_type read_type() const {
    return widening != nullptr ? call.in.type : accumulator;
  }

  // Null for floating-point products, unless they are plain, and for the kernels on gaps.
  [[nodiscard]] const detail::batch_kernels* batch_kernels(bool widens = false) const {
    if (is_gap_operator(call.op) || call.in.coding.skips_missing) return nullptr;
    if (widens && widening != nullptr)
      return entry(entry(table.lines->widening_sums, call.in.type.index), accumulator.index);
    if (call.is_real_product()) return nullptr;
    return entry(entry(table.lines->batches, accumulator.index), call.op);
  }

  [[nodiscard]] number_writer writer() const { return {table, call.out, call.result_type()}; }
  // In place, the cache lines have just been read, so ordinary stores fetch nothing.
  [[nodiscard]] bool streams() const {
    return exceeds_cache && call.is_scan() && !is_in_place() && writer().can_stream();
  }
  [[nodiscard]] output_queue queue() const {
    return {writer(), call.result_type().width, streams()};
  }

  // Where there are kernels for batches.
  [[nodiscard]] line_start start() const {
    const std::uint64_t neutral = batch_kernels()->neutral();
    const bool is_real_sum = accumulator.is_real() && call.op == operator_index<plus>;
    line_start from{neutral, is_real_sum ? 0 : neutral, call.is_exclusive()};
    if (call.is_search()) return from;
    with_carry(call, [&]<class Carry>(const Carry& before) {
      if (!before.level(0)) return;
      if constexpr (number<typename Carry::state>) {
        from.start = from.first_output = to_word(*before.level(0));
      } else {
        from.start = from.first_output = to_word(unsplit(*before.level(0)));
      }
    });
    return from;
  }

  // Writes the result of all that a carry has seen.
  template <class Carry>
  void store(const Carry& seen, std::int64_t offset) const {
    if (call.out.move == nullptr && share_bits(call.out.type, call.result_type()))
      return kernels<Carry>().write_prefix(seen, call.out.address(offset));
    std::uint64_t result = 0;
    kernels<Carry>().write_prefix(seen, &result);
    number_writer out = writer();
    out.rebase(offset, 1);
    out.write(0, 1, reinterpret_cast<const std::byte*>(&result));
  }
};

// As `with_carry`, for searches too.
template <class Visit>
UPSWEEP_INLINE void with_any_carry(const job& call, const Visit& visit) {
  if (!call.is_search()) return with_carry(call, visit);
  search_carry nothing;
  visit(nothing);
}

}  // namespace upsweep::detail
