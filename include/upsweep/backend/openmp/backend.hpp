// `cpu` on another pool of threads. It is compiled by the user, so that the OpenMP run-time is the
// one that their own loops use.
#pragma once

#include <omp.h>

#include "upsweep/backend/cpu/backend.hpp"
#include "upsweep/core/module.hpp"

namespace upsweep {
namespace detail {

inline int usable_in_openmp(int wanted) {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return std::min(wanted > 0 ? wanted : omp_get_max_threads(), omp_get_thread_limit());
}

inline void run_in_openmp(int threads, callback<int> work) {
  static const bool is_kept = keep_loaded(&is_kept);
  const float_mode callers = float_mode::current();
  // The program's usual team, since a run-time may end the threads that a smaller one leaves out.
#pragma omp parallel num_threads(std::max(threads, omp_get_max_threads()))
  {
    const float_mode own = float_mode::current();
    callers.set();
    for (int number = omp_get_thread_num(); number < threads; number += omp_get_num_threads())
      work(number);
    own.set();
  }
}

inline constexpr thread_pool openmp_pool{"openmp", &usable_in_openmp, &run_in_openmp};

}  // namespace detail

/// Runs the kernels of `cpu` on the program's OpenMP threads, so that OMP_NUM_THREADS,
/// OMP_PROC_BIND and OMP_PLACES apply.
struct openmp {
  /// The most threads to use; 0 is as many as a parallel region would have, within UPSWEEP_THREADS
  /// and the process's CPU quota.
  int threads = 0;

  /// What that comes to for a long input, here and now.
  [[nodiscard]] int max_threads() const {
    return detail::usable_threads(*this, detail::highest<int>).count;
  }

  operator detail::team() const { return {&detail::openmp_pool, threads}; }  // NOLINT(*-explicit-*)
};

template <>
struct detail::backend<openmp> : backend<team> {};

}  // namespace upsweep
