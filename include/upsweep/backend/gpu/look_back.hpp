// How a tile learns its carry in a single pass.
//
// Tiles publish totals, never prefixes. Level 0 holds the total of every unit, and level k + 1
// the total of every 32 of level k, so a carry is at most 31 totals a level and timing cannot
// change the grouping. A tile that completes a group publishes it before waiting on any higher
// level, so no chain of waits runs from tile to tile. Tile numbers come from a counter, so a tile
// only ever waits for one that is already running.
//
// No fence is needed. Each 64-bit word carries 32 bits of a total and the epoch of the call that
// wrote it (workspace.hpp). It is stored once in a call, atomically, so a reader that sees the
// epoch has those bits, and infers nothing about any other address. Tiles share no other memory:
// each reads and writes only its own elements.
#pragma once

#include "upsweep/backend/gpu/folds.hpp"
#include "upsweep/backend/gpu/workspace.hpp"

namespace upsweep::detail::simt {

// The thread block's tile number. Tiles that wait for no other need no counter.
UPSWEEP_DEVICE std::int64_t next_tile(std::uint32_t* counter, std::int64_t tiles,
                                      std::uint32_t& shared_ticket) {
  if (counter == nullptr) return platform::block_index();
  if (platform::thread_index() == 0)
    shared_ticket = platform::take_ticket(counter, static_cast<std::uint32_t>(tiles));
  platform::barrier();
  return shared_ticket;
}

// The published totals, level after level.
template <class Pass>
struct total_board {
  using state = typename Pass::state;
  static constexpr int words = (bytes_of<state> + 3) / 4;

  std::uint64_t* memory;
  std::int64_t units;
  std::uint32_t epoch;

  [[nodiscard]] static total_board in(workspace& memory, std::int64_t units) {
    return {memory.take(words_for(units)), units, memory.epoch()};
  }

  [[nodiscard]] static std::int64_t words_for(std::int64_t units) {
    std::int64_t totals = 0;
    for (; units > 0; units >>= radix_bits) totals += units;
    return totals * words;
  }

  UPSWEEP_DEVICE void publish(int level, std::int64_t index, const state& total) const {
    slots<std::uint32_t, words> parts;
    parts[words - 1] = 0;
    memcpy(parts.values, &total, sizeof(state));
    std::uint64_t* const to = address(level, index);
    UPSWEEP_UNROLL(words <= 8 ? words : 1)
    for (int w = 0; w < words; ++w)
      platform::store_word(to + w, std::uint64_t{epoch} << 32 | parts[w]);
  }

  UPSWEEP_DEVICE void await(int level, std::int64_t index, state& total) const {
    slots<std::uint32_t, words> parts;
    const std::uint64_t* const from = address(level, index);
    for (;; platform::pause<Pass::tuning::pause_nanoseconds>()) {
      bool is_whole = true;
      UPSWEEP_UNROLL(words <= 8 ? words : 1)
      for (int w = 0; w < words; ++w) {
        const std::uint64_t word = platform::load_word(from + w);
        parts[w] = static_cast<std::uint32_t>(word);
        is_whole &= static_cast<std::uint32_t>(word >> 32) == epoch;
      }
      if (is_whole) break;
    }
    memcpy(static_cast<void*>(&total), parts.values, sizeof(state));
  }

 private:
  [[nodiscard]] UPSWEEP_DEVICE std::uint64_t* address(int level, std::int64_t index) const {
    UPSWEEP_UNROLL(1)
    for (int k = 0; k < level; ++k) index += units >> (radix_bits * k);
    return memory + index * words;
  }
};

inline constexpr int board_levels = 6;  // units of 1,024 elements or more, up to 2^40 elements

UPSWEEP_DEVICE int digit_of(std::int64_t count, int level) {
  return static_cast<int>(count >> (radix_bits * level)) & (run_size - 1);
}

// How many of its digits are not 0.
UPSWEEP_DEVICE int digits_in_use(std::int64_t count) {
  int found = 0;
  UPSWEEP_UNROLL(1)
  for (; count > 0; count >>= radix_bits) found += digit_of(count, 0) != 0 ? 1 : 0;
  return found;
}

// One line's look-back, by a team of consecutive threads. All of a thread block's teams run it
// together, with the same `unit`.
//
// Lines share a board. A line's groups of 32^k units lie `origin / 32^k` places into level k, which
// keeps them apart from every other line's.
template <class Pass>
struct look_back {
  using state = typename Pass::state;

