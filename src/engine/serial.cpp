// The driver of `serial`: its templates, over elements that are converted one at a time.

#include "engine/arithmetic.hpp"
#include "engine/conversions.hpp"
#include "engine/engine.hpp"
#include "upsweep/backend/serial/backend.hpp"

namespace upsweep::detail {
namespace {

// A sequence of T, which may be a word.
template <class T>
struct converted {
  using value_type = T;

  struct element {
    converter convert;
    void* place;

    // NOLINTBEGIN(misc-unconventional-assign-operator, *-explicit-*)
    void operator=(T value) const { convert(&value, place, 1); }
    operator T() const {
      T value{};
      convert(place, &value, 1);
      return value;
    }
    // NOLINTEND(misc-unconventional-assign-operator, *-explicit-*)
  };

  const operand& line;
  converter convert;
  std::int64_t size = line.size;
  std::int64_t stride = line.stride;

  [[nodiscard]] element at_offset(std::int64_t offset) const {
    return {convert, line.address(line.shape != nullptr ? place_of(*line.shape, offset) : offset)};
  }
  element operator[](std::int64_t i) const { return at_offset(i * stride); }
};

struct any_marks {
  using value_type = bool;
  static constexpr std::int64_t stride = 1;

  const segmentation& cut;

  // As offsets.
  std::int64_t operator[](std::int64_t k) const {
    std::int64_t offset = 0;
    cut.read_offsets(k, 1, &offset);
    return offset;
  }

  // As flags.
  [[nodiscard]] bool at_offset(std::int64_t i) const {
    std::uint32_t word = 0;
    cut.mark_starts(i, 1, &word);
    return word != 0;
  }
};

template <class Number, class Result, class Arithmetic>
void run_as(const job& call, const Arithmetic& op, carry_for<Arithmetic>& before) {
  using plain = backend<serial>;
  const converted<Number> in{call.in, converter_for(call.in.type, promoted_type(call.accumulator))};
  const converted<Result> out{call.out, converter_for(call.result_type(), call.out.type)};
  const segmentation* const cut = call.segments;
  if (!call.is_scan()) {
    if (call.batch != nullptr) return plain::reduce_lines({}, in, out, *call.batch, op, before);
    if (cut != nullptr) return plain::reduce_segments({}, in, out, any_marks{*cut}, op, before);
    out[0] = reduction_output_as<Result>(plain::reduce({}, in, op, before));
  } else if constexpr (!is_search<Arithmetic>) {
    if (call.batch != nullptr)
      return plain::scan_lines({}, in, out, *call.batch, call.scan(), op, before);
    if (cut == nullptr) return plain::scan({}, in, out, call.scan(), op, before);
    const auto scan = [&](const auto& marks) {
      plain::scan_segments({}, in, out, marks, call.scan(), op, before);
    };
    cut->kind == marked_by::offsets ? scan(segments<marked_by::offsets, any_marks>{{*cut}})
                                    : scan(segments<marked_by::flags, any_marks>{{*cut}});
  }
}

void run_serially(const job& call) {
  if (call.is_search()) {
    carry_for<word_search> nothing;
    return run_as<std::uint64_t, std::int64_t>(call, word_search(call), nothing);
  }
  with_carry(call, [&]<class Carry>(Carry& before) {
    if constexpr (Carry::ordered) {
      using number_type = typename decltype(arithmetic_for(before))::result;
      run_as<number_type, number_type>(call, arithmetic_for(before), before);
    } else {
      const word_arithmetic& op = word_arithmetic::of(call);
      if (before.empty()) before = word_carry(op.identity());
      run_as<std::uint64_t, std::uint64_t>(call, op, before);
    }
  });
}

std::string describe(void* /*queue*/) { return "plain C++ on the calling thread"; }

}  // namespace

const driver serial_driver{&run_serially, &describe};

}  // namespace upsweep::detail
