// The back end (core/backend.hpp) for every place that takes a job. Types are erased here, so a
// call costs the user's compiler next to nothing.
#pragma once

#include "upsweep/backend/compiled/texts.hpp"
#include "upsweep/core/starts.hpp"

namespace upsweep::detail {

// `backend<Where>` derives from it, and adds `static placement place(Where)`.
template <class Where, bool OnDevice>
struct job_adapter {
  static constexpr bool takes_only_arrays = OnDevice;

  template <class Sequence>
  static void check(const char* call, const Where& where, const char* name, const Sequence& line) {
    if constexpr (is_a<Sequence, transformed>) {
      check(call, where, name, line.base);
    } else if constexpr (is_function<Sequence>) {
      static_assert(!OnDevice || std::same_as<Sequence, counting> || is_steps<Sequence>,
                    "upsweep: opencl and metal cannot run generated or sink; pass an array, and "
                    "mapped(in, source_op<T>{...})");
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
    with_marks(job_on(where, kind), cut, [&](job& call) { submit(call, in, out, op, start); });
  }

  static void reduce_segments(const Where& where, const auto& in, const auto& out, const auto& cut,
                              const auto& op, auto start) {
    with_marks(job_on(where), cut, [&](job& call) { submit(call, in, out, op, start); });
  }

  // On a host, elements have 1, 2, 4 or 8 bytes, and are trivially copyable.
  template <class In, class Out>
  static void select(const Where& where, const In& in, const Out& out, const auto& count,
                     const auto& marks, selection how) {
    using element = typename In::value_type;
    using output = typename Out::value_type;
    const job_kind kind = how.with_rest ? job_kind::partition : job_kind::select;
    with_marks<true>({backend<Where>::place(where), kind}, marks, [&](job& call) {
      call.accumulator = type_of<element>;
      call.is_in_place = how.is_in_place;
      if constexpr (OnDevice) {
        check_device_type<output>();
        static_assert(
            converts_in_kernels<output, element>,
            "upsweep: opencl and metal cannot run a C++ conversion; pass an output of the "
            "input's type");
        std::vector<source_map> maps;
        detail::erase_mapped(call.in, in, maps);
        detail::erase_into<output, true>(call.out, out);
        const source_texts texts{{}, maps};
        call.texts = &texts;
        with_count(call, count, [&] { run(call); });
      } else {
        detail::erase_into<element, false>(call.in, in);
        detail::erase_into<element, true>(call.out, out);
        with_count(call, count, [&] { run(call); });
      }
    });
  }

  template <class KeysOut, class Keys>
  static void reduce_runs(const Where& where, const auto& in, const auto& out,
                          const KeysOut& keys_out, const auto& count,
                          const segments<marked_by::keys, Keys>& runs, const auto& op, auto start) {
    using key = typename Keys::value_type;
    const auto reduce_with = [&](const operand* erased_keys) {
      with_marks(job_on(where), runs, [&](job& call) {
        call.keys_out = erased_keys;
        with_count(call, count, [&] { submit(call, in, out, op, start); });
      });
    };
    operand erased_keys;
    if constexpr (OnDevice) {
      reduce_with(nullptr);  // first, since its kernels are the likelier to fail to build
      if (keys_out.size > 0) select(where, runs.marks, keys_out, count, runs, {false, false});
    } else if constexpr (listed_element<key> && is_a<Keys, strided> &&
                         std::same_as<KeysOut, strided<key>>) {
      detail::erase_into<key, true>(erased_keys, keys_out);
      reduce_with(&erased_keys);
    } else {
      const auto positions = detail::sink_of_positions(runs.marks, keys_out);
      detail::erase_into<std::int64_t, true>(erased_keys, positions);
      reduce_with(&erased_keys);
    }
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

  // Calls `use` with the job, whose segments are `cut`.
  template <bool Selects = false, marked_by Kind, class Marks>
  static void with_marks(job call, const segments<Kind, Marks>& cut, const auto& use) {
    const auto finish = [&](const segmentation& erased) {
      call.segments = &erased;
      use(call);
    };
    if constexpr (in_device_array<Marks> || has_source_text<Marks>) {
      static_assert((is_a<Marks, resident> && number<promoted<typename Marks::value_type>>) ||
                        (Selects && Kind == marked_by::flags && !is_a<Marks, resident>),
                    "upsweep: flags, keys and offsets in a buffer must be plain numbers, and not "
                    "mapped; a source_op runs not on marks but on the keep of a selection");
      const auto unread = [](auto... /*stretch*/) {};
      std::vector<source_map> maps;
      segmentation erased{Kind, cut.lines.reverse, {}, unread, unread};
      detail::erase_mapped(erased.marks, cut.marks, maps);
      erased.maps = maps;
      finish(erased);
    } else {
      detail::with_segmentation(cut, finish);
    }
  }

  template <class Count>
  static void with_count(job& call, const Count& count, const auto& use) {
    operand erased;
    detail::erase_into<typename Count::value_type, true>(erased, count);
    call.count = &erased;
    use();
  }

  // The pieces of a line (core/piece.hpp) also move steps from and to arrays.
  template <class In, class Out, class T, class Carry>
  static void submit(job call, const In& in, const Out& out, const step_arithmetic<T>& op,
                     Carry& before) {
    call.recurs = call.ordered = true;
    call.accumulator = type_of<T>;
    erase_number<T, true>(call.out, out);
    const auto finish = [&] {
      if constexpr (OnDevice) {
        check_device_type<T>();
        detail::run_from(call, op, before);
      } else {
        detail::run_behind(call, op, before);
      }
    };
    if constexpr (is_steps<In>) {
      const auto& [whole, first] = detail::whole_and_origin(in);
      const auto& reader = whole.function;
      step_arrays arrays{reader.joint};
      erase_number<T, false>(arrays.terms, reader.terms);
      if constexpr (is_single_gain<decltype(reader.gains)>) {
        arrays.single_gain = to_word(reader.gains[0]);
      } else {
        erase_number<T, false>(arrays.gains, reader.gains);
      }
      call.steps = &arrays;
      call.in = counting_operand(whole.origin + first, in.size, in.stride);
      finish();
    } else {
      erase_number<T, false>(call.in, in);
      finish();
    }
  }

  template <class Accumulator, bool Written, class Sequence>
  static void erase_number(operand& made, const Sequence& line) {
    using element = typename Sequence::value_type;
    static_assert(!OnDevice || !is_a<Sequence, transformed>,
                  "upsweep: on opencl and metal, recurrence takes arrays that are not mapped");
    if constexpr (OnDevice) check_device_type<element>();
    constexpr bool crosses_as_is = OnDevice || listed_element<element> || is_affine<element>;
    detail::erase_into<std::conditional_t<crosses_as_is, element, Accumulator>, Written>(made,
                                                                                         line);
  }

  template <class In, class Out, class Arithmetic, class Carry>
    requires(!composes_steps<Arithmetic>)
  UPSWEEP_INLINE static void submit(auto&& call, const In& in, const Out& out, const Arithmetic& op,
                                    Carry& before) {
    using input = typename In::value_type;
    using output = typename Out::value_type;
    using accumulator = typename combined<Arithmetic>::type;
    if constexpr (is_search<Arithmetic>)
      call.kind = job_kind::search, call.stores_values = op.stores_values;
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
