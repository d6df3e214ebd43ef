#include "device/expressions.hpp"

#include "engine/gaps.hpp"

namespace upsweep::detail::device {
namespace {

using std::string;

// Of the numbers that hold the type, or its parts, in a kernel.
string part_name(element_type type) {
  if (type.is_real()) return type.index == number_index<float> ? "float" : "double";
  constexpr std::array integers{"char", "short", "int", "long"};
  return (type.is_signed() ? "" : "u") +
         string(entry(integers, std::countr_zero(static_cast<unsigned>(type.width))));
}

}  // namespace

string kernel_name(element_type type) {
  return (type.is_complex ? "complex_" : "") + part_name(type);
}

// NOLINTNEXTLINE(misc-no-recursion)
string converted(element_type to, element_type from, const string& x) {
  if (to == from) return x;
  if (from.is_half()) return converted(to, type_of<float>, "from_" + name_of(from) + "(" + x + ")");
  const string cast = "(" + part_name(to) + ")";
  if (to.is_complex)
    return "make_" + kernel_name(to) + "(" + cast + x +
           (from.is_complex ? ".re, " + cast + x + ".im)" : ", 0)");
  if (to.is_half()) {
    const string odd = from == type_of<float> ? ""
                       : from.is_real()       ? "odd_from_double"
                       : from.is_signed()     ? "odd_from_long"
                                              : "odd_from_ulong";
    return "to_" + name_of(to) + "(" + odd + "(" + x + "))";
  }
  if (to.is_bool())
    return from.is_real() ? "(size_" + kernel_name(from) + "(" + x + ") != 0)" : "(" + x + " != 0)";
  if (from.is_real() && !to.is_real()) {
    return "(nan_" + kernel_name(from) + "(" + x + ") ? 0 : convert_" + kernel_name(to) + "_sat(" +
           x + "))";
  }
  if (from.is_real() && to.is_real())
    return (to.width > from.width ? "widen_float(" : "narrow_double(") + x + ")";
  return cast + x;
}

string missing(element_type type, const string& x) {
  if (type.is_integer()) return "(" + x + " == (long)0x8000000000000000UL)";
  const element_type wide = promoted_type(type);
  const string nan = "nan_" + part_name(wide) + "(";
  if (type.is_complex) return "(" + nan + x + ".re) || " + nan + x + ".im))";
  return nan + converted(wide, type, x) + ")";
}

string complex_beats(const job& call, const string& a, const string& b) {
  const element_type type = call.accumulator;
  const string tie = "tie_" + part_name(type) + "(";
  const auto compare = [&](const char* part, const char* relation) {
    return tie + b + part + relation + tie + a + part;
  };
  const char* const relation = call.op == operator_index<maximum> ? " > " : " < ";
  const string better = "(" + compare(".re)", relation) + " || (" + compare(".re)", " == ") +
                        " && " + compare(".im)", relation) + "))";
  const bool skips = call.in.coding.skips_missing;
  return "!" + missing(type, skips ? b : a) + " && (" + missing(type, skips ? a : b) + " || " +
         better + ")";
}

string beats(element_type type, int op, const string& key, const string& a, const string& b) {
  const char* relation = op == operator_index<maximum> ? " > " : " < ";
  if (type.is_integer()) return b + relation + a;
  const element_type wide = promoted_type(type);
  const auto of = [&](const string& function, const string& x) {
    return function + "_" + kernel_name(wide) + "(" + converted(wide, type, x) + ")";
  };
  return "!" + of("nan", a) + " && (" + of("nan", b) + " || " + of(key, b) + relation + of(key, a) +
         ")";
}

string built_in(const job& call, element_type type, bool flushes) {
  const int op = call.op;
  if (op == latest_present_index) return "return " + missing(type, "b") + " ? a : b;";
  if (op == time_sum_index) {
    return "const long sum = (ulong)a + (ulong)b; return " + missing(type, "a") +
           " ? a : " + missing(type, "b") + " ? b : ((a ^ sum) & (b ^ sum)) >= 0 && !" +
           missing(type, "sum") + " ? sum : (long)((ulong)sum + (ulong)(a < 0 ? -1L : 1L));";
  }
  const operator_facts& facts = entry(listed_facts, type.is_bool() ? operator_on_bool(op) : op);
  if (facts.selects && type.is_complex)
    return "return " + complex_beats(call, "a", "b") + " ? b : a;";
  if (facts.selects) return "return " + beats(type, op, "key", "a", "b") + " ? b : a;";
  if (flushes && op == operator_index<plus> && type.index == number_index<float>) {
    return type.is_complex
               ? "return make_complex_float(sum_float(a.re, b.re), sum_float(a.im, b.im));"
               : "return sum_float(a, b);";
  }
  if (flushes && type.is_complex && type.index == number_index<float>) {
    return "return make_complex_float("
           "sum_float(product_float(a.re, b.re), as_float(as_uint(product_float(a.im, b.im)) ^ "
           "0x80000000)), "
           "sum_float(product_float(a.re, b.im), product_float(a.im, b.re)));";
  }
  if (type.is_complex) {
    return "return make_" + kernel_name(type) +
           (op == operator_index<plus> ? "(a.re + b.re, a.im + b.im);"
                                       : "(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);");
  }
  // Unsigned and no narrower than int, so that integers wrap.
  const string wide = type.is_real() ? "state" : type.width == 8 ? "ulong" : "uint";
  return "const " + wide + " x = a, y = b; return " + facts.source + ";";
}

string stand_in(const job& call, element_type accumulator) {
  const auto number = [&](std::uint64_t word) {
    const string bits = std::to_string(word) + "UL";
    if (!accumulator.is_real()) return "(" + part_name(accumulator) + ")" + bits;
    return accumulator.index == number_index<float> ? "as_float((uint)" + bits + ")"
                                                    : "as_double(" + bits + ")";
  };
  if (!accumulator.is_complex) return number(identity_word(call.accumulator, call.op));
  const bool skips = !call.ordered && call.in.coding.skips_missing;
  const std::uint64_t part =
      identity_word(entry(listed_types, accumulator.index), skips ? latest_present_index : call.op);
  return "make_" + kernel_name(accumulator) + "(" + number(part) + ", " +
         number(call.ordered || skips ? 0 : part) + ")";
}

string coded_value(const job& call) {
  const number_coding coding = call.in.coding;
  const element_type number = number_type_of(call, call.in);
  string value = converted(number, call.in.type, "x");
  if (coding.as_keys) {
    value = number.is_integer()
                ? "(long)((ulong)x - 1)"
                : (call.is_search() ? "tie_" : "key_") + part_name(number) + "(" + value + ")";
  }
  if (!coding.skips_missing) return value;
  return missing(call.in.type, "x") + " ? " + stand_in(call, call.accumulator) + " : " + value;
}

string decoded_value(const job& call) {
  const element_type number = number_type_of(call, call.out);
  if (number.is_integer()) return "(long)((ulong)value + 1)";
  const bool is_float = number == type_of<float>;
  return converted(call.out.type, number,
                   is_float ? "as_float(value < 0 ? value ^ 0x7FFFFFFF : value)"
                            : "as_double(value < 0 ? value ^ 0x7FFFFFFFFFFFFFFFL : value)");
}

}  // namespace upsweep::detail::device
