// The specification as code: one element at a time through the carry.
#pragma once

#include "upsweep/core/backend.hpp"

namespace upsweep {

/// Runs on the calling thread, in plain C++. It defines the results; `cpu` is the fast one.
struct serial {};

template <>
struct detail::backend<serial> {
  static void check(const char* /*call*/, serial /*where*/, const auto&... /*argument*/) {}

  template <class In, class Out, class Arithmetic>
  static void scan(serial /*where*/, const In& in, const Out& out, scan_kind kind,
                   const Arithmetic& arithmetic, carry_for<Arithmetic>& before) {
    const auto write = [&](std::int64_t i) {
      out[i] = detail::convert<typename Out::value_type>(result_so_far(before, arithmetic));
    };
    const auto& read = detail::read_as_caller<Arithmetic>(in);
    for (std::int64_t i = 0; i < in.size; ++i) {
      auto element = arithmetic.lift(read[i], i);  // read first: out[i] may be in[i]
      if (kind == scan_kind::exclusive) write(i);
      before.append(std::move(element), 1, arithmetic);
      if (kind == scan_kind::inclusive) write(i);
    }
    if (out.size > in.size) write(in.size);
  }

  template <class In, class Arithmetic>
  static auto reduce(serial /*where*/, const In& in, const Arithmetic& arithmetic,
                     carry_for<Arithmetic>& before) {
    const auto& read = detail::read_as_caller<Arithmetic>(in);
    for (std::int64_t i = 0; i < in.size; ++i) {
      before.append(arithmetic.lift(read[i], i), 1, arithmetic);
    }
    return result_so_far(before, arithmetic);
  }

  template <class In, class Out, class Arithmetic>
  static void scan_lines(serial where, const In& in, const Out& out, const line_batch& batch,
                         scan_kind kind, const Arithmetic& arithmetic,
                         const carry_for<Arithmetic>& start) {
    for (std::int64_t line = 0; line < batch.count(); ++line) {
      const line_offsets at = batch.offsets_of(line);
      auto before = start;
      scan(where, detail::window_of(in, at.in, in.size), detail::window_of(out, at.out, out.size),
           kind, arithmetic, before);
    }
  }

  template <class In, class Out, class Arithmetic>
  static void reduce_lines(serial /*where*/, const In& in, const Out& out, const line_batch& batch,
                           const Arithmetic& arithmetic, const carry_for<Arithmetic>& start) {
    for (std::int64_t line = 0; line < batch.count(); ++line) {
      const line_offsets at = batch.offsets_of(line);
      out.at_offset(at.out) = total_of<typename Out::value_type>(
          detail::window_of(in, at.in, in.size), arithmetic, start);
    }
  }

  template <class In, class Out, class Segments, class Arithmetic>
  static void scan_segments(serial where, const In& in, const Out& out, const Segments& cut,
                            scan_kind kind, const Arithmetic& arithmetic,
                            const carry_for<Arithmetic>& start) {
    for (std::int64_t begin = 0, end = 0, segment = 0; begin < in.size; begin = end) {
      if constexpr (Segments::kind == marked_by::offsets) {
        end = static_cast<std::int64_t>(cut.marks[++segment]);
      } else {
        const callers_mode callers(detail::mode_of_marks(cut));
        for (++end; end < in.size && !detail::starts_segment(cut, end);) ++end;
      }
      auto before = start;
      scan(where, detail::stretch_of(in, begin, end), detail::stretch_of(out, begin, end), kind,
           arithmetic, before);
    }
  }

  template <class In, class Out, class Offsets, class Arithmetic>
  static void reduce_segments(serial /*where*/, const In& in, const Out& out,
                              const Offsets& offsets, const Arithmetic& arithmetic,
                              const carry_for<Arithmetic>& start) {
    for (std::int64_t segment = 0; segment < out.size; ++segment) {
      const auto line = detail::stretch_of(in, static_cast<std::int64_t>(offsets[segment]),
                                           static_cast<std::int64_t>(offsets[segment + 1]));
      out[segment] = total_of<typename Out::value_type>(line, arithmetic, start);
    }
  }

 private:
  template <class Output, class In, class Arithmetic>
  static Output total_of(const In& line, const Arithmetic& arithmetic,
                         carry_for<Arithmetic> before) {
    return line.size == 0
               ? detail::empty_line_output<Output>(before, arithmetic)
               : detail::reduction_output_as<Output>(reduce({}, line, arithmetic, before));
  }
};

}  // namespace upsweep
