// The driver of `serial`: its templates, over elements that are converted one at a time.

#include "engine/any_lines.hpp"
#include "engine/conversions.hpp"
#include "engine/host_gaps.hpp"
#include "engine/host_memory.hpp"
#include "upsweep/backend/serial/backend.hpp"

namespace upsweep::detail {
namespace {

// A sequence of T, which may be a word.
template <class T>
struct converted {
  using value_type = T;

  struct element {
    const converted& array;
    std::int64_t offset;

    // NOLINTBEGIN(misc-unconventional-assign-operator, *-explicit-*)
    void operator=(T value) const {
      std::uint64_t stored = 0;
      array.convert(&value, &stored, 1);
      write_host(array.line, offset, 1, 1, &stored);
    }
    operator T() const {
      std::uint64_t stored = 0;
      if (array.line.move == nullptr) {
        read_host(array.line, offset, 1, 1, &stored);
      } else {
        const layout* const shape = array.line.shape;
        read_by_callback(array.line, shape != nullptr ? place_of(*shape, offset) : offset, 1, 1,
                         &stored);
      }
      T value{};
      array.convert(&stored, &value, 1);
      return value;
    }
    // NOLINTEND(misc-unconventional-assign-operator, *-explicit-*)
  };

  const operand& line;
  converter convert;
  std::int64_t size = line.size;
  std::int64_t stride = line.stride;

  [[nodiscard]] element at_offset(std::int64_t offset) const { return {*this, offset}; }
  element operator[](std::int64_t i) const { return at_offset(i * stride); }
};

template <class T>
converted<T> written_from(element_type type, const operand& out) {
  return {out, converter_for(type, out.type)};
}

auto flags_in(const job& call) {
  return typed_segments<marked_by::flags>(*call.segments, call.in.size);
}

void select(const job& call) {
  const auto take = [&](const auto& in) {
    backend<serial>::select({}, in, written_from<std::uint64_t>(call.in.type, call.out),
                            written_from<std::int64_t>(type_of<std::int64_t>, *call.count),
                            flags_in(call), {call.kind == job_kind::partition, call.is_in_place});
  };
  if (call.in.place == memory_kind::none)
    return take(counting{{}, call.in.origin, call.in.size, 1});
  take(converted<std::uint64_t>{call.in, converter_for(call.in.type, call.in.type)});
}

template <class Number, class Result, class Arithmetic>
void run_as(const job& call, const Arithmetic& op, carry_for<Arithmetic>& before) {
  const converted<Number> in{call.in, converter_for(call.in.type, promoted_type(call.accumulator))};
  const auto out = written_from<Result>(call.result_type(), call.out);
  if (call.count == nullptr) return run_typed<backend<serial>>(serial{}, call, in, out, op, before);
  backend<serial>::reduce_runs({}, in, out, strided<bool>{},
                               written_from<std::int64_t>(type_of<std::int64_t>, *call.count),
                               flags_in(call), op, before);
}

template <class T>
void recur(const job& call) {
  const step_arrays& arrays = *call.steps;
  const operand gains = gains_of(call);
  const auto read = [](const operand& array) {
    return converted<T>{array, converter_for(array.type, type_of<T>)};
  };
  const steps<T, converted<T>, converted<T>> in{{read(gains), read(arrays.terms), arrays.joint},
                                                call.in.origin,
                                                call.in.size,
                                                call.in.stride};
  const auto out = written_from<T>(type_of<T>, call.out);
  run_typed<backend<serial>>(serial{}, call, in, out, step_arithmetic<T>{},
                             *static_cast<step_carry<T>*>(call.before));
}

void run_serially(job call) {
  if (call.selects()) return select(call);
  if (call.recurs) return with_step_type(call, [&]<class T>() { recur<T>(call); });
  if (has_gaps(call)) return run_through_gaps(call);
  if (call.keys_out != nullptr) select(unique_keys_of(call));
  std::int64_t one = 1;
  if (call.in.place == memory_kind::none)
    call.in = {call.in.type, memory_kind::pointer, {}, {}, &one, 0, call.in.size, 0};
  if (call.is_search()) {
    carry_for<word_search> nothing;
    return run_as<std::uint64_t, std::int64_t>(call, word_search(call), nothing);
  }
  with_carry(call, [&]<class Carry>(Carry& before) {
    if constexpr (Carry::ordered) {
      using number_type = typename decltype(arithmetic_for(before))::result;
      run_as<number_type, number_type>(call, arithmetic_for(before), before);
    } else {
      if (before.empty()) before = word_carry(identity_word(call.accumulator, call.op));
      run_as<std::uint64_t, std::uint64_t>(call, word_arithmetic::of(call), before);
    }
  });
}

std::string describe(void* /*queue*/) { return "plain C++ on the calling thread"; }

}  // namespace

const driver serial_driver{[](const job& call) { run_serially(call); }, &describe};

}  // namespace upsweep::detail
