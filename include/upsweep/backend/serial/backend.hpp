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
    detail::for_each_segment(cut, [&](std::int64_t /*k*/, std::int64_t begin, std::int64_t end) {
      auto before = start;
      scan(where, detail::stretch_of(in, begin, end), detail::stretch_of(out, begin, end), kind,
           arithmetic, before);
    });
  }

  template <class In, class Out, class Segments, class Arithmetic>
  static void reduce_segments(serial /*where*/, const In& in, const Out& out, const Segments& cut,
                              const Arithmetic& arithmetic, const carry_for<Arithmetic>& start) {
    detail::for_each_segment(cut, [&](std::int64_t k, std::int64_t begin, std::int64_t end) {
      out[k] =
          total_of<typename Out::value_type>(detail::stretch_of(in, begin, end), arithmetic, start);
    });
  }

  template <class In, class Out, class Count, class Marks>
  static void select(serial /*where*/, const In& in, const Out& out, const Count& count,
                     const Marks& marks, selection how) {
    std::int64_t stored = 0;
    const auto take = [&](bool marked) {
      for (std::int64_t i = 0; i < in.size; ++i) {
        if (is_marked_for_caller(marks, i) != marked) continue;
        if (stored < out.size) detail::move_element(in, i, out, stored);
        ++stored;
      }
    };
    take(true);
    count[0] = static_cast<typename Count::value_type>(stored);
    if (how.with_rest) take(false);
  }

  template <class In, class Out, class KeysOut, class Count, class Keys, class Arithmetic>
  static void reduce_runs(serial /*where*/, const In& in, const Out& out, const KeysOut& keys_out,
                          const Count& count, const Keys& runs, const Arithmetic& arithmetic,
                          const carry_for<Arithmetic>& start) {
    std::int64_t found = 0;
    detail::for_each_segment(runs, [&](std::int64_t k, std::int64_t begin, std::int64_t end) {
      if (k < keys_out.size) detail::move_element(runs.marks, begin, keys_out, k);
      if (k < out.size)
        out[k] = total_of<typename Out::value_type>(detail::stretch_of(in, begin, end), arithmetic,
                                                    start);
      ++found;
    });
    count[0] = static_cast<typename Count::value_type>(found);
  }

 private:
  static bool is_marked_for_caller(const auto& marks, std::int64_t i) {
    const callers_mode callers(detail::mode_of_marks(marks));
    return detail::is_marked(marks, i);
  }

  template <class Output, class In, class Arithmetic>
  static Output total_of(const In& line, const Arithmetic& arithmetic,
                         carry_for<Arithmetic> before) {
    return line.size == 0
               ? detail::empty_line_output<Output>(before, arithmetic)
               : detail::reduction_output_as<Output>(reduce({}, line, arithmetic, before));
  }
};

}  // namespace upsweep
