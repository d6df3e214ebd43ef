// How a search stores the extremes beside their indices.
#pragma once

#include "upsweep/algorithm/checks.hpp"

namespace upsweep::detail {

// In place of `values`.
struct discarded {};

// Where an array of results lies, by their row-major number.
template <class Out>
struct numbered_output {
  Out out;
  layout array;  // merged

  UPSWEEP_RUNS_USER_CODE
  template <class Value>
  UPSWEEP_HOST_DEVICE void store(std::int64_t number, const Value& value) const {
    out.at_offset(place_of(array, number)) = detail::convert<typename Out::value_type>(value);
  }
};

// Where in the input a result's index leads.
class extreme_places {
 public:
  extreme_places(const layout& in, int axis, bool reverse, const layout& results, bool by_segments)
      : line_(in.axes[axis]), reverse_(reverse) {
    layout lines = by_segments ? in : without_axis(in, axis);
    layout segments = lines;
    for (int k = 0; k < segments.rank; ++k) segments.axes[k].stride = 0;
    if (by_segments && results.rank == in.rank) {
      lines.axes[axis] = {results.axes[axis].extent, 0};
      segments.axes[axis] = {results.axes[axis].extent, 1};
    }
    lines_ = merged(lines);
    segments_ = merged(segments);
  }

  // `offset(k)` is where segment k starts. A whole line is segment 0.
  [[nodiscard]] std::int64_t of(std::int64_t number, std::int64_t index, const auto& offset) const {
    const std::int64_t segment = place_of(segments_, number);
    const std::int64_t position =
        reverse_ ? offset(segment + 1) - 1 - index : offset(segment) + index;
    return place_of(lines_, number) + position * line_.stride;
  }

  [[nodiscard]] std::int64_t length() const { return line_.extent; }

 private:
  dimension line_;
  bool reverse_;
  layout lines_;
  layout segments_;
};

// For a back end whose kernels have the extreme at hand.
template <class Indices, class Values>
struct store_found {
  numbered_output<Indices> indices;
  numbered_output<Values> values;

  UPSWEEP_RUNS_USER_CODE
  template <class T>
  UPSWEEP_HOST_DEVICE void operator()(std::int64_t number, const indexed<T>& found) const {
    indices.store(number, found.index);
    if (found.index >= 0) values.store(number, found.value);
  }
};

// `for_each_input(check)` calls check(name, first line, layout) for the input and the offsets.
template <class Indices, class Values>
void check_search_outputs(const char* call, const Indices& indices, const layout& indices_array,
                          const Values& values, const layout& values_array,
                          const auto& for_each_input) {
  if (!same_shape(indices_array, values_array)) {
    refuse(call, "indices has shape ", shape_text(indices_array), " and values has shape ",
           shape_text(values_array), "; they must be equal");
  }
  check_distinct_elements(call, "indices", indices_array);
  check_distinct_elements(call, "values", values_array);
  for_each_input([&](const auto&... input) {
    detail::check_separate(call, "indices", indices, indices_array, input...);
    detail::check_separate(call, "values", values, values_array, input...);
  });
  detail::check_separate(call, "values", values, values_array, "indices", indices, indices_array);
}

}  // namespace upsweep::detail
