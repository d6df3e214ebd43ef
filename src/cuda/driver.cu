// Turns any job into one that the compiled kernels take, with the same bits.

#include "cuda/device_job.hpp"
#include "cuda/staging.hpp"
#include "engine/engine.hpp"
#include "engine/step_input.hpp"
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
  return {array.type, memory_kind::pointer, {}, {}, array.first, origin, line.extent, line.stride};
}

// The engine has checked counts that are on the host.
void check_positions(const job& call, const operand& out) {
  if (is_pageable(call.in.address())) return;
  simt::launch_position_check(static_cast<platform::stream>(call.where.queue),
                              simt::typed_positions<simt::any_integers, simt::any_integers>{
                                  integers_in(call.in), integers_in(out)},
                              call.in.size, position_range::of(call.accumulator, out.type),
                              call.in.type,
                              call.in.address() == out.address() ? out.type.width : 0);
}

// From or to the accumulator, or the numbers that it is a key of.
conversion conversion_of(const job& call, const job& wide, const operand& side, bool reads,
                         const std::uint8_t* mask) {
  const bool has_keys = side.coding.as_keys;
  const bool is_index = !reads && call.is_search() && !call.stores_values;
  const element_type through = is_index ? call.result_type() : number_type_of(call, side);
  const element_type held = is_index || has_keys ? through : wide.accumulator;
  conversion made =
      reads ? conversion{side.type, through, held} : conversion{held, through, side.type};
  if (mask == nullptr && side.coding.is_plain()) return made;
  const std::uint64_t identity = identity_word(call.accumulator, call.op);
  made.gaps = {mask,
               converted_word(call.accumulator, &identity, wide.accumulator),
               0,
               side.coding,
               call.is_search(),
               false};
  with_type(reads ? side.type : through,
            [&]<class T>() { made.gaps.infinity = infinity_bits<T>(); });
  return made;
}

void launch_kernels(const job& call, const job& wide, const std::uint8_t* mask = nullptr) {
  if (call.recurs) return launch_recurrence(wide);
  if (call.accumulator.is_complex) return launch_complex_kernels(wide, mask);
  const device_job given{wide, conversion_of(call, wide, call.in, true, mask),
                         conversion_of(call, wide, call.out, false, nullptr)};
  if (wide.accumulator.is_real()) return launch_real_kernels(given);
  wide.accumulator.width == 4 ? launch_32_bit_kernels(given) : launch_64_bit_kernels(given);
}

// Only as much of an output comes back to the host as was written.
void compact(const job& call, job wide, staging& stage) {
  const auto line_of = [](const operand& line) { return whole_array(line, nullptr, nullptr); };
  const auto output_for = [&](const operand& line) {
    const placed_array given = line_of(line);
    return given.is_on_host() ? first_line(stage.allocate(given.type, given.axes), 0) : line;
  };
  segmentation cut = *call.segments;
  cut.marks = first_line(stage.on_device(line_of(cut.marks)), 0);
  wide.segments = &cut;
  wide.in = call.in.place == memory_kind::none ? counting_operand(0, call.in.size, 0)
                                               : first_line(stage.on_device(line_of(call.in)), 0);
  wide.out = output_for(call.out);
  const operand no_keys{.type = cut.marks.type};
  const operand& given_keys = call.keys_out != nullptr ? *call.keys_out : no_keys;
  const operand keys_out = output_for(given_keys);
  const operand count = output_for(*call.count);
  wide.keys_out = &keys_out, wide.count = &count;
  call.selects() ? launch_selection(wide) : launch_kernels(call, wide);

  std::optional<std::int64_t> found;
  const auto bring_back = [&](const operand& moved, const operand& given, bool is_whole) {
    if (moved.memory == given.memory) return;
    if (!found) {
      platform::copy_to_host_and_wait(static_cast<platform::stream>(call.where.queue),
                                      &found.emplace(0), count.address(),
                                      static_cast<std::size_t>(count.type.width));
    }
    const std::int64_t size =
        std::min(given.size, is_whole ? std::max<std::int64_t>(call.in.size, 1) : *found);
    if (size > 0) stage.download(line_of(moved.window(0, size)), line_of(given.window(0, size)));
  };
  bring_back(wide.out, call.out, call.kind == job_kind::partition && call.in.size > 0);
  bring_back(keys_out, given_keys, false);
  bring_back(count, *call.count, true);
  stage.release();
}

