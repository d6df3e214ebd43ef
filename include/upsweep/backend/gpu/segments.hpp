// Scans and reductions by segments: a pass over the marks, and then one over the data.
//
// Only the segment that enters a tile from an earlier one looks back. Whole blocks never overlap,
// so every segment can publish on one board, from the place that its start gives it.
#pragma once

#include "upsweep/backend/gpu/cells.hpp"
#include "upsweep/backend/gpu/scan.hpp"
#include "upsweep/backend/gpu/segment_tile.hpp"

namespace upsweep::detail::simt {

// How a reduction finds where a segment's total goes.
template <class Offsets>
struct segment_numbers {
  clamped_offsets<Offsets> offsets;
  const std::uint64_t* first_segments;  // for each tile
};

// A scan has no `Numbers`, so one kernel serves every kind of marks.
template <class Pass, class Numbers, int TileBytes>
struct segments_kernel {
  using state = typename Pass::state;
  using output = typename Pass::output;
  using arithmetic = typename Pass::arithmetic;
  static constexpr bool scans = std::same_as<Numbers, no_setup>;
  using plan = cell_plan<Pass, scans ? writes::scans : writes::totals, TileBytes, 2 * run_size>;
  static constexpr int threads = plan::threads;
  using tile_type = segment_tile<threads>;
  using share = typename tile_type::share;

  struct shared_memory {
    typename plan::template cells<0> cells;
    typename tile_type::shared_memory tile;
    slots<state, threads> totals;  // of followed runs, and then running within each block
    slots<state, threads> fetched;
    // For the entering segment: at its first block here, and at the next multiple of 32 blocks.
    slots<state, board_levels> folds;
    slots<state, board_levels> next_folds;
    std::int64_t ticket;
  };

  Pass pass;
  head_table<tile_type::size> heads;
  Numbers numbers;
  std::uint64_t* counter;
  total_board<state> board;

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    pass.require_device_code();
    shared.tile.clear();
    const std::int64_t number = simt::next_tile(counter, shared.ticket);
    const tile_type tile(shared.tile, heads, number, pass.in.size);
    if (tile.begin == tile.end) return;
    if constexpr (plan::staged) load(shared, tile);

    const int thread = platform::thread_index();
    const share mine = tile.share_of(thread);
    if (mine.followed) {
      shared.totals[thread] = simt::total_of_run(pass, mine.last == mine.last_start, mine.last,
                                                 mine.end, reader(shared, tile, mine.last_start));
    }
    platform::barrier();
    if (mine.followed && (mine.last - mine.last_start) % block_size == 0)
      fold_block(shared, tile, mine);
    platform::barrier();
    const std::int64_t entry = look_back_for_entering_segment(shared, tile);

    if constexpr (scans) {
      write_scans(shared, tile, mine, entry);
      if constexpr (plan::staged) store(shared, tile);
    } else {
      write_totals(shared, tile, mine, entry,
                   static_cast<std::int64_t>(numbers.first_segments[number]));
    }
  }

 private:
  UPSWEEP_DEVICE void load(shared_memory& shared, const tile_type& tile) const {
    const auto& array = simt::root_of(pass.in);
    UPSWEEP_UNROLL(1)
    for (int first = platform::thread_index(); first < tile.end; first += plan::batch * threads) {
      // Another tile may be writing the elements outside, so it reads the nearest of its own.
      plan::template load<plan::batch>(
          shared.cells,
          [&](int k) {
            return array[tile.base +
                         larger(tile.begin, smaller(first + k * threads, tile.end - 1))];
          },
          [&](int k) { return padded(first) + padded(k * threads); });
    }
    platform::barrier();
  }

  UPSWEEP_DEVICE void store(shared_memory& shared, const tile_type& tile) const {
    platform::barrier();
    UPSWEEP_UNROLL(4)
    for (int i = platform::thread_index(); i < tile.end; i += threads) {
      if (i >= tile.begin) pass.out[tile.base + i] = shared.cells[padded(i)].out;
    }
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
    const auto total = simt::fold_runs<state>(pass.op, {}, &shared.totals[thread], followed, 1);
    if (followed == run_size) board.publish(0, (tile.base + mine.last) >> block_bits, total);
  }

