// Selections: one pass, in which each tile packs what it keeps in shared memory.
//
// A tile has read all its elements before it publishes its count, and writes only when every
// earlier one has published. So in place it writes over nothing that is still to be read.
#pragma once

#include "upsweep/backend/gpu/cells.hpp"
#include "upsweep/backend/gpu/census.hpp"

namespace upsweep::detail::simt {

template <class Tuning, class In, class Out, class Segments>
struct select_kernel {
  using tuning = Tuning;
  using stored = root_type<In>;
  using output = typename Out::value_type;
  static_assert(bytes_of<output> <= 1024, "upsweep: gpu selects elements of up to 1,024 bytes");
  static constexpr int threads = Tuning::most_threads;
  static constexpr int words =
      larger(1, smaller(threads, Tuning::tile_bytes / run_size / bytes_of<output>));
  static constexpr int size = words * run_size;
  using census_type = census<Tuning, threads, words>;
  using board_type = typename census_type::board_type;

  struct shared_memory {
    slots<output, words * padded_run> packed;
    typename census_type::shared_memory census;
    std::uint32_t ticket;
  };

  In in;
  Out out;
  Segments cut;
  count_output count;
  std::int64_t tiles;
  std::int64_t lead;
  std::uint32_t* counter;
  board_type board;
  // For a partition, a launch that only counts has left the number kept here.
  board_type total{};
  bool moves = true;

  UPSWEEP_DEVICE void operator()(shared_memory& shared) const {
    if (platform::thread_index() < 0) require_device_code();
    simt::prefetch_tiles<select_kernel>(tiles, lead, [&](std::int64_t at) {
      prefetch_marks<threads>(cut, at * size, size);
      if (moves) simt::prefetch_stretch<threads>(simt::root_of(in), at * size, size);
    });
    const std::int64_t number = simt::next_tile(counter, tiles, shared.ticket);
    const std::int64_t begin = number * size;
    const int length = at_most(size, in.size - begin);
    census_type::mark(shared.census, cut, begin, length);
    const int kept = shared.census.ranks[words];
    const bool with_rest = total.memory != nullptr;
    if (moves) pack_elements(shared, begin, length, with_rest);
    platform::barrier();

    const std::int64_t place = census_type::before(shared.census, board, number).count;
    if (number + 1 == tiles && platform::thread_index() == 0) {
      if (with_rest && !moves) total.publish(0, 0, {place + kept, 0});
      count.store(place + kept);
    }
    if (!moves) return;
    store(shared, 0, place, kept);
    if (!with_rest) return;
    tally all{};
    total.await(0, 0, all);
    store(shared, kept, all.count + begin - place, length - kept);
  }

 private:
  UPSWEEP_DEVICE void require_device_code() const {
    simt::require_device_function(in);
    simt::require_device_function(out);
    simt::require_device_conversion<output>(simt::element_at(in, 0));
  }

  // The kept come first.
  UPSWEEP_DEVICE void pack_elements(shared_memory& shared, std::int64_t begin, int length,
                                    bool with_rest) const {
    constexpr int batch = bytes_of<stored> > vector_bytes ? 1 : bytes_of<stored> > 8 ? 4 : 8;
    UPSWEEP_UNROLL(1)
    for (int first = platform::thread_index(); first < length; first += batch * threads) {
      slots<stored, batch> held;
      UPSWEEP_UNROLL(batch)
      for (int b = 0; b < batch; ++b)
        held[b] = simt::root_of(in)[begin + smaller(first + b * threads, length - 1)];
      UPSWEEP_UNROLL(batch)
      for (int b = 0; b < batch; ++b) {
        const int i = first + b * threads;
        if (i >= length || !(with_rest || shared.census.is_marked(i))) continue;
        const int rank = shared.census.rank_of(i);
        const int to = shared.census.is_marked(i) ? rank : shared.census.ranks[words] + i - rank;
        shared.packed[padded(to)] = detail::convert<output>(simt::element_from(in, held[b]));
      }
    }
  }

  UPSWEEP_DEVICE void store(shared_memory& shared, int first, std::int64_t place,
                            int wanted) const {
    if (place >= out.size || wanted == 0) return;
    using line = shared_line<output, run_size, bytes_of<output>, padded_run * bytes_of<output>>;
    simt::store_stretch<threads>(out, place, at_most(wanted, out.size - place),
                                 line{reinterpret_cast<char*>(&shared.packed), first});
  }
};

// `Segments` is anything that has a `mark_stretch` and a `prefetch_marks`.
template <class Tuning, class In, class Out, class Segments>
void launch_select(platform::stream on, const In& in, const Out& out, count_output count,
                   const Segments& cut, bool with_rest) {
  using kernel = select_kernel<Tuning, In, Out, Segments>;
  using board = typename kernel::board_type;
  const std::int64_t tiles = std::max<std::int64_t>(1, divided_up(in.size, kernel::size));
  check_grid(tiles, kernel::threads, in.size, " elements to select from");
  const std::int64_t words = board::words_for(tiles - 1);
  workspace memory(on, with_rest ? 2 * words + board::words_for(1) : words);
  kernel pass{in,
              out,
              cut,
              count,
              tiles,
              lead_in_tiles<Tuning>(simt::root_of(in), tiles, kernel::size),
              memory.counter(),
              board::in(memory, tiles - 1)};
  if (with_rest) {
    pass.total = board::in(memory, 1);
    pass.moves = false;
    platform::launch(on, tiles, pass);
    pass.board = board::in(memory, tiles - 1);
  }
  pass.moves = with_rest || out.size > 0;
  platform::launch(on, tiles, pass);
  memory.release();
}

}  // namespace upsweep::detail::simt
