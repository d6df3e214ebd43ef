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

  template <class In, class Out, marked_by Kind, class Marks, class Arithmetic>
  static void scan_segments(team where, const In& in, const Out& out,
                            const segments<Kind, Marks>& cut, scan_kind kind, const Arithmetic& op,
                            const carry_for<Arithmetic>& start) {
    const auto scan_long = [&](std::int64_t begin, std::int64_t end, team threads) {
      auto before = start;
      detail::generic_scan(threads, detail::stretch_of(in, begin, end),
                           detail::stretch_of(out, begin, end), kind, op, before);
    };
    const auto scan_listed = [&](const segment_list& some) {
      const local_copy<In> from = in;
      const local_copy<Out> to = out;
      const scan_kind own_kind = kind;
      for (std::int64_t k = 0; k < some.count; ++k) {
        const std::int64_t begin = some.offsets[k];
        const std::int64_t end = some.offsets[k + 1];
        if (end - begin > radix) {
          scan_long(begin, end, some.threads);
        } else if (end > begin) {
          detail::scan_one_run(detail::stretch_of(from, begin, end),
                               detail::stretch_of(to, begin, end), own_kind, op, start);
        }
      }
    };
    detail::with_segmentation(cut, [&](const segmentation& erased) {
      share_segments(generic_threads<Arithmetic>(where, in.size), erased, scan_listed);
    });
  }

  template <class In, class Out, class Segments, class Arithmetic>
  static void reduce_segments(team where, const In& in, const Out& out, const Segments& cut,
                              const Arithmetic& op, const carry_for<Arithmetic>& start) {
    const auto visit = [&](const segment_list& some) { reduce_listed(some, in, out, op, start); };
    detail::with_segmentation(cut, [&](const segmentation& erased) {
      share_segments(generic_threads<Arithmetic>(where, std::max(in.size, out.size)), erased,
                     visit);
    });
  }

  template <class In, class Out, class KeysOut, class Count, class Keys, class Arithmetic>
  static void reduce_runs(team where, const In& in, const Out& out, const KeysOut& keys_out,
                          const Count& count, const Keys& runs, const Arithmetic& op,
                          const carry_for<Arithmetic>& start) {
    const auto keys_at = detail::sink_of_positions(runs.marks, keys_out);
    const auto visit = [&](const segment_list& some) {
      for (std::int64_t k = 0; k < some.count_below(keys_out.size); ++k)
        keys_at[some.first + k] = some.offsets[k];
      reduce_listed(some, in, out, op, start);
    };
    count[0] = detail::with_segmentation(runs, [&](const segmentation& erased) {
      return static_cast<typename Count::value_type>(
          share_segments(generic_threads<Arithmetic>(where, in.size), erased, visit));
    });
  }

 private:
  template <class In, class Out, class Arithmetic>
  static void reduce_listed(const segment_list& some, const In& in, const Out& out,
                            const Arithmetic& op, const carry_for<Arithmetic>& start) {
    using output = typename Out::value_type;
    const local_copy<In> from = in;
    const auto to = detail::stretch_of(out, some.first, some.first + some.count_below(out.size));
    for (std::int64_t k = 0; k < to.size; ++k) {
      const auto line = detail::stretch_of(from, some.offsets[k], some.offsets[k + 1]);
      if (line.size == 0) {
        to[k] = detail::empty_line_output<output>(start, op);
      } else if (line.size <= radix) {
        to[k] = detail::reduction_output_as<output>(detail::reduce_one_run(line, op, start));
      } else {
        auto before = start;
        to[k] = detail::reduction_output_as<output>(reduce(some.threads, line, op, before));
      }
    }
  }
};

}  // namespace upsweep::detail