  const typename Pass::arithmetic& op;
  const total_board<Pass>& board;
  state* fetched;  // shared memory: one for each of the team, up to 32 for each level
  state* folds;    // shared memory: for the levels whose digit is not 0, innermost first
  int team;        // a power of two
  bool has_line;
  std::int64_t origin;
  std::int64_t unit;  // the tile's first, counted within the line

  // Fills `folds` if `wants_carry`. If the tile `completes` a group of 32 units, whose rest are
  // `own_total(0)` and on, it publishes that and each higher group that ends there. The team's
  // first thread then returns the highest.
  template <class OwnTotal>
  UPSWEEP_DEVICE maybe<state> run(bool completes, bool wants_carry,
                                  const OwnTotal& own_total) const {
    maybe<state> completed;
    int level = 0;
    while (level < board_levels && unit >> (radix_bits * level) != 0 &&
           (completes || wants_carry)) {
      const int levels = completes ? 1 : larger(1, team / run_size);
      fold_levels(level, levels);
      if (completes && has_line && member() == 0) {
        state total = folds[level];  // no digit up to here is 0
        UPSWEEP_UNROLL(1)
        for (int k = 0; k < run_size - digit_of(unit, level); ++k) {
          total = op(total, level == 0 ? own_total(k) : *completed);
        }
        completed.set(total);
        board.publish(level + 1, place(level + 1), total);
      }
      level += levels;
      completes = completes && digit_of(unit, level) == run_size - 1;
    }
    return completed;
  }

  // The folds of the unit after the group that `run` returned.
  UPSWEEP_DEVICE void fold_past(const state& group, state* to) const {
    int from = 1;
    while (digit_of(unit, from) == run_size - 1) ++from;
    *to = digit_of(unit, from) != 0 ? op(folds[from++], group) : group;
    UPSWEEP_UNROLL(1)
    for (const int end = digits_in_use(unit); from < end; ++from) *++to = folds[from];
  }

 private:
  [[nodiscard]] UPSWEEP_DEVICE int member() const { return platform::thread_index() & (team - 1); }

  // Of the group that holds `unit`.
  [[nodiscard]] UPSWEEP_DEVICE std::int64_t place(int level) const {
    return (origin >> (radix_bits * level)) + (unit >> (radix_bits * level));
  }

  // Each 32 threads fetch one level's totals, and the first of them folds those. A smaller team
  // takes several rounds.
  UPSWEEP_DEVICE void fold_levels(int first_level, int levels) const {
    const int lane = member() % run_size;
    const int level = first_level + member() / run_size;
    const bool takes_part = has_line && level < first_level + levels && level < board_levels;
    const int wanted = takes_part ? digit_of(unit, level) : 0;
    const int most = team < run_size ? digit_of(unit, first_level) : 1;
    UPSWEEP_UNROLL(1)
    for (int done = 0; done < most; done += team) {
      const int count = smaller(team, wanted - done);
      if (lane < count) board.await(level, place(level) - wanted + done + lane, fetched[member()]);
      platform::barrier();
      if (lane == 0 && count > 0) {
        state& fold = folds[digits_in_use(unit & ((std::int64_t{1} << (radix_bits * level)) - 1))];
        const state* const found = fetched + member();
        fold = simt::fold_totals(op, done > 0 ? op(fold, *found) : *found, found + 1, count - 1);
      }
      platform::barrier();
    }
  }
};

}  // namespace upsweep::detail::simt
