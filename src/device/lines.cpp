#include "device/stage.hpp"

namespace upsweep::detail::device {
namespace {

// Some devices count work-items in 32 bits, and 32 of them may share a block.
constexpr std::int64_t most_blocks_a_launch = std::int64_t{1} << 26;

// How many lines go through at once, and how many blocks of each.
struct line_plan {
  std::int64_t all_lines;
  std::int64_t all_blocks;
  std::int64_t extra;  // outputs past the inputs
  std::int64_t lines = 1;
  std::int64_t blocks = all_blocks;

  line_plan(const queue& on, const job& call, const step_input* gains)
      : all_lines(call.batch != nullptr ? call.batch->count() : 1),
        all_blocks(std::max<std::int64_t>(1, divided_up(call.in.size, device_block))),
        extra(call.has_total() ? 1 : 0) {
    const std::int64_t out_room = stage::room(on, call.out);
    const std::int64_t room = std::min(input_stage::room(on, call, gains),
                                       call.is_scan() ? out_room - extra : highest<std::int64_t>);
    if (call.in.size > room || all_blocks > most_blocks_a_launch) {
      blocks = std::clamp<std::int64_t>(room / device_block, 1, most_blocks_a_launch);
    } else {
      const std::int64_t slots =
          all_blocks > 1 ? launcher::most_slots(on, call) : most_blocks_a_launch;
      lines = std::max<std::int64_t>(
          1, std::min({all_lines, room / std::max<std::int64_t>(call.in.size, 1), out_room,
                       std::min(slots, most_blocks_a_launch) / all_blocks}));
    }
  }
};

void describe_batch(const job& call, const step_input* gains, kernel_arguments& given) {
  std::size_t k = 0;
  if (is_flat_buffer(call.in)) {
    for (const dimension& axis : *call.in.shape)
      given.extent[k] = axis.extent, given.in_step[k++] = axis.stride;
  } else if (call.batch != nullptr) {
    for (const batch_axis& axis : *call.batch) {
      if (gains != nullptr) given.gain_step[k] = gains->batch()->axes[k].in_stride;
      given.extent[k] = axis.extent, given.in_step[k] = axis.in_stride,
      given.out_step[k++] = axis.out_stride;
    }
  }
  given.rank = static_cast<std::int64_t>(k);
}

}  // namespace

void run_lines(const queue& on, const job& call, const step_input* gains) {
  const line_plan plan(on, call, gains);
  const bool reduces = !call.is_scan();
  const std::int64_t longest = std::min(call.in.size, plan.blocks * device_block);
  input_stage in(on, call, gains, plan.lines * longest);
  const stage out(on, call.out, role::out, call.batch,
                  plan.lines * (reduces ? call.out.size : longest + plan.extra));

  // Nothing follows the last block of a whole line.
  const std::int64_t totalled = plan.all_blocks - (call.block_totals == nullptr ? 1 : 0);
  const bool resumes = call.carries != nullptr;
  const bool wants_tiles = !on.can.is_processor && !in.lies_across() && call.in.size >= 4 * radix;
  launcher kernels(on, call, wants_tiles ? kernel_family::tiled : kernel_family::lines,
                   resumes ? plan.all_blocks * call.carries->depth : plan.lines * totalled);
  const bool tiled = wants_tiles && kernels.blocks_in_a_group() > 0;
  kernel_arguments& given = kernels.given;
  describe_batch(call, gains, given);
  given.slots_a_line = totalled;
  given.lines_first = in.lies_across() ? 1 : 0;
  kernels.out = out.memory();
  const owned_buffer fault = call.sums_counts() ? on.make_fault_word() : nullptr;
  kernels.starts = fault.get();

  // Brings in the portion that starts at `first_block`.
  const auto take = [&](std::int64_t first_block) {
    const std::int64_t first = first_block * device_block;
    const portion part{given.first_line, given.lines, first,
                       std::min(longest, call.in.size - first)};
    in.upload(part);
    in.point(kernels, part);
    return part;
  };
  const auto launch = [&](const char* plain, const char* by_tiles, std::int64_t first_block,
                          std::int64_t end) {
    given.first_block = first_block;
    given.blocks = std::min(plan.blocks, end - first_block);
    if (tiled && by_tiles != nullptr)
      return kernels.launch_tiled(by_tiles, given.lines * given.blocks);
    kernels.launch(plain, given.lines * given.blocks);
  };

  for (given.first_line = 0; given.first_line < plan.all_lines; given.first_line += plan.lines) {
    given.lines = std::min(plan.lines, plan.all_lines - given.first_line);
    if (resumes) {
      kernels.move_totals(access::write, const_cast<void*>(call.carries->rows));
    } else {
      given.slots = given.lines * totalled;
      for (std::int64_t block = 0; block < totalled; block += plan.blocks) {
        take(block);
        launch("total_blocks", "total_tiles", block, totalled);
      }
      if (call.block_totals != nullptr) return kernels.move_totals(access::read, call.block_totals);
      kernels.fold(totalled);
    }

    for (std::int64_t block = reduces ? totalled / plan.blocks * plan.blocks : 0;
         block < plan.all_blocks; block += plan.blocks) {
      portion part = take(block);
      if (reduces) part.first = 0, part.count = 1;
      if (block + plan.blocks >= plan.all_blocks) part.count += plan.extra;
      given.out = out.place(part);
      if (reduces) {
        launch("finish_reductions", nullptr, totalled, plan.all_blocks);
      } else {
        launch("scan_blocks", "scan_tiles", block, plan.all_blocks);
      }
      if (fault != nullptr) {
        launch("check_positions", nullptr, block, plan.all_blocks);
        on.watch(fault.get(), late_fault::position,
                 position_range::of(call.accumulator, call.out.type).narrower);
      }
      out.download(part);
    }
  }
}

}  // namespace upsweep::detail::device
