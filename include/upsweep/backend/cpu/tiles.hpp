// How a long line is shared among threads, whatever the kernels.
//
// A `Line` scans or reduces any stretch on one thread:
//   line.scan(begin, count, carry)    line.reduce(begin, count, carry)    line.combine(a, b)
#pragma once

#include <algorithm>
#include <vector>

#include "upsweep/backend/cpu/threads.hpp"
#include "upsweep/core/carry.hpp"

namespace upsweep::detail {

// Whole tiles lie between a head and a tail, which the calling thread takes.
struct tiling {
  std::int64_t size;
  std::int64_t head;
  std::int64_t tiles;

  template <class Carry>
  tiling(std::int64_t count, std::int64_t tile_size, const Carry& before)
      : size(tile_size),
        head(std::min(count, before.gap_to_block(tile_size))),
        tiles((count - head) / tile_size) {}

  [[nodiscard]] std::int64_t begin(std::int64_t tile) const { return head + tile * size; }
};

// One pass over memory. Each thread totals the tile that it has just claimed while it writes the
// one before, whose carry it has. A tile is waited for only once a running thread has claimed it.
//
//   worker.exchange(held, before, next) -> total     worker.finish(held, before)
//
// take the first elements of tiles; `held` is no_tile at first. A worker whose carries allocate
// has `before` as a member, made before any output is written.
template <class Line, class Carry, class MakeWorker>
void scan_tiles(team threads, Line& line, std::int64_t count, std::int64_t tile_size,
                Carry& running, const MakeWorker& make_worker) {
  const tiling cut(count, tile_size, running);
  line.scan(0, cut.head, running);
  run_workers(threads, cut.tiles, [&](tile_relay& relay, int number) {
    auto&& worker = make_worker(number);
    auto&& before = [&]() -> decltype(auto) {
      if constexpr (requires { worker.before; }) {
        return (worker.before);
      } else {
        return Carry();
      }
    }();

    std::int64_t held = no_tile;
    for (std::int64_t tile = relay.claim(); tile != no_tile; tile = relay.claim()) {
      auto&& total = worker.exchange(held, before, cut.begin(tile));
      const bool passed = relay.in_turn(tile, [&] {
        before = running;
        running.append(std::move(total), tile_size, line.combine);
      });
      if (!passed) return;
      held = cut.begin(tile);
    }
    if (held != no_tile) worker.finish(held, before);
  });
  line.scan(cut.begin(cut.tiles), count - cut.begin(cut.tiles), running);
}

// For two threads and data in cache, where a second read costs less than passing carries between
// cores. Each worker has a `group`, which is a `Line` that can be flushed, and a carry `before`.
// Stretches start at multiples of `unit`. Not in place.
template <class Carry, class Worker>
void scan_split(team threads, std::int64_t count, std::int64_t unit, Carry& running, Worker& front,
                Worker& back) {
  front.before = back.before = running;
  const auto take = [&](split_step step, std::int64_t begin, std::int64_t end) {
    Worker& worker = step == split_step::scan_front ? front : back;
    if (step == split_step::total) return worker.group.reduce(begin, end - begin, worker.before);
    worker.group.scan(begin, end - begin, worker.before);
    worker.group.flush();
  };
  running = split_once(threads, count, unit, take) ? back.before : front.before;
}

// Threads total tiles and the caller folds the totals, in rounds so that scratch stays bounded.
// `line_for(number)` is the line that a thread may use.
template <class LineFor, class Carry>
void reduce_tiles(team threads, const LineFor& line_for, std::int64_t count, std::int64_t tile_size,
                  Carry& running,
                  std::int64_t round = tuning::round_of_totals_bytes /
                                           sizeof(std::optional<typename Carry::state>) +
                                       1) {
  using slot = std::optional<typename Carry::state>;
  auto&& line = line_for(0);
  const tiling cut(count, tile_size, running);
  line.reduce(0, cut.head, running);
  std::vector<slot> totals;
  for (std::int64_t first = 0; first < cut.tiles; first += round) {
    const std::int64_t tiles = std::min(round, cut.tiles - first);
    totals.resize(static_cast<std::size_t>(tiles));
    for_each_tile(threads, tiles, [&](int number, std::int64_t tile) {
      Carry total;
      line_for(number).reduce(cut.begin(first + tile), tile_size, total);
      totals[static_cast<std::size_t>(tile)].emplace(total.prefix(line.combine));
    });
    for (slot& total : totals) running.append(std::move(*total), tile_size, line.combine);
  }
  line.reduce(cut.begin(cut.tiles), count - cut.begin(cut.tiles), running);
}

}  // namespace upsweep::detail
