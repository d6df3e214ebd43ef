// The driver of `cpu`. Every schedule is chosen here, by the thresholds in core/tuning.hpp.

#include <unistd.h>

#include <atomic>

#include "cpu/fresh_pages.hpp"
#include "cpu/line.hpp"
#include "cpu/plain_products.hpp"
#include "cpu/schedules.hpp"
#include "engine/host_gaps.hpp"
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

// Whether the lines are long columns that lie side by side, and fill a vector.
bool has_wide_rows(const job& call) {
  const batch_axis& across = call.batch->axes[call.batch->rank - 1];
  return across.in_stride == 1 && across.extent * call.in.type.width >= widest_vector_bytes &&
         magnitude(call.in.stride) > 1 && call.in.shape == nullptr &&
         call.in.size >= tuning::rows_at_once;
}

// Whether a job with gaps goes to the kernels that skip NaNs in registers.
bool skips_in_registers(const job& call) {
  const operand& in = call.in;
  const bool has_kernels =
      in.coding.as_keys ? call.kind == job_kind::reduce : call.op == operator_index<plus>;
  if (!has_kernels || !in.type.is_real() || in.type != number_type_of(call, in) ||
      in.move != nullptr || call.segments != nullptr)
    return false;
  return call.batch == nullptr || (in.coding.as_keys && has_wide_rows(call)) ||
         (in.stride == 1 && in.shape == nullptr && in.size > 2 * tuning::longest_short_line &&
          (!call.is_scan() || call.out.stride == 1));
}

const void* widening_kernels(const kernel_table& table, const job& call) {
  const element_type from = call.in.type;
  const element_type to = call.accumulator;
  if (call.in.coding.skips_missing) return entry(table.gaps->of(from).skipping, call.op);
  if (from.width >= to.width || call.op != operator_index<plus>) return nullptr;
  // Tiles of these are kept, and what must be gathered is staged there as accumulators.
  const bool gathers = call.in.stride != 1 && call.batch == nullptr;
  if (to.is_real() && (!call.ordered || gathers || call.in.move != nullptr)) return nullptr;
  return entry(entry(table.widening->sums, from.index), to.index);
}

// Whether scan_split (tiles.hpp) can take the job.
bool can_split(const plan& how) {
  return how.threads.count == 2 && how.reader(true).is_unconverted() &&
         how.call.out.move == nullptr && !how.is_in_place();
}

