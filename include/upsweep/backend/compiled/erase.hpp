// Makes operands of sequences, and a job's carry of a typed one.
#pragma once

#include <cstring>

#include "upsweep/core/job.hpp"

namespace upsweep::detail {

template <class Sequence>
inline constexpr bool is_flattened = is_a<Sequence, flattened>;
template <class Base, class Function>
inline constexpr bool is_flattened<transformed<Base, Function>> = is_flattened<Base>;

// Spares a flattened array a division for each element.
template <class Sequence, class Visit>
void for_each_in_rows(const Sequence& in, std::int64_t begin, std::int64_t count,
                      const Visit& visit) {
  if constexpr (is_a<Sequence, transformed>) {
    detail::for_each_in_rows(in.base, begin, count,
                             [&](const auto& element) { visit(in.applied(element)); });
  } else {
    for_each_row(in.array, begin, count,
                 [&](std::int64_t place, std::int64_t stride, std::int64_t length) {
                   for (std::int64_t i = 0; i < length; ++i) visit(in.data[place + i * stride]);
                 });
  }
}

template <class Packed, class In>
void read_elements(const void* erased, std::int64_t offset, std::int64_t stride, std::int64_t count,
                   void* __restrict packed) {
  const In& in = *static_cast<const In*>(erased);
  auto* to = static_cast<Packed*>(packed);
  if constexpr (is_flattened<In>) {
    detail::for_each_in_rows(
        in, offset, count, [&](const auto& x) { ::new (to++) Packed(detail::convert<Packed>(x)); });
  } else {
    const auto read = [&](std::int64_t i, std::int64_t at) {
      ::new (to + i) Packed(detail::convert<Packed>(in.at_offset(at)));
    };
    // A fixed trip count is what lets GCC vectorise a mapped function at -O2.
    constexpr std::int64_t batch = 64;
    std::int64_t i = 0;
    for (; stride == 1 && i + batch <= count; i += batch) {
      detail::prefetch_ahead<batch>(in, offset + i);
      for (std::int64_t j = 0; j < batch; ++j) read(i + j, offset + i + j);
    }
    for (; i < count; ++i) read(i, offset + i * stride);
  }
}

template <class Packed, class Out>
void write_elements(const void* erased, std::int64_t offset, std::int64_t stride,
                    std::int64_t count, void* __restrict packed) {
  const local_copy<Out> out = *static_cast<const Out*>(erased);
  const auto* from = static_cast<const Packed*>(packed);
  const auto value = [&](std::int64_t i) {
    return detail::convert<typename Out::value_type>(from[i]);
  };
  std::int64_t i = 0;
  if constexpr (is_a<Out, consumed>) {
    constexpr std::int64_t batch = 64;  // as in read_elements
    for (; stride == 1 && out.mode.is_standard() && i + batch <= count; i += batch) {
      for (std::int64_t j = 0; j < batch; ++j)
        out.function(out.origin + offset + i + j, value(i + j));
    }
  }
  for (; i < count; ++i) out.at_offset(offset + i * stride) = value(i);
}

// Fills a new operand where it lies, since a copy would show in a short call. Elements cross as
// `Packed`, and the operand may refer to the sequence.
template <class Packed, bool Written, class Sequence>
UPSWEEP_INLINE void erase_into(operand& made, const Sequence& line) {
  if constexpr (is_a<Sequence, resident>) {
    made = line;
  } else if constexpr (std::same_as<Sequence, counting>) {
    made = counting_operand(line.origin, line.size, line.stride);
  } else {
    made.type = type_of<Packed>, made.size = line.size, made.stride = line.stride;
    if constexpr (is_a<Sequence, strided> && std::same_as<typename Sequence::value_type, Packed>) {
      made.memory = const_cast<Packed*>(line.data);
    } else if constexpr (is_a<Sequence, flattened> &&
                         std::same_as<typename Sequence::value_type, Packed>) {
      made.memory = const_cast<Packed*>(line.data), made.shape = &line.array;
    } else {
      made.place = memory_kind::callback, made.memory = const_cast<Sequence*>(&line);
      if constexpr (Written) made.move = &write_elements<Packed, Sequence>;
      if constexpr (!Written) made.move = &read_elements<Packed, Sequence>;
      if constexpr (!Written && runs_users_code<Sequence>) made.mode = suspended_mode;
    }
  }
}

// The sequence that `line` is a window on, if it is one, and the offset at which it starts there.
template <class Sequence>
auto whole_and_origin(const Sequence& line) {
  if constexpr (is_a<Sequence, window>) {
    return std::pair<decltype(line.whole), std::int64_t>(line.whole, line.origin);
  } else {
    return std::pair<const Sequence&, std::int64_t>(line, 0);
  }
}

// Points a host's job at `before`, runs it, and moves `before` on as the job does.
template <class Arithmetic>
UPSWEEP_INLINE void run_behind(job& call, const Arithmetic& arithmetic,
                               carry_for<Arithmetic>& before) {
  if constexpr (Arithmetic::ordered || is_search<Arithmetic>) {
    call.before = &before;
    run(call);
  } else {
    word_carry word = before.empty() ? word_carry() : word_carry(to_word(*before.level(0)));
    call.before = &word;
    run(call);
    if (word.position() > 0) {
      before.advance(0, from_word<typename Arithmetic::state>(*word.level(0)), word.position(),
                     arithmetic);
    }
  }
}

// Gives a device's job the state that its lines start from, and runs it.
template <class Arithmetic>
void run_from(job& call, [[maybe_unused]] const Arithmetic& arithmetic,
              const carry_for<Arithmetic>& start) {
  using op = typename Arithmetic::operator_type;
  using result = typename Arithmetic::result;
  using state_type = typename Arithmetic::state;
  alignas(state_type) std::array<std::byte, sizeof(state_type)> state{};
  call.has_init = !start.empty();
  if (call.has_init) {
    std::memcpy(state.data(), &*start.level(0), state.size());
  } else if constexpr (has_identity<op, result>) {
    const auto nothing = arithmetic.lift(identity<op, result>(), 0);
    std::memcpy(state.data(), &nothing, state.size());
  }
  call.before = state.data();
  run(call);
}

}  // namespace upsweep::detail