  // Returns how many of its blocks lie in earlier tiles.
  UPSWEEP_DEVICE std::int64_t look_back_for_entering_segment(shared_memory& shared,
                                                             const tile_type& tile) const {
    const int end = tile.end_from(0);
    if (end == tile.begin) return 0;
    const std::int64_t start = tile.start_before(0);
    const look_back<arithmetic> search{.op = pass.op,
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

  [[nodiscard]] UPSWEEP_DEVICE run_carry<arithmetic> carry_of(const shared_memory& shared,
                                                              const share& mine,
                                                              std::int64_t entry) const {
    const int thread = platform::thread_index();
    const std::int64_t position = mine.begin - mine.first_start;
    const std::int64_t unit = position >> block_bits;
    const int run = digit_of(position, 1);
    const std::int64_t group = unit - digit_of(unit, 0);
    const std::int64_t known = mine.first_start >= 0 ? 0 : group > entry ? group : entry;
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

  UPSWEEP_DEVICE void write_scans(shared_memory& shared, const tile_type& tile, const share& mine,
                                  std::int64_t entry) const {
    const auto read = reader(shared, tile, 0);  // no scan asks where an element lies
    const auto place = [&](int i) -> output& {
      if constexpr (plan::staged) {
        return shared.cells[padded(i)].out;
      } else {
        return pass.out[tile.base + i];
      }
    };
    int i = mine.begin;
    if (mine.has_carry()) {
      i = run_end(mine, mine.heads);
      simt::write_run(pass, carry_of(shared, mine, entry), mine.begin, i, read, place);
    }
    // The rest start segments. One loop over them all keeps a warp's threads in step.
    std::uint32_t ahead = i < mine.end ? mine.heads >> (i - mine.begin) : 0;
    maybe<state> run;
    output last = *pass.first_output;
    UPSWEEP_UNROLL(1)
    for (; i < mine.end; ++i, ahead >>= 1) {
      if ((ahead & 1U) != 0) run = pass.init, last = *pass.first_output;
      run.set(run.joined(read(i), pass.op));
      const output inclusive = pass.finished(*run);
      run_scan<Pass>::finish_reading();
      place(i) = pass.exclusive ? last : inclusive;
      last = inclusive;
    }
  }

  UPSWEEP_DEVICE void write_totals(shared_memory& shared, const tile_type& tile, const share& mine,
                                   std::int64_t entry, std::int64_t segment) const {
    std::uint32_t later = mine.heads & ~1U;
    UPSWEEP_UNROLL(1)
    for (int i = mine.begin; i < (mine.followed ? mine.last : mine.end); later &= later - 1) {
      const int end = run_end(mine, later);
      const bool goes_on = i == mine.begin && mine.has_carry();
      state total = simt::total_of_run(pass, !goes_on, i, end,
                                       reader(shared, tile, goes_on ? mine.first_start : i));
      if (goes_on) total = carry_of(shared, mine, entry).applied(total);
      segment = numbers.offsets.segment_of(tile.base + i, segment);
      pass.out[segment] = pass.finished(total);
      i = end;
    }
  }
};

// The scratch memory of one call, and the launches that follow the marking.
template <class Kernel, int TileBytes>
class segments_launch {
  using board = total_board<typename Kernel::state>;
  using positions = typed_pass<strided<const std::uint64_t>, std::uint64_t,
                               plain_arithmetic<std::uint64_t, maximum, false>>;
  using spread = scan_kernel<positions, TileBytes>;

 public:
  static constexpr int tile_size = Kernel::tile_type::size;

  segments_launch(platform::stream on, std::int64_t length)
      : on_(on),
        tiles_(checked_tiles(length)),
        units_(length >> block_bits),
        memory_(on, divided_up(length, 64) + (Kernel::scans ? 1 : 2) * tiles_ +
                        spread::scratch_words(tiles_) + 1 + board::words_for(units_)),
        heads_{reinterpret_cast<std::uint32_t*>(memory_.take(divided_up(length, 64))),
               memory_.take(tiles_)} {}

  [[nodiscard]] std::int64_t tiles() const { return tiles_; }
  [[nodiscard]] const head_table<tile_size>& heads() const { return heads_; }
  [[nodiscard]] std::uint64_t* take_first_segments() { return memory_.take(tiles_); }

  template <class Pass, class Numbers>
  void finish(const Pass& pass, const Numbers& numbers) {
    // A tile with no head takes the last one before it. The last tile's is never read.
    if (tiles_ > 2) {
      std::uint64_t* const last = heads_.last_heads;
      spread::launch(on_, {{last, tiles_, 1}, {last, tiles_, 1}, {}, false, {}, {}}, memory_);
    }
    if (tiles_ > 0) {
      std::uint64_t* const counter = memory_.take(1);
      const board totals{memory_.take(board::words_for(units_)), units_};
      platform::launch(on_, tiles_, Kernel{pass, heads_, numbers, counter, totals});
    }
    memory_.release();
  }

 private:
  static std::int64_t checked_tiles(std::int64_t length) {
    const std::int64_t tiles = divided_up(length, tile_size);
    check_grid(tiles, Kernel::threads, length, " elements in segments");
    return tiles;
  }

  platform::stream on_;
  std::int64_t tiles_;
  std::int64_t units_;
  zeroed_words memory_;
  head_table<tile_size> heads_;
};

// It makes room for a thread for each of `tiles` too.
template <class Offsets, class Setup, int TileSize>
void mark_offsets(platform::stream on, const clamped_offsets<Offsets>& offsets,
                  const head_table<TileSize>& heads, const Setup& setup, std::int64_t tiles) {
  using kernel = mark_offsets_kernel<Offsets, Setup, TileSize>;
  const std::int64_t blocks =
      std::max(divided_up(offsets.segments(), kernel::size), divided_up(tiles, kernel::threads));
  check_grid(blocks, kernel::threads, offsets.segments(), " segments");
  platform::launch(
      on, blocks,
      kernel{offsets, heads, setup, fault_words::all().signal(on, late_fault::segment_offsets)});
}

template <int TileBytes, class Pass, marked_by Kind, class Marks>
void launch_segment_scans(platform::stream on, const Pass& pass, const segments<Kind, Marks>& cut) {
  using launch = segments_launch<segments_kernel<Pass, no_setup, TileBytes>, TileBytes>;
  launch call(on, pass.in.size);
  if constexpr (Kind == marked_by::offsets) {
    simt::mark_offsets(on, clamped_offsets<Marks>{cut.marks, pass.in.size}, call.heads(),
                       no_setup{}, 0);
  } else {
    using marking = mark_elements_kernel<segments<Kind, Marks>, launch::tile_size>;
    platform::launch(on, divided_up(pass.in.size, marking::size), marking{cut, call.heads()});
  }
  call.finish(pass, no_setup{});
}

template <int TileBytes, class Pass, class Offsets>
void launch_segment_totals(platform::stream on, const Pass& pass, const Offsets& given) {
  using numbers = segment_numbers<Offsets>;
  segments_launch<segments_kernel<Pass, numbers, TileBytes>, TileBytes> call(on, pass.in.size);
  const clamped_offsets<Offsets> offsets{given, pass.in.size};
  const totals_setup<typename Pass::output> setup{pass.out, pass.first_output,
                                                  call.take_first_segments(), call.tiles()};
  simt::mark_offsets(on, offsets, call.heads(), setup, call.tiles());
  call.finish(pass, numbers{offsets, setup.first_segments});
}

}  // namespace upsweep::detail::simt
