// What the shortcut knows of a public function. Python tells it all of NumPy's rules.
#pragma once

#include <nanobind/stl/string.h>

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

#include "arrays.hpp"

namespace upsweep::python {

// Borrowed references. An argument that is missing, or is None by default and here, is null.
struct arguments {
  PyObject* a = nullptr;
  PyObject* axis = nullptr;
  PyObject* dtype = nullptr;
  PyObject* out = nullptr;
  PyObject* keepdims = nullptr;
  PyObject* initial = nullptr;
  PyObject* where = nullptr;
  PyObject* exclusive = nullptr;
  PyObject* reverse = nullptr;
  PyObject* include_initial = nullptr;
  PyObject* threads = nullptr;
  PyObject* by_offsets = nullptr;
  PyObject* by_flags = nullptr;
  PyObject* by_keys = nullptr;
  PyObject* unusual = nullptr;  // any of the others
};

struct parameter {
  PyObject* name;  // interned, or null if it goes only by position
  PyObject* arguments::* slot;
  bool takes_none;

  // `given` is an inspect.Parameter.
  static parameter from(nb::handle given, bool is_first) {
    static constexpr std::array<std::pair<std::string_view, PyObject * arguments::*>, 13> known{
        {{"axis", &arguments::axis},
         {"dtype", &arguments::dtype},
         {"out", &arguments::out},
         {"keepdims", &arguments::keepdims},
         {"initial", &arguments::initial},
         {"where", &arguments::where},
         {"exclusive", &arguments::exclusive},
         {"reverse", &arguments::reverse},
         {"include_initial", &arguments::include_initial},
         {"threads", &arguments::threads},
         {"by_offsets", &arguments::by_offsets},
         {"by_flags", &arguments::by_flags},
         {"by_keys", &arguments::by_keys}}};
    const auto name = nb::cast<std::string>(given.attr("name"));
    parameter made{nullptr, is_first ? &arguments::a : &arguments::unusual,
                   given.attr("default").is_none()};
    for (const auto& [known_name, slot] : known) {
      if (known_name == name) made.slot = slot;
    }
    if (given.attr("kind").is(given.attr("POSITIONAL_ONLY"))) return made;
    made.name = PyUnicode_InternFromString(name.c_str());
    if (made.name == nullptr) throw nb::python_error();
    return made;
  }
};

// What Python's rule makes of the types of an input, a `dtype` and an `out`.
struct alignas(4) settled_types {
  bool is_known;
  bool skips_missing;
  std::uint8_t accumulator;
  std::uint8_t result;  // none if the call needs a conversion, or is wrong
};

// What a scan does with no `axis` and more than one dimension.
enum class without_axis : std::uint8_t { flattens, takes_first, refuses };

// Its references are never released: static destructors run after the interpreter has gone.
struct function {
  upsweep_algorithm algorithm{};
  upsweep_op op{};
  without_axis by_default{};
  PyObject* general = nullptr;
  PyObject* type_rule = nullptr;
  PyObject* on_empty_line = nullptr;  // it warns or raises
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

  // Each is null or has one of our types. Python is asked once for each mix of them.
  settled_types settle(PyArray_Descr* in, PyArray_Descr* dtype, PyArray_Descr* out) {
    std::size_t place = 0;
    for (const PyArray_Descr* each : {in, dtype, out})
      place =
          place * type_count + (each != nullptr ? static_cast<std::size_t>(each->type_num) + 1 : 0);
    std::atomic<settled_types>& known = answers_.at(place);
    if (const settled_types found = known.load(std::memory_order_relaxed); found.is_known)
      return found;
    const auto or_none = [](PyArray_Descr* given) {
      return nb::handle(given != nullptr ? reinterpret_cast<PyObject*>(given) : Py_None);
    };
    const nb::object answer = nb::handle(type_rule)(or_none(in), or_none(dtype), or_none(out));
    const auto type = [&](int k) {
      return static_cast<std::uint8_t>(nb::cast<upsweep_type>(answer[k]));
    };
    const settled_types made{true, nb::cast<bool>(answer[2]), type(0), type(1)};
    known.store(made, std::memory_order_relaxed);
    return made;
  }

 private:
  static constexpr std::size_t type_count = NPY_NTYPES_LEGACY + 1;
  std::array<std::atomic<settled_types>, type_count * type_count * type_count> answers_{};
};

}  // namespace upsweep::python
