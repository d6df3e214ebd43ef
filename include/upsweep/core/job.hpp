// A job is a call with its types erased. Every language reaches the compiled back ends with one.
#pragma once

#include <span>

#include "upsweep/core/backend.hpp"
#include "upsweep/core/team.hpp"

namespace upsweep::detail {

// Where grouping is free, a number of any type travels as the low bytes of one word.
using word_carry = carry<std::uint64_t, false>;

template <listed_number T>
std::uint64_t to_word(T value) {
  return bit_cast<bits_of<T>>(value);
}

template <listed_number T>
T from_word(std::uint64_t word) {
  return bit_cast<T>(static_cast<bits_of<T>>(word));
}

// mark(begin, count, words) sets a bit, in words that are zero, for each element that starts a
// segment.
using start_marker = callback<std::int64_t, std::int64_t, std::uint32_t*>;

// read(first, count, into) gives some offsets.
using offset_reader = callback<std::int64_t, std::int64_t, std::int64_t*>;

struct segmentation {
  marked_by kind;
  operand marks;
  // For marks that the host can read, whatever their type.
  start_marker mark_starts;
  offset_reader read_offsets;
};

struct source_map {
  element_type result;
  std::string_view text;
};

// What users wrote with `source_op`.
struct source_texts {
  std::string_view op;
  std::span<const source_map> maps;  // innermost first
};

inline constexpr source_texts no_texts{};

enum class job_kind : std::uint8_t { inclusive, exclusive, reduce, search };

struct driver;

struct placement {
  const driver* on;
  void* queue = nullptr;  // a vendor's queue or stream
  team threads{};
};

// The cases are those of backend.hpp: one line, a batch, or segments.
struct job {
  // Not an aggregate, which GCC would clear with a string instruction that is slow to start.
  job(placement at, job_kind what) : where(at), kind(what) {}

  placement where;
  job_kind kind;
  bool ordered = false;
  bool has_init = false;
  bool multiplies_plainly = false;  // an attempt of `cpu` at a floating-point product
  int op = 0;                       // in listed_operators, or negative for `texts->op`
  element_type accumulator{};       // of a search, the type that is compared
  operand in{};
  // A scan's may be one longer, for the total. A search stores indices in integers, and its whole
  // state in any other type. On a host, a reduction with none only moves its carry.
  operand out{};
  const line_batch* batch = nullptr;
  const segmentation* segments = nullptr;
  const source_texts* texts = &no_texts;
  // For calls with a mask or a second array, and for those that count their results.
  const operand* second_in = nullptr;
  const operand* count = nullptr;

  // A host takes a carry, which is a `word_carry` unless it is ordered, and moves it past one line.
  // A device takes one state: init, or else the identity if there is one.
  void* before = nullptr;
  // For whole blocks of a longer line, on a device (piece.hpp). Both are on the host.
  void* block_totals = nullptr;  // if not null, they are all that the job makes
  const block_carries<void>* carries = nullptr;

  [[nodiscard]] bool is_scan() const { return kind <= job_kind::exclusive; }
  [[nodiscard]] bool is_exclusive() const { return kind == job_kind::exclusive; }
  [[nodiscard]] bool is_search() const { return kind == job_kind::search; }
  [[nodiscard]] bool has_total() const { return is_scan() && out.size > in.size; }
  // Whether its results are offsets that must not wrap (positions.hpp).
  [[nodiscard]] bool sums_counts() const {
    const element_type counts = texts->maps.empty() ? in.type : texts->maps.back().result;
    return has_total() && in.size > 0 && counts.is_integer() && accumulator.is_integer() &&
           out.type.is_integer();
  }
  [[nodiscard]] scan_kind scan() const {
    return is_exclusive() ? scan_kind::exclusive : scan_kind::inclusive;
  }
  // Whether its states are `scaled`.
  [[nodiscard]] bool is_real_product() const {
    return op == operator_index<multiplies> && accumulator.is_real() && !accumulator.is_complex &&
           !multiplies_plainly;
  }
  [[nodiscard]] element_type result_type() const {
    return is_search() ? type_of<std::int64_t> : accumulator;
  }
};

// A compiled back end.
struct driver {
  void (*run)(const job& call);
  std::string (*describe)(void* queue);  // throws `unavailable`

  // The rest are for devices, which also take arrays on the host.
  void (*open)(void* queue) = nullptr;  // throws `unavailable`
  void (*wait)(const char* name, void* queue) = nullptr;
  // Refuses an argument that the queue cannot use.
  void (*check)(const char* name, void* queue, const char* argument, const operand& line) = nullptr;
  bool (*is_on_device)(const operand& line) = nullptr;
  // Null if there are no handles. Refuses an array that leaves its buffer.
  buffer_identity (*find_buffer)(const operand& first, const layout& array) = nullptr;

  [[nodiscard]] bool is_device() const { return wait != nullptr; }
};

// The job has passed the checks of algorithm/: with its types in C++, or else in src/engine/.
inline void run(const job& call) { call.where.on->run(call); }

}  // namespace upsweep::detail
