// The C++ calls, made through `upsweep_run`, so that the suite's arguments meet the engine's
// checks.
#pragma once

#include <memory>

#include "conformance/subject.hpp"
#include "upsweep/upsweep.h"

namespace upsweep::conformance::c {

struct place {
  upsweep_backend backend;
};

template <class T>
inline constexpr auto type_code = static_cast<upsweep_type>(UPSWEEP_BOOL + detail::number_index<T>);
template <>
inline constexpr upsweep_type type_code<detail::deduced> = UPSWEEP_NO_TYPE;

class call {
 public:
  // C's messages have shorter names for the calls, so `name` goes before them.
  call(const char* name, upsweep_algorithm algorithm, place where, upsweep_type accumulator)
      : name_(name) {
    given.algorithm = algorithm;
    given.backend = where.backend;
    given.accumulator = accumulator;
  }

  upsweep_call given = UPSWEEP_CALL_INIT;

  void run(const auto& in, const auto& out, const auto&... rest) {
    describe(in, given.in, axes_[0]);
    describe(out, given.out, axes_[1]);
    (add(rest), ...);
    submit();
  }

  call& with_marks(const auto& marks) {
    describe(marks, given.marks, axes_[2]);
    return *this;
  }

  // For `extremes`, `keys_out`, `count` and `gains`.
  call& with(const upsweep_array* upsweep_call::* member, const auto& argument) {
    describe(argument, others_.at(others_used_), axes_.at(3 + others_used_));
    given.*member = &others_.at(others_used_++);
    return *this;
  }

 private:
  using axes = std::array<std::array<std::int64_t, UPSWEEP_MAX_RANK>, 2>;

  template <class Argument>
  static void describe(const Argument& argument, upsweep_array& array, axes& room) {
    if constexpr (detail::listed_element<Argument>) {
      describe(&argument, type_code<Argument>, {}, array, room);
    } else {
      const auto line = detail::input_sequence(argument);
      describe(line.data, type_code<typename decltype(line)::value_type>,
               detail::layout_of(argument, line), array, room);
    }
  }

  static void describe(const void* data, upsweep_type type, const detail::layout& shape,
                       upsweep_array& array, axes& room) {
    std::ranges::transform(shape, room[0].begin(), &detail::dimension::extent);
    std::ranges::transform(shape, room[1].begin(), &detail::dimension::stride);
    array = {const_cast<void*>(data), type, shape.rank, room[0].data(), room[1].data(), 0, 0, 0};
  }

  template <class Argument>
  void add(const Argument& argument) {
    if constexpr (std::same_as<Argument, along>) {
      given.lines = UPSWEEP_ALONG_AXIS;
      given.axis = argument.axis;
      given.reverse = argument.reverse ? 1 : 0;
    } else if constexpr (detail::is_segments<Argument>) {
      given.lines =
          static_cast<upsweep_lines>(UPSWEEP_BY_OFFSETS + static_cast<int>(Argument::kind));
      given.axis = argument.lines.axis;
      given.reverse = argument.lines.reverse ? 1 : 0;
      with_marks(argument.marks);
    } else if constexpr (detail::input_argument<Argument>) {
      with(&upsweep_call::extremes, argument);
    } else if constexpr (detail::listed_element<Argument>) {
      given.init = &argument;
      given.init_type = type_code<Argument>;
    } else {
      using op = detail::bare_operator<Argument>;
      static_assert(detail::built_in_operator<op>);
      given.op = static_cast<upsweep_op>(detail::operator_index<op>);
    }
  }

  void submit() const {
    const upsweep_status status = upsweep_run(&given);
    if (status == UPSWEEP_OK) return;
    const std::string why = name_ + (": " + std::string(upsweep_error_message()));
    if (status == UPSWEEP_INVALID_ARGUMENT) throw std::invalid_argument(why);
    if (why.find("has no double") != std::string::npos)
      throw cannot_run("the device has no double");
    throw wrong_result(why);
  }

