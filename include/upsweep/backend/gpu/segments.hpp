// Scans and reductions by segments: a pass over the marks, and then one over the data. A reduction
// of runs marks its keys in the same pass.
//
// Only the segment that enters a tile from an earlier one looks back. Whole blocks never overlap,
// so every segment can publish on one board, from the place that its start gives it.
#pragma once

#include "upsweep/backend/gpu/cells.hpp"
#include "upsweep/backend/gpu/census.hpp"
#include "upsweep/backend/gpu/runs.hpp"
#include "upsweep/backend/gpu/segment_tile.hpp"

namespace upsweep::detail::simt {

// How a reduction finds where a segment's total goes.
template <class Offsets>
struct segment_numbers {
  clamped_offsets<Offsets> offsets;
  const std::uint64_t* first_segments;  // for each tile
};

// The same for runs. `store_key(number, position)` copies a run's key.
template <class Keys, class StoreKey, class Board>
struct run_numbers {
  Keys keys;
  StoreKey store_key;
  count_output count;
  Board board;
};

// A scan has no `Numbers`, so one kernel serves every kind of marks.
template <class Pass, class Numbers>
struct segments_kernel {
  using state = typename Pass::state;
  using output = typename Pass::output;
  using arithmetic = typename Pass::arithmetic;
  static constexpr bool scans = std::same_as<Numbers, no_setup>;
  using plan = cell_plan<Pass, scans ? writes::scans : writes::totals, 2 * run_size>;
  static constexpr int threads = plan::threads;
  static constexpr int resident_blocks = Pass::resident_blocks(threads);
  using tile_type = segment_tile<threads>;
  using share = typename tile_type::share;
  static constexpr bool by_runs = is_a<Numbers, run_numbers>;
  using census_type = census<typename Pass::tuning, threads, threads, tile_type::size / run_size>;

  // The positions whose segments have totals.
  struct live_range {
    std::int64_t first;
    std::int64_t last;

    [[nodiscard]] UPSWEEP_DEVICE bool holds(std::int64_t i) const { return first <= i && i < last; }
  };

  struct shared_memory {
    typename plan::template cells<0> cells;
    typename tile_type::shared_memory tile;
    slots<state, threads> totals;   // of followed runs, and then running within each block
    slots<state, threads> fetched;  // at first, the fold of each last run within its window
    // For the entering segment: at its first block here, and at the next multiple of 32 blocks.
    slots<state, board_levels> folds;
    slots<state, board_levels> next_folds;
    std::uint32_t ticket;
    std::conditional_t<by_runs, typename census_type::shared_memory, char> census;
  };

  Pass pass;
  head_table heads;
  Numbers numbers;
  std::int64_t tiles;
  std::int64_t lead;
  std::uint32_t* counter;  // null if no segment is longer than a block, and then none looks back
  total_board<Pass> board;

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    pass.require_device_code();
    simt::prefetch_tiles<Pass>(tiles, lead, [&](std::int64_t at) { prefetch(at); });
    shared.tile.clear();
    if (counter == nullptr) platform::barrier();  // taking a ticket has one
    const std::int64_t number = simt::next_tile(counter, tiles, shared.ticket);
    std::int64_t runs_before = 0;
    const tile_type tile(shared.tile, find_heads(shared, number, runs_before), number,
                         pass.in.size);
    const live_range live = live_positions(tile);
    if (tile.begin == tile.end || tile.end <= live.first || tile.begin >= live.last) return;
    if constexpr (plan::staged) load(shared, tile);

    const int thread = platform::thread_index();
    const share mine = tile.share_of(thread);
    total_last_run(shared, tile, mine);
    platform::barrier();
    // Before the look-back takes its place.
    maybe<state> open;
    if (scans && thread > 0) open.set(shared.fetched[thread - 1]);
    if (mine.followed && (mine.last - mine.last_start) % block_size == 0)
      fold_block(shared, tile, mine);
    platform::barrier();
    const std::int64_t entry = look_back_for_entering_segment(shared, tile, live);

