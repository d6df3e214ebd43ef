// Searches that store the extremes beside their indices.

#include "engine/arguments.hpp"
#include "engine/conversions.hpp"
#include "engine/host_memory.hpp"
#include "upsweep/algorithm/axes.hpp"
#include "upsweep/algorithm/extreme_values.hpp"

namespace upsweep::detail {

void check_and_search(job& call, const job_options& options, operand extremes) {
  const char* const name = options.name;
  const driver& on = *call.where.on;
  if (!call.is_search() || options.scanner != nullptr || options.swaps_input ||
      options.skips_missing || options.has_times) {
    refuse(
        name,
        "extremes is for argmin and argmax, with no scanner, swapped bytes, times or skip_missing");
  }
  if (extremes.type != call.in.type)
    refuse(name, "extremes has type ", name_of(extremes.type), " and in has ",
           name_of(call.in.type), "; they must be equal");
  job again = call;
  again.out = extremes;
  again.stores_values = true;
  operand in = call.in;
  operand indices = call.out;
  operand offsets = options.segments ? *options.marks : operand{};
  if (on.is_device()) on.open(call.where.queue);
  const layout& in_array = take_array(name, on, "in", in);
  const layout& indices_array = take_array(name, on, "out", indices);
  const layout& extremes_array = take_array(name, on, "extremes", extremes);
  check_search_outputs(name, indices, indices_array, extremes, extremes_array, [&](auto check) {
    check("in", in, in_array);
    if (options.segments) check("marks", offsets, take_array(name, on, "marks", offsets));
  });
  check_argument(name, call.where, "extremes", extremes);

  check_and_run(call, options);
  // A device's kernels have one output.
  if (on.is_device()) return check_and_run(again, options);

  const layout numbered_indices = merged(indices_array);
  const layout numbered_extremes = merged(extremes_array);
  const layout whole = merged(in_array);
  const along lines = options.lines.value_or(along{});
  const layout& searched = options.lines ? in_array : whole;
  const extreme_places places(searched, checked_axis(name, lines, searched.rank), lines.reverse,
                              indices_array, options.segments.has_value());
  const auto integer_at = [](const operand& array, std::int64_t offset) {
    return static_cast<std::int64_t>(
        converted_word(array.type, array.address(offset), type_of<std::int64_t>));
  };
  const auto offset = [&](std::int64_t k) {
    return options.segments ? integer_at(offsets, k * offsets.stride) : k * places.length();
  };
  for (std::int64_t number = 0; number < numbered_indices.count(); ++number) {
    const std::int64_t index = integer_at(indices, place_of(numbered_indices, number));
    if (index < 0) continue;
    write_host(
        extremes, place_of(numbered_extremes, number), 1, 1,
        in.address(options.lines ? places.of(number, index, offset) : place_of(whole, index)));
  }
}

}  // namespace upsweep::detail
