// The public functions' front doors. An ordinary call on a NumPy array is answered here, since the
// Python that handles every case costs several times as much as a short array's arithmetic. Any
// other call, and any that fails, goes to that Python untouched, so errors have one source.
#pragma once

#include <optional>
#include <utility>

#include "extra_calls.hpp"
#include "public_function.hpp"
#include "selection.hpp"
#include "unlocked.hpp"

namespace upsweep::python {

// One attempt at a call. Each step returns false to give up, perhaps with a Python error set.
class attempt {
 public:
  attempt(function& called, const arguments& given) : called_(called), given_(given) {
    call_.algorithm = called.algorithm;
    call_.op = called.op;
  }

  // A new reference, or null.
  PyObject* result() {
    const bool done = read_options() && read_input() && read_axis() && choose_types() &&
                      read_mask() && read_marks() && read_initial() && prepare_output() && run();
    if (!done) return nullptr;
    if (call_.skip_missing != 0 && reduces() && compares() && has_gap(call_.out, searches()))
      nb::handle(called_.on_empty_line)();
    if (output_.is_valid()) return output_.release().ptr();
    const nb::object dtype = nb::steal(reinterpret_cast<PyObject*>(result_dtype()));
    return PyArray_Scalar(&scalar_, reinterpret_cast<PyArray_Descr*>(dtype.ptr()), nullptr);
  }

 private:
  // Below this a call takes a few microseconds, and taking the lock back can take milliseconds.
  static constexpr npy_intp elements_worth_unlocking = 8192;

  static PyArrayObject* as_array(nb::handle array) {
    return reinterpret_cast<PyArrayObject*>(array.ptr());
  }

  // Anything else may have a mask or a unit, which NumPy would drop.
  static bool are_plain_numbers(PyObject* tuple) {
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(tuple); ++k) {
      PyObject* const item = PyTuple_GET_ITEM(tuple, k);
      if (!PyLong_CheckExact(item) && !PyFloat_CheckExact(item) && !PyBool_Check(item))
        return false;
    }
    return true;
  }

  static bool read_flag(PyObject* value, bool& flag) {
    flag = value == Py_True;
    return flag || value == nullptr || value == Py_False;
  }

  static bool read_integer(PyObject* value, long lowest, long highest, std::int32_t& integer) {
    if (!PyLong_CheckExact(value)) return false;
    int overflow = 0;
    const long read = PyLong_AsLongAndOverflow(value, &overflow);
    integer = static_cast<std::int32_t>(read);
    return overflow == 0 && lowest <= read && read <= highest;
  }

  bool searches() const {
    return call_.algorithm == UPSWEEP_ARGMIN || call_.algorithm == UPSWEEP_ARGMAX;
  }
  bool reduces() const { return call_.algorithm == UPSWEEP_REDUCE || searches(); }
  bool scans() const { return !reduces() && call_.algorithm != UPSWEEP_OFFSETS; }
  bool compares() const { return searches() || call_.op >= UPSWEEP_MINIMUM; }

  // A new reference. Times keep the input's unit.
  PyArray_Descr* dtype_of(upsweep_type type) const {
    if (type != UPSWEEP_TIME64) return PyArray_DescrFromType(element_of(type).numpy_number);
    return reinterpret_cast<PyArray_Descr*>(Py_NewRef(PyArray_DESCR(as_array(input_))));
  }
  PyArray_Descr* result_dtype() const { return dtype_of(result_type_); }

  bool read_options() {
    bool exclusive = false;
    bool reverse = false;
    const bool plain = read_flag(given_.exclusive, exclusive) &&
                       read_flag(given_.reverse, reverse) &&
                       read_flag(given_.keepdims, keepdims_) &&
                       read_flag(given_.include_initial, includes_initial_);
    if (exclusive) call_.algorithm = UPSWEEP_EXCLUSIVE_SCAN;
    call_.reverse = static_cast<std::int32_t>(reverse);
    return plain &&
           (given_.threads == nullptr || read_integer(given_.threads, 0, INT32_MAX, call_.threads));
  }

