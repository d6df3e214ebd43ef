#pragma once

#include "upsweep/backend/gpu/piece.hpp"
#include "upsweep/backend/gpu/reduce.hpp"
#include "upsweep/backend/gpu/rows.hpp"
#include "upsweep/backend/gpu/scan.hpp"
#include "upsweep/backend/gpu/segment_calls.hpp"
#include "upsweep/backend/gpu/select.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep {

/// Runs on the current device, in order with `stream`. Calls that return a value wait for that
/// stream alone; all others return at once and can be captured in a graph.
struct gpu {
  detail::platform::stream stream = nullptr;

  /// Waits for the stream, and throws if a call on it met offsets that were wrong or did not fit.
  void wait() const;
};

namespace detail {

// With the tuning as a parameter, so that a benchmark can sweep it.
template <class Tuning>
struct gpu_backend {
  static constexpr bool on_device = true;

  template <class Sequence>
  static void check(const char* call, gpu where, const char* name, const Sequence& sequence) {
    if constexpr (is_a<Sequence, transformed>) {
      static_assert(
          !platform::returns_unknown_type<decltype(sequence.function)>,
          "upsweep: give a __device__ lambda in mapped, or as keep, a trailing return type: -> T");
      check_callable<decltype(sequence.function)>();
      check(call, where, name, sequence.base);
    } else {
      static_assert(is_a<Sequence, strided> || is_a<Sequence, flattened> || is_function<Sequence>,
                    "upsweep: gpu takes contiguous ranges, views and thrust::device_vector");
      check_value_type<typename Sequence::value_type>();
      simt::fault_words::all().report(where.stream);
      if (sequence.size == 0) return;
      if (sequence.size > longest) {
        refuse(call, name, " has ", sequence.size, " elements; gpu takes at most ", longest);
      }
      if constexpr (is_function<Sequence>) {
        static_assert(
            is_a<Sequence, consumed> ||
                !platform::returns_unknown_type<decltype(sequence.function)>,
            "upsweep: give a __device__ lambda in generated a trailing return type: -> T");
        check_callable<decltype(sequence.function)>();
      } else if (sequence.data == nullptr || !platform::reaches(sequence.data)) {
        refuse(call, name, " (", sequence.size,
               " elements) is in memory that the current device cannot reach; use device, managed "
               "or pinned memory");
      }
    }
  }

  template <class In, class Out, class Arithmetic>
  static void scan(gpu where, const In& in, const Out& out, scan_kind kind,
                   const Arithmetic& arithmetic, const carry_for<Arithmetic>& before) {
    simt::launch_chain<simt::scan_kernel>(where.stream, pass_of(in, out, arithmetic, before, kind));
  }

  template <class In, class Out>
  static void check_positions(gpu where, const In& in, [[maybe_unused]] const Out& out,
                              position_range range, [[maybe_unused]] std::uint64_t start) {
    if constexpr (is_function<Out>) {
      if (in.size == 0) return;
      const simt::position_check<In> check{
          in, range,
          simt::fault_words::all().signal(where.stream, late_fault::position, range.narrower)};
      const auto sum = detail::make_arithmetic<std::uint64_t>(plus{});
      scan(where, in, consumed<std::uint64_t, simt::position_check<In>>{check, 0, in.size, 1},
           scan_kind::exclusive, sum, carry_for<std::remove_const_t<decltype(sum)>>(start));
    } else {
      bool in_place = false;
      if constexpr (requires { simt::root_of(in).data; })
        in_place = static_cast<const void*>(simt::root_of(in).data) == out.data;
      simt::launch_position_check(where.stream, simt::typed_positions<In, Out>{in, out}, in.size,
                                  range, type_of<typename In::value_type>,
                                  in_place ? type_of<typename Out::value_type>.width : 0);
    }
  }

  template <class In, class Out, class Arithmetic>
  static void reduce_into(gpu where, const In& in, const Out& out, const Arithmetic& arithmetic,
                          const carry_for<Arithmetic>& before) {
    simt::launch_chain<simt::reduce_kernel>(where.stream, pass_of(in, out, arithmetic, before));
  }

  template <class In, class Arithmetic>
  static auto reduce(gpu where, const In& in, const Arithmetic& arithmetic,
                     const carry_for<Arithmetic>& before) {
    return fetch<typename Arithmetic::result>(
        is_search<Arithmetic> ? "argmin or argmax" : "reduce", where,
        [&](const auto& out) { reduce_into(where, in, out, arithmetic, before); });
  }

  template <class T, class Store>
  static T fetch(const char* call, gpu where, const Store& store) {
    if (platform::is_capturing(where.stream)) {
      refuse(call,
             "a call that returns a value must wait, so a graph cannot capture it; use its _into "
             "form");
    }
    const simt::mailbox box;
    store(strided<T>{box.on_device<T>(), 1, 1});
    platform::wait(where.stream);
    simt::fault_words::all().report(where.stream);
    return *box.on_host<T>();
  }

  template <class In, class Out, class Arithmetic>
  static void scan_lines(gpu where, const In& in, const Out& out, const line_batch& batch,
                         scan_kind kind, const Arithmetic& arithmetic,
                         const carry_for<Arithmetic>& start) {
    simt::launch_rows_or_lines<simt::writes::scans>(
        where.stream, pass_of(in, out, arithmetic, start, kind), batch);
  }

