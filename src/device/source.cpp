#include "device/source.hpp"

#include "device/expressions.hpp"
#include "device/queue.hpp"
#include "engine/gaps.hpp"
#include "kernel_text.hpp"

namespace upsweep::detail::device {
namespace {

using std::string;

// A user's text, with its T, X and op renamed so that several can meet in one program.
string users_text(const string& tag, std::string_view text, element_type result,
                  const element_type* argument) {
  string source;
  string after;
  const auto name = [&](const string& letter, element_type type) {
    source += "#define " + letter + " " + tag + "_" + letter + "\n";
    if (!type.is_own()) source += "typedef " + kernel_name(type) + " " + letter + ";\n";
    after += "typedef char " + letter + "_must_have_the_size_of_the_cpp_type_in_" + tag +
             "[sizeof(" + letter + ") == " + std::to_string(type.width) + " ? 1 : -1];\n#undef " +
             letter + "\n";
  };
  name("T", result);
  if (argument != nullptr) name("X", *argument);
  // An operator that is narrower than the accumulator would cut totals down.
  if (argument == nullptr && result.wraps())
    after.insert(0, "T op(T, T);  // op must take and return T, the accumulator\n");
  return source + "#define op " + tag + "_op\n#line 1 \"source_op\"\n" + string(text) +
         "\n#line 1 \"upsweep\"\n" + after + "#undef op\n";
}

// All of them. Our plain words, which they may have used too, are renamed from there on.
string users_texts(const job& call) {
  string source = call.op < 0 ? users_text("user", call.texts->op, call.accumulator, nullptr) : "";
  element_type argument = call.in.type;
  for (int stage = 0; const source_map& map : call.texts->maps) {
    source += users_text("map" + std::to_string(stage++), map.text, map.result, &argument);
    argument = map.result;
  }
  for (const string word : {"block", "carried", "carry", "combine", "count_of", "element",
                            "kernel_arguments", "lift", "locate", "lower", "first_output",
                            "gain_type", "is_kept", "side", "state", "unpacked", "walk"}) {
    source.append("#undef ")
        .append(word)
        .append("\n#define ")
        .append(word)
        .append(" upsweep_")
        .append(word)
        .append("\n");
  }
  return source;
}

// Declares `name`, of the OpenCL type `to_name`, from the variable `from_name`. Two texts each have
// a typedef of their own for one C++ type, so its bytes are handed over.
string hand_over(const string& name, const string& to_name, element_type to,
                 const string& from_name, const string& from_type_name, element_type from) {
  if (!to.is_own())
    return "  const " + to_name + " " + name + " = " + converted(to, from, from_name) + ";\n";
  return "  const union { " + from_type_name + " from; " + to_name + " to; } " + name +
         "_bytes = {" + from_name + "};\n  const " + to_name + " " + name + " = " + name +
         "_bytes.to;\n";
}

struct job_types {
  element_type in;
  element_type accumulator;
  element_type out;