  bool read_input() {
    if (PyArray_CheckExact(given_.a)) {
      input_ = nb::borrow(given_.a);
    } else if (PyList_CheckExact(given_.a) || PyTuple_CheckExact(given_.a)) {
      const nb::object items = nb::steal(PySequence_Tuple(given_.a));
      if (items.is_valid() && are_plain_numbers(items.ptr()))
        input_ = nb::steal(PyArray_FROM_O(items.ptr()));
    }
    if (!input_.is_valid()) return false;
    if (scans() && given_.axis == nullptr && PyArray_NDIM(as_array(input_)) > 1 &&
        called_.by_default != without_axis::takes_first) {
      if (called_.by_default == without_axis::refuses) return false;
      npy_intp all = PyArray_SIZE(as_array(input_));
      PyArray_Dims one_axis{&all, 1};
      input_ = nb::steal(PyArray_Newshape(as_array(input_), &one_axis, NPY_CORDER));
    }
    if (!input_.is_valid() || !describe(as_array(input_), input_axes_, call_.in)) return false;
    const bool empty = call_.in.data == nullptr;
    return !empty && call_.in.rank > 0 &&
           (call_.algorithm != UPSWEEP_OFFSETS || call_.in.rank == 1);
  }

  bool read_axis() {
    if (given_.axis == nullptr) {
      call_.lines = reduces() ? UPSWEEP_WHOLE : UPSWEEP_ALONG_AXIS;
      return true;
    }
    if (call_.algorithm != UPSWEEP_REDUCE || !PyTuple_CheckExact(given_.axis)) {
      call_.lines = UPSWEEP_ALONG_AXIS;
      return read_one_axis(given_.axis, call_.axis);
    }
    call_.lines = UPSWEEP_ALONG_AXES;
    for (Py_ssize_t k = 0; k < PyTuple_GET_SIZE(given_.axis); ++k) {
      std::int32_t axis = 0;
      if (!read_one_axis(PyTuple_GET_ITEM(given_.axis, k), axis) || is_reduced(axis)) return false;
      call_.axis |= 1 << axis;
    }
    return true;
  }

  bool read_one_axis(PyObject* value, std::int32_t& axis) const {
    const std::int32_t rank = call_.in.rank;
    if (!read_integer(value, -rank, rank - 1, axis)) return false;
    if (axis < 0) axis += rank;
    return true;
  }

  bool choose_types() {
    PyArray_Descr* const in = PyArray_DESCR(as_array(input_));
    PyArray_Descr* dtype = nullptr;
    if (given_.dtype != nullptr && PyArray_DescrConverter(given_.dtype, &dtype) == NPY_FAIL)
      return false;
    const nb::object held = nb::steal(reinterpret_cast<PyObject*>(dtype));
    if (given_.out != nullptr && !PyArray_CheckExact(given_.out)) return false;
    PyArray_Descr* const out =
        given_.out != nullptr ? PyArray_DESCR(as_array(given_.out)) : nullptr;
    // The rule is not asked about byte orders or the units of times.
    for (PyArray_Descr* const each : {dtype, out}) {
      if (each == nullptr) continue;
      const upsweep_type type = type_of(each);
      if (type == UPSWEEP_NO_TYPE || !PyArray_ISNBO(each->byteorder) ||
          (type == UPSWEEP_TIME64 && each != in))
        return false;
    }
    if (call_.in.type >= UPSWEEP_TIME64 && call_.in.byte_swapped != 0) return false;
    const settled_types types = called_.settle(in, dtype, out);
    call_.accumulator = static_cast<upsweep_type>(types.accumulator);
    call_.skip_missing = types.skips_missing ? 1 : 0;
    result_type_ = static_cast<upsweep_type>(types.result);
    // A search that fails must leave `out` as it was.
    if (types.skips_missing && searches() && out != nullptr) return false;
    return result_type_ != UPSWEEP_NO_TYPE;
  }

  bool read_initial() {
    PyObject* const given = given_.initial;
    if (given == nullptr) return true;
    const bool is_plain =
        call_.accumulator == UPSWEEP_TIME64
            ? Py_TYPE(given) == PyArray_DESCR(as_array(input_))->typeobj
            : PyLong_CheckExact(given) || PyFloat_CheckExact(given) || PyComplex_CheckExact(given);
    if (!is_plain) return false;
    PyArray_Descr* const dtype = dtype_of(call_.accumulator);
    const bool packed = PyArray_Pack(dtype, &initial_, given) == 0;
    Py_DECREF(dtype);
    call_.init = &initial_;
    call_.init_type = call_.accumulator;
    return packed;
  }

