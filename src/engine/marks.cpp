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

void check_host_offsets(const char* name, team threads, const operand& offsets,
                        std::int64_t length) {
  with_type(offsets.type, [&]<class T>() {
    if constexpr (type_of<T>.wraps()) check_offsets(name, threads, typed<T>(offsets), length);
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

void mark_host_starts(marked_by kind, const operand& marks, std::int64_t begin, std::int64_t count,
                      std::uint32_t* words) {
  with_type(marks.type, [&]<class T>() {
    // The sign of an integer mark cannot show: offsets have been checked.
    using mark = std::conditional_t<integer<T>, bits_of<T>, T>;
    const strided<const mark> all = typed<mark>(marks);
    if (kind == marked_by::flags) {
      mark_starts(segments<marked_by::flags, strided<const mark>>{all}, begin, count, words);
    } else if (kind == marked_by::keys) {
      mark_starts(segments<marked_by::keys, strided<const mark>>{all}, begin, count, words);
    } else if constexpr (integer<T>) {
      mark_starts(segments<marked_by::offsets, strided<const mark>>{all}, begin, count, words);
    }
  });
}

void read_host_offsets(const operand& offsets, std::int64_t first, std::int64_t count,
                       std::int64_t* into) {
  with_type(offsets.type, [&]<class T>() {
    if constexpr (type_of<T>.wraps()) reader_of_offsets(typed<T>(offsets))(first, count, into);
  });
}

}  // namespace upsweep::detail
