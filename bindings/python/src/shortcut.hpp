// The public functions' front doors. An ordinary call on a NumPy array is answered here, since the
// Python that handles every case costs several times as much as a short array's arithmetic. Any
// other call, and any that fails, goes to that Python untouched, so errors have one source.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "errors.hpp"
#include "unlocked.hpp"

namespace upsweep::python {

// Borrowed references. An argument that is missing or None is null.
struct arguments {
  PyObject* a = nullptr;
  PyObject* axis = nullptr;
  PyObject* dtype = nullptr;
  PyObject* out = nullptr;
  PyObject* keepdims = nullptr;
  PyObject* initial = nullptr;
  PyObject* exclusive = nullptr;
  PyObject* reverse = nullptr;
  PyObject* threads = nullptr;
  PyObject* unusual = nullptr;  // any of the others
};

struct parameter {
  PyObject* name;  // interned
  PyObject* arguments::* slot;
  bool takes_none;
};

inline parameter parameter_named(const char* name) {
  struct known {
    std::string_view name;
    PyObject* arguments::* slot;
    bool takes_none;
  };
  static constexpr std::array<known, 10> all{{{"a", &arguments::a, false},
                                              {"counts", &arguments::a, false},
                                              {"axis", &arguments::axis, true},
                                              {"dtype", &arguments::dtype, true},
                                              {"out", &arguments::out, true},
                                              {"keepdims", &arguments::keepdims, false},
                                              {"initial", &arguments::initial, true},
                                              {"exclusive", &arguments::exclusive, false},
                                              {"reverse", &arguments::reverse, false},
                                              {"threads", &arguments::threads, false}}};
  PyObject* const interned = PyUnicode_InternFromString(name);
  if (interned == nullptr) throw nb::python_error();
  for (const known& each : all) {
    if (each.name == name) return {interned, each.slot, each.takes_none};
  }
  return {interned, &arguments::unusual, true};
}

// Its references are never released: static destructors run after the interpreter has gone.
struct function {
  upsweep_algorithm algorithm{};
  upsweep_op op{};
  PyObject* general = nullptr;
  std::vector<parameter> parameters;
  std::size_t positional = 0;
  std::string name;
  std::string doc;
  PyMethodDef definition{};

  bool bind(PyObject* const* values, std::size_t count, PyObject* keywords, arguments& to) const {
    const auto take = [&](const parameter& which, PyObject* value) {
      if (value != Py_None || !which.takes_none) to.*which.slot = value;
    };
    if (count > positional) return false;
    for (std::size_t k = 0; k < count; ++k) take(parameters[k], values[k]);
    const auto unfilled = parameters.begin() + static_cast<std::ptrdiff_t>(count);
    for (Py_ssize_t k = 0; keywords != nullptr && k < PyTuple_GET_SIZE(keywords); ++k) {
      const auto found = std::ranges::find(unfilled, parameters.end(),
                                           PyTuple_GET_ITEM(keywords, k), &parameter::name);
      if (found == parameters.end()) return false;
      take(*found, (values + count)[k]);
    }
    return to.a != nullptr && to.unusual == nullptr;
  }
};

// One attempt at a call. Each step returns false to give up, perhaps with a Python error set.
class attempt {
 public:
  attempt(const function& called, const arguments& given) : given_(given) {
    call_.algorithm = called.algorithm;
    call_.op = called.op;
  }

