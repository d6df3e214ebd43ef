// What one thread folds from the left: the elements of a run, or up to 32 totals.
#pragma once

#include "upsweep/backend/gpu/grid.hpp"
#include "upsweep/backend/gpu/storage.hpp"
#include "upsweep/core/arithmetic.hpp"

namespace upsweep::detail::simt {

template <class Pass>
class run_total {
  using state = typename Pass::state;

 public:
  UPSWEEP_DEVICE run_total(const Pass& pass, const state& first, bool starts_line)
      : pass_(pass), total_(starts_line ? pass.init.joined(first, pass.op) : first) {}

  // `later` lies `distance` elements after the first.
  UPSWEEP_DEVICE void add(const state& later, [[maybe_unused]] int distance) {
    if constexpr (is_search<typename Pass::arithmetic>) {
      // Moving a distance takes one instruction, and making and moving an index four.
      if (pass_.op.beats(later.value, total_.value))
        total_.value = later.value, best_distance_ = distance;
    } else {
      total_ = pass_.op(total_, later);
    }
  }

  [[nodiscard]] UPSWEEP_DEVICE state result() const {
    state total = total_;
    if constexpr (is_search<typename Pass::arithmetic>) total.index += best_distance_;
    return total;
  }

 private:
  const Pass& pass_;
  state total_;
  int best_distance_ = 0;
};

// Other threads wait for these two, so small totals are loaded ahead of the operator's chain.
template <class State>
inline constexpr int totals_at_once = bytes_of<State> <= 4    ? 16
                                      : bytes_of<State> <= 8  ? 8
                                      : bytes_of<State> <= 16 ? 4
                                                              : 1;

// Calls `visit(i, total)` for the first `count` of 32 totals, `stride` apart.
template <class State, class Visit>
UPSWEEP_DEVICE void for_each_total(const State* totals, int count, int stride, const Visit& visit) {
  constexpr int batch = smaller(8, totals_at_once<State>);
  int first = 0;
  UPSWEEP_UNROLL(1)
  for (; first + batch <= count; first += batch) {
    slots<State, batch> held;
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) held[k] = totals[(first + k) * stride];
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) visit(first + k, held[k]);
  }
  slots<State, batch> held;
  UPSWEEP_UNROLL(batch)
  for (int k = 0; k < batch - 1; ++k) {
    if (first + k < count) held[k] = totals[(first + k) * stride];
  }
  UPSWEEP_UNROLL(batch)
  for (int k = 0; k < batch - 1; ++k) {
    if (first + k < count) visit(first + k, held[k]);
  }
}

template <class State, class Op>
UPSWEEP_DEVICE State fold_totals(const Op& op, State total, const State* later, int count) {
  simt::for_each_total(later, count, 1,
                       [&](int /*i*/, const State& next) { total = op(total, next); });
  return total;
}

// Replaces each of `count` totals by the fold up to it, and returns the last.
template <class State, class Op>
UPSWEEP_DEVICE State scan_totals(const Op& op, State* totals, int count, int stride = 1) {
  State total = totals[0];
  simt::for_each_total(totals + stride, count - 1, stride, [&](int i, const State& next) {
    totals[(i + 1) * stride] = total = op(total, next);
  });
  return total;
}

// The same for all 32, which start on a vector's boundary.
template <class State, class Op>
UPSWEEP_DEVICE void scan_whole_block(const Op& op, State* totals) {
  constexpr int batch = totals_at_once<State>;
  State total = totals[0];
  UPSWEEP_UNROLL(batch > 4 ? run_size / batch : 1)
  for (int first = 0; first < run_size; first += batch) {
    auto& place = *reinterpret_cast<pack<State, batch>*>(totals + first);
    pack<State, batch> held = place;
    UPSWEEP_UNROLL(batch)
    for (int k = 0; k < batch; ++k) {
      if (first + k > 0) held[k] = total = op(total, held[k]);
    }
    place = held;
  }
}

}  // namespace upsweep::detail::simt