// Brings a recurrence's inputs to the device, and returns their codes for an output like `out`.
placed_array stage_steps(const job& call, const layout& out, staging& stage, joint_layout& joint,
                         step_arrays& moved) {
  const auto on_device = [&](const step_input& input, operand& first) {
    const placed_array array =
        stage.on_device(whole_array(input.line(), input.batch(), &batch_axis::in_stride));
    first = first_line(array, 0);
    return array.axes;
  };
  moved.single_gain = call.steps->single_gain;
  const layout terms = on_device(step_input::terms_of(call), moved.terms);
  const layout gains = moved.single_gain ? with_no_strides(terms)
                                         : on_device(step_input::gains_of(call), moved.gains);
  return {call.in.type, nullptr, join_layouts(gains, terms, out, joint)};
}

// `mask` is the element that goes with the input's first.
void run_with_mask(job call, std::byte* mask) {
  auto* const stream = static_cast<platform::stream>(call.where.queue);
  const on_device_of device(stream);
  call.accumulator = promoted_type(call.accumulator);
  job wide = call;
  std::uint64_t start = 0;
  if (!call.selects()) widen_arithmetic(wide, start);
  staging stage(stream);
  if (call.count != nullptr) return compact(call, wide, stage);

  const placed_array given = whole_array(call.out, call.batch, &batch_axis::out_stride);
  const bool moves_out = given.is_on_host();
  // The values of empty segments must come back as they were.
  const placed_array out = moves_out && !call.stores_values ? stage.allocate(given.type, given.axes)
                                                            : stage.on_device(given);
  placed_array in = whole_array(call.in, call.batch, &batch_axis::in_stride);
  if (call.in.shape != nullptr) in.axes = *call.in.shape;
  if (mask != nullptr) mask = stage.on_device({type_of<bool>, mask, in.axes}).first;
  joint_layout joint;
  step_arrays steps{joint};
  in = call.recurs ? stage_steps(call, out.axes, stage, joint, steps) : stage.on_device(in);
  if (call.recurs) wide.steps = &steps;

  line_offsets first;
  line_batch batch{};
  if (call.batch != nullptr) {
    batch = batch_of(without_axis(in.axes, call.batch->rank),
                     without_axis(out.axes, call.batch->rank), first);
    wide.batch = &batch;
  }
  wide.in = first_line(in, first.in);
  wide.in.coding = call.in.coding;
  wide.out = first_line(out, first.out);
  if (call.in.shape != nullptr) wide.in.flatten(in.axes);
  std::optional<segmentation> cut;
  if (call.segments != nullptr) {
    wide.segments = &cut.emplace(*call.segments);
    cut->marks = first_line(stage.on_device(whole_array(cut->marks, nullptr, nullptr)), 0);
  }
  launch_kernels(call, wide,
                 mask != nullptr ? reinterpret_cast<std::uint8_t*>(mask) + first.in : nullptr);

  if (call.sums_counts()) check_positions(call, wide.out);
  if (moves_out) stage.download(out, given);
  stage.release();
  if (moves_out) simt::fault_words::all().report(stream);
}

void run_on_gpu(const job& call) {
  if (!call.is_masked()) return run_with_mask(call, nullptr);
  const step_input elements = step_input::terms_of(call);
  job decoded = call;
  decoded.in = elements.line(), decoded.batch = elements.batch(), decoded.steps = nullptr;
  run_with_mask(decoded, step_input::gains_of(call).line().address());
}

void open(void* /*queue*/) { require_gpu(); }

bool is_on_device(const operand& line) { return !is_pageable(line.address()); }

void check(const char* name, void* queue, const char* argument, const operand& line) {
  auto* const stream = static_cast<platform::stream>(queue);
  if (line.size == 0) return;
  const on_device_of device(stream);
  if (is_on_device(line)) {
    backend<gpu>::check(
        name, {stream}, argument,
        strided<const char>{reinterpret_cast<const char*>(line.address()), line.size, 1});
  } else if (platform::is_capturing(stream)) {
    refuse(name, argument, " is on the host, so the call must wait and a graph cannot capture it");
  }
}

void wait(const char* name, void* queue) {
  auto* const stream = static_cast<platform::stream>(queue);
  const on_device_of device(stream);
  backend<gpu>::wait(name, {stream});
}

std::string describe(void* /*queue*/) {
  require_gpu();
  return describe_gpu();
}

}  // namespace

const driver& gpu_driver() {
  static const driver all{&run_on_gpu, &describe, &open, &wait, &check, &is_on_device};
  return all;
}

}  // namespace upsweep::detail
