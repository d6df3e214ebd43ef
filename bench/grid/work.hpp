// One row of the grid: which elements form lines, and what is done to each line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bench::grid {

enum class algorithm : std::uint8_t { scan, reduce, search };

enum class form : std::uint8_t {
  flat,          // one line
  reversed,      // one line, from its end
  strided,       // one line of every `in_pitch`th element
  rows,          // `outer` lines, which start `in_pitch` apart
  columns,       // `outer` tables of `length` rows and `inner` columns; rows start `in_pitch` apart
  turned,        // rows of a transposed matrix, into a row-major one
  whole,         // one result from `outer` rows, which start `in_pitch` apart
  whole_turned,  // one result from a transposed matrix
  offsets,
  flags,
  keys
};

struct marks {
  std::vector<std::int64_t> offsets;
  std::vector<std::uint8_t> flags;
  std::vector<std::int32_t> keys;
};

struct work {
  algorithm what = algorithm::scan;
  form layout = form::flat;
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;
  std::int64_t in_pitch = 1;
  const marks* segments = nullptr;

  [[nodiscard]] std::int64_t elements() const { return outer * length * inner; }
  [[nodiscard]] std::int64_t results() const {
    if (what == algorithm::scan) return elements();
    if (layout == form::offsets) return std::ssize(segments->offsets) - 1;
    return layout == form::whole || layout == form::whole_turned ? 1 : outer * inner;
  }
};

}  // namespace bench::grid