  bool read_mask() {
    if (given_.where == nullptr || given_.where == Py_True) return true;
    call_.mask = &mask_;
    return PyArray_CheckExact(given_.where) && (!compares() || given_.initial != nullptr) &&
           describe(as_array(given_.where), mask_axes_, mask_);
  }

  bool read_marks() {
    PyObject* marks = nullptr;
    for (const auto& [given, lines] : {std::pair{given_.by_offsets, UPSWEEP_BY_OFFSETS},
                                       std::pair{given_.by_flags, UPSWEEP_BY_FLAGS},
                                       std::pair{given_.by_keys, UPSWEEP_BY_KEYS}}) {
      if (given == nullptr) continue;
      if (marks != nullptr || (call_.lines != UPSWEEP_ALONG_AXIS && call_.in.rank > 1))
        return false;
      marks = given, call_.lines = lines;
    }
    if (marks == nullptr) return true;
    if (!describe_line(marks, marks_axes_, call_.marks) || call_.marks.data == nullptr)
      return false;
    const bool are_integers = PyArray_ISINTEGER(as_array(marks));
    if (call_.lines == UPSWEEP_BY_OFFSETS && !are_integers) return false;
    // Any byte may stand for NumPy's True, and keys are compared as they are stored.
    if (call_.lines == UPSWEEP_BY_KEYS && call_.marks.type == UPSWEEP_BOOL) return false;
    return !reduces() || count_segments();
  }

  bool count_segments() {
    const bool has_axes = given_.axis != nullptr && PyTuple_CheckExact(given_.axis);
    if (has_axes || keepdims_ || call_.mask != nullptr) return false;
    if (call_.lines == UPSWEEP_BY_KEYS && call_.in.rank > 1) return false;
    segments_ = call_.lines == UPSWEEP_BY_OFFSETS
                    ? call_.marks.shape[0] - 1
                    : count_only(UPSWEEP_RUN_LENGTHS, call_.marks, call_.threads);
    return true;
  }

  bool is_reduced(std::int32_t axis) const {
    if (call_.lines == UPSWEEP_ALONG_AXES) return (call_.axis >> axis & 1) != 0;
    return reduces() && !segments_ && (call_.lines == UPSWEEP_WHOLE || axis == call_.axis);
  }

  bool prepare_output() {
    const bool is_longer = includes_initial_ || call_.algorithm == UPSWEEP_OFFSETS;
    std::array<npy_intp, UPSWEEP_MAX_RANK> shape;
    npy_intp* end = shape.data();
    for (std::int32_t k = 0; k < call_.in.rank; ++k) {
      if (!is_reduced(k)) *end++ = call_.in.shape[k] + (is_longer && k == call_.axis ? 1 : 0);
      if (is_reduced(k) && keepdims_) *end++ = 1;
    }
    if (segments_) shape[static_cast<std::size_t>(call_.axis)] = *segments_;
    const auto rank = static_cast<int>(end - shape.data());

    if (given_.out != nullptr) {
      PyArrayObject* const out = as_array(given_.out);
      const bool fits = PyArray_NDIM(out) == rank && PyArray_ISWRITEABLE(out) &&
                        std::equal(shape.data(), end, PyArray_DIMS(out));
      if (fits) output_ = nb::borrow(given_.out);
    } else if (rank == 0) {
      call_.out.data = &scalar_;
      call_.out.type = result_type_;
      return true;
    } else if (scans() && !is_longer) {
      output_ = nb::steal(PyArray_NewLikeArray(as_array(input_), NPY_KEEPORDER, result_dtype(), 0));
    } else {
      const bool fortran = !searches() && !segments_ && PyArray_ISFORTRAN(as_array(input_));
      output_ = nb::steal(PyArray_Empty(rank, shape.data(), result_dtype(), fortran ? 1 : 0));
    }
    if (!output_.is_valid() || !describe(as_array(output_), output_axes_, call_.out)) return false;
    if (keepdims_) drop_reduced_axes();
    return call_.out.type == result_type_;
  }

