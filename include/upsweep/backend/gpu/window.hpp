// The scan of one thread's window: 32 positions of a tile, in which runs start anywhere.
//
// Every thread takes the same steps, and masks say what each step does. So neighbours stay in step
// and addresses are constants, however long the segments are.
#pragma once

#include "upsweep/backend/gpu/runs.hpp"

namespace upsweep::detail::simt {

// A bit for each position. The segment that enters a window has at most two runs in it: the end of
// one that started in the window before, and the start of the next.
struct window_masks {
  std::uint32_t owned;
  std::uint32_t heads;
  std::uint32_t first_run;
  std::uint32_t second_run;
};

template <class Pass>
class window_scan {
  using state = typename Pass::state;
  using output = typename Pass::output;
  using carry_type = run_carry<typename Pass::arithmetic>;
  static constexpr bool ordered = Pass::arithmetic::ordered;
  static constexpr int step = bytes_of<state> <= 8 ? totals_at_once<state> : 1;
  // Whether working on positions that hold nothing does no harm, which spares a branch at each.
  static constexpr bool is_harmless =
      step > 1 && built_in_operator<typename Pass::arithmetic::operator_type> &&
      !is_a<decltype(Pass::in), transformed> && number<promoted<typename Pass::stored>> &&
      number<promoted<output>> && !std::same_as<typename Pass::stored, bool>;

 public:
  // `open` is the fold of the first run's elements in the window before.
  UPSWEEP_DEVICE window_scan(const Pass& pass, const window_masks& masks, const maybe<state>& open,
                             const carry_type& first_carry, const carry_type& second_carry)
      : pass_(pass),
        masks_(masks),
        first_carry_(first_carry),
        second_carry_(second_carry),
        run_(open),
        last_(*pass.first_output),
        starts_(masks.heads | (ordered ? masks.second_run & (0 - masks.second_run) : 0)) {
    if (!pass.exclusive && ordered) return;
    // Where grouping is free, the carry goes into the running value and rides along.
    const maybe<state> before = masks.first_run != 0    ? first_carry.prefix_through(*open)
                                : masks.second_run != 0 ? second_carry.prefix()
                                                        : maybe<state>{};
    if (before.present && pass.exclusive) last_ = pass.finished(*before);
    if constexpr (!ordered) run_ = before;
  }

  // `read(k)` gives the state at an owned position, and `place(k)` may be where that lay.
  template <class Read, class Place>
  UPSWEEP_DEVICE void write(const Read& read, const Place& place) {
    UPSWEEP_UNROLL(1)
    for (int first = 0; first < run_size; first += step) {
      slots<state, step> values;
      const auto element = [&](int k) { return read(first + k); };
      pass_.init.present ? fold<true>(first, element, values) : fold<false>(first, element, values);
      if constexpr (ordered) apply_carries(first, values);
      run_scan<Pass>::finish_reading();
      const std::uint32_t owned = masks_.owned >> first;
      if (pass_.exclusive) {
        UPSWEEP_UNROLL(step)
        for (int k = 0; k < step; ++k) {
          if (!is_harmless && !has_bit(owned, k)) continue;
          const output inclusive = pass_.finished(values[k]);
          place(first + k) = has_bit(masks_.heads >> first, k) ? *pass_.first_output : last_;
          last_ = has_bit(owned, k) ? inclusive : last_;
        }
      } else {
        UPSWEEP_UNROLL(step)
        for (int k = 0; k < step; ++k) {
          if (is_harmless || has_bit(owned, k)) place(first + k) = pass_.finished(values[k]);
        }
      }
    }
  }

 private:
  template <bool HasInit, class Element>
  UPSWEEP_DEVICE void fold(int first, const Element& element, slots<state, step>& values) {
    state& run = run_.slot[0];
    UPSWEEP_UNROLL(step)
    for (int k = 0; k < step; ++k) {
      const bool is_owned = has_bit(masks_.owned >> first, k);
      if (is_harmless || is_owned) {
        state next = element(k);
        if (HasInit && has_bit(masks_.heads >> first, k)) next = pass_.op(*pass_.init, next);
        if (!has_bit(starts_ >> first, k)) next = pass_.op(run, next);
        // In the order, the first owned position starts a run unless it is the window's first.
        run = ordered || is_owned ? next : run;
      }
      values[k] = run;
    }
  }

  UPSWEEP_DEVICE void apply_carries(int first, slots<state, step>& values) const {
    const std::uint32_t in_first = masks_.first_run >> first;
    const std::uint32_t in_second = masks_.second_run >> first;
    first_carry_.apply_inner(values, in_first);
    second_carry_.apply_inner(values, in_second);
    // These differ only where the second run starts a group of 32 blocks.
    const bool are_same = first_carry_.outer == second_carry_.outer &&
                          first_carry_.outer_count == second_carry_.outer_count;
    UPSWEEP_UNROLL(1)
    for (int which = 0; which < (are_same ? 1 : 2); ++which) {
      carry_type::apply_each(pass_.op, which == 0 ? first_carry_.outer : second_carry_.outer,
                             which == 0 ? first_carry_.outer_count : second_carry_.outer_count,
                             values,
                             are_same     ? in_first | in_second
                             : which == 0 ? in_first
                                          : in_second);
    }
  }

  const Pass& pass_;
  window_masks masks_;
  const carry_type& first_carry_;
  const carry_type& second_carry_;
  maybe<state> run_;
  output last_;
  std::uint32_t starts_;
};

}  // namespace upsweep::detail::simt
