// The back end (core/backend.hpp) for every place that takes a job. Types are erased here, so a
// call costs the user's compiler next to nothing.
#pragma once

#include "upsweep/backend/compiled/texts.hpp"
#include "upsweep/core/starts.hpp"

namespace upsweep::detail {

// `backend<Where>` derives from it, and adds `static placement place(Where)`.
template <class Where, bool OnDevice>
struct job_adapter {
  template <class Sequence>
  static void check(const char* call, const Where& where, const char* name, const Sequence& line) {
    if constexpr (is_a<Sequence, transformed>) {
      check(call, where, name, line.base);
    } else if constexpr (is_a<Sequence, resident>) {
      static_assert(std::same_as<typename Sequence::owner, Where>,
                    "upsweep: opencl takes a buffer, and metal a metal_buffer");
      const placement at = backend<Where>::place(where);
      at.on->check(call, at.queue, name, line);
    }
  }

  UPSWEEP_INLINE static void scan(const Where& where, const auto& in, const auto& out,
                                  scan_kind kind, const auto& op, auto& before) {
    submit(job_on(where, kind), in, out, op, before);
  }

  static void reduce_into(const Where& where, const auto& in, const auto& out, const auto& op,
                          auto before) {
    submit(job_on(where), in, out, op, before);
  }

  template <class In, class Arithmetic, class Carry>
  static auto reduce(const Where& where, const In& in, const Arithmetic& op, Carry& before) {
    using result = typename Arithmetic::result;
    if constexpr (OnDevice) {
      alignas(result) std::array<std::byte, sizeof(result)> bytes{};
      reduce_into(where, in, strided<result>{reinterpret_cast<result*>(bytes.data()), 1, 1}, op,
                  before);
      return detail::bit_cast<result>(bytes);
    } else if constexpr (is_search<Arithmetic>) {
      std::int64_t index = 0;
      submit(job_on(where), in, strided<std::int64_t>{&index, 1, 1}, op, before);
      return op.lift(in[index], index);
    } else {
      submit(job_on(where), in, strided<result>{nullptr, 0, 1}, op, before);
      return result_so_far(before, op);
    }
  }

  template <class In, class Out, class Arithmetic>
  static void scan_lines(const Where& where, const In& in, const Out& out, const line_batch& batch,
                         scan_kind kind, const Arithmetic& op, carry_for<Arithmetic> start) {
    job call = job_on(where, kind);
    call.batch = batch.rank > 0 ? &batch : nullptr;
    submit(call, in, out, op, start);
  }

  static void reduce_lines(const Where& where, const auto& in, const auto& out,
                           const line_batch& batch, const auto& op, auto start) {
    job call = job_on(where);
    call.batch = &batch;
    submit(call, in, out, op, start);
  }

  static void scan_segments(const Where& where, const auto& in, const auto& out, const auto& cut,
                            scan_kind kind, const auto& op, auto start) {
    submit_segments(job_on(where, kind), cut, in, out, op, start);
  }

  template <class Offsets>
  static void reduce_segments(const Where& where, const auto& in, const auto& out,
                              const Offsets& offsets, const auto& op, auto start) {
    submit_segments(job_on(where), segments<marked_by::offsets, Offsets>{offsets}, in, out, op,
                    start);
  }

  // The rest are what core/piece.hpp asks of a device.

  static void wait(const char* call, const Where& where) {
    const placement at = backend<Where>::place(where);
    at.on->wait(call, at.queue);
  }

  template <class In, class Result, class Arithmetic>
  static void copy_to_host(const Where& where, const In& in, Result* results,
                           const Arithmetic& op) {
    copy(where, in, strided<Result>{results, in.size, 1}, op);
  }

  template <class Result, class Out, class Arithmetic>
  static void copy_from_host(const Where& where, const Result* results, const Out& out,
                             const Arithmetic& op) {
    copy(where, strided<const Result>{results, out.size, 1}, out, op);
  }