  template <class In, class Out, class Arithmetic>
  static void reduce_lines(gpu where, const In& in, const Out& out, const line_batch& batch,
                           const Arithmetic& arithmetic, const carry_for<Arithmetic>& start) {
    simt::launch_rows_or_lines<simt::writes::totals>(where.stream,
                                                     pass_of(in, out, arithmetic, start), batch);
  }

  template <class In, class Out, class Segments, class Arithmetic>
  static void scan_segments(gpu where, const In& in, const Out& out, const Segments& cut,
                            scan_kind kind, const Arithmetic& arithmetic,
                            const carry_for<Arithmetic>& start) {
    simt::launch_segment_scans(where.stream, pass_of(in, out, arithmetic, start, kind), cut);
  }

  template <class In, class Out, class Segments, class Arithmetic>
  static void reduce_segments(gpu where, const In& in, const Out& out, const Segments& cut,
                              const Arithmetic& arithmetic, const carry_for<Arithmetic>& start) {
    simt::launch_segment_totals(where.stream, pass_of(in, out, arithmetic, start), cut);
  }

  template <class In, class Out, class Count, class Marks>
  static void select(gpu where, const In& in, const Out& out, const Count& count,
                     const Marks& marks, selection how) {
    simt::launch_select<Tuning>(where.stream, in, out, count_in(count), marks, how.with_rest);
  }

  template <class In, class Out, class KeysOut, class Count, class Keys, class Arithmetic>
  static void reduce_runs(gpu where, const In& in, const Out& out, const KeysOut& keys_out,
                          const Count& count, const Keys& runs, const Arithmetic& arithmetic,
                          const carry_for<Arithmetic>& start) {
    simt::launch_run_totals(where.stream, pass_of(in, out, arithmetic, start), runs,
                            simt::key_store<decltype(runs.marks), KeysOut>{runs.marks, keys_out},
                            count_in(count));
  }

  static void wait(const char* call, gpu where) {
    if (platform::is_capturing(where.stream))
      refuse(call, "this call must wait for its stream, so a graph cannot capture it");
    platform::wait(where.stream);
    simt::fault_words::all().report(where.stream);
  }

  template <class In, class Result, class Arithmetic>
  static void copy_to_host(gpu where, const In& in, Result* results, const Arithmetic& arithmetic) {
    simt::mirror<Result> staged(where.stream, in.size);
    simt::launch_copy(where.stream, pass_of(in, staged.line(), arithmetic, {}));
    staged.download(results);
  }

  template <class Result, class Out, class Arithmetic>
  static void copy_from_host(gpu where, const Result* results, const Out& out,
                             const Arithmetic& arithmetic) {
    simt::mirror<Result> staged(where.stream, out.size);
    simt::launch_copy(where.stream, pass_of(staged.uploaded(results), out, arithmetic, {}));
    staged.finish();
  }

  template <class In, class State, class Arithmetic>
  static void total_blocks(gpu where, const In& in, State* totals, const Arithmetic& arithmetic) {
    simt::mirror<State> staged(where.stream, in.size / device_block);
    const strided<typename Arithmetic::result> nowhere{};
    simt::launch_block_totals(where.stream, pass_of(in, nowhere, arithmetic, {}),
                              staged.line().data);
    staged.download(totals);
  }

  template <class In, class Out, class Arithmetic, class State>
  static void scan_blocks(gpu where, const In& in, const Out& out, scan_kind kind,
                          const Arithmetic& arithmetic, block_carries<State> carries) {
    simt::mirror<State> staged(where.stream, in.size / device_block * carries.depth);
    carries.rows = staged.uploaded(carries.rows).data;
    simt::launch_block_scans(where.stream, pass_of(in, out, arithmetic, {}, kind), carries);
    staged.finish();
  }

  template <class In, class Out, class Arithmetic>
  static auto pass_of(const In& in, const Out& out, const Arithmetic& arithmetic,
                      const carry_for<Arithmetic>& before, scan_kind kind = scan_kind::inclusive) {
    using state = typename Arithmetic::state;
    check_value_type<typename Arithmetic::result>();
    check_callable<typename Arithmetic::operator_type>();
    static_assert(sizeof(state) <= (is_search<Arithmetic> ? 2 * alignof(state) : 0) + 256,
                  "upsweep: gpu takes accumulators of up to 256 bytes");
    simt::maybe<state> init;
    if (before.level(0)) init.set(*before.level(0));
    return simt::make_pass<Tuning>(in, out, kind, arithmetic, init);
  }

 private:
  // HIP counts a launch's threads in 32 bits.
  static constexpr std::int64_t longest = (std::int64_t{1} << 37) - (1 << 13);

  template <class Callable>
  static constexpr void check_callable() {
    static_assert(!std::is_pointer_v<Callable> && !std::is_member_function_pointer_v<Callable>,
                  "upsweep: a GPU cannot call a host's function pointer; wrap it in a lambda");
  }

  template <class T>
  static constexpr void check_value_type() {
    static_assert(std::is_trivially_copyable_v<T>, "upsweep: gpu needs trivially copyable values");
    static_assert(!std::same_as<T, long double>, "upsweep: GPUs have no long double; use double");
  }

  template <class Count>
  static simt::count_output count_in(const Count& count) {
    static_assert(is_a<Count, strided>, "upsweep: on gpu, count is an array of one integer");
    return {count.data, simt::bytes_of<typename Count::value_type>};
  }
};

template <>
struct backend<gpu> : gpu_backend<simt::shipped_tuning> {};

}  // namespace detail

inline void gpu::wait() const { detail::backend<gpu>::wait("gpu::wait", *this); }

}  // namespace upsweep