    if constexpr (scans) {
      write_scans(shared, tile, mine.first_start, open, entry);
      if constexpr (plan::staged) store(shared, tile);
    } else {
      write_totals(shared, tile, mine, entry, live, first_number(tile, mine, number, runs_before));
    }
  }

 private:
  UPSWEEP_DEVICE void prefetch(std::int64_t number) const {
    const std::int64_t base = number * tile_type::size;
    simt::prefetch_stretch<threads>(simt::root_of(pass.in), base, tile_type::size);
    if constexpr (by_runs) {
      prefetch_marks<threads>(numbers.keys, base, tile_type::size);
    } else if (heads.period == 0) {
      simt::prefetch_stretch<threads>(
          strided<const std::uint32_t>{heads.bits, pass.in.size / run_size, 1}, base / run_size,
          tile_type::size / run_size);
    }
  }

  // Of runs, it also stores the keys and the count.
  UPSWEEP_DEVICE typename tile_type::found_heads find_heads(
      [[maybe_unused]] shared_memory& shared, std::int64_t number,
      [[maybe_unused]] std::int64_t& runs_before) const {
    if constexpr (by_runs) {
      constexpr int own_words = tile_type::size / run_size;
      const int thread = platform::thread_index();
      const std::int64_t base = number * tile_type::size;
      census_type::mark(shared.census, numbers.keys, base,
                        at_most(tile_type::room, pass.in.size - base));
      const tally before = census_type::before(shared.census, numbers.board, number);
      runs_before = before.count;
      if (number + 1 == tiles && thread == 0)
        numbers.count.store(runs_before + shared.census.ranks[own_words]);
      std::int64_t run = runs_before + shared.census.ranks[thread];
      UPSWEEP_UNROLL(1)
      for (std::uint32_t left = thread < own_words ? shared.census.words[thread] : 0; left != 0;
           left &= left - 1)
        numbers.store_key(run++, base + thread * run_size + platform::lowest_bit(left));
      return {shared.census.words[thread], before.last - base};
    } else {
      return tile_type::heads_in(heads, number, pass.in.size);
    }
  }

  // Offsets may leave out the start and the end of the line. Each of those is one segment.
  [[nodiscard]] UPSWEEP_DEVICE live_range live_positions(const tile_type& tile) const {
    if constexpr (!scans && !by_runs) {
      if (heads.period == 0)
        return {numbers.offsets[0] - tile.base,
                numbers.offsets[numbers.offsets.segments()] - tile.base};
    }
    return {INT64_MIN, INT64_MAX};
  }

  UPSWEEP_DEVICE void load(shared_memory& shared, const tile_type& tile) const {
    simt::load_stretch<threads>(simt::root_of(pass.in), tile.base + tile.begin,
                                tile.end - tile.begin, plan::inputs(shared.cells, tile.begin));
    platform::barrier();
  }

  UPSWEEP_DEVICE void store(shared_memory& shared, const tile_type& tile) const {
    platform::barrier();
    simt::store_stretch<threads>(pass.out, tile.base + tile.begin, tile.end - tile.begin,
                                 plan::outputs(shared.cells, tile.begin));
  }

  // Gives the elements of a window, which belong to the segment that began at `start`.
  [[nodiscard]] UPSWEEP_DEVICE auto window_reader(const shared_memory& shared,
                                                  const tile_type& tile, int window,
                                                  std::int64_t start) const {
    return [&, window, start](int k) {
      const int i = window * run_size + k;
      if constexpr (plan::staged) {
        return pass.lifted(shared.cells[window * padded_run + k].in, i - start);
      } else {
        return pass.lifted(simt::root_of(pass.in)[tile.base + i], i - start);
      }
    };
  }

