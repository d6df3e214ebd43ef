// The recurrence.

#include "upsweep/algorithm/recurrence.hpp"

#include "engine/arguments.hpp"
#include "engine/conversions.hpp"

namespace upsweep::detail {
namespace {

void check_real(const char* name, const char* argument, element_type type) {
  if (!promoted_type(type).is_real())
    refuse(name, argument, " has type ", name_of(type), "; it takes floating-point elements");
}

void choose_accumulator(job& call, const char* name, const operand& gains, bool is_single) {
  if (!is_single) check_real(name, "a", gains.type);
  check_real(name, "b", call.in.type);
  check_real(name, "out", call.out.type);
  if (call.accumulator.is_own()) {
    const bool is_wide = call.in.type == type_of<double> || call.out.type == type_of<double> ||
                         (!is_single && gains.type == type_of<double>);
    call.accumulator = is_wide ? type_of<double> : type_of<float>;
  } else if (!call.accumulator.is_real()) {
    refuse(name, "the accumulator is ", name_of(call.accumulator), "; name float32 or float64");
  }
  call.recurs = call.ordered = true;
}

void run_steps(job& call, const job_options& options, const layout& codes,
               const layout& out_array) {
  if (options.segments) return run_segments(call, options, codes, out_array);
  const auto all = lines_along(options.name, call.in, codes, call.out, out_array, *options.lines,
                               line_result::line);
  check_argument(options.name, call.where, "out", all.out);
  call.in = all.in, call.out = all.out;
  if (all.count > 1) call.batch = &all.batch;
  if (all.out.size > 0) run(call);
}

void recur(job& call, const job_options& options, operand gains) {
  const char* const name = options.name;
  const driver& on = *call.where.on;
  const layout& given_gains = take_array(name, on, "a", gains);
  const layout& terms_array = take_array(name, on, "b", call.in);
  const layout& out_array = take_array(name, on, "out", call.out);
  const bool is_single = given_gains.rank == 0;
  choose_accumulator(call, name, gains, is_single);

  joint_layout joint;
  step_arrays arrays{joint, gains, call.in};
  if (is_single && host_can_reach(call.where, gains)) {
    arrays.single_gain = converted_word(gains.type, gains.address(), call.accumulator);
    arrays.gains = counting_operand(0, 1, 0);
  }
  const layout codes =
      checked_codes(name, arrays.gains, broadcast_to(name, "a", given_gains, "b", terms_array),
                    arrays.terms, terms_array, call.out, out_array, joint);
  if (codes.count() > 0) {
    check_argument(name, call.where, "a", arrays.gains);
    check_argument(name, call.where, "b", arrays.terms);
  }
  call.steps = &arrays;
  call.in = counting_operand(0, 1, 1);

  const std::optional<std::uint64_t> init = checked_init(call, options);
  with_step_type(call, [&]<class T>() {
    affine<T> start{1, from_word<T>(init.value_or(0))};
    step_carry<T> before = init ? step_carry<T>(start) : step_carry<T>();
    call.has_init = init.has_value();
    call.before = on.is_device() ? static_cast<void*>(&start) : &before;
    run_steps(call, options, codes, out_array);
  });
}

}  // namespace

void check_and_recur(job& call, const job_options& options, const operand& gains) {
  if (!options.lines || options.scanner != nullptr || options.swaps_input ||
      call.op != operator_index<plus>)
    refuse(options.name, "it takes an axis or segments, and no op, scanner or swapped bytes");
  on_place(call.where, options, [&] { recur(call, options, gains); });
}

}  // namespace upsweep::detail