  template <class In, class State, class Arithmetic>
  static void total_blocks(const Where& where, const In& in, State* totals, const Arithmetic& op) {
    job call = job_on(where);
    call.block_totals = totals;
    const carry_for<Arithmetic> nothing;
    submit(call, in, strided<typename Arithmetic::result>{nullptr, 0, 1}, op, nothing);
  }

  template <class In, class Out, class Arithmetic, class State>
  static void scan_blocks(const Where& where, const In& in, const Out& out, scan_kind kind,
                          const Arithmetic& op, const block_carries<State>& carries) {
    const block_carries<void> erased{carries.rows, carries.depth, carries.first_block};
    job call = job_on(where, kind);
    call.carries = &erased;
    const carry_for<Arithmetic> nothing;
    submit(call, in, out, op, nothing);
    wait("scanner", where);
  }

 private:
  UPSWEEP_INLINE static job job_on(const Where& where, std::optional<scan_kind> kind = {}) {
    return {backend<Where>::place(where), !kind                          ? job_kind::reduce
                                          : kind == scan_kind::exclusive ? job_kind::exclusive
                                                                         : job_kind::inclusive};
  }

  // Each element is a line of its own.
  template <class In, class Out, class Arithmetic>
  static void copy(const Where& where, In in, Out out, const Arithmetic& op) {
    line_offsets first;
    const line_batch batch =
        batch_of(line_layout(in.size, in.stride), line_layout(in.size, out.stride), first);
    detail::rebase(in, first.in, {1, 1});
    detail::rebase(out, first.out, {1, 1});
    scan_lines(where, in, out, batch, scan_kind::inclusive, op, {});
    wait("scanner", where);
  }

  template <marked_by Kind, class Marks>
  static void submit_segments(job call, const segments<Kind, Marks>& cut, auto&... rest) {
    constexpr bool on_host = !in_device_array<Marks>;
    const float_mode mode = detail::mode_of_marks(cut);
    const auto mark = [&](std::int64_t begin, std::int64_t count, std::uint32_t* words) {
      const callers_mode callers(mode);
      if constexpr (on_host) detail::mark_starts(cut, begin, count, words);
    };
    const auto read = [&](std::int64_t first, std::int64_t count, std::int64_t* into) {
      if constexpr (on_host && Kind == marked_by::offsets)
        detail::reader_of_offsets(cut.marks)(first, count, into);
    };
    segmentation erased{Kind, {.place = memory_kind::callback, .size = cut.marks.size}, mark, read};
    if constexpr (!on_host) {
      static_assert(
          is_a<Marks, resident> && number<promoted<typename Marks::value_type>>,
          "upsweep: flags, keys and offsets in a buffer must be plain numbers, and not mapped");
      check_device_type<typename Marks::value_type>();
      erased.marks = cut.marks;
    }
    call.segments = &erased;
    submit(call, rest...);
  }

  template <class In, class Out, class Arithmetic, class Carry>
  UPSWEEP_INLINE static void submit(auto&& call, const In& in, const Out& out, const Arithmetic& op,
                                    Carry& before) {
    using input = typename In::value_type;
    using output = typename Out::value_type;
    using accumulator = typename combined<Arithmetic>::type;
    if constexpr (is_search<Arithmetic>) call.kind = job_kind::search;
    call.ordered = Arithmetic::ordered;
    call.op = operator_index<typename Arithmetic::operator_type>;
    call.accumulator = type_of<accumulator>;
    if constexpr (OnDevice) {
      std::vector<source_map> maps;
      detail::erase_mapped(call.in, in, maps);
      detail::erase_into<output, true>(call.out, out);
      const source_texts texts{detail::operator_text<input, output>(op), maps};
      call.texts = &texts;
      detail::run_from(call, op, before);
    } else {
      // The library converts listed types in vector instructions, and the user's code any other.
      using result = std::conditional_t<is_search<Arithmetic>, std::int64_t, accumulator>;
      detail::erase_into<std::conditional_t<listed_element<input>, input, accumulator>, false>(
          call.in, in);
      detail::erase_into<std::conditional_t<listed_element<output>, output, result>, true>(call.out,
                                                                                           out);
      detail::run_behind(call, op, before);
    }
  }
};

}  // namespace upsweep::detail
