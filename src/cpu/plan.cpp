// The driver of `cpu`. Every schedule is chosen here, by the thresholds in core/tuning.hpp.

#include <unistd.h>

#include <atomic>

#include "cpu/line.hpp"
#include "cpu/schedules.hpp"
#include "upsweep/backend/cpu/backend.hpp"

namespace upsweep::detail {
namespace {

// Whether this much would push the rest of a call's data out of the last-level cache.
bool exceeds_cache(std::int64_t count, std::int64_t width) {
  const std::int64_t bytes = std::min(count, tuning::most_cached_bytes) * width;
  if (bytes < tuning::least_cached_bytes) return false;
#ifdef _SC_LEVEL3_CACHE_SIZE
  // Asked once, because a hypervisor traps the instruction behind it.
  static std::atomic<std::int64_t> known_limit{0};
  if (known_limit == 0) {
    known_limit = std::clamp<std::int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE) / 2,
                                           tuning::least_cached_bytes, tuning::most_cached_bytes);
  }
  return bytes >= known_limit;
#else
  return bytes >= tuning::most_cached_bytes;
#endif
}

// Whether kernels can take the operand where it lies, if they go in this direction.
bool is_dense(const operand& line, element_type wanted, std::int64_t direction) {
  return line.stride == direction && line.move == nullptr && line.shape == nullptr &&
         share_bits(line.type, wanted);
}

const void* widening_kernels(const kernel_table& table, const job& call) {
  const element_type from = call.in.type;
  const element_type to = call.accumulator;
  if (from.width >= to.width || call.op != operator_index<plus>) return nullptr;
  const auto& sums = entry(table.widening->sums, from.index);
  // Tiles of these are kept, and what must be gathered is staged there as accumulators.
  if (from.is_half())
    return call.ordered && to == type_of<float> && is_dense(call.in, from, 1) ? sums[0] : nullptr;
  if (!from.is_integer() || !to.wraps()) return nullptr;
  // A wrapping total is the low bits of a wider one.
  return to.width == 8 || !call.is_scan() ? sums[1] : to.width == 4 ? sums[0] : nullptr;
}

// For one line on the calling thread, in cache. Returns false if it needs staging.
template <class Carry>
UPSWEEP_INLINE bool run_directly(const plan& how, Carry& before) {
  const job& call = how.call;
  const operand& in = call.in;
  if (in.size == 0 || !is_dense(in, how.read_type(), 1)) return false;
  const kernel_set<Carry>& kernels = how.kernels<Carry>(true);
  if (!call.is_scan()) {
    if (in.size * how.width() > tuning::reduced_tile_bytes) return false;
    kernels.reduce(in.address(), in.size, before);
    if (call.out.size > 0) how.store(before, 0);
    return true;
  }
  if (!is_dense(call.out, how.accumulator, 1) ||
      (call.is_exclusive() && in.address() == call.out.address()))
    return false;
  scan_directly(kernels, in.address(), in.address(in.size - 1), call.out.address(), in.size,
                call.is_exclusive() ? how.width() : 0, before);
  if (call.has_total()) how.store(before, in.size);
  return true;
}

template <class Carry>
void scan_line(const plan& how, const kernel_set<Carry>& kernels) {
  const auto& [in, out] = std::tie(how.call.in, how.call.out);
  if (how.threads.is_alone() && !how.exceeds_cache) return scan_alone(how);
  if (kernels.fill_backwards != nullptr && is_dense(in, how.accumulator, -1) &&
      is_dense(out, how.accumulator, -1))
    return scan_kept_tiles(how, true);
  if (kernels.fill != nullptr && in.stride != -1 && out.stride != -1)
    return scan_kept_tiles(how, false);
  how.threads.is_alone() ? scan_alone(how) : scan_reread_tiles(how);
}

bool neighbours_lie_across(const job& call, const batch_axis& next, bool in_both) {
  const bool in_input = lies_across(call.in.stride, next.in_stride);
  if (!call.is_scan()) return in_input;
  const bool in_output = lies_across(call.out.stride, next.out_stride);
  return in_both ? in_input && in_output : in_input || in_output;
}

// The axis whose lines should take a lane each, if they should.
std::optional<int> lane_axis(const plan& how) {
  const job& call = how.call;
  if (how.batch_kernels() == nullptr || (call.is_search() && call.in.size > highest<std::int32_t>))
    return std::nullopt;
  for (int axis = call.batch->rank - 1; axis >= 0; --axis) {
    const batch_axis& next = call.batch->axes[axis];
    if (next.extent * how.width() >= widest_vector_bytes &&
        (neighbours_lie_across(call, next, true) || call.in.size <= tuning::longest_gathered_line))
      return axis;
  }
  return std::nullopt;
}

