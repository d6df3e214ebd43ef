// Tries a device's arithmetic, on values that its compiler cannot see.

#include "device/queue.hpp"

namespace upsweep::detail::device {
namespace {

struct question {
  std::int32_t form;
  float a, b, c;
  std::int64_t whole = 0;
};

constexpr const char* answering_text = R"(
typedef struct { int form; float a, b, c; long whole; } X;
T op(X x) {
  return x.form == 0   ? x.a + x.b - x.a
         : x.form == 1 ? x.a * x.b + x.c
         : x.form == 2 ? (float)x.whole
         : x.form == 3 ? (float)(int)x.whole
         : x.form == 4 ? sum_float(x.a, x.b)
                       : product_float(x.a, x.b);
})";

struct trial {
  const char* otherwise;
  question asked;
  float answer;
};

constexpr const char* misrounds = "does not round to nearest, with ties to even";
constexpr const char* misconverts = "does not round integers to the nearest float";

constexpr std::array trials{
    trial{misrounds, {4, 1, 0x1.8p-24F, 0}, 0x1.000002p0F},
    trial{misrounds, {4, 1, 0x1p-24F, 0}, 1},
    trial{misrounds, {4, 0x1.000002p0F, 0x1p-24F, 0}, 0x1.000004p0F},
    trial{misrounds, {5, 0x1.000002p0F, 1.5F, 0}, 0x1.800004p0F},
    trial{"regroups sums", {0, 0x1p30F, 1, 0}, 0},
    trial{"fuses products with sums", {1, 0x1.001p0F, 0x1.001p0F, -0x1.002p0F}, 0},
    trial{misconverts, {3, 0, 0, 0, (1 << 24) + 3}, 0x1.000004p24F},
    trial{misconverts, {2, 0, 0, 0, (1LL << 60) + (1LL << 36) + 1}, 0x1.000002p60F},
    trial{"loses the sign of zero", {4, -0.0F, -0.0F, 0}, -0.0F},
    trial{"has no infinities", {4, 0x1p127F, 0x1p127F, 0}, highest<float>},
    trial{"cannot be made to keep subnormals", {4, 0x1p-149F, 0x1p-148F, 0}, 0x1.8p-148F}};

}  // namespace

std::string arithmetic_fault(const queue& on) {
  std::array<question, trials.size()> questions{};
  std::array<float, trials.size()> answers{};
  std::ranges::transform(trials, questions.begin(), &trial::asked);

  // A scan whose operator takes the later operand gives what it is given.
  const std::array maps{source_map{type_of<float>, answering_text}};
  const source_texts texts{"T op(T a, T b) { return b; }", maps};
  float unused = 0;
  job call({}, job_kind::inclusive);
  call.op = -1;
  call.accumulator = type_of<float>;
  call.in = {type_of<question>, memory_kind::pointer, {}, {}, questions.data(), 0,
             std::ssize(trials)};
  call.out = {type_of<float>, memory_kind::pointer, {}, {}, answers.data(), 0, std::ssize(trials)};
  call.texts = &texts;
  call.before = &unused;
  run_lines(on, call);

  for (std::size_t k = 0; k < trials.size(); ++k) {
    if (to_word(answers[k]) != to_word(trials[k].answer))
      return on.name() + " " + trials[k].otherwise + ", so its bits would differ";
  }
  return "";
}

}  // namespace upsweep::detail::device
