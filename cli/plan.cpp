#include "cli/plan.hpp"

#include <stdexcept>

#include "upsweep/core/catalogue.hpp"

namespace upsweep::cli {
namespace {

element_type result_type(const request& asked, const element_type& input) {
  if (asked.searches()) return *find_type('i', 8);
  if (asked.dtype) return *asked.dtype;
  const bool widens = !input.is_inexact() && !input.is_time() &&
                      asked.algorithm != UPSWEEP_FILL_FORWARD &&
                      (asked.op == UPSWEEP_PLUS || asked.op == UPSWEEP_MULTIPLIES);
  return widens ? *find_type(input.kind == 'u' ? 'u' : 'i', 8) : input;
}

void check_times(const request& asked, const element_type& input, const element_type& result) {
  if (result.kind != input.kind)
    throw std::runtime_error(asked.input + ": --dtype cannot turn " + std::string(input.name) +
                             " into " + std::string(result.name));
  if (input.kind == 'M' && asked.op == UPSWEEP_PLUS && asked.algorithm != UPSWEEP_FILL_FORWARD)
    throw std::runtime_error(asked.input + ": dates have no sum; pass --op min or --op max");
}

void choose_types(const request& asked, const element_type& input, plan& job) {
  const element_type type = job.result.type = result_type(asked, input);
  if (asked.searches()) return;
  if (input.is_time() || type.is_time()) check_times(asked, input, type);
  if (!detail::entry(detail::listed_facts, asked.op).takes_reals && type.is_inexact()) {
    throw std::runtime_error("a bitwise --op needs integers or bool, not " +
                             std::string(type.name));
  }
  const element_type accumulator = type.id == UPSWEEP_FLOAT16 ? *find_type('f', 4) : type;
  job.accumulator = accumulator.id;
  if (asked.init) job.init = parse_init(*asked.init, accumulator);
}

void lay_out_flat(const request& asked, const npy_header& array, plan& job) {
  job.length = array.elements();
  job.transposes = array.column_major;
  if (asked.scans()) job.result.shape = {job.length};
}

void lay_out_along_axis(const request& asked, const npy_header& array, plan& job) {
  std::vector<std::int64_t> shape = array.shape;
  if (shape.empty()) shape.push_back(1);  // as NumPy treats a scalar
  const auto rank = static_cast<int>(shape.size());
  if (*asked.axis < -rank || *asked.axis >= rank) {
    throw std::runtime_error(asked.input + ": --axis " + std::to_string(*asked.axis) +
                             " is out of range for a " + std::to_string(array.shape.size()) +
                             "-dimensional array");
  }
  const auto axis = static_cast<std::size_t>((*asked.axis + rank) % rank);
  job.length = shape[axis];
  for (std::size_t d = 0; d < shape.size(); ++d) {
    if (d != axis) ((d < axis) != array.column_major ? job.slabs : job.width) *= shape[d];
    if (d != axis || asked.scans()) job.result.shape.push_back(shape[d]);
  }
  job.result.column_major = array.column_major;
}

void check_not_empty(const request& asked) {
  if (asked.searches()) throw std::runtime_error(asked.input + ": there are no elements to search");
  // The library would give the identity, which a script could take for an element.
  if (!asked.init && (asked.op == UPSWEEP_MINIMUM || asked.op == UPSWEEP_MAXIMUM)) {
    throw std::runtime_error(asked.input + ": the minimum or maximum " +
                             (asked.mask ? "with --where" : "of no elements") + " needs --init");
  }
}

}  // namespace

plan make_plan(const request& asked, const npy_header& array) {
  plan job;
  choose_types(asked, array.type, job);
  if (job.result.type.is_time()) job.result.unit = array.unit;
  if (asked.axis) {
    lay_out_along_axis(asked, array, job);
  } else {
    lay_out_flat(asked, array, job);
  }
  if ((job.length == 0 || asked.mask) && !asked.scans()) check_not_empty(asked);
  return job;
}

}  // namespace upsweep::cli