  // It is the only one of the thread's runs that can reach the next window, or be followed.
  UPSWEEP_DEVICE void total_last_run(shared_memory& shared, const tile_type& tile,
                                     const share& mine) const {
    const int thread = platform::thread_index();
    const int first = mine.last - thread * run_size;
    const int spill = mine.end - (thread + 1) * run_size;
    if (!mine.followed && !(scans && mine.begin < mine.end && spill > 0)) return;
    run_total<Pass> total(pass, window_reader(shared, tile, thread, mine.last_start)(first),
                          mine.last == mine.last_start);
    std::uint32_t wanted = ~bits_below(first + 1);
    UPSWEEP_UNROLL(1)
    for (int ahead = 0; ahead < 2 && (ahead == 0 || mine.followed); ++ahead) {
      const auto read = window_reader(shared, tile, thread + ahead, mine.last_start);
      UPSWEEP_UNROLL(plan::staged && bytes_of<state> <= 16 ? run_size : 1)
      for (int k = 0; k < run_size; ++k) {
        if (has_bit(wanted, k)) total.add(read(k), ahead * run_size + k - first);
      }
      if (scans && ahead == 0) shared.fetched[thread] = total.result();
      wanted = bits_below(first);
    }
    if (mine.followed) shared.totals[thread] = total.result();
  }

  // Gives the elements of the segment that began at `start`.
  [[nodiscard]] UPSWEEP_DEVICE auto reader(const shared_memory& shared, const tile_type& tile,
                                           std::int64_t start) const {
    return [&, start](int i) {
      if constexpr (plan::staged) {
        return pass.lifted(shared.cells[padded(i)].in, i - start);
      } else {
        return pass.lifted(simt::root_of(pass.in)[tile.base + i], i - start);
      }
    };
  }

  // By the thread whose last run starts a block.
  UPSWEEP_DEVICE void fold_block(shared_memory& shared, const tile_type& tile,
                                 const share& mine) const {
    const int thread = platform::thread_index();
    const int followed = smaller(run_size, (tile.end_from(thread + 1) - mine.last - 1) / run_size);
    const auto total = simt::scan_totals(pass.op, &shared.totals[thread], followed);
    if (followed == run_size) board.publish(0, (tile.base + mine.last) >> block_bits, total);
  }

  // Returns how many of its blocks lie in earlier tiles.
  UPSWEEP_DEVICE std::int64_t look_back_for_entering_segment(shared_memory& shared,
                                                             const tile_type& tile,
                                                             const live_range& live) const {
    const int end = tile.end_from(0);
    if (end == tile.begin) return 0;
    const std::int64_t start = tile.start_before(0);
    if (!live.holds(start)) return 0;
    const look_back<Pass> search{.op = pass.op,
                                 .board = board,
                                 .fetched = &shared.fetched[0],
                                 .folds = &shared.folds[0],
                                 .team = threads,
                                 .has_line = true,
                                 .origin = (tile.base + start) >> block_bits,
                                 .unit = (tile.begin - start) >> block_bits};
    const int followed = (end - tile.begin - 1) >> block_bits;
    const bool completes = digit_of(search.unit, 0) + followed >= run_size;
    const bool wants_carry = scans || end <= tile.end;
    const maybe<state> group = search.run(completes, wants_carry, [&](int block) {
      return shared.totals[tile.begin / run_size + (block + 1) * run_size - 1];
    });
    if (completes && wants_carry) {
      if (group.present) search.fold_past(*group, &shared.next_folds[0]);
      platform::barrier();
    }
    return search.unit;
  }

  // For the run that starts in window `thread`, `position` elements after its segment's `start`.
  [[nodiscard]] UPSWEEP_DEVICE run_carry<arithmetic> carry_of(const shared_memory& shared,
                                                              int thread, std::int64_t position,
                                                              std::int64_t start,
                                                              std::int64_t entry) const {
    const std::int64_t unit = position >> block_bits;
    const int run = digit_of(position, 1);
    const std::int64_t group = unit - digit_of(unit, 0);
    const std::int64_t known = start >= 0 || position == 0 ? 0 : group > entry ? group : entry;
    run_carry<arithmetic> carry(pass.op, known == entry ? &shared.folds[0] : &shared.next_folds[0],
                                known);
    UPSWEEP_UNROLL(1)
    for (int back = static_cast<int>(unit - known) - 1; back >= 0; --back) {
      carry.add_block(shared.totals[thread - run - 1 - back * run_size]);
    }
    if (run > 0) carry.runs_before.set(shared.totals[thread - 1]);
    return carry;
  }