  const char* name_;
  std::array<axes, 5> axes_{};
  std::array<upsweep_array, 2> others_{};
  std::size_t others_used_ = 0;
};

#define UPSWEEP_CALL_THROUGH_C(name, algorithm)                              \
  template <class Accumulator = detail::deduced>                             \
  void name(place where, const auto&... arguments) {                         \
    call(#name, algorithm, where, type_code<Accumulator>).run(arguments...); \
  }

UPSWEEP_CALL_THROUGH_C(inclusive_scan, UPSWEEP_INCLUSIVE_SCAN)
UPSWEEP_CALL_THROUGH_C(exclusive_scan, UPSWEEP_EXCLUSIVE_SCAN)
UPSWEEP_CALL_THROUGH_C(offsets, UPSWEEP_OFFSETS)
UPSWEEP_CALL_THROUGH_C(reduce_into, UPSWEEP_REDUCE)
UPSWEEP_CALL_THROUGH_C(argmin_into, UPSWEEP_ARGMIN)
UPSWEEP_CALL_THROUGH_C(argmax_into, UPSWEEP_ARGMAX)

void recurrence(place where, const auto& a, const auto&... arguments) {
  call("recurrence", UPSWEEP_RECURRENCE, where, UPSWEEP_NO_TYPE)
      .with(&upsweep_call::gains, a)
      .run(arguments...);
}

void select_into(place where, const auto& in, const auto& out, const auto& count,
                 const auto& flags) {
  call("select", UPSWEEP_SELECT, where, UPSWEEP_NO_TYPE)
      .with(&upsweep_call::count, count)
      .with_marks(flags)
      .run(in, out);
}

void partition_into(place where, const auto& in, const auto& out, const auto& count,
                    const auto& flags) {
  call("partition", UPSWEEP_PARTITION, where, UPSWEEP_NO_TYPE)
      .with(&upsweep_call::count, count)
      .with_marks(flags)
      .run(in, out);
}

void unique_into(place where, const auto& keys, const auto& keys_out, const auto& count) {
  call("unique", UPSWEEP_UNIQUE, where, UPSWEEP_NO_TYPE)
      .with(&upsweep_call::count, count)
      .run(keys, keys_out);
}

void run_lengths_into(place where, const auto& keys, const auto& keys_out, const auto& lengths,
                      const auto& count) {
  call("run_lengths", UPSWEEP_RUN_LENGTHS, where, UPSWEEP_NO_TYPE)
      .with(&upsweep_call::count, count)
      .with(&upsweep_call::keys_out, keys_out)
      .run(keys, lengths);
}

void reduce_by_key_into(place where, const auto& keys, const auto& in, const auto& keys_out,
                        const auto& out, const auto& count, const auto&... op) {
  call("reduce_by_key", UPSWEEP_REDUCE_BY_KEY, where, UPSWEEP_NO_TYPE)
      .with(&upsweep_call::count, count)
      .with(&upsweep_call::keys_out, keys_out)
      .with_marks(keys)
      .run(in, out, op...);
}

std::int64_t counted(const auto& into) {
  std::int64_t count = -1;
  into(std::span(&count, 1));
  return count;
}

std::int64_t select(place where, const auto& in, const auto& out, const auto& flags) {
  return counted([&](auto count) { c::select_into(where, in, out, count, flags); });
}

std::int64_t partition(place where, const auto& in, const auto& out, const auto& flags) {
  return counted([&](auto count) { c::partition_into(where, in, out, count, flags); });
}

std::int64_t unique(place where, const auto&... arrays) {
  return counted([&](auto count) { c::unique_into(where, arrays..., count); });
}

std::int64_t run_lengths(place where, const auto&... arrays) {
  return counted([&](auto count) { c::run_lengths_into(where, arrays..., count); });
}

std::int64_t reduce_by_key(place where, const auto& keys, const auto& in, const auto& keys_out,
                           const auto& out, const auto&... op) {
  return counted(
      [&](auto count) { c::reduce_by_key_into(where, keys, in, keys_out, out, count, op...); });
}

template <class Result>
Result of_whole(call&& whole, const auto& in, const auto&... rest) {
  Result result{};
  whole.given.lines = UPSWEEP_WHOLE;
  whole.run(in, std::span(&result, 1), rest...);
  return result;
}

// Its result has the type that C++ would give it.
template <class Accumulator = detail::deduced, class In, class Op = plus, class... Init>
auto reduce(place where, const In& in, Op op = {}, const Init&... init) {
  using result = decltype(upsweep::reduce<Accumulator>(serial{}, in, op, init...));
  return of_whole<result>({"reduce", UPSWEEP_REDUCE, where, type_code<Accumulator>}, in, op,
                          init...);
}

template <class In>
indexed<detail::element_of<const In>> search(call&& whole, const In& in) {
  const auto index = of_whole<std::int64_t>(std::move(whole), in);
  const auto line = detail::input_sequence(in);
  const detail::layout array = detail::merged(detail::layout_of(in, line));
  return {index, line.at_offset(detail::place_of(array, index))};
}

auto argmin(place where, const auto& in) {
  return c::search({"argmin", UPSWEEP_ARGMIN, where, UPSWEEP_NO_TYPE}, in);
}

auto argmax(place where, const auto& in) {
  return c::search({"argmax", UPSWEEP_ARGMAX, where, UPSWEEP_NO_TYPE}, in);
}

template <class Accumulator, class Op>
class scanner {
 public:
  scanner(place where, std::optional<Accumulator> init) : where_(where), init_(init) {}

  void inclusive(auto where, const auto& in, const auto& out) {
    feed("scanner::inclusive", UPSWEEP_INCLUSIVE_SCAN, where, in, out);
  }

  void exclusive(auto where, const auto& in, const auto& out) {
    feed("scanner::exclusive", UPSWEEP_EXCLUSIVE_SCAN, where, in, out);
  }

  Accumulator total() {
    Accumulator result{};
    feed("scanner::total", UPSWEEP_REDUCE, where_, std::span<Accumulator>(), std::span(&result, 1));
    return result;
  }

 private:
  void feed(const char* name, upsweep_algorithm algorithm, serial /*where*/,
            const auto&... arrays) {
    feed(name, algorithm, place{UPSWEEP_SERIAL}, arrays...);
  }

  void feed(const char* name, upsweep_algorithm algorithm, place where, const auto&... arrays) {
    call piece(name, algorithm, where, type_code<Accumulator>);
    piece.given.scanner = seen_.get();
    init_ ? piece.run(arrays..., Op{}, *init_) : piece.run(arrays..., Op{});
  }

  place where_;
  std::optional<Accumulator> init_;
  std::shared_ptr<upsweep_scanner> seen_{upsweep_scanner_create(), upsweep_scanner_destroy};
};

template <class Accumulator, class Op, class... Init>
scanner<Accumulator, Op> scanner_for(place where, Op /*op*/, const Init&... init) {
  return {where, std::optional<Accumulator>(init...)};
}

}  // namespace upsweep::conformance::c

template <>
inline constexpr bool upsweep::conformance::takes_only_numbers<upsweep::conformance::c::place> =
    true;
