// Hands rows and segments to the kernels that take a list of lines.
#pragma once

#include "cpu/staging.hpp"
#include "upsweep/backend/cpu/shares.hpp"

namespace upsweep::detail {

// Calls take(done, lines) for parts of a list of rows that lie `pitch` apart.
template <class Take>
void list_rows(const std::byte* first, std::int64_t pitch, std::int64_t rows, std::int64_t length,
               std::int64_t width, bool prefetches, const Take& take) {
  constexpr std::int64_t most = tuning::rows_listed_at_once;
  std::array<std::int64_t, most> begins;
  std::array<std::int64_t, most> ends;
  for (int k = 0; k < std::min(most, rows); ++k)
    entry(ends, k) = (entry(begins, k) = k * pitch) + length;
  for (std::int64_t done = 0; done < rows; done += most) {
    take(done, line_list{first + done * pitch * width, 0, begins.data(), ends.data(),
                         std::min(most, rows - done), length, prefetches});
  }
}

// From segment k on, take_short(k, lines) returns how many it has taken, and take_long(k, begin,
// length) takes one that is longer than `longest`. Unless the short ones are read `in_place`, they
// come a chunk at a time.
template <class TakeShort, class TakeLong>
void for_each_listed(const number_reader& in, bool in_place, const segment_list& some,
                     std::int64_t longest, bool prefetches, const TakeShort& take_short,
                     const TakeLong& take_long) {
  const std::int64_t* const offsets = some.offsets;
  chunk_buffer spare;
  line_list list{nullptr, 0, nullptr, nullptr, 0, longest, prefetches};
  // The segments before this one are all in `list.in`.
  std::int64_t listed_until = 0;
  if (in_place && offsets[some.count] > 0) list.in = in.address(0), listed_until = some.count;
  for (std::int64_t k = 0; k < some.count;) {
    if (const std::int64_t length = offsets[k + 1] - offsets[k]; length > longest) {
      take_long(k, offsets[k], length);
      ++k;
      continue;
    }
    if (k >= listed_until) {
      // A scan in place must not run on into a long one.
      const auto fits = [&](std::int64_t next) {
        return offsets[next + 1] <= std::min(offsets[k] + chunk_size, offsets[next] + longest);
      };
      for (listed_until = k; listed_until < some.count && fits(listed_until);) ++listed_until;
      list.in = spare.bytes.data(), list.origin = offsets[k];
      if (offsets[listed_until] > offsets[k])
        in.copy(offsets[k], offsets[listed_until] - offsets[k], spare.bytes.data());
    }
    list.begins = offsets + k, list.ends = offsets + k + 1, list.count = listed_until - k;
    k += take_short(k, list);
  }
}

}  // namespace upsweep::detail
