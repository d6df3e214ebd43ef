// The launches of a call by segments: mark the heads, spread each tile's last, and take the data.
#pragma once

#include "upsweep/backend/gpu/scan.hpp"
#include "upsweep/backend/gpu/segments.hpp"

namespace upsweep::detail::simt {

template <class Pass, class Numbers>
class segment_call {
  using kernel = segments_kernel<Pass, Numbers>;
  using board = total_board<Pass>;
  using positions = typed_pass<shipped_tuning, strided<const std::uint64_t>, strided<std::uint64_t>,
                               plain_arithmetic<std::uint64_t, maximum, false>>;
  using spread = scan_kernel<positions>;
  static constexpr int tile_size = kernel::tile_type::size;

 public:
  // All memory is taken here, before anything is written. With a `period`, segments are that long.
  segment_call(platform::stream on, const Pass& pass, int period = 0)
      : on_(on),
        pass_(pass),
        tiles_(checked_tiles(pass.in.size)),
        units_(period == 0 || period > block_size ? pass.in.size >> block_bits : 0),
        bit_words_(divided_up(pass.in.size, 64)),
        table_(on, period != 0
                       ? 0
                       : static_cast<std::size_t>(bit_words_ + (kernel::scans ? 1 : 2) * tiles_) *
                             sizeof(std::uint64_t)),
        memory_(on, (period != 0 ? 0 : spread::chain_type::words_for(tiles_)) +
                        board::words_for(units_)),
        heads_{table_.as<std::uint32_t>(),
               period != 0 ? nullptr : table_.as<std::uint64_t>() + bit_words_, tile_size, period} {
  }

  [[nodiscard]] std::int64_t tiles() const { return tiles_; }
  [[nodiscard]] const head_table& heads() const { return heads_; }
  [[nodiscard]] std::uint64_t* first_segments() const { return heads_.last_heads + tiles_; }

  // A tile with no head takes the last one before it. The last tile's is never read.
  void spread_last_heads() {
    if (tiles_ <= 2) return;
    const positions last{
        {heads_.last_heads, tiles_, 1}, {heads_.last_heads, tiles_, 1}, {}, false, {}, {}};
    const typename spread::chain_type line(last, memory_);
    platform::launch(on_, line.tiles, spread{last, line});
  }

  void finish(const Numbers& numbers) {
    if (tiles_ > 0) {
      const std::int64_t lead =
          lead_in_tiles<typename Pass::tuning>(simt::root_of(pass_.in), tiles_, tile_size);
      platform::launch(on_, tiles_,
                       kernel{pass_, heads_, numbers, tiles_, lead, memory_.counter(),
                              board::in(memory_, units_)});
    }
    memory_.release();
    table_.release();
  }

 private:
  static std::int64_t checked_tiles(std::int64_t length) {
    const std::int64_t tiles = divided_up(length, tile_size);
    check_grid(tiles, kernel::threads, length, " elements in segments");
    return tiles;
  }

  platform::stream on_;
  const Pass& pass_;
  std::int64_t tiles_;
  std::int64_t units_;
  std::int64_t bit_words_;
  scratch table_;
  workspace memory_;
  head_table heads_;
};

// `Segments` is anything that has a `mark_heads`.
template <class Pass, class Segments>
void launch_segment_scans(platform::stream on, const Pass& pass, const Segments& cut) {
  segment_call<Pass, no_setup> call(on, pass);
  mark_heads(on, cut, pass.in.size, call.heads());
  call.spread_last_heads();
  call.finish({});
}

template <class Pass, class Offsets>
void launch_segment_totals(platform::stream on, const Pass& pass,
                           const segments<marked_by::offsets, Offsets>& cut) {
  segment_call<Pass, segment_numbers<Offsets>> call(on, pass);
  const clamped_offsets<Offsets> offsets{cut.marks, pass.in.size, cut.lines.reverse};
  const totals_setup<decltype(pass.out)> setup{pass.out, pass.first_output, call.first_segments(),
                                               call.tiles()};
  simt::mark_offsets(on, offsets, call.heads(), setup, call.tiles());
  call.spread_last_heads();
  call.finish({offsets, setup.first_segments});
}

template <class Keys, class Out>
struct key_store {
  Keys keys;
  Out out;

  UPSWEEP_DEVICE void operator()(std::int64_t number, std::int64_t position) const {
    using output = typename Out::value_type;
    if (platform::thread_index() < 0) {
      simt::require_device_function(out);
      simt::require_device_conversion<output>(simt::element_at(keys, 0));
    }
    if (number < out.size) out[number] = detail::convert<output>(simt::element_at(keys, position));
  }
};

// One launch. `Keys` is as the `Segments` of a selection.
template <class Pass, class Keys, class StoreKey>
void launch_run_totals(platform::stream on, const Pass& pass, const Keys& keys,
                       const StoreKey& store_key, count_output count) {
  using tallies = total_board<tally_pass<typename Pass::tuning>>;
  using totals = total_board<Pass>;
  using kernel = segments_kernel<Pass, run_numbers<Keys, StoreKey, tallies>>;
  constexpr int tile_size = kernel::tile_type::size;
  const std::int64_t tiles = std::max<std::int64_t>(1, divided_up(pass.in.size, tile_size));
  check_grid(tiles, kernel::threads, pass.in.size, " elements in runs");
  const std::int64_t units = pass.in.size >> block_bits;
  workspace memory(on, tallies::words_for(tiles - 1) + totals::words_for(units));
  platform::launch(
      on, tiles,
      kernel{pass,
             {},
             {keys, store_key, count, tallies::in(memory, tiles - 1)},
             tiles,
             lead_in_tiles<typename Pass::tuning>(simt::root_of(pass.in), tiles, tile_size),
             memory.counter(),
             totals::in(memory, units)});
  memory.release();
}

}  // namespace upsweep::detail::simt