  // Where no sign can show, signed and unsigned integers share a program.
  explicit job_types(const job& call)
      : in(call.in.type), accumulator(call.accumulator), out(call.out.type) {
    const auto drop_sign = [](element_type& type) {
      if (type.is_signed()) type = entry(listed_types, type.index + 1);  // the list pairs them
    };
    const int op = call.op;
    if (op >= 0 && !is_gap_operator(op) && !entry(listed_facts, op).selects &&
        call.texts->maps.empty() && !call.sums_counts() && in.is_integer() && in == accumulator &&
        in == out) {
      drop_sign(in), drop_sign(accumulator), drop_sign(out);
    }
  }
};

// Reads each element beside its mask, which has the input's strides.
string mask_source(const job& call, const job_types& types) {
  string skipped = stand_in(call, types.accumulator);
  if (call.is_real_product())
    skipped = "split_" + kernel_name(types.accumulator) + "(" + skipped + ")";
  return "#define GAIN(given, at, index) at->gains[at->first_gain + "
         "(FLAT ? step_through(given, given->in_step, index) : index * given->gains.stride)]\n"
         "static state lift_step(gain_type kept, in_type x) { return kept != 0 ? lift(x, 0) : " +
         skipped + "; }\n";
}

// Defines in_type, `lift`, and what `check_positions` needs.
string lift_source(const job& call, const job_types& types, const string& accumulator_name) {
  string body;
  element_type type = types.in;
  string type_name = "in_type";
  string variable = "x";
  for (int stage = 0; const source_map& map : call.texts->maps) {
    const string tag = "map" + std::to_string(stage++);
    body += hand_over(tag + "_x", tag + "_X", type, variable, type_name, type);
    // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
    body += "  const " + tag + "_T " + tag + " = " + tag + "_op(" + tag + "_x)" +
            (map.result.is_bool() ? " != 0;\n" : ";\n");
    type = map.result;
    type_name = tag + "_T";
    variable = tag;
  }
  string counts = "#define SUMS_COUNTS 0\n";
  if (call.sums_counts()) {
    const position_range range = position_range::of(call.accumulator, call.out.type);
    counts = "#define SUMS_COUNTS 1\n#define SIGNED_COUNTS " +
             std::to_string(type.is_signed() ? 1 : 0) + "\n#define LEAST_POSITION " +
             std::to_string(static_cast<std::uint64_t>(range.least)) +
             "UL\n#define MOST_POSITION " + std::to_string(range.most) +
             "UL\nstatic ulong count_of(in_type x) {\n" + body + "  return " + variable + ";\n}\n";
  }
  body += call.in.coding.is_plain()
              ? hand_over("value", accumulator_name, types.accumulator, variable, type_name, type)
              : "  const " + accumulator_name + " value = " + coded_value(call) + ";\n";
  const string in_name = !call.texts->maps.empty() ? "map0_X"
                         : types.in.is_own()       ? accumulator_name
                                                   : kernel_name(types.in);
  const string index =
      call.in.coding.skips_missing ? missing(types.in, "x") + " ? -1 : index" : "index";
  const string lifted = call.is_search()         ? "{" + index + ", value}"
                        : call.is_real_product() ? "split_" + accumulator_name + "(value)"
                                                 : "value";
  return "typedef " + in_name + " in_type;\n" + counts +
         "static state lift(in_type x, long index) {\n" + body +
         "  const state lifted = " + lifted + ";\n  return lifted;\n}\n";
}

string arithmetic_source(const job& call, const job_types& types, bool flushes) {
  const element_type accumulator = types.accumulator;
  const string name = accumulator.is_own() ? "user_T" : kernel_name(accumulator);

  string state = name;
  string combined;
  string out = types.out.is_own() ? "state" : kernel_name(types.out);
  string lowered = "const " + name +
                   " value = " + (call.is_real_product() ? "unsplit_" + name + "(s)" : "s") +
                   "; return ";
  string nothing = "lower(s)";
  if (call.is_search()) {
    state = "struct { long index; " + name + " value; }";
    combined = "return " +
               (accumulator.is_complex ? complex_beats(call, "a.value", "b.value")
                                       : beats(accumulator, call.op, "tie", "a.value", "b.value")) +
               " ? b : a;";
    lowered = types.out.is_own()   ? "return s"
              : call.stores_values ? "return s.value"
                                   : "return s.index";
    if (!types.out.is_own() && !call.stores_values) nothing = "-1";
  } else {
    if (call.is_real_product()) state = "scaled_" + name;
    combined = call.selects() ? "return b;"
               : call.op < 0
                   ? string("return user_op(a, b)") + (accumulator.is_bool() ? " != 0;" : ";")
               : call.is_real_product() ? "return times_" + name + "(a, b);"
                                        : built_in(call, accumulator, flushes);
    lowered +=
        call.out.coding.as_keys ? decoded_value(call) : converted(types.out, accumulator, "value");
  }
  // A selection moves a user's type without knowing what is in it.
  const int word = accumulator.width % 4 == 0 ? 4 : 1;
  const string opaque = call.selects() && accumulator.is_own()
                            ? string("typedef struct { ") + (word == 4 ? "uint" : "uchar") +
                                  " words[" + std::to_string(accumulator.width / word) +
                                  "]; } user_T;\n"
                            : "";
  return users_texts(call) + opaque + "typedef " + state + " state;\ntypedef " + out +
         " out_type;\ntypedef uchar gain_type;\n" + lift_source(call, types, name) +
         (call.is_masked() ? mask_source(call, types) : "") +
         "static state combine(state a, state b) { " + combined + " }\n" +
         "static out_type lower(state s) { " + lowered + "; }\n" +
         "static out_type no_result(state s) { return " + nothing + "; }\n";
}

// An input or output of a user's type holds whole steps.
string recurrence_source(const job& call, bool flushes) {
  const element_type accumulator = call.accumulator;
  const bool is_float = accumulator == type_of<float>;
  const element_type gains = reads_gains(call) ? call.steps->gains.type : accumulator;
  const auto name = [](element_type type) { return type.is_own() ? "affine" : kernel_name(type); };
  const string lifted = call.in.type.is_own() ? "x"
                                              : "{" + converted(accumulator, gains, "gain") + ", " +
                                                    converted(accumulator, call.in.type, "x") + "}";
  const string lowered =
      call.out.type.is_own() ? "s" : converted(call.out.type, accumulator, "s.value");
  return steps_text + ("STEP_FUNCTIONS(" + name(accumulator)) +
         (is_float ? ", 0x7F800000, " : ", 0x7FF0000000000000L, ") +
         (is_float && flushes ? "sum_float, unflushed_product)\n" : "PLAIN_SUM, PLAIN_PRODUCT)\n") +
         "typedef affine state;\ntypedef " + name(call.in.type) + " in_type;\ntypedef " +
         name(gains) + " gain_type;\ntypedef " + name(call.out.type) + " out_type;\n" +
         "#define SUMS_COUNTS 0\n#define GAIN(given, at, index) " +
         (reads_gains(call) ? "at->gains[at->first_gain + index * given->gains.stride]\n"
          : is_float        ? "as_float((uint)given->single_gain)\n"
                            : "as_double(given->single_gain)\n") +
         "static state lift_step(gain_type gain, in_type x) { const state s = " + lifted +
         "; return s; }\nstatic state combine(state a, state b) { return compose_steps(a, b); }\n" +
         "static out_type lower(state s) { return " + lowered + "; }\n" +
         "static out_type no_result(state s) { return lower(s); }\n";
}

}  // namespace

std::string job_source(const queue& on, const job& call) {
  const job_types types(call);
  const auto is_double = [](element_type type) { return type.index == number_index<double>; };
  if (!on.can.has_double &&
      (is_double(types.in) || is_double(types.accumulator) || is_double(types.out) ||
       (reads_gains(call) && is_double(call.steps->gains.type)) ||
       std::ranges::any_of(call.texts->maps, is_double, &source_map::result))) {
    on.fail(on.name() + " has no double (" +
            (on.can.language == dialect::metal ? "Metal has none" : "cl_khr_fp64") +
            "); use float for the input, the output and init");
  }
  const bool wide_runs = on.can.is_processor && on.can.has_subnormals && call.steps == nullptr &&
                         !call.recurs && call.in.coding.is_plain() &&
                         call.op == operator_index<plus> && call.texts->maps.empty() &&
                         !is_flat_buffer(call.in) && !types.in.is_complex && types.in.width >= 4 &&
                         types.in == types.accumulator && types.in == types.out &&
                         (call.ordered || types.in.is_integer());
  const auto define = [](const char* name, bool value) {
    return "#define " + string(name) + (value ? " 1\n" : " 0\n");
  };
  const bool flushes = !on.can.has_subnormals;
  string source =
      (call.recurs ? recurrence_source(call, flushes) : arithmetic_source(call, types, flushes)) +
      define("ORDERED", call.ordered) + define("FLAT", is_flat_buffer(call.in)) +
      define("RESUMED", call.carries != nullptr) +
      define("COUNTING", call.in.place == memory_kind::none) +
      define("MANY_AXES",
             is_flat_buffer(call.in) || (call.batch != nullptr && call.batch->rank > 1)) +
      define("WIDE_RUNS", wide_runs);
  if (wide_runs) {
    source += "typedef " + kernel_name(types.in) + "8 lanes;\n#define NEUTRAL " +
              (types.in.is_integer() ? "(state)0\n" : "(state)-0.0f\n");
  }
  return source;
}

std::string whole_source(const queue& on, const std::string& for_job, kernel_family family) {
  constexpr std::array last_texts{"", tiled_text, segments_text, selections_text};
  return (on.can.language == dialect::metal ? metal_text : opencl_text) + string(numbers_text) +
         for_job + blocks_text + (family <= kernel_family::tiled ? lines_text : marks_text) +
         entry(last_texts, static_cast<int>(family));
}

}  // namespace upsweep::detail::device
