// Calls on plain NumPy arrays whose results must be counted, with no step in Python.
#pragma once

#include "arrays.hpp"
#include "errors.hpp"
#include "unlocked.hpp"

namespace upsweep::python {

template <class Run>
upsweep_status run_counting(upsweep_call call, std::int64_t& found, const Run& run) {
  upsweep_array count{};
  count.data = &found;
  count.type = UPSWEEP_INT64;
  call.count = &count;
  return run(call);
}

inline std::int64_t run_and_count(const upsweep_call& call) {
  std::int64_t found = 0;
  raise_unless_ok(run_counting(call, found, run_unlocked));
  return found;
}

// For a reduction of one line by keys, whose runs have been counted to make `out`.
template <class Run>
upsweep_status run_by_key(upsweep_call call, const Run& run) {
  call.algorithm = UPSWEEP_REDUCE_BY_KEY, call.lines = UPSWEEP_ALONG_LAST;
  std::int64_t found = 0;
  const upsweep_status status = run_counting(call, found, run);
  if (status == UPSWEEP_OK && found != call.out.shape[0]) {
    PyErr_SetString(PyExc_RuntimeError, "another thread changed an argument during the call");
    throw nb::python_error();
  }
  return status;
}

// The length of the results of UPSWEEP_SELECT_INDICES or UPSWEEP_RUN_LENGTHS.
inline std::int64_t count_only(upsweep_algorithm algorithm, const upsweep_array& marks,
                               std::int32_t threads) {
  const std::int64_t nothing = 0;
  upsweep_call call = UPSWEEP_CALL_INIT;
  call.algorithm = algorithm;
  call.threads = threads;
  call.in = marks;
  call.out.type = UPSWEEP_INT64;
  call.out.rank = 1;
  call.out.shape = &nothing;
  return run_and_count(call);
}

inline bool describe_line(nb::handle given, axes& storage, upsweep_array& line) {
  return PyArray_CheckExact(given.ptr()) &&
         describe(reinterpret_cast<PyArrayObject*>(given.ptr()), storage, line) && line.rank == 1 &&
         line.byte_swapped == 0 && line.type < UPSWEEP_TIME64;
}

// With None for `source`, it selects positions. It gives None for arguments that need the general
// path.
inline nb::object select_plainly(nb::handle condition, nb::handle source, nb::handle threads) {
  upsweep_call call = UPSWEEP_CALL_INIT;
  upsweep_array flags{};
  upsweep_array values{};
  std::array<axes, 3> storage;
  const bool wants_positions = source.is_none();
  if (!nb::try_cast(threads, call.threads, false) || call.threads < 0 ||
      !describe_line(condition, storage[0], flags) ||
      (!wants_positions &&
       (!describe_line(source, storage[1], values) || values.shape[0] != flags.shape[0])))
    return nb::none();

  npy_intp kept = count_only(UPSWEEP_SELECT_INDICES, flags, call.threads);
  call.algorithm = UPSWEEP_SELECT_INDICES, call.in = flags;
  if (!wants_positions) call.algorithm = UPSWEEP_SELECT, call.in = values, call.marks = flags;
  const int type =
      wants_positions ? NPY_INT64 : PyArray_TYPE(reinterpret_cast<PyArrayObject*>(source.ptr()));
  nb::object result = nb::steal(PyArray_SimpleNew(1, &kept, type));
  if (!result.is_valid()) throw nb::python_error();
  describe(reinterpret_cast<PyArrayObject*>(result.ptr()), storage[2], call.out);
  // Another thread may have changed the condition.
  return run_and_count(call) == kept ? result : nb::none();
}

}  // namespace upsweep::python
