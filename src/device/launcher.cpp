#include "device/launcher.hpp"

#include <cstring>

namespace upsweep::detail::device {
namespace {

// Through the level that the last fold writes.
std::int64_t slots_in_all_levels(std::int64_t slots) {
  std::int64_t all = slots > 0 ? 2 : 0;
  for (; slots > 1; slots = divided_up(slots, radix)) all += slots;
  return all;
}

std::int64_t tile_bytes(const job& call) { return radix * (radix + 1) * state_bytes(call); }

bool is_in_place(const job& call) {
  const auto start = [](const operand& line) {
    return std::pair(line.buffer.whole != nullptr ? line.buffer.whole : line.memory,
                     line.buffer.first_byte + line.origin * line.type.width);
  };
  return call.in.place == memory_kind::handle && start(call.in) == start(call.out);
}

}  // namespace

launcher::launcher(const queue& on, const job& call, kernel_family family, std::int64_t slots)
    : on_(on),
      call_(call),
      program_(on.build(job_source(on, call), family)),
      totals_(on.allocate(slots_in_all_levels(slots) * state_bytes(call), "a line this long")),
      numbers_(on.allocate(slots_in_all_levels(slots) * std::int64_t{sizeof(std::int32_t)},
                           "a line this long")) {
  given.length = call.in.size;
  given.exclusive = call.is_exclusive() ? 1 : 0;
  given.with_total = call.has_total() ? 1 : 0;
  given.in_place = is_in_place(call) ? 1 : 0;
  given.has_init = call.has_init ? 1 : 0;
  if (call.carries != nullptr) {
    given.carry_depth = call.carries->depth;
    given.blocks_before = call.carries->first_block;
  }
  if (call.steps != nullptr)
    given.single_gain = static_cast<std::int64_t>(call.steps->single_gain.value_or(0));
  given.slots = slots;
}

std::int64_t launcher::most_slots(const queue& on, const job& call) {
  return on.can.buffer_bytes / std::max<std::int64_t>(state_bytes(call), sizeof(std::int32_t)) / 2;
}

std::array<argument, 10> launcher::arguments(std::int64_t local_bytes) const {
  return {argument::of(given),
          argument{argument::value, call_.before, state_bytes(call_)},
          argument{argument::buffer, in},
          argument{argument::buffer, out},
          argument{argument::buffer, totals_.get()},
          argument{argument::buffer, numbers_.get()},
          argument{argument::buffer, marks},
          argument{argument::buffer, starts},
          argument{argument::buffer, gains},
          argument{argument::local, nullptr, local_bytes}};
}

// A processor runs a group as a loop, and builds one faster if it has a single turn.
std::int64_t launcher::plain_group_size(const char* name) {
  return on_.can.is_processor ? 1 : std::min<std::int64_t>(64, on_.group_limit(*program_, name));
}

void launcher::launch(const char* name, std::int64_t items) {
  const auto all = arguments(0);
  on_.launch(*program_, name, items, plain_group_size(name), std::span(all).first(all.size() - 1));
}

std::int64_t launcher::blocks_in_a_group() {
  const std::int64_t items =
      std::min(on_.group_limit(*program_, "total_tiles"), on_.group_limit(*program_, "scan_tiles"));
  // Some drivers keep a little local memory for themselves.
  return std::min(
      {items / radix, (on_.can.local_bytes - 256) / tile_bytes(call_), std::int64_t{2}});
}

void launcher::launch_tiled(const char* name, std::int64_t blocks) {
  const std::int64_t together = blocks_in_a_group();
  on_.launch(*program_, name, blocks * radix, together * radix,
             arguments(together * tile_bytes(call_)));
}

void launcher::move_totals(access how, void* host) const {
  const std::int64_t bytes = given.slots * state_bytes(call_);
  on_.visit(totals_.get(), bytes, how, [&](void* totals) {
    const bool reads = how == access::read;
    std::memcpy(reads ? host : totals, reads ? totals : host, static_cast<std::size_t>(bytes));
  });
}

void launcher::fold(std::int64_t blocks) {
  // A level in which no line has two totals is its own fold.
  for (given.level_first = 0, given.level_slots = given.slots; blocks > 1; blocks /= radix) {
    const std::int64_t parents = divided_up(given.level_slots, radix);
    launch("fold_level", parents);
    given.level_first += std::exchange(given.level_slots, parents);
  }
}

}  // namespace upsweep::detail::device
