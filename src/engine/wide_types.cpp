// Resolves the types of a job on wide numbers.

#include "engine/wide.hpp"
#include "engine/wide_numbers.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::detail {
namespace {

// 0 for an integer, and then `float`, `double` and `long double`.
int precision_of(element_type type) {
  if (type.is_own() || type.is_integer()) return 0;
  return has_long_parts(type) ? 3 : type.index == number_index<double> ? 2 : 1;
}

}  // namespace

bool has_wide_types(const job& call, const job_options& options) {
  return is_wide(call.in.type) || is_wide(call.out.type) || is_wide(call.accumulator) ||
         is_wide(options.init_type);
}

void choose_wide_arithmetic(job& call, const job_options& options) {
  const char* const name = options.name;
  const element_type in = call.in.type;
  const element_type out = call.is_search() ? in : call.out.type;
  const bool is_complex = in.is_complex || out.is_complex || options.init_type.is_complex;
  element_type& accumulator = call.accumulator;
  if (accumulator.is_own()) {
    constexpr std::array complex_types{type_of<std::complex<float>>, type_of<std::complex<double>>,
                                       type_of<widest_complex>};
    const int precision =
        std::max({precision_of(in), precision_of(out), precision_of(options.init_type)});
    accumulator = is_complex ? entry(complex_types, precision - 1) : long_double_type;
    if (out.is_integer() && !is_complex) {
      refuse(name, "a long double accumulator would be truncated into ", name_of(out),
             "; to allow it, name the accumulator");
    }
  } else if (!is_wide(accumulator) || (is_complex && !accumulator.is_complex)) {
    refuse(name, "the accumulator is ", type_name(accumulator), ", which cannot hold ",
           is_complex ? "a complex number" : "a long double", "; convert the arrays first");
  }
  if (accumulator.is_complex && !out.is_complex)
    refuse(name, "out has type ", type_name(out), ", which would lose the imaginary parts");
  if (!is_gap_operator(call.op) && !entry(listed_facts, call.op).takes_reals) {
    refuse(name, entry(listed_facts, call.op).name, " needs an integer accumulator, not ",
           type_name(accumulator));
  }
  call.ordered = call.op <= operator_index<multiplies>;
  if (!call.ordered && precision_of(accumulator) < precision_of(in))
    refuse(name, "the accumulator, ", type_name(accumulator), ", does not hold ", type_name(in));
  if (options.with_total && out.is_integer())
    refuse(name, "integer offsets take integer counts; convert the counts first");
  if (options.swaps_input)
    refuse(name, "in is byte-swapped, which ", type_name(accumulator), " does not allow");
  if (!call.where.on->is_device()) return;
  if (has_long_parts(in) || has_long_parts(out) || has_long_parts(accumulator))
    refuse(name, "devices have no long double; use double, or cpu");
  if (!in.is_complex) refuse(name, "on a device, in must be complex too; convert it first");
  if (options.scanner != nullptr)
    refuse(name, "a line of complex numbers that comes in pieces needs cpu or serial");
}

}  // namespace upsweep::detail
