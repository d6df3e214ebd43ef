// The carry: all that a tile, chunk or machine must know of the elements before it.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace upsweep::detail {

inline constexpr int radix_bits = 5;
inline constexpr std::int64_t radix = 32;
inline constexpr int max_levels = 13;  // base-32 digits of a 64-bit position

constexpr std::int64_t divided_up(std::int64_t count, std::int64_t size) {
  return count / size + (count % size != 0 ? 1 : 0);
}

// GCC cannot see that a level is read only once it is set, and would warn in users' builds.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

// Write the position in base 32. Digit k counts whole blocks of 32^k elements, and level k is the
// left-to-right fold of their totals. Where grouping is free, one level folds everything.
template <class State, bool Ordered>
class carry {
 public:
  using state = State;
  static constexpr bool ordered = Ordered;

  // Not defaulted: value-initialising would zero every level's bytes on each small call.
  carry() {}  // NOLINT(modernize-use-equals-default)

  // An initial value waits in level 0, where the first element is folded into it.
  explicit carry(State init) { levels_[0].emplace(std::move(init)); }

  [[nodiscard]] std::int64_t position() const { return position_; }
  [[nodiscard]] bool empty() const { return position_ == 0 && !levels_[0]; }
  [[nodiscard]] const std::optional<State>& level(int k) const {
    return levels_[static_cast<std::size_t>(k)];
  }

  // Levels from here up hold nothing.
  [[nodiscard]] int depth() const {
    if constexpr (!Ordered) return 1;
    return (63 - std::countl_zero(static_cast<std::uint64_t>(position_) | 1U)) / radix_bits + 1;
  }

  // How many elements must go in before the total of a whole block of `size` can be appended.
  [[nodiscard]] std::int64_t gap_to_block(std::int64_t size) const {
    if constexpr (!Ordered) return 0;
    return position_ == 0 && levels_[0] ? size : -position_ & (size - 1);
  }

  // Level k with `value` folded on.
  template <class Op>
  [[nodiscard]] State joined(int k, State value, const Op& op) const {
    const std::optional<State>& before = level(k);
    if (before) return op(*before, value);
    return value;
  }

  // Takes `folded` as the new level k, which now covers `count` more elements and at most 32
  // blocks. A full level moves up as one block of the next.
  template <class Op>
  void advance(int k, State folded, std::int64_t count, const Op& op) {
    position_ += count;
    for (; Ordered && (position_ >> (radix_bits * k)) % radix == 0; ++k) {
      levels_[static_cast<std::size_t>(k)].reset();
      folded = joined(k + 1, std::move(folded), op);
    }
    levels_[static_cast<std::size_t>(k)].emplace(std::move(folded));
  }

  // Appends the total of `count` elements: in the order, one whole block of 32^k.
  template <class Op>
  void append(State total, std::int64_t count, const Op& op) {
    const int k = Ordered ? std::countr_zero(static_cast<std::uint64_t>(count)) / radix_bits : 0;
    advance(k, joined(k, std::move(total), op), count, op);
  }

  // Everything so far, combined innermost level first. The carry must not be empty.
  template <class Op>
  [[nodiscard]] State prefix(const Op& op) const {
    int k = 0;
    while (Ordered && !level(k)) ++k;
    State value = *level(k);
    for (const int end = depth(); ++k < end;) value = joined(k, std::move(value), op);
    return value;
  }

 private:
  // Its own constructor keeps GCC from clearing all levels with a slow string instruction.
  struct slot : std::optional<State> {
    slot() {}  // NOLINT(modernize-use-equals-default)
  };

  // A few carries of very large states would overflow a worker thread's stack.
  struct heap_levels : std::vector<slot> {
    heap_levels() : std::vector<slot>(max_levels) {}
  };

  std::int64_t position_ = 0;
  std::conditional_t<
      Ordered,
      std::conditional_t<(sizeof(State) <= 1024), std::array<slot, max_levels>, heap_levels>,
      std::array<std::optional<State>, 1>>
      levels_;
};

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__)
#pragma GCC diagnostic pop
#endif

// For a device: a row of `depth` states for each block, which are its carry's levels that hold
// anything, innermost first.
template <class State>
struct block_carries {
  const State* rows;
  int depth;
  std::int64_t first_block;  // its number in the whole line
};

template <class Arithmetic>
using carry_for = carry<typename Arithmetic::state, Arithmetic::ordered>;

}  // namespace upsweep::detail
