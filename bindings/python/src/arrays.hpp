// NumPy arrays and DLPack tensors, described for the C interface.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <numpy/arrayobject.h>
#include <upsweep/upsweep.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace upsweep::python {

namespace nb = nanobind;

using dlpack_code = nb::dlpack::dtype_code;
inline constexpr auto no_code = static_cast<dlpack_code>(UINT8_MAX);

struct element {
  const char* name;
  upsweep_type type;
  int numpy_number;
  dlpack_code code;
  int bytes;
};

inline constexpr std::array<element, 18> elements{{
    {"bool", UPSWEEP_BOOL, NPY_BOOL, dlpack_code::Bool, 1},
    {"int8", UPSWEEP_INT8, NPY_INT8, dlpack_code::Int, 1},
    {"uint8", UPSWEEP_UINT8, NPY_UINT8, dlpack_code::UInt, 1},
    {"int16", UPSWEEP_INT16, NPY_INT16, dlpack_code::Int, 2},
    {"uint16", UPSWEEP_UINT16, NPY_UINT16, dlpack_code::UInt, 2},
    {"int32", UPSWEEP_INT32, NPY_INT32, dlpack_code::Int, 4},
    {"uint32", UPSWEEP_UINT32, NPY_UINT32, dlpack_code::UInt, 4},
    {"int64", UPSWEEP_INT64, NPY_INT64, dlpack_code::Int, 8},
    {"uint64", UPSWEEP_UINT64, NPY_UINT64, dlpack_code::UInt, 8},
    {"float32", UPSWEEP_FLOAT32, NPY_FLOAT32, dlpack_code::Float, 4},
    {"float64", UPSWEEP_FLOAT64, NPY_FLOAT64, dlpack_code::Float, 8},
    {"float16", UPSWEEP_FLOAT16, NPY_FLOAT16, dlpack_code::Float, 2},
    {"bfloat16", UPSWEEP_BFLOAT16, NPY_NOTYPE, dlpack_code::Bfloat, 2},
    {"time", UPSWEEP_TIME64, NPY_TIMEDELTA, no_code, 8},
    {"float128", UPSWEEP_LONG_DOUBLE, NPY_LONGDOUBLE, no_code, sizeof(long double)},
    {"complex64", UPSWEEP_COMPLEX64, NPY_COMPLEX64, dlpack_code::Complex, 8},
    {"complex128", UPSWEEP_COMPLEX128, NPY_COMPLEX128, dlpack_code::Complex, 16},
    {"complex256", UPSWEEP_COMPLEX_LONG_DOUBLE, NPY_CLONGDOUBLE, no_code, 2 * sizeof(long double)},
}};

constexpr const element& element_of(upsweep_type type) {
  return elements[static_cast<std::size_t>(type) - 1];
}
static_assert(std::ranges::all_of(elements,
                                  [](const element& e) { return &element_of(e.type) == &e; }));

// In either byte order.
inline upsweep_type type_of(const PyArray_Descr* dtype) {
  static constexpr auto by_number = [] {
    std::array<upsweep_type, NPY_NOTYPE + 1> types{};
    for (const element& each : elements) {
      types[static_cast<std::size_t>(each.numpy_number)] = each.type;
    }
    // Where `long` has 64 bits, these are second names for the same types.
    types[NPY_LONGLONG] = UPSWEEP_INT64;
    types[NPY_ULONGLONG] = UPSWEEP_UINT64;
    types[NPY_DATETIME] = UPSWEEP_TIME64;
    if (sizeof(long double) == sizeof(double))
      types[NPY_LONGDOUBLE] = UPSWEEP_FLOAT64, types[NPY_CLONGDOUBLE] = UPSWEEP_COMPLEX128;
    return types;
  }();
  const auto number = static_cast<std::size_t>(dtype->type_num);
  return number < NPY_NOTYPE ? by_number[number] : UPSWEEP_NO_TYPE;
}

inline upsweep_type type_of(nb::dlpack::dtype dtype) {
  for (const element& each : elements) {
    const bool same_kind = dtype.code == static_cast<std::uint8_t>(each.code);
    if (same_kind && dtype.bits == 8 * each.bytes && dtype.lanes == 1) return each.type;
  }
  return UPSWEEP_NO_TYPE;
}

// What an upsweep_array's shape and strides point to.
struct axes {
  std::array<std::int64_t, UPSWEEP_MAX_RANK> shape;
  std::array<std::int64_t, UPSWEEP_MAX_RANK> strides;
};

// False for an array that the kernels cannot address as it is.
inline bool describe(PyArrayObject* array, axes& storage, upsweep_array& described) {
  const upsweep_type type = type_of(PyArray_DESCR(array));
  const int rank = PyArray_NDIM(array);
  if (type == UPSWEEP_NO_TYPE || rank > UPSWEEP_MAX_RANK || !PyArray_ISALIGNED(array)) return false;
  const int shift = std::countr_zero(static_cast<unsigned>(element_of(type).bytes));
  bool empty = false;
  for (int k = 0; k < rank; ++k) {
    storage.shape[static_cast<std::size_t>(k)] = PyArray_DIM(array, k);
    storage.strides[static_cast<std::size_t>(k)] = PyArray_STRIDE(array, k) >> shift;
    // A complex number is aligned for its parts alone.
    if (PyArray_DIM(array, k) > 1 && (PyArray_STRIDE(array, k) & ((1 << shift) - 1)) != 0)
      return false;
    empty = empty || PyArray_DIM(array, k) == 0;
  }
  // NumPy calls an empty array aligned wherever it starts.
  described.data = empty ? nullptr : PyArray_DATA(array);
  described.type = type;
  described.byte_swapped = PyArray_ISNOTSWAPPED(array) ? 0 : 1;
  described.rank = rank;
  described.shape = storage.shape.data();
  described.strides = storage.strides.data();
  return true;
}

// Room for one element of any type.
struct any_number {
  alignas(long double) std::array<std::byte, 2 * sizeof(long double)> bytes;
};

// A NumPy array or a DLPack capsule, held for the length of a call.
class borrowed_array {
 public:
  borrowed_array(nb::handle array, upsweep_array& described) {
    if (PyArray_Check(array.ptr())) {
      if (describe(reinterpret_cast<PyArrayObject*>(array.ptr()), storage_, described)) return;
    } else if (nb::try_cast(array, tensor_, false) && tensor_.ndim() <= UPSWEEP_MAX_RANK) {
      described.data = const_cast<void*>(tensor_.data());
      described.type = type_of(tensor_.dtype());
      described.rank = static_cast<std::int32_t>(tensor_.ndim());
      described.shape = tensor_.shape_ptr();
      described.strides = storage_.strides.data();
      // Some releases of CuPy divide a negative stride by the element's size as if it were
      // unsigned. Going to bytes and back restores the sign.
      const int shift = std::countr_zero(tensor_.itemsize());
      for (std::size_t k = 0; k < tensor_.ndim(); ++k) {
        storage_.strides[k] = (tensor_.stride(k) << shift) >> shift;
      }
      return;
    }
    throw nb::type_error("the kernels cannot address this array");
  }

  borrowed_array(const borrowed_array&) = delete;
  borrowed_array& operator=(const borrowed_array&) = delete;

 private:
  axes storage_;
  nb::ndarray<nb::ro> tensor_;
};

}  // namespace upsweep::python