// For one line on the calling thread, in cache. Returns false if it needs staging.
template <class Carry>
UPSWEEP_INLINE bool run_directly(const plan& how, Carry& before) {
  const job& call = how.call;
  const operand& in = call.in;
  if (in.size == 0 || !is_dense(in, how.read_type(), 1)) return false;
  const kernel_set<Carry>& kernels = how.kernels<Carry>(true);
  if (!call.is_scan()) {
    const std::int64_t tile =
        call.is_search() ? tuning::searched_tile_bytes : tuning::reduced_tile_bytes;
    if (in.size * how.width() > tile) return false;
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
  // In cache, extremes are scanned as fast as they are totalled, so a second thread has no gain.
  const bool is_extremum =
      how.call.op == operator_index<minimum> || how.call.op == operator_index<maximum>;
  if (!how.exceeds_cache && (how.threads.is_alone() || (is_extremum && in.stride == 1)))
    return scan_alone(how);
  if (how.call.op == latest_present_index && !how.threads.is_alone()) return fill_stretches(how);
  map_fresh_output(how);
  if (kernels.fill_backwards != nullptr && is_dense(in, how.accumulator, -1) &&
      is_dense(out, how.accumulator, -1))
    return scan_kept_tiles(how, true);
  // Past the cache, it is slower than a single pass with kernels that take the tiles as they lie.
  if (can_split(how) && (!how.exceeds_cache || in.stride == -1)) return scan_split_once(how);
  if (kernels.fill != nullptr && in.stride != -1 && out.stride != -1)
    return scan_kept_tiles(how, false);
  how.threads.is_alone() ? scan_alone(how) : scan_reread_tiles(how);
}

// Of a line over several axes, the innermost's.
std::int64_t stride_within(const operand& line) {
  return line.shape != nullptr ? line.shape->axes[line.shape->rank - 1].stride : line.stride;
}

bool neighbours_lie_across(const job& call, const batch_axis& next, bool in_both) {
  const bool in_input = lies_across(stride_within(call.in), next.in_stride);
  if (!call.is_scan()) return in_input;
  const bool in_output = lies_across(call.out.stride, next.out_stride);
  return in_both ? in_input && in_output : in_input || in_output;
}

// The axis whose lines should take a lane each down a panel, or -1.
int panel_axis(const plan& how) {
  const job& call = how.call;
  if (how.batch_kernels() == nullptr || (call.is_search() && call.in.size > highest<std::int32_t>))
    return -1;
  for (int axis = call.batch->rank - 1; axis >= 0; --axis) {
    const batch_axis& next = call.batch->axes[axis];
    // A search's lanes have 4 bytes or more.
    const bool fills_lanes =
        next.extent * std::max<std::int64_t>(how.width(), 4) >= widest_vector_bytes;
    // A vector's product of 64 bits is a long chain, which a few lines cannot hide.
    if (call.op == operator_index<multiplies> && how.accumulator.wraps() && how.width() == 8 &&
        next.extent <= how.lanes())
      continue;
    if (neighbours_lie_across(call, next, true) && (fills_lanes || !call.is_search())) return axis;
  }
  return -1;
}

// Equal panels, as wide as they can be with one for every thread.
group_plan panels_along(const plan& how, int axis) {
  const line_batch& batch = *how.call.batch;
  const batch_axis& across = batch.axes[axis];
  const std::int64_t widest =
      (how.call.is_scan() ? tuning::widest_scanned_row : tuning::widest_reduced_row) / how.width();
  std::int64_t panels = divided_up(across.extent, widest);
  const std::int64_t others = batch.count() / across.extent;
  if (others * panels < tuning::groups_per_thread * how.threads.count) {
    const std::int64_t even =
        divided_up(divided_up(others * panels, how.threads.count) * how.threads.count, others);
    panels =
        std::max(panels, std::min(even, across.extent * how.width() / tuning::narrowest_panel_row));
  }
  const std::int64_t lines = divided_up(divided_up(across.extent, panels), cache_line) * cache_line;
  const std::int64_t least = std::min(across.extent, widest_vector_bytes / how.width());
  return {batch,
          axis,
          lines,
          least,
          how.call.in.size,
          how.width(),
          how.threads,
          across.in_stride == 1 && can_split(how),
          how.is_real_sum_or_product()};
}

// Some kernels take only lanes of 4 bytes or more. Returns false if those would change a result.
[[gnu::noinline]] bool run_in_wide_lanes(const plan& how) {
  job wide = how.call;
  wide.accumulator = type_of<std::int32_t>;
  word_carry start;
  if (!wide.is_search()) {
    if (how.call.in.type != how.accumulator || how.call.out.type != how.accumulator) return false;
    if (how.accumulator.is_bool()) wide.op = operator_on_bool(wide.op);
    const std::uint64_t narrow = how.start().start;
    start = word_carry(converted_word(how.accumulator, &narrow, wide.accumulator));
    wide.before = &start;
  }
  run(wide);
  return true;
}

// Whether each line is long enough for a vector of its own, and short enough for a call to show.
bool suits_a_list(const plan& how) {
  const job& call = how.call;
  if (call.is_scan() || (how.is_real_sum_or_product() && !call.is_search()) ||
      how.batch_kernels() == nullptr)
    return false;
  const std::int64_t vectors =
      call.is_search() ? tuning::least_searched_vectors : tuning::least_listed_vectors;
  return call.in.size >= (how.read_type().width < 4 ? 1 : vectors) * how.lanes() &&
         call.in.size * how.read_type().width <= tuning::longest_listed_bytes &&
         is_dense(call.in, how.read_type(), 1);
}

// Lanes for lines would need these converted first.
bool suits_a_listed_scan(const plan& how) {
  const job& call = how.call;
  const batch_axis& next = call.batch->axes[call.batch->rank - 1];
  return call.is_scan() && (how.width() < 4 || how.widening != nullptr) &&
         !how.is_real_sum_or_product() && call.in.size >= tuning::least_listed_row &&
         call.in.size <= tuning::longest_listed_scan && next.in_stride == call.in.size &&
         next.out_stride == call.in.size && is_dense(call.in, how.read_type(), 1) &&
         is_dense(call.out, how.accumulator, 1) && !how.is_in_place();
}

bool suits_blocks(const plan& how, const batch_axis& across) {
  const operand& in = how.call.in;
  if (!how.call.is_search() || across.in_stride != 1 || magnitude(in.stride) <= 1 ||
      across.extent < tuning::least_columns_in_blocks || !how.reader().is_unconverted())
    return false;
  if (how.width() < 4) return in.size >= tuning::least_narrow_rows_in_blocks;
  return in.size >= tuning::least_rows_in_blocks &&
         across.extent * how.width() <= tuning::widest_row_in_blocks;
}

// The innermost, unless it has too few lines for the lanes.
int short_line_axis(const plan& how) {
  const line_batch& batch = *how.call.batch;
  int best = batch.rank - 1;
  for (int axis = best; axis >= 0 && batch.axes[best].extent < how.lanes(); --axis) {
    if (batch.axes[axis].extent > batch.axes[best].extent) best = axis;
  }
  return best;
}

void run_batch(const plan& how) {
  const job& call = how.call;
  const line_batch& batch = *call.batch;
  const std::int64_t length = call.in.size;
  const auto groups_of = [&](std::int64_t lines) {
    return group_plan{batch, batch.rank - 1, lines, 1, length, how.width(), how.threads};
  };
  if (length == 0) return reduce_each_line(how, groups_of(1));

  const batch_axis& across = batch.axes[batch.rank - 1];
  if (call.op == latest_present_index && across.in_stride == 1 && across.out_stride == 1 &&
      how.reader().is_unconverted() && how.writer().is_unconverted()) {
    const std::int64_t share =
        divided_up(across.extent, how.threads.count * cache_line) * cache_line;
    return fill_panels(how, groups_of(std::min(share, chunk_size)));
  }
  if (call.in.coding.as_keys && has_wide_rows(call)) {
    const std::int64_t least = widest_vector_bytes / how.width();
    const std::int64_t lines = divided_up(across.extent, divided_up(across.extent, chunk_size));
    return skip_down_columns(
        how, {batch, batch.rank - 1, lines, least, length, how.width(), how.threads});
  }
  if (suits_blocks(how, across)) {
    const std::int64_t groups = divided_up(across.extent, chunk_size - cache_line);
    return search_by_blocks(how, groups_of(divided_up(across.extent, groups)));
  }
  const bool is_narrow = how.width() < 4;
  if (const int axis = panel_axis(how); axis >= 0) {
    if (call.is_search() && is_narrow) return (void)run_in_wide_lanes(how);
    if (!run_whole_panels(how, axis)) run_panels(how, panels_along(how, axis));
    return;
  }
  if (suits_a_list(how)) return reduce_listed_lines(how);
  if (suits_a_listed_scan(how)) return scan_listed_lines(how);
  const bool has_one_axis = call.in.shape == nullptr;
  const std::int64_t longest_short =
      tuning::longest_short_line * (how.is_real_sum_or_product() ? 2 : 1);
  if (length <= longest_short && has_one_axis && how.batch_kernels() != nullptr) {
    if (!is_narrow) return run_short_lines(how, short_line_axis(how));
    if (run_in_wide_lanes(how)) return;
  }
  if (has_one_axis && neighbours_lie_across(call, across, false)) {
    return run_bundles(how, groups_of(std::min(tuning::most_bundle_lines,
                                               tuning::bundle_row_bytes / how.width())));
  }
  call.is_scan() ? scan_each_line(how, groups_of(1)) : reduce_each_line(how, groups_of(1));
}

// Where the order cannot show, memory is read forwards.
[[gnu::noinline]] void run_forwards(const job& call) {
  job forwards = call;
  forwards.in.origin += (call.in.size - 1) * call.in.stride;
  forwards.in.stride = -call.in.stride;
  run(forwards);
}

[[gnu::noinline]] void schedule(const plan& how) {
  const job& call = how.call;
  if (call.in.stride < 0 && call.kind == job_kind::reduce && call.segments == nullptr &&
      !how.is_real_sum_or_product() && call.in.size > 0)
    return run_forwards(call);
  if (call.batch != nullptr) return run_batch(how);
  if (call.count != nullptr) return reduce_runs(how);
  if (call.segments != nullptr && call.is_scan()) return scan_segments(how);
  if (call.segments != nullptr) {
    share_segments(how.threads, *call.segments,
                   [&](const segment_list& some) { reduce_segments(how, some); });
    return;
  }
  if (!call.is_scan()) return reduce_line(how);
  with_carry(call, [&]<class Carry>(Carry& before) {
    if (call.in.size > 0) scan_line(how, how.kernels<Carry>(true));
    if (call.has_total()) how.store(before, call.in.size * call.out.stride);
  });
}

[[gnu::noinline]] void plan_selection(const job& call) {
  // A count reads only the marks.
  const std::int64_t width =
      call.out.size > 0 ? call.out.type.width : std::max(call.segments->marks.type.width, 1);
  select({call, current_kernels(), call.accumulator, nullptr,
          threads_for(call.where.threads, call.in.size, width),
          exceeds_cache(call.in.size, width)});
}

// The axis whose lines should take a lane each, or -1.
int step_panel_axis(const job& call) {
  for (int axis = call.batch->rank - 1; axis >= 0; --axis) {
    const batch_axis& next = call.batch->axes[axis];
    if (next.extent >= tuning::least_step_columns &&
        (lies_across(call.out.stride, next.out_stride) ||
         call.in.size <= tuning::longest_short_line))
      return axis;
  }
  return -1;
}

[[gnu::noinline]] void plan_recurrence(const job& call) {
  const std::int64_t width = call.accumulator.width;
  const std::int64_t count = call.in.size * (call.batch != nullptr ? call.batch->count() : 1);
  // Threads that share one line first take scratch, so each must have more to do.
  const bool is_one_line = call.batch == nullptr && call.segments == nullptr;
  const team threads = threads_for(call.where.threads, count, is_one_line ? 1 : 2 * width);
  const plan how{call,    current_kernels(), call.accumulator,
                 nullptr, threads,           exceeds_cache(count, width)};
  if (call.segments != nullptr) return recur_segments(how);
  if (is_one_line) {
    map_fresh_output(how);
    return recur_line(how);
  }
  const line_batch& batch = *call.batch;
  const int axis = step_panel_axis(call);
  if (axis < 0)
    return recur_each_line(how, {batch, batch.rank - 1, 1, 1, call.in.size, width, how.threads});

  const batch_axis& across = batch.axes[axis];
  // Lines that must be turned fill a chunk with a run of each.
  std::int64_t lines = chunk_size / std::min(call.in.size, radix);
  if (lies_across(call.out.stride, across.out_stride)) {
    const std::int64_t panels = divided_up(how.threads.count, batch.count() / across.extent);
    lines = std::min(chunk_size,
                     divided_up(across.extent, panels * cache_line / width) * cache_line / width);
  }
  recur_panels(how, {batch, axis, lines, 1, call.in.size, width, how.threads});
}

void run_on_cpu(const job& call) {
  if (call.selects()) return plan_selection(call);
  if (call.recurs) return plan_recurrence(call);
  if (call.is_real_product() && run_as_plain_products(call)) return;
  if (has_gaps(call)) {
    const bool keeps_input = skips_in_registers(call);
    if (!keeps_input || call.out.coding.as_keys) return run_through_gaps(call, keeps_input);
  }
  const kernel_table& table = current_kernels();
  plan how{call, table, promoted_type(call.accumulator), widening_kernels(table, call), {}, false};
  const bool is_one_line = call.batch == nullptr && call.segments == nullptr;
  if (!is_one_line || call.in.size >= tuning::bytes_per_thread / 8) {
    const std::int64_t count = call.batch != nullptr ? call.batch->count() * call.in.size
                                                     : std::max(call.in.size, call.out.size);
    const std::int64_t width = call.is_scan() ? how.width() : how.read_type().width;
    how.threads = threads_for(call.where.threads, count, how.width());
    how.exceeds_cache = exceeds_cache(count, width);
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
