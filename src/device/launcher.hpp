// The launches that every job is made of.
#pragma once

#include "device/queue.hpp"
#include "upsweep/core/piece.hpp"

namespace upsweep::detail::device {

// Both as in kernels/blocks.cl.
struct side {
  std::int64_t origin;
  std::int64_t stride;
  std::int64_t line_stride;
};

struct kernel_arguments {
  side in, out, gains;
  std::int64_t length, first_line, lines, first_block, blocks, slots, slots_a_line;
  std::int64_t exclusive, has_init, with_total, lines_first, in_place;
  std::int64_t carry_depth, blocks_before, level_first, level_slots;
  std::int64_t mark_kind, mark_origin, mark_stride, mark_count, mark_width, mark_special;
  std::int64_t marks_mirrored, covers_line, skips_empty, takes_rest, single_gain;
  std::int64_t rank;
  std::array<std::int64_t, max_rank> extent, in_step, out_step, gain_step;
};

class launcher {
 public:
  // What the next launch is given.
  kernel_arguments given{};
  void* in = nullptr;
  void* out = nullptr;
  void* gains = nullptr;
  void* marks = nullptr;
  void* starts = nullptr;  // or, for the kernels that check, the word for a fault

  // With room for the totals of `slots` blocks.
  launcher(const queue& on, const job& call, kernel_family family, std::int64_t slots);

  // The most slots whose totals fit a buffer.
  static std::int64_t most_slots(const queue& on, const job& call);

  void launch(const char* name, std::int64_t items);

  // How many blocks a work-group of the tiled kernels takes: 0 if they do not fit the device.
  std::int64_t blocks_in_a_group();
  void launch_tiled(const char* name, std::int64_t blocks);

  // Turns the totals of `given.slots` blocks into their carries, for lines of up to `blocks`.
  void fold(std::int64_t blocks);

  // Moves the first `given.slots` totals, and waits.
  void move_totals(access how, void* host) const;

 private:
  std::int64_t plain_group_size(const char* name);
  [[nodiscard]] std::array<argument, 10> arguments(std::int64_t local_bytes) const;

  const queue& on_;
  const job& call_;
  std::shared_ptr<program> program_;
  owned_buffer totals_;
  owned_buffer numbers_;
};

}  // namespace upsweep::detail::device
