// Turns what a caller asks of missing values and times into an operator and codings (gaps.hpp).

#include "engine/engine.hpp"
#include "engine/wide_numbers.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::detail {
namespace {

void compare_keys(job& call) {
  call.in.coding.as_keys = true;
  call.out.coding.as_keys = !call.is_search();
  call.accumulator = promoted_type(call.accumulator).width == sizeof(float) ? type_of<std::int32_t>
                                                                            : type_of<std::int64_t>;
}

void code_times(job& call, const job_options& options) {
  if (call.op == latest_present_index) return;
  if (call.op == operator_index<plus> && !options.with_total) {
    call.op = time_sum_index;
  } else if (call.op != operator_index<minimum> && call.op != operator_index<maximum>) {
    refuse(options.name, "times have sums and extremes, and no offsets or other operator");
  } else if ((call.op == operator_index<minimum>) == options.skips_missing) {
    compare_keys(call);  // NaT must be the greatest
  }
  call.in.coding.skips_missing = options.skips_missing;
}

}  // namespace

void choose_codings(job& call, const job_options& options) {
  if (options.has_times) return code_times(call, options);
  if (call.op == latest_present_index &&
      (call.in.type.is_integer() || call.accumulator.is_integer())) {
    refuse(options.name, "it needs floating point or times, since nothing is missing from ",
           name_of(call.in.type.is_integer() ? call.in.type : call.accumulator));
  }
  if (!options.skips_missing || call.in.type.is_integer() || is_gap_operator(call.op)) return;
  call.in.coding.skips_missing = true;
  if (is_wide(call.accumulator)) return;
  const operator_facts& op = entry(listed_facts, call.op);
  if (!op.takes_reals) refuse(options.name, op.name, " cannot skip missing values");
  if (!op.selects) return;
  // That is also how an output of keys is told from one of times.
  if (!call.is_search() && call.out.type.is_integer())
    refuse(options.name, "a line with no number gives NaN, which ", name_of(call.out.type),
           " cannot hold; pass a floating-point out");
  compare_keys(call);
}

std::optional<std::uint64_t> coded_init(const job& call, std::optional<std::uint64_t> init) {
  if (!init) return is_gap_operator(call.op) ? identity_word(call.accumulator, call.op) : init;
  const number_coding coding = call.in.coding;
  if (!coding.as_keys) return init;
  with_missable_type(number_type_of(call, call.in), [&]<class T>() {
    const T x = from_word<T>(*init);
    init = coding.skips_missing && is_missing(x) ? identity_word(call.accumulator, call.op)
                                                 : to_word(key_of(x, false));
  });
  return init;
}

}  // namespace upsweep::detail