  // Where a run ends, given those of the thread's heads that come `later`.
  UPSWEEP_DEVICE static int run_end(const share& mine, std::uint32_t later) {
    return later != 0 ? mine.begin + platform::lowest_bit(later) : mine.end;
  }

  // `start` is that of the segment that enters the thread's window.
  UPSWEEP_DEVICE void write_scans(shared_memory& shared, const tile_type& tile, std::int64_t start,
                                  const maybe<state>& open, std::int64_t entry) const {
    const int thread = platform::thread_index();
    const window_masks masks = tile.masks_of(thread, start);
    if (masks.owned == 0) return;
    const std::int64_t second = thread * run_size + (start & (run_size - 1)) - start;
    const auto first_carry =
        carry_of(shared, thread - 1, masks.first_run != 0 ? second - run_size : 0, start, entry);
    const auto second_carry =
        carry_of(shared, thread, masks.second_run != 0 ? second : 0, start, entry);
    // No scan asks where an element lies.
    window_scan<Pass>(pass, masks, open, first_carry, second_carry)
        .write(window_reader(shared, tile, thread, 0), [&](int k) -> decltype(auto) {
          if constexpr (plan::staged) {
            return (shared.cells[thread * padded_run + k].out);
          } else {
            return pass.out[tile.base + thread * run_size + k];
          }
        });
  }

  // What `number_at` starts from.
  [[nodiscard]] UPSWEEP_DEVICE std::int64_t first_number(
      [[maybe_unused]] const tile_type& tile, [[maybe_unused]] const share& mine,
      [[maybe_unused]] std::int64_t number, [[maybe_unused]] std::int64_t runs_before) const {
    if constexpr (by_runs) {
      return runs_before;
    } else {
      return heads.period != 0 ? (tile.base + mine.begin) / heads.period - 1
                               : static_cast<std::int64_t>(numbers.first_segments[number]);
    }
  }

  // Of the segment that holds `i`, which follows the one that was last asked for.
  UPSWEEP_DEVICE std::int64_t number_at([[maybe_unused]] const shared_memory& shared,
                                        [[maybe_unused]] const tile_type& tile, int i,
                                        std::int64_t& cursor) const {
    if constexpr (by_runs) {
      return cursor + shared.census.rank_of(i) - (shared.census.is_marked(i) ? 0 : 1);
    } else {
      return cursor =
                 heads.period != 0 ? cursor + 1 : numbers.offsets.segment_of(tile.base + i, cursor);
    }
  }

  UPSWEEP_DEVICE void write_totals(shared_memory& shared, const tile_type& tile, const share& mine,
                                   std::int64_t entry, const live_range& live,
                                   std::int64_t cursor) const {
    std::uint32_t later = mine.heads & ~1U;
    UPSWEEP_UNROLL(1)
    for (int i = mine.begin, end = 0; i < (mine.followed ? mine.last : mine.end);
         later &= later - 1, i = end) {
      end = run_end(mine, later);
      if (!live.holds(i)) continue;
      const std::int64_t segment = number_at(shared, tile, i, cursor);
      if (segment >= pass.out.size) return;
      const bool goes_on = i == mine.begin && mine.has_carry();
      state total = simt::total_of_run(pass, !goes_on, i, end,
                                       reader(shared, tile, goes_on ? mine.first_start : i));
      if (goes_on)
        total = *carry_of(shared, platform::thread_index(), i - mine.first_start, mine.first_start,
                          entry)
                     .prefix_through(total);
      pass.out[segment] = pass.finished(total);
    }
  }
};

}  // namespace upsweep::detail::simt
