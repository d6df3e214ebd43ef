// Resolves a job's types, and refuses what in C++ would not compile.

#include <cstring>

#include "engine/arithmetic.hpp"
#include "engine/conversions.hpp"
#include "engine/wide.hpp"
#include "upsweep/core/accumulator.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep::detail {
namespace {

// An init counts as a second input would, once the first has been weighed against the output.
element_type accumulator_by_rule(element_type in, element_type out) {
  static constexpr auto table = listed_elements::table([]<class In>() {
    return listed_elements::table(
        []<class Out>() { return type_of<accumulator_for<deduced, In, Out, no_init>>; });
  });
  return entry(entry(table, in.index), out.index);
}

bool holds_every_input(element_type accumulator, element_type in) {
  static constexpr auto table = listed_numbers::table([]<class Accumulator>() {
    return listed_elements::table(
        []<class In>() { return real<Accumulator> || holds_every<Accumulator, In>; });
  });
  return entry(entry(table, accumulator.index), in.index);
}

// Filling gaps asks of types what an extreme does.
const operator_facts& facts_of(const job& call) {
  static constexpr operator_facts fill{
      .name = "fill_forward", .identity = identity_kind::zero, .selects = true};
  return call.op == latest_present_index ? fill : entry(listed_facts, call.op);
}

template <class Widest>
void check_init_as(const char* name, const job& call, element_type type, std::uint64_t init) {
  const auto value = from_word<Widest>(converted_word(type, &init, type_of<Widest>));
  bool held = true;
  with_type(call.accumulator, [&]<class T>() {
    if constexpr (integer<T>) {
      held = can_start_from<T>(value, &facts_of(call),
                               has_other_sign(call.accumulator, call.out.type));
    }
  });
  if (!held) {
    refuse(name, "init is ", value, ", which the accumulator (", name_of(call.accumulator),
           ") cannot hold; name one that can, or cast init");
  }
}

}  // namespace

void choose_arithmetic(job& call, const job_options& options) {
  const char* const name = options.name;
  element_type& accumulator = call.accumulator;
  if (call.is_search()) {
    accumulator = call.in.type;
    return;
  }
  if (accumulator.is_half())
    refuse(name, "16-bit floats are for inputs and outputs; name float32 as the accumulator");
  if (accumulator.is_own()) {
    accumulator = accumulator_by_rule(call.in.type, call.out.type);
    if (options.init != nullptr) accumulator = accumulator_by_rule(options.init_type, accumulator);
    if (accumulator.is_real() && call.out.type.is_integer()) {
      refuse(name, "a ", name_of(accumulator), " accumulator would be truncated into ",
             name_of(call.out.type), "; to allow it, name the accumulator");
    }
  }
  if (options.with_total && call.in.size > 0 &&
      (accumulator.is_integer() || call.out.type.is_integer()) &&
      !(accumulator.is_integer() && call.in.type.is_integer() && call.out.type.is_integer()))
    refuse(name,
           "integer offsets take integer counts, accumulator and output; convert the counts first");
  const operator_facts& op = facts_of(call);
  if (accumulator.is_real() && !op.takes_reals)
    refuse(name, op.name, " needs an integer accumulator, not ", name_of(accumulator));
  if (op.selects && !holds_every_input(accumulator, call.in.type)) {
    refuse(name, op.name, " needs an accumulator that holds every input, and ",
           name_of(accumulator), " does not hold ", name_of(call.in.type), "; name one that does");
  }
  call.ordered = accumulator.is_real() && !op.selects;
}

std::optional<std::uint64_t> checked_init(const job& call, const job_options& options) {
  if (options.init == nullptr) return std::nullopt;
  const element_type type = options.init_type;
  std::uint64_t given = 0;  // the caller's need not be aligned
  std::memcpy(&given, options.init, static_cast<std::size_t>(type.width));
  if (call.accumulator.is_integer() && type != call.accumulator) {
    (!type.is_integer() ? check_init_as<double>
     : type.is_signed() ? check_init_as<std::int64_t>
                        : check_init_as<std::uint64_t>)(options.name, call, type, given);
  }
  return converted_word(type, &given, call.accumulator);
}

void prepare_arithmetic(job& call, const job_options& options) {
  if (has_wide_types(call, options)) {
    choose_wide_arithmetic(call, options);
    choose_codings(call, options);
    return start_wide_carry(call, options);
  }
  choose_arithmetic(call, options);
  std::optional<std::uint64_t> init = checked_init(call, options);
  if (options.has_times || options.skips_missing || is_gap_operator(call.op)) {
    choose_codings(call, options);
    init = coded_init(call, init);
  }
  start_carry(call, init);
}

}  // namespace upsweep::detail
