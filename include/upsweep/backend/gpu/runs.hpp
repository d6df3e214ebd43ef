// What a thread does with one run: total it, or scan it behind its carry.
#pragma once

#include "upsweep/backend/gpu/look_back.hpp"
#include "upsweep/backend/gpu/pass.hpp"

namespace upsweep::detail::simt {

// All that comes before a run in its line, innermost level first.
template <class Arithmetic>
struct run_carry {
  using state = typename Arithmetic::state;

  const Arithmetic& op;
  maybe<state> runs_before;
  maybe<state> blocks_before;
  const state* outer;
  int outer_count;

  // From what a look-back found for `unit`. Its level 0 goes on into the tile's own blocks.
  UPSWEEP_DEVICE run_carry(const Arithmetic& arithmetic, const state* folds, std::int64_t unit)
      : op(arithmetic),
        outer(digit_of(unit, 0) != 0 ? folds + 1 : folds),
        outer_count(digits_in_use(unit >> radix_bits)) {
    if (digit_of(unit, 0) != 0) blocks_before.set(folds[0]);
  }

  UPSWEEP_DEVICE void add_block(const state& total) {
    blocks_before.set(blocks_before.joined(total, op));
  }

  template <int Count>
  UPSWEEP_DEVICE void apply(slots<state, Count>& values) const {
    apply_inner(values, ~0U);
    apply_each(op, outer, outer_count, values, ~0U);
  }

  // These two change only the values whose bits are in `mask`.
  template <int Count>
  UPSWEEP_DEVICE void apply_inner(slots<state, Count>& values, std::uint32_t mask) const {
    if (runs_before.present) put_before(op, *runs_before, values, mask);
    if (blocks_before.present) put_before(op, *blocks_before, values, mask);
  }

  template <int Count>
  UPSWEEP_DEVICE static void apply_each(const Arithmetic& op, const state* levels, int count,
                                        slots<state, Count>& values, std::uint32_t mask) {
    UPSWEEP_UNROLL(1)
    for (int k = 0; k < count; ++k) put_before(op, state(levels[k]), values, mask);
  }

  // The line's prefix through a part of the run, whose fold is `part`.
  [[nodiscard]] UPSWEEP_DEVICE maybe<state> prefix_through(const state& part) const {
    maybe<state> all;
    all.set(part);
    apply(all.slot);
    return all;
  }

  [[nodiscard]] UPSWEEP_DEVICE bool empty() const {
    return !runs_before.present && !blocks_before.present && outer_count == 0;
  }

  // The whole carry as one value.
  [[nodiscard]] UPSWEEP_DEVICE maybe<state> prefix() const {
    maybe<state> all = runs_before;
    const auto add = [&](const state& earlier) {
      all.set(all.present ? op(earlier, *all) : earlier);
    };
    if (blocks_before.present) add(*blocks_before);
    UPSWEEP_UNROLL(1)
    for (int k = 0; k < outer_count; ++k) add(outer[k]);
    return all;
  }

 private:
  template <int Count>
  UPSWEEP_DEVICE static void put_before(const Arithmetic& op, const state& earlier,
                                        slots<state, Count>& values, std::uint32_t mask) {
    UPSWEEP_UNROLL(Count)
    for (int k = 0; k < Count; ++k) {
      if (has_bit(mask, k)) values[k] = op(earlier, values[k]);
    }
  }
};

// A scan on its way through one run.
template <class Pass>
class run_scan {
  using state = typename Pass::state;
  using output = typename Pass::output;
  using carry_type = run_carry<typename Pass::arithmetic>;
  static constexpr bool ordered = Pass::arithmetic::ordered;

 public:
  UPSWEEP_DEVICE run_scan(const Pass& pass, const carry_type& carry, const state& first)
      : pass_(pass), carry_(carry), run_(first), last_(*pass.first_output) {
    maybe<state> start = pass.init;
    if (!carry.empty()) {
      start.present = false;
      if (pass.exclusive || !ordered) {
        const maybe<state> before = carry.prefix();
        if (pass.exclusive) last_ = pass.finished(*before);
        // Where grouping is free, the carry goes into the first element and rides along.
        if constexpr (!ordered) start = before;
      }
    }
    run_ = start.joined(first, pass.op);
  }

  // The outputs of the next `Count` elements, which `element(k)` gives. The constructor has taken
  // the run's first element.
  template <int Count, class Element>
  [[nodiscard]] UPSWEEP_DEVICE pack<output, Count> next(bool from_first, const Element& element) {
    slots<state, Count> values;
    UPSWEEP_UNROLL(Count)
    for (int k = 0; k < Count; ++k) {
      if (k > 0 || !from_first) run_ = pass_.op(run_, element(k));
      values[k] = run_;
    }
    if constexpr (ordered) carry_.apply(values);
    pack<output, Count> outputs;
    UPSWEEP_UNROLL(Count)
    for (int k = 0; k < Count; ++k) {
      const output inclusive = pass_.finished(values[k]);
      outputs[k] = pass_.exclusive ? last_ : inclusive;
      last_ = inclusive;
    }
    finish_reading();
    return outputs;
  }

  // The latest inclusive output.
  [[nodiscard]] UPSWEEP_DEVICE const output& last() const { return last_; }

  // Output overwrites input of another type, which the compiler assumes cannot happen.
  UPSWEEP_DEVICE static void finish_reading() {
    if constexpr (!std::same_as<typename Pass::stored, output>) asm volatile("" ::: "memory");
  }

 private:
  const Pass& pass_;
  const carry_type& carry_;
  state run_;
  output last_;
};

// Elements `begin` to `end` of `read`, of which there is at least one, folded from the left.
template <class Pass, class Read>
UPSWEEP_DEVICE typename Pass::state total_of_run(const Pass& pass, bool starts_line, int begin,
                                                 int end, const Read& read) {
  run_total<Pass> total(pass, read(begin), starts_line);
  UPSWEEP_UNROLL_FOLD(bytes_of<typename Pass::state> <= 16 ? 8 : 1)
  for (int i = begin + 1; i < end; ++i) total.add(read(i), i - begin);
  return total.result();
}

// Their scan, to `place(i)`, which may be where `read(i)` lies.
template <class Pass, class Read, class Place>
UPSWEEP_DEVICE void write_run(const Pass& pass, const run_carry<typename Pass::arithmetic>& carry,
                              int begin, int end, const Read& read, const Place& place) {
  run_scan<Pass> scan(pass, carry, read(begin));
  int i = begin;
  const auto element = [&](int k) { return read(i + k); };
  if constexpr (bytes_of<typename Pass::state> <= 8) {
    constexpr int step =
        bytes_of<typename Pass::state> <= 4 ? 8 : 4;  // shares the reading of the carry
    UPSWEEP_UNROLL(1)
    for (; i + step <= end; i += step) {
      const auto outputs = scan.template next<step>(i == begin, element);
      UPSWEEP_UNROLL(step)
      for (int k = 0; k < step; ++k) place(i + k) = outputs[k];
    }
  }
  UPSWEEP_UNROLL(1)
  for (; i < end; ++i) place(i) = scan.template next<1>(i == begin, element)[0];
}

}  // namespace upsweep::detail::simt