// Equal panels, as wide as they can be with one for every thread.
group_plan panels_along(const plan& how, int axis) {
  const line_batch& batch = *how.call.batch;
  const batch_axis& across = batch.axes[axis];
  const std::int64_t length = how.call.in.size;
  const bool gathered = across.in_stride > 1 || magnitude(across.out_stride) > 1;
  const std::int64_t widest =
      gathered && length <= tuning::longest_gathered_line
          ? tuning::gathered_panel_lines
          : (how.call.is_scan() ? tuning::widest_scanned_row : tuning::widest_reduced_row) /
                how.width();
  std::int64_t panels = divided_up(across.extent, widest);
  const std::int64_t others = batch.count() / across.extent;
  if (others * panels < tuning::groups_per_thread * how.threads.count) {
    const std::int64_t even =
        divided_up(divided_up(others * panels, how.threads.count) * how.threads.count, others);
    panels =
        std::max(panels, std::min(even, across.extent * how.width() / tuning::narrowest_panel_row));
  }
  const std::int64_t lines = divided_up(divided_up(across.extent, panels), cache_line) * cache_line;
  return {batch, axis, lines, widest_vector_bytes / how.width(), length, how.width(), how.threads};
}

void run_batch(const plan& how) {
  const job& call = how.call;
  const line_batch& batch = *call.batch;
  const batch_axis& inner = batch.axes[batch.rank - 1];
  const std::int64_t length = call.in.size;
  const auto groups_of = [&](std::int64_t lines) {
    return group_plan{batch, batch.rank - 1, lines, 1, length, how.width(), how.threads};
  };
  if (length == 0) return reduce_each_line(how, groups_of(1));

  const bool is_packed = batch.rank == 1 && call.in.stride == 1 && call.out.stride == 1 &&
                         inner.in_stride == length && inner.out_stride == length;
  if (call.is_scan() && length <= radix && is_packed && how.batch_kernels() != nullptr)
    return scan_lines_as_segments(how);

  // A search's lane must hold a row's number, so narrow input is compared as int32.
  plan in_lanes = how;
  if (call.is_search() && how.width() < 4) in_lanes.accumulator = type_of<std::int32_t>;
  if (const std::optional<int> axis = lane_axis(in_lanes))
    return run_panels(in_lanes, panels_along(in_lanes, *axis));

  if (neighbours_lie_across(call, inner, false)) {
    return run_bundles(how, groups_of(std::min(tuning::most_bundle_lines,
                                               tuning::bundle_row_bytes / how.width())));
  }
  call.is_scan() ? scan_each_line(how, groups_of(1)) : reduce_each_line(how, groups_of(1));
}

[[gnu::noinline]] void schedule(const plan& how) {
  const job& call = how.call;
  if (call.batch != nullptr) return run_batch(how);
  if (call.segments != nullptr) return call.is_scan() ? scan_segments(how) : reduce_segments(how);
  if (!call.is_scan()) return reduce_line(how);
  with_carry(call, [&]<class Carry>(Carry& before) {
    if (call.in.size > 0) scan_line(how, how.kernels<Carry>(true));
    if (call.has_total()) how.store(before, call.in.size * call.out.stride);
  });
}

void run_on_cpu(const job& call) {
  const kernel_table& table = current_kernels();
  plan how{call, table, promoted_type(call.accumulator), widening_kernels(table, call), {}, false};
  const bool is_one_line = call.batch == nullptr && call.segments == nullptr;
  if (!is_one_line || call.in.size >= tuning::bytes_per_thread / 8) {
    const std::int64_t count = call.batch != nullptr ? call.batch->count() * call.in.size
                                                     : std::max(call.in.size, call.out.size);
    how.threads = threads_for(call.where.threads, count, how.width());
    how.exceeds_cache = exceeds_cache(count, how.width());
  }
  bool is_done = false;
  if (is_one_line && how.threads.is_alone() && !how.exceeds_cache)
    with_any_carry(
        call, [&](auto& before) UPSWEEP_INLINE_LAMBDA { is_done = run_directly(how, before); });
  if (!is_done) schedule(how);
}

std::string describe(void* /*queue*/) {
  const int threads = cpu{}.max_threads();
  return std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") +
         std::string(cpu_isa());
}

}  // namespace

const driver cpu_driver{&run_on_cpu, &describe};

}  // namespace upsweep::detail