  void drop_reduced_axes() {
    std::size_t kept = 0;
    for (std::int32_t k = 0; k < call_.in.rank; ++k) {
      if (is_reduced(k)) continue;
      output_axes_.shape[kept] = call_.out.shape[k];
      output_axes_.strides[kept++] = call_.out.strides[k];
    }
    call_.out.rank = static_cast<std::int32_t>(kept);
  }

  // Only a refusal is sure to have written nothing, so no other failure may be tried again.
  bool run() const {
    const bool is_short = PyArray_SIZE(as_array(input_)) < elements_worth_unlocking;
    const auto run_one = [&](const upsweep_call& call) {
      return is_short ? upsweep_run(&call) : run_unlocked(call);
    };
    const bool reduces_runs = segments_ && call_.lines == UPSWEEP_BY_KEYS;
    const upsweep_status status = includes_initial_ ? run_after_identity(call_, run_one)
                                  : reduces_runs    ? run_by_key(call_, run_one)
                                                    : run_one(call_);
    if (status == UPSWEEP_INVALID_ARGUMENT) return false;
    raise_unless_ok(status);
    return true;
  }

  function& called_;
  const arguments& given_;
  upsweep_call call_ = UPSWEEP_CALL_INIT;
  bool keepdims_ = false;
  bool includes_initial_ = false;
  std::optional<npy_intp> segments_;  // of a reduction
  upsweep_type result_type_ = UPSWEEP_NO_TYPE;
  nb::object input_;
  nb::object output_;  // none for a scalar result
  axes input_axes_;
  axes output_axes_;
  axes mask_axes_;
  axes marks_axes_;
  upsweep_array mask_{};
  any_number initial_;
  any_number scalar_{};
};

// Not noexcept, since an exiting interpreter unwinds daemon threads through here.
inline PyObject* call(function& called, PyObject* const* values, Py_ssize_t count,
                      PyObject* keywords) {
  const auto positional = static_cast<std::size_t>(count);
  arguments given;
  if (called.bind(values, positional, keywords, given)) {
    try {
      if (PyObject* const result = attempt(called, given).result()) return result;
    } catch (nb::python_error& error) {
      error.restore();
      return nullptr;
    }
    if (PyErr_Occurred() != nullptr && PyErr_ExceptionMatches(PyExc_Exception) == 0) return nullptr;
    PyErr_Clear();
  }
  return PyObject_Vectorcall(called.general, values, positional, keywords);
}

// A built-in function that is to be pickled by name can carry no state, so each has an entry point
// and a place in this table.
inline std::array<function, 24> functions;

template <std::size_t Index>
PyObject* entry_point(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                      PyObject* keywords) {
  return call(functions[Index], values, count, keywords);
}

// A built-in function of `module` that behaves as `general` does.
inline nb::object shortcut(nb::handle general, nb::handle module, const char* name, const char* doc,
                           upsweep_algorithm algorithm, upsweep_op op, without_axis by_default,
                           nb::handle type_rule, nb::handle on_empty_line,
                           const nb::tuple& parameters, std::size_t positional) {
  static constexpr auto entry_points = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array{&entry_point<Index>...};
  }(std::make_index_sequence<functions.size()>());

  const auto is_free = [&](const function& each) { return each.name.empty() || each.name == name; };
  const auto index =
      static_cast<std::size_t>(std::ranges::find_if(functions, is_free) - functions.begin());
  function& made = functions.at(index);
  made.algorithm = algorithm;
  made.op = op;
  made.by_default = by_default;
  made.general = general.inc_ref().ptr();
  made.type_rule = type_rule.inc_ref().ptr();
  made.on_empty_line = on_empty_line.inc_ref().ptr();
  made.parameters.clear();
  for (const nb::handle each : parameters)
    made.parameters.push_back(parameter::from(each, made.parameters.empty()));
  made.positional = positional;
  made.name = name;
  made.doc = doc;
  const auto untyped = reinterpret_cast<void (*)()>(entry_points.at(index));
  made.definition = {made.name.c_str(), reinterpret_cast<PyCFunction>(untyped),
                     METH_FASTCALL | METH_KEYWORDS, made.doc.c_str()};
  const nb::object module_name = module.attr("__name__");
  PyObject* const built_in = PyCFunction_NewEx(&made.definition, module.ptr(), module_name.ptr());
  if (built_in == nullptr) throw nb::python_error();
  return nb::steal(built_in);
}

}  // namespace upsweep::python
