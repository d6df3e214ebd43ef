// The back end (core/backend.hpp) for users' operators and types on this machine's cores.
#pragma once

#include "upsweep/backend/cpu/generic_lines.hpp"
#include "upsweep/backend/cpu/shares.hpp"
#include "upsweep/core/starts.hpp"

namespace upsweep::detail {

template <class In, class Out, class Arithmetic>
UPSWEEP_INLINE void store_total(const In& in, const Out& out, const Arithmetic& op,
                                const carry_for<Arithmetic>& after) {
  if (out.size > in.size)
    out[in.size] = detail::convert<typename Out::value_type>(result_so_far(after, op));
}

struct generic_backend {
  template <class In, class Out, class Arithmetic>
  static void scan(team where, const In& in, const Out& out, scan_kind kind, const Arithmetic& op,
                   carry_for<Arithmetic>& before) {
    detail::generic_scan(where, in, out, kind, op, before);
    detail::store_total(in, out, op, before);
  }

  template <class In, class Arithmetic>
  static auto reduce(team where, const In& in, const Arithmetic& op,
                     carry_for<Arithmetic>& before) {
    detail::generic_reduce(where, in, op, before);
    return result_so_far(before, op);
  }

  template <class In, class Out, class Arithmetic>
  static void scan_lines(team where, const In& in, const Out& out, const line_batch& batch,
                         scan_kind kind, const Arithmetic& op, const carry_for<Arithmetic>& start) {
    detail::generic_lines<group_work::scan>(where, in, out, batch, kind, op, start);
  }

  template <class In, class Out, class Arithmetic>
  static void reduce_lines(team where, const In& in, const Out& out, const line_batch& batch,
                           const Arithmetic& op, const carry_for<Arithmetic>& start) {
    if (in.size > 0) {
      return detail::generic_lines<group_work::reduce>(where, in, out, batch, scan_kind::inclusive,
                                                       op, start);
    }
    const auto nothing = detail::empty_line_output<typename Out::value_type>(start, op);
    for (std::int64_t line = 0; line < batch.count(); ++line)
      out.at_offset(batch.offsets_of(line).out) = nothing;
  }

  template <class In, class Out, class Segments, class Arithmetic>
  static void scan_segments(team where, const In& in, const Out& out, const Segments& cut,
                            scan_kind kind, const Arithmetic& op,
                            const carry_for<Arithmetic>& start) {
    const float_mode mode = detail::mode_of_marks(cut);
    const auto mark = [&](std::int64_t begin, std::int64_t count, std::uint32_t* words) {
      const callers_mode callers(mode);
      detail::mark_starts(cut, begin, count, words);
    };
    const auto one = [&](std::int64_t begin, std::int64_t end, team threads) {
      const auto from = detail::stretch_of(in, begin, end);
      const auto to = detail::stretch_of(out, begin, end);
      if (from.size <= radix) return detail::scan_one_run(from, to, kind, op, start);
      auto before = start;
      detail::generic_scan(threads, from, to, kind, op, before);
    };
    const auto whole = [&](const start_bits& bits, std::int64_t begin, std::int64_t end) {
      for (std::int64_t next = begin; begin < end; begin = next)
        one(begin, next = bits.first_from(begin + 1), team{});
    };
    share_segments(generic_threads<Arithmetic>(where, in.size), in.size, mark, whole, one);
  }

  template <class In, class Out, class Offsets, class Arithmetic>
  static void reduce_segments(team where, const In& in, const Out& out, const Offsets& offsets,
                              const Arithmetic& op, const carry_for<Arithmetic>& start) {
    using output = typename Out::value_type;
    const auto offset = [&](std::int64_t k) { return static_cast<std::int64_t>(offsets[k]); };
    const auto nothing = detail::empty_line_output<output>(start, op);
    const auto visit = [&](std::int64_t first, std::int64_t last, team threads) {
      for (std::int64_t k = first; k < last; ++k) {
        const auto line = detail::stretch_of(in, offset(k), offset(k + 1));
        if (line.size == 0) {
          out[k] = nothing;
        } else if (line.size <= radix) {
          out[k] = detail::reduction_output_as<output>(detail::reduce_one_run(line, op, start));
        } else {
          auto before = start;
          out[k] = detail::reduction_output_as<output>(reduce(threads, line, op, before));
        }
      }
    };
    share_offsets(
        generic_threads<Arithmetic>(where, std::max(in.size, out.size)), out.size,
        [&](std::int64_t k, std::int64_t& found) { found = offset(k); }, visit);
  }
};

}  // namespace upsweep::detail
