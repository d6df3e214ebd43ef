// How many lines are shared among threads, whatever the kernels.
//
// A `Group` takes neighbouring lines down the axis together. It is a `Line` (tiles.hpp) whose
// elements are rows, and each thread has a copy of its own:
//
//   group.rebase(lines)     group.store(carry)     group.flush()
//   group.restart(carry) makes it that of the lines' start, and group.clear(carry) that of no rows
//   group.step()         the fewest rows that are worth a call; it divides any tile
#pragma once

#include <memory>

#include "upsweep/backend/cpu/tiles.hpp"
#include "upsweep/core/layout.hpp"
#include "upsweep/core/type_list.hpp"

namespace upsweep::detail {

struct line_group {
  line_offsets first;
  std::int64_t lines;
};

// Cuts one axis of a batch into groups of `width` lines. A remainder below `least` joins the last.
struct group_plan {
  const line_batch& batch;
  int axis;
  std::int64_t width;
  std::int64_t least;
  std::int64_t length;
  std::int64_t element_bytes;
  team threads;
  // How threads share one group.
  bool splits_once = false;  // see scan_split
  bool is_ordered = true;

  [[nodiscard]] const batch_axis& across() const { return batch.axes[axis]; }
  [[nodiscard]] std::int64_t groups_across() const { return (across().extent - least) / width + 1; }
  [[nodiscard]] std::int64_t groups() const {
    return batch.count() / across().extent * groups_across();
  }
  [[nodiscard]] std::int64_t row_bytes() const {
    return std::min(width, across().extent) * element_bytes;
  }

  // With too few groups to go round, threads share each one instead.
  [[nodiscard]] bool shares_each_group() const {
    return groups() < tuning::groups_per_thread * threads.count && groups() % threads.count != 0 &&
           threads_for(threads, length, row_bytes()).count >
               std::min<std::int64_t>(groups(), threads.count - 1);
  }

  // In the order, it must be a power of 32.
  [[nodiscard]] std::int64_t tile_rows() const {
    if (row_bytes() <= tuning::widest_in_long_tile) return radix * radix * radix;
    return row_bytes() <= tuning::narrowest_panel_row && length >= 4 * radix * radix ? radix * radix
                                                                                     : radix;
  }

  // Folding a row of totals is dear, so there are few.
  [[nodiscard]] std::int64_t reduced_tile_rows() const {
    const std::int64_t even = length / (2 * threads.count);
    if (!is_ordered) return std::max<std::int64_t>(even, 1);
    return even >= radix * radix * radix ? radix * radix * radix : tile_rows();
  }

  [[nodiscard]] line_group group(std::int64_t index) const {
    line_group found{};
    for (int k = batch.rank - 1; k >= 0; --k) {
      const std::int64_t choices = k == axis ? groups_across() : batch.axes[k].extent;
      std::int64_t line = k == 0 ? index : index % choices;
      if (k > 0) index /= choices;
      if (k == axis) {
        found.lines = line == choices - 1 ? across().extent - line * width : width;
        line *= width;
      }
      found.first.in += line * batch.axes[k].in_stride;
      found.first.out += line * batch.axes[k].out_stride;
    }
    return found;
  }
};

// Calls visit(number, first, last) for ranges of groups, on the plan's threads.
void share_groups(const group_plan& plan, callback<int, std::int64_t, std::int64_t> visit);

// All that one thread needs, made before any output is written. As a worker for scan_tiles it
// keeps nothing, and reads each tile again from cache. It takes the two tiles in turns, so that
// reads and writes are both in flight.
template <class Group>
struct group_worker {
  using carry_type = typename Group::carry_type;

  Group group;
  std::int64_t tile_size;
  carry_type before{};
  carry_type total{};

  decltype(auto) exchange(std::int64_t held, carry_type& carried, std::int64_t next) {
    group.clear(total);
    const std::int64_t step = held == no_tile ? tile_size : group.step();
    for (std::int64_t i = 0; i < tile_size; i += step) {
      if (held != no_tile) group.scan(held + i, step, carried);
      group.reduce(next + i, step, total);
    }
    return total.prefix(group.combine);
  }

  void finish(std::int64_t held, carry_type& carried) {
    group.scan(held, tile_size, carried);
    group.flush();
  }
};

enum class group_work : std::uint8_t { scan, reduce };

template <group_work Work, class Group>
[[gnu::noinline]] void run_shared_groups(const group_plan& plan,
                                         std::vector<group_worker<Group>>& workers) {
  const auto worker = [&](int number) -> auto& {
    return workers[static_cast<std::size_t>(number)];
  };
  Group& first = workers[0].group;
  typename Group::carry_type running = workers[0].before;
  for (std::int64_t index = 0; index < plan.groups(); ++index) {
    for (auto& each : workers) each.group.rebase(plan.group(index));
    first.restart(running);
    if constexpr (Work == group_work::scan) {
      if (plan.splits_once) {
        detail::scan_split(plan.threads, plan.length, radix, running, worker(0), worker(1));
        continue;
      }
      detail::scan_tiles(plan.threads, first, plan.length, plan.tile_rows(), running, worker);
    } else {
      // A row of totals is large, so rounds are short.
      detail::reduce_tiles(
          plan.threads, [&](int number) -> Group& { return worker(number).group; }, plan.length,
          plan.reduced_tile_rows(), running, 32 * plan.threads.count);
      first.store(running);
    }
  }
  first.flush();
}

template <group_work Work, class Group>
void run_some_groups(const group_plan& plan, Group& group, typename Group::carry_type& running,
                     std::int64_t first, std::int64_t last) {
  for (std::int64_t index = first; index < last; ++index) {
    group.rebase(plan.group(index));
    group.restart(running);
    if constexpr (Work == group_work::scan) {
      group.scan(0, plan.length, running);
    } else {
      group.reduce(0, plan.length, running);
      group.store(running);
    }
  }
  group.flush();
}

// Gives a carry all the room that any group will need.
template <class Group>
void make_room(const group_plan& plan, Group& group, typename Group::carry_type& running) {
  group.rebase({{}, std::min(plan.across().extent, plan.width + plan.least - 1)});
  group.restart(running);
}

template <group_work Work, class MakeGroup>
[[gnu::noinline]] void run_groups_alone(const group_plan& plan, const MakeGroup& make_group) {
  auto group = make_group();
  typename decltype(group)::carry_type running;
  detail::make_room(plan, group, running);
  detail::run_some_groups<Work>(plan, group, running, 0, plan.groups());
}

// A group and its carries take tens of kilobytes, so they are made where they stay, and the stack
// holds one at most.
template <group_work Work, class MakeGroup>
void run_groups(const group_plan& plan, const MakeGroup& make_group) {
  if (plan.threads.is_alone()) return detail::run_groups_alone<Work>(plan, make_group);
  using worker_type = group_worker<decltype(make_group())>;
  const std::unique_ptr<worker_type> prototype(new worker_type{make_group(), plan.tile_rows()});
  detail::make_room(plan, prototype->group, prototype->before);
  if (plan.shares_each_group()) prototype->total = prototype->before;
  std::vector<worker_type> workers(static_cast<std::size_t>(plan.threads.count), *prototype);
  if (plan.shares_each_group()) return detail::run_shared_groups<Work>(plan, workers);
  share_groups(plan, [&](int number, std::int64_t first, std::int64_t last) {
    worker_type& worker = workers[static_cast<std::size_t>(number)];
    detail::run_some_groups<Work>(plan, worker.group, worker.before, first, last);
  });
}

}  // namespace upsweep::detail
