// Launches the kernels of one accumulator. Each of the files that call this compiles its own.
#pragma once

#include "cuda/any_array.hpp"
#include "cuda/device_job.hpp"
#include "engine/carries.hpp"
#include "upsweep/backend/gpu/backend.hpp"

namespace upsweep::detail {

template <class T, class Arithmetic>
class launcher {
  using on_gpu = backend<gpu>;
  using state = typename Arithmetic::state;

  static auto output_of(const device_job& given) {
    const operand& out = given.call.out;
    if constexpr (is_search<Arithmetic>) {
      return any_findings<T>{
          {out, given.writing}, {out, given.writing}, given.call.stores_values, given.reading.gaps};
    } else {
      return any_array<T>(out, given.writing);
    }
  }

 public:
  explicit launcher(const device_job& given)
      : call_(given.call),
        in_(call_.in, given.reading),
        out_(output_of(given)),
        start_(call_.has_init ? carry_for<Arithmetic>(*static_cast<const state*>(call_.before))
                              : carry_for<Arithmetic>()) {}

  void run() const {
    if constexpr (Arithmetic::ordered) {
      if (call_.block_totals != nullptr)
        return on_gpu::total_blocks(where_, in_, static_cast<state*>(call_.block_totals), op_);
      if (const block_carries<void>* given = call_.carries) {
        return on_gpu::scan_blocks(where_, lines(), out_, call_.scan(), op_,
                                   block_carries<state>{static_cast<const state*>(given->rows),
                                                        given->depth, given->first_block});
      }
    }
    if constexpr (!is_search<Arithmetic>) {
      if (call_.is_scan()) return scan();
      if (call_.count != nullptr) return reduce_runs();
    }
    reduce();
  }

 private:
  [[nodiscard]] const any_array<const T>& lines() const { return in_; }

  void scan() const {
    const scan_kind kind = call_.scan();
    if (call_.batch != nullptr)
      return on_gpu::scan_lines(where_, lines(), out_, *call_.batch, kind, op_, start_);
    if (call_.segments != nullptr)
      return on_gpu::scan_segments(where_, lines(), out_, *call_.segments, kind, op_, start_);
    if (!scans_as<float16>() && !scans_as<bfloat16>())
      on_gpu::scan(where_, lines(), out_, kind, op_, start_);
  }

  void reduce() const {
    if (call_.batch != nullptr)
      return on_gpu::reduce_lines(where_, lines(), out_, *call_.batch, op_, start_);
    if (call_.segments != nullptr) {
      return on_gpu::reduce_segments(where_, lines(), out_, offsets_in(*call_.segments), op_,
                                     start_);
    }
    if (!reduces_as_one_of<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                           std::uint32_t, float16, bfloat16>()) {
      on_gpu::reduce_into(where_, in_, out_, op_, start_);
    }
  }

  void reduce_runs() const {
    const operand& keys_out = *call_.keys_out;
    const auto launch = [&](const auto& in) {
      simt::launch_run_totals(
          where_.stream, on_gpu::pass_of(in, out_, op_, start_), any_width_marks(*call_.segments),
          any_width_key_store{integers_in(call_.segments->marks), keys_out.address(), keys_out.size,
                              keys_out.stride * keys_out.type.width},
          count_of(call_));
    };
    if constexpr (is_default_sum<std::uint64_t>) {
      if (call_.in.place == memory_kind::none) return launch(counting{{}, 1, call_.in.size, 0});
    }
    launch(lines());
  }

  // Python's default sums of one line have kernels of their own. Their elements are so narrow that
  // a conversion chosen at run time would take longer than the memory does.
  template <class Element>
  static constexpr bool is_default_sum =
      std::same_as<typename Arithmetic::operator_type, plus> &&
      std::same_as<T, std::conditional_t<half_real<Element>, float, std::uint64_t>>;

  template <class Element>
  [[nodiscard]] bool holds(const operand& line) const {
    const element_type type = line.type.is_bool() ? type_of<std::uint8_t> : line.type;
    return type == type_of<std::remove_const_t<Element>> && line.shape == nullptr &&
           in_.change.gaps.is_plain;
  }

  template <class Half>
  [[nodiscard]] bool scans_as() const {
    if constexpr (is_default_sum<Half>) {
      if (!holds<Half>(call_.in) || !holds<Half>(call_.out)) return false;
      on_gpu::scan(where_, typed<const Half>(call_.in), typed<Half>(call_.out), call_.scan(), op_,
                   start_);
    }
    return is_default_sum<Half>;
  }

  template <class Element>
  [[nodiscard]] bool reduces_as() const {
    if constexpr (is_default_sum<Element>) {
      if (!holds<Element>(call_.in)) return false;
      on_gpu::reduce_into(where_, typed<const Element>(call_.in), out_, op_, start_);
    }
    return is_default_sum<Element>;
  }

  template <class... Elements>
  [[nodiscard]] bool reduces_as_one_of() const {
    return (reduces_as<Elements>() || ...);
  }

  const job& call_;
  gpu where_{static_cast<platform::stream>(call_.where.queue)};
  any_whole_array<T> in_;
  std::conditional_t<is_search<Arithmetic>, any_findings<T>, any_array<T>> out_;
  Arithmetic op_{};
  carry_for<Arithmetic> start_;
};

template <class T, class Op>
void launch_if_chosen(const device_job& given) {
  const job& call = given.call;
  if constexpr (operator_applies<Op, T>) {
    if (call.accumulator != type_of<T> || call.op != operator_index<Op>) return;
    if constexpr (extremum_operator<Op>) {
      if (call.is_search()) return launcher<T, search_arithmetic<T, Op>>(given).run();
    }
    launcher<shared_accumulator<T, Op>, arithmetic_of<T, Op>>(given).run();
  }
}

template <class T, class Op, int Index>
void launch_if_gap_operator(const device_job& given) {
  if (given.call.accumulator == type_of<T> && given.call.op == Index)
    launcher<T, plain_arithmetic<T, Op, false>>(given).run();
}

template <class T, class... Ops>
void launch_among(const device_job& given, type_list<Ops...> /*operators*/) {
  (launch_if_chosen<T, Ops>(given), ...);
  if constexpr (can_be_missing<T>)
    launch_if_gap_operator<T, latest_present, latest_present_index>(given);
  if constexpr (std::same_as<T, std::int64_t>)
    launch_if_gap_operator<T, time_sum, time_sum_index>(given);
}

template <class... Accumulators>
void launch_kernels_of(const device_job& given) {
  (launch_among<Accumulators>(given, listed_operators{}), ...);
}

}  // namespace upsweep::detail
