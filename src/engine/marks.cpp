// Counts, offsets, flags and keys of any listed type, behind a pointer.

#include "engine/conversions.hpp"
#include "engine/engine.hpp"
#include "upsweep/algorithm/segments.hpp"
#include "upsweep/backend/cpu/backend.hpp"
#include "upsweep/core/positions.hpp"

namespace upsweep::detail {
namespace {

template <class T>
strided<const T> typed(const operand& line) {
  return {reinterpret_cast<const T*>(line.address()), line.size, line.stride};
}

}  // namespace

void check_host_offsets(const char* name, team threads, const operand& offsets, std::int64_t length,
                        bool totals) {
  with_type(offsets.type, [&]<class T>() {
    if constexpr (type_of<T>.wraps())
      check_offsets(name, threads, typed<T>(offsets), length, totals);
  });
}

void check_host_counts(const char* name, const job& call) {
  const element_type accumulator = call.accumulator;
  const std::uint64_t start = static_cast<const word_carry*>(call.before)->level(0).value_or(0);
  with_type(call.in.type, [&]<class T>() {
    if constexpr (integer<T>) {
      check_host_positions(name, call.where.threads, typed<T>(call.in),
                           position_range::of(accumulator, call.out.type),
                           converted_word(accumulator, &start, type_of<std::uint64_t>));
    }
  });
}

void with_marks(marked_by kind, const operand& marks, bool reverse, std::int64_t length,
                callback<const segmentation&> use) {
  const auto with_typed = [&](const auto& read) {
    with_type(marks.type, [&]<class T>() {
      // The sign of an integer mark cannot show: offsets have been checked.
      using mark = std::conditional_t<integer<T>, bits_of<T>, T>;
      const auto read_as = [&]<marked_by Kind>() {
        if (kind == Kind)
          read(segments<Kind, strided<const mark>>{typed<mark>(marks), {0, reverse}, length});
      };
      read_as.template operator()<marked_by::flags>();
      read_as.template operator()<marked_by::keys>();
      if constexpr (integer<T>) read_as.template operator()<marked_by::offsets>();
    });
  };
  const auto flags = [&](std::int64_t begin, std::int64_t count, std::uint8_t* into) {
    with_typed([&](const auto& cut) { read_flags(cut, begin, count, into); });
  };
  const auto offsets = [&](std::int64_t first, std::int64_t count, std::int64_t* into) {
    with_typed([&]<marked_by Kind, class Marks>([[maybe_unused]] const segments<Kind, Marks>& cut) {
      if constexpr (Kind == marked_by::offsets) read_offsets(cut, first, count, into);
    });
  };
  use({kind, reverse, marks, flags, offsets});
}

}  // namespace upsweep::detail