  // A new reference, or null.
  PyObject* result() {
    const bool done = read_options() && read_input() && read_axis() && choose_types() &&
                      read_initial() && prepare_output() && run();
    if (!done) return nullptr;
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

  bool searches() const { return call_.algorithm >= UPSWEEP_ARGMIN; }
  bool reduces() const { return call_.algorithm >= UPSWEEP_REDUCE; }
  bool compares() const { return searches() || call_.op >= UPSWEEP_MINIMUM; }

  PyArray_Descr* result_dtype() const {
    return PyArray_DescrFromType(element_of(result_type_).numpy_number);
  }

  bool read_options() {
    bool exclusive = false;
    bool reverse = false;
    const bool plain = read_flag(given_.exclusive, exclusive) &&
                       read_flag(given_.reverse, reverse) && read_flag(given_.keepdims, keepdims_);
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
    const bool flattens = call_.algorithm < UPSWEEP_OFFSETS && given_.axis == nullptr;
    if (flattens && PyArray_NDIM(as_array(input_)) > 1) {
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
      if (reduces()) call_.lines = UPSWEEP_WHOLE;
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

  upsweep_type default_result_type() const {
    const dlpack_code kind = element_of(call_.in.type).code;
    if (searches()) return UPSWEEP_INT64;
    if (compares() || kind == dlpack_code::Float) return call_.in.type;
    return kind == dlpack_code::UInt ? UPSWEEP_UINT64 : UPSWEEP_INT64;
  }

  bool choose_types() {
    if (given_.out != nullptr && !PyArray_CheckExact(given_.out)) return false;
    result_type_ = default_result_type();
    if (given_.dtype != nullptr) {
      PyArray_Descr* dtype = nullptr;
      if (PyArray_DescrConverter(given_.dtype, &dtype) == NPY_FAIL) return false;
      result_type_ = PyArray_ISNBO(dtype->byteorder) ? type_of(dtype) : UPSWEEP_NO_TYPE;
      Py_DECREF(dtype);
      if (result_type_ == UPSWEEP_NO_TYPE || (compares() && result_type_ != call_.in.type)) {
        return false;
      }
    } else if (given_.out != nullptr && !searches() &&
               type_of(PyArray_DESCR(as_array(given_.out))) == call_.in.type) {
      result_type_ = call_.in.type;
    }
    if (!searches()) {
      call_.accumulator = result_type_ == UPSWEEP_FLOAT16 ? UPSWEEP_FLOAT32 : result_type_;
    }
    return true;
  }

  bool read_initial() {
    if (given_.initial == nullptr) return true;
    if (!PyLong_CheckExact(given_.initial) && !PyFloat_CheckExact(given_.initial)) return false;
    PyArray_Descr* const dtype = PyArray_DescrFromType(element_of(call_.accumulator).numpy_number);
    const bool packed = PyArray_Pack(dtype, &initial_, given_.initial) == 0;
    Py_DECREF(dtype);
    call_.init = &initial_;
    call_.init_type = call_.accumulator;
    return packed;
  }

  bool is_reduced(std::int32_t axis) const {
    if (call_.lines == UPSWEEP_ALONG_AXES) return (call_.axis >> axis & 1) != 0;
    return reduces() && (call_.lines == UPSWEEP_WHOLE || axis == call_.axis);
  }

  bool prepare_output() {
    std::array<npy_intp, UPSWEEP_MAX_RANK> shape;
    npy_intp* end = shape.data();
    for (std::int32_t k = 0; k < call_.in.rank; ++k) {
      if (!is_reduced(k)) *end++ = call_.in.shape[k] + (call_.algorithm == UPSWEEP_OFFSETS ? 1 : 0);
      if (is_reduced(k) && keepdims_) *end++ = 1;
    }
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
    } else if (call_.algorithm < UPSWEEP_OFFSETS) {
      output_ = nb::steal(PyArray_NewLikeArray(as_array(input_), NPY_KEEPORDER, result_dtype(), 0));
    } else {
      const bool fortran = !searches() && PyArray_ISFORTRAN(as_array(input_));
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
    const upsweep_status status = is_short ? upsweep_run(&call_) : run_unlocked(call_);
    if (status == UPSWEEP_INVALID_ARGUMENT) return false;
    raise_unless_ok(status);
    return true;
  }

  const arguments& given_;
  upsweep_call call_ = UPSWEEP_CALL_INIT;
  bool keepdims_ = false;
  upsweep_type result_type_ = UPSWEEP_NO_TYPE;
  nb::object input_;
  nb::object output_;  // none for a scalar result
  axes input_axes_;
  axes output_axes_;
  std::uint64_t initial_ = 0;
  std::uint64_t scalar_ = 0;
};

// Not noexcept, since an exiting interpreter unwinds daemon threads through here.
inline PyObject* call(const function& called, PyObject* const* values, Py_ssize_t count,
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

// A built-in function that is to be pickled by name can carry no state, so each pair of an
// algorithm and an operator has an entry point and a place in this table.
inline constexpr std::size_t operator_count = UPSWEEP_MAXIMUM + 1;
inline std::array<function, (UPSWEEP_ARGMAX + 1) * operator_count> functions;

template <std::size_t Index>
PyObject* entry_point(PyObject* /*module*/, PyObject* const* values, Py_ssize_t count,
                      PyObject* keywords) {
  return call(functions[Index], values, count, keywords);
}

// A built-in function of `module` that behaves as `general` does.
inline nb::object shortcut(nb::handle general, nb::handle module, const char* name, const char* doc,
                           upsweep_algorithm algorithm, upsweep_op op, const nb::tuple& parameters,
                           std::size_t positional) {
  static constexpr auto entry_points = []<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::array{&entry_point<Index>...};
  }(std::make_index_sequence<functions.size()>());

  const std::size_t index =
      static_cast<std::size_t>(algorithm) * operator_count + static_cast<std::size_t>(op);
  function& made = functions.at(index);
  made.algorithm = algorithm;
  made.op = op;
  made.general = general.inc_ref().ptr();
  made.parameters.clear();
  for (const nb::handle each : parameters) {
    made.parameters.push_back(parameter_named(nb::str(each).c_str()));
  }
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
