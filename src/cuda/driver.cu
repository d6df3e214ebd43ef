// Turns any job into one that the compiled kernels take, with the same bits.

#include "cuda/staging.hpp"
#include "engine/engine.hpp"
#include "upsweep/backend/gpu/backend.hpp"

namespace upsweep::detail {
namespace {

// Narrow accumulators are the low bits of an int32, which starts from their own identity.
void widen_arithmetic(job& wide, std::uint64_t& start) {
  if (wide.accumulator.width >= 4) return;
  if (!wide.is_search()) {
    if (wide.accumulator.is_bool()) wide.op = operator_on_bool(wide.op);
    start = converted_word(wide.accumulator, wide.before, type_of<std::int32_t>);
    wide.before = &start;
    wide.has_init = true;
  }
  wide.accumulator = type_of<std::int32_t>;
}

// The batch's axes, and then the line's.
placed_array whole_array(const operand& line, const line_batch* batch,
                         std::int64_t batch_axis::* stride) {
  placed_array whole{line.type, line.address(), {}};
  for (int k = 0; batch != nullptr && k < batch->rank; ++k)
    whole.axes.append({batch->axes[k].extent, batch->axes[k].*stride});
  whole.axes.append({line.size, line.stride});
  return whole;
}

operand first_line(const placed_array& array, std::int64_t origin) {
  const dimension line = array.axes.axes[array.axes.rank - 1];
  return {array.type, memory_kind::pointer, {}, array.first, origin, line.extent, line.stride};
}

operand stage_marks(const segmentation& cut, staging& stage) {
  const element_type given = cut.marks.type;
  const element_type type = cut.kind == marked_by::flags ? type_of<bool>
                            : given.is_integer()         ? type_of<std::int64_t>
                                                         : type_of<double>;
  const placed_array marks = stage.on_device(whole_array(cut.marks, nullptr, nullptr));
  if (share_bits(marks.type, type) || (type == type_of<bool> && given.width == 1))
    return first_line(marks, 0);
  const placed_array converted = stage.allocate(type, marks.axes);
  stage.convert(marks, type, converted);
  return first_line(converted, 0);
}

// A scan's input is converted into `results`, and scanned in place.
placed_array stage_input(const job& call, element_type wide_type, const placed_array& results,
                         staging& stage) {
  placed_array in = whole_array(call.in, call.batch, &batch_axis::in_stride);
  if (call.in.shape != nullptr) in.axes = *call.in.shape;
  in = stage.on_device(in);
  if (call.in.shape == nullptr && share_bits(in.type, call.accumulator) &&
      call.accumulator == wide_type) {
    return in;
  }
  placed_array converted =
      call.is_scan() ? results : stage.allocate(wide_type, in.axes, call.in.shape != nullptr);
  stage.convert(in, call.accumulator, converted);
  if (call.in.shape != nullptr) converted.axes = line_layout(call.in.size, 1);
  converted.axes.axes[converted.axes.rank - 1].extent = call.in.size;
  return converted;
}

// Integers of a type that is known only now.
struct any_integers {
  const std::byte* first;
  std::int64_t step;
  int width;
  bool is_signed;

  explicit any_integers(const placed_array& line)
      : first(line.first),
        step(line.axes.axes[0].stride * line.width()),
        width(line.type.width),
        is_signed(line.type.is_signed()) {}

  UPSWEEP_DEVICE std::uint64_t operator()(std::int64_t i) const {
    const void* const at = first + i * step;
    if (width == 8) return *static_cast<const std::uint64_t*>(at);
    const std::uint64_t bits = width == 4   ? *static_cast<const std::uint32_t*>(at)
                               : width == 2 ? *static_cast<const std::uint16_t*>(at)
                                            : *static_cast<const std::uint8_t*>(at);
    const std::uint64_t sign = is_signed ? std::uint64_t{1} << (8 * width - 1) : 0;
    return (bits ^ sign) - sign;
  }
};

struct any_positions {
  any_integers count;
  any_integers position;
};

// The engine has checked counts that are on the host.
void check_positions(const job& call, const placed_array& out) {
  const placed_array in = whole_array(call.in, nullptr, nullptr);
  if (in.is_on_host()) return;
  simt::launch_position_check(static_cast<platform::stream>(call.where.queue),
                              any_positions{any_integers(in), any_integers(out)}, call.in.size,
                              position_range::of(call.accumulator, out.type), in.type,
                              in.first == out.first ? out.type.width : 0);
}

void run_on_gpu(job call) {
  call.accumulator = promoted_type(call.accumulator);
  job wide = call;
  std::uint64_t start = 0;
  widen_arithmetic(wide, start);
  staging stage(static_cast<platform::stream>(call.where.queue));

  const placed_array given = whole_array(call.out, call.batch, &batch_axis::out_stride);
  const bool moves_out = given.is_on_host();
  const placed_array out = moves_out ? stage.allocate(given.type, given.axes) : given;
  const bool converts_out =
      !share_bits(out.type, call.result_type()) || call.result_type() != wide.result_type();
  const placed_array results = converts_out ? stage.allocate(wide.result_type(), out.axes) : out;
  const placed_array in = stage_input(call, wide.accumulator, results, stage);

  line_offsets first;
  const int line_axis = in.axes.rank - 1;
  const line_batch batch =
      batch_of(without_axis(in.axes, line_axis), without_axis(results.axes, line_axis), first);
  wide.in = first_line(in, first.in);
  wide.out = first_line(results, first.out);
  if (call.batch != nullptr) wide.batch = &batch;
  std::optional<segmentation> cut;
  if (call.segments != nullptr) {
    wide.segments = &cut.emplace(*call.segments);
    cut->marks = stage_marks(*call.segments, stage);
  }
  launch_kernels(wide);

  if (converts_out) stage.convert(results, call.result_type(), out);
  if (call.sums_counts()) check_positions(call, out);
  if (moves_out) stage.download(out, given);
  stage.release();
  if (moves_out) simt::fault_words::all().report(static_cast<platform::stream>(call.where.queue));
}

void open(void* /*queue*/) { require_gpu(); }

bool is_on_device(const operand& line) { return !is_pageable(line.address()); }

void check(const char* name, void* queue, const char* argument, const operand& line) {
  auto* const stream = static_cast<platform::stream>(queue);
  if (line.size == 0) return;
  if (is_on_device(line)) {
    backend<gpu>::check(
        name, {stream}, argument,
        strided<const char>{reinterpret_cast<const char*>(line.address()), line.size, 1});
  } else if (platform::is_capturing(stream)) {
    refuse(name, argument, " is on the host, so the call must wait and a graph cannot capture it");
  }
}

void wait(const char* name, void* queue) {
  backend<gpu>::wait(name, {static_cast<platform::stream>(queue)});
}

std::string describe(void* /*queue*/) {
  require_gpu();
  return describe_gpu();
}

}  // namespace

const driver& gpu_driver() {
  static const driver all{
      [](const job& call) { run_on_gpu(call); }, &describe, &open, &wait, &check, &is_on_device};
  return all;
}

}  // namespace upsweep::detail
