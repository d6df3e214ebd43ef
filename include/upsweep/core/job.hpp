// A job is a call with its types erased. Every language reaches the compiled back ends with one.
#pragma once

#include <span>

#include "upsweep/core/backend.hpp"
#include "upsweep/core/steps.hpp"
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

// read(begin, count, into) gives 1 for each element that is marked, and 0 for the others. The first
// of a line starts a segment whichever it has.
using flag_reader = callback<std::int64_t, std::int64_t, std::uint8_t*>;

// read(first, count, into) gives some offsets.
using offset_reader = callback<std::int64_t, std::int64_t, std::int64_t*>;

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

// A `segments` (lines.hpp) with its type erased.
struct segmentation {
  marked_by kind;
  bool is_mirrored;  // as the two readers allow for
  operand marks;
  // For marks that the host can read, whatever their type.
  flag_reader read_flags;
  offset_reader read_offsets;
  // If there are any, a device makes flags of `marks` with them, and there are no readers.
  std::span<const source_map> maps{};
};

// A `step_reader` (steps.hpp) with its types erased.
struct step_arrays {
  const joint_layout& joint;
  operand gains{};
  operand terms{};
  std::optional<std::uint64_t> single_gain{};  // an accumulator, in place of `gains`
};

enum class job_kind : std::uint8_t { inclusive, exclusive, reduce, search, select, partition };

struct driver;

struct placement {
  const driver* on;
  void* queue = nullptr;  // a vendor's queue or stream
  team threads{};
};

// The cases are those of backend.hpp: one line, a batch, or segments. A selection takes its marks
// as segments, and a reduction by keys is a reduction of runs.
struct job {
  // Not an aggregate, which GCC would clear with a string instruction that is slow to start.
  job(placement at, job_kind what) : where(at), kind(what) {}

  placement where;
  job_kind kind;
  bool ordered = false;
  bool has_init = false;
  bool multiplies_plainly = false;  // an attempt of `cpu` at a floating-point product
  bool stores_values = false;       // a device's search, in place of indices
  bool is_in_place = false;         // a selection
  bool recurs = false;              // its states are steps, and `op` plays no part
  int op = 0;                       // in listed_operators or past them, or negative for `texts->op`
  element_type accumulator{};       // what a search compares, or a selection moves
  operand in{};
  // A scan's may be one longer, for the total. A search stores indices in integers, and its whole
  // state in any other type. On a host, a reduction with none only moves its carry.
  operand out{};
  const line_batch* batch = nullptr;
  const segmentation* segments = nullptr;
  const source_texts* texts = &no_texts;
  // Both are for compaction. The count is one integer. On `cpu`, a `keys_out` behind a callback is
  // given the keys' positions.
  const operand* count = nullptr;
  const operand* keys_out = nullptr;
  // If not null, `in` counts their codes. Unless the job recurs, the gains are a mask of `bool`s
  // and the terms are the elements, which count as the identity where it is false.
  const step_arrays* steps = nullptr;

  // A host takes a carry, which is a `word_carry` unless it is ordered, and moves it past one line.
  // A device takes one state: init, or else the identity if there is one.
  void* before = nullptr;
  // For whole blocks of a longer line, on a device (piece.hpp). Both are on the host.
  void* block_totals = nullptr;  // if not null, they are all that the job makes
  const block_carries<void>* carries = nullptr;

  [[nodiscard]] bool is_scan() const { return kind <= job_kind::exclusive; }
  [[nodiscard]] bool is_exclusive() const { return kind == job_kind::exclusive; }
  [[nodiscard]] bool is_search() const { return kind == job_kind::search; }
  [[nodiscard]] bool selects() const { return kind >= job_kind::select; }
  [[nodiscard]] bool is_masked() const { return steps != nullptr && !recurs; }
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

// For a back end that copies the keys of runs in a job of its own.
inline job unique_keys_of(const job& runs) {
  job keys(runs.where, job_kind::select);
  keys.in = runs.segments->marks;
  keys.out = *runs.keys_out;
  keys.accumulator = keys.in.type;
  keys.segments = runs.segments;
  keys.count = runs.count;
  return keys;
}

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
