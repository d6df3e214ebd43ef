// Sends built-in operators on numbers to the compiled kernels and the rest to the generic path.
#pragma once

#include "upsweep/backend/compiled/adapter.hpp"
#include "upsweep/backend/cpu/generic_backend.hpp"
#include "upsweep/core/errors.hpp"

namespace upsweep {

/// Runs on this machine's cores, with SIMD.
struct cpu {
  /// The most threads to use; 0 is all that UPSWEEP_THREADS and the process's CPU quota allow.
  /// oneTBB's process-wide limit also applies.
  int threads = 0;

  /// What that comes to for a long input, here and now.
  [[nodiscard]] int max_threads() const {
    return detail::usable_threads(*this, detail::highest<int>).count;
  }

  operator detail::team() const { return {&detail::own_pool, threads}; }  // NOLINT(*-explicit-*)
};

/// The instruction set in use, such as "avx2". The environment variable UPSWEEP_ISA forces one;
/// a name that this machine cannot run is refused with the list of those that it can.
std::string_view cpu_isa();

namespace detail {

extern const driver cpu_driver;

template <class Arithmetic>
concept compiled_operator =
    built_in_operator<typename Arithmetic::operator_type> &&
    (is_search<Arithmetic> ? listed_element<typename combined<Arithmetic>::type>
                           : listed_number<typename Arithmetic::result>);

template <class Arithmetic>
concept compiled_arithmetic = compiled_operator<Arithmetic> ||
                              one_of<Arithmetic, step_arithmetic<float>, step_arithmetic<double>>;

}  // namespace detail

// `cpu` and `openmp` differ only in their team.
template <>
struct detail::backend<detail::team> {
  template <class Arithmetic>
  using route = std::conditional_t<compiled_arithmetic<std::remove_cvref_t<Arithmetic>>,
                                   job_adapter<team, false>, generic_backend>;

  // Compiled kernels change the mode for a chunk at a time.
  template <class In, class Arithmetic>
  UPSWEEP_INLINE static decltype(auto) readable(const In& in, const Arithmetic& /*op*/) {
    if constexpr (compiled_arithmetic<Arithmetic>) {
      return in;  // NOLINT(bugprone-return-const-ref-from-parameter)
    } else {
      return detail::read_as_caller<Arithmetic>(in);
    }
  }

  static placement place(team where) { return {&cpu_driver, nullptr, where}; }

  static void check(const char* call, team where, const auto&... /*argument*/) {
    if (where.count < 0)
      refuse(call, where.pool->place, ".threads is ", where.count, "; pass 0 for all");
  }

  template <class In, class Out, class Arithmetic>
  UPSWEEP_INLINE static void scan(team where, const In& in, const Out& out, scan_kind kind,
                                  const Arithmetic& op, carry_for<Arithmetic>& before) {
    if constexpr (compiled_operator<Arithmetic> && is_plain<Arithmetic>) {
      if (in.size > 0 && in.size <= short_line_limit<Arithmetic> && before.position() == 0) {
        const auto& read = detail::read_as_caller<Arithmetic>(in);
        kind == scan_kind::exclusive ? scan_short_line<true>(read, out, op, before)
                                     : scan_short_line<false>(read, out, op, before);
        return detail::store_total(in, out, op, before);
      }
    }
    route<Arithmetic>::scan(where, readable(in, op), out, kind, op, before);
  }

  static auto reduce(team where, const auto& in, const auto& op, auto& before) {
    return route<decltype(op)>::reduce(where, readable(in, op), op, before);
  }

  static void scan_lines(team where, const auto& in, const auto& out, const line_batch& batch,
                         scan_kind kind, const auto& op, const auto& start) {
    route<decltype(op)>::scan_lines(where, readable(in, op), out, batch, kind, op, start);
  }

  static void reduce_lines(team where, const auto& in, const auto& out, const line_batch& batch,
                           const auto& op, const auto& start) {
    route<decltype(op)>::reduce_lines(where, readable(in, op), out, batch, op, start);
  }

  static void scan_segments(team where, const auto& in, const auto& out, const auto& cut,
                            scan_kind kind, const auto& op, const auto& start) {
    route<decltype(op)>::scan_segments(where, readable(in, op), out, cut, kind, op, start);
  }

  static void reduce_segments(team where, const auto& in, const auto& out, const auto& cut,
                              const auto& op, const auto& start) {
    route<decltype(op)>::reduce_segments(where, readable(in, op), out, cut, op, start);
  }

  // The kernels move words. Other elements are copied from the positions that those find.
  template <class In>
  static void select(team where, const In& in, const auto& out, const auto& count,
                     const auto& marks, selection how) {
    using element = typename In::value_type;
    if constexpr (std::is_trivially_copyable_v<element> && sizeof(element) <= 8 &&
                  std::has_single_bit(sizeof(element))) {
      job_adapter<team, false>::select(where, in, out, count, marks, how);
    } else {
      job_adapter<team, false>::select(how.is_in_place ? team{} : where,
                                       counting{{}, 0, in.size, 1},
                                       detail::sink_of_positions(in, out), count, marks, how);
    }
  }

  static void reduce_runs(team where, const auto& in, const auto& out, const auto& keys_out,
                          const auto& count, const auto& runs, const auto& op, const auto& start) {
    route<decltype(op)>::reduce_runs(where, readable(in, op), out, keys_out, count, runs, op,
                                     start);
  }
};

template <>
struct detail::backend<cpu> : backend<team> {};

}  // namespace upsweep
